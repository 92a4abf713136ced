package runner

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"example.com/optbench/internal/analysis"
	"example.com/optbench/results"
	"example.com/optbench/suites"
)

// tunings returns the outcome for each cell whose tuning is complete, or inherited from one that is.
func (p *Plan) tunings() map[*suites.Cell]*results.Tuning {
	tunings := map[*suites.Cell]*results.Tuning{}
	for _, cell := range p.Suite.Cells {
		if cell.Search != nil {
			tunings[cell] = p.judge(cell)
		}
	}
	for _, cell := range p.Suite.Cells {
		if source := tunings[cell.TunedFrom]; source != nil {
			winner := source.Candidates[source.Winner]
			winner.Values = cell.Inherited(winner.Values)
			tunings[cell] = &results.Tuning{By: source.By, Metric: source.Metric, Candidates: []results.Candidate{winner}, From: cell.TunedFrom.Optimizer.Text}
		}
	}
	return tunings
}

// judge picks the candidate with the least work to the target, and among equals the best final value.
// It returns nil while a trial is missing.
func (p *Plan) judge(cell *suites.Cell) *results.Tuning {
	search := cell.Search
	tuning := &results.Tuning{By: search.By, Metric: search.Metric, Log: search.Log}
	for _, values := range search.Candidates {
		candidate := results.Candidate{Values: values}
		for _, task := range p.tries(cell, values) {
			record := p.Records[task.ID]
			if record == nil {
				return nil
			}
			final := record.Trace[search.Metric].Last()
			if record.Broke() {
				final = math.NaN()
			}
			if candidate.Final = append(candidate.Final, final); search.By != "" {
				candidate.Work = append(candidate.Work, record.ToTarget(record.Target.Goals()[0], search.By))
			}
		}
		tuning.Candidates = append(tuning.Candidates, candidate)
	}
	for i, candidate := range tuning.Candidates {
		best := tuning.Candidates[tuning.Winner]
		if cmp.Or(cmp.Compare(cost(candidate.Work, search.By), cost(best.Work, search.By)), cmp.Compare(cost(candidate.Final, search.Metric), cost(best.Final, search.Metric))) < 0 {
			tuning.Winner = i
		}
	}
	tuning.AtEdge = slices.DeleteFunc(slices.Clone(search.Keys), func(key string) bool { return !atEdge(tuning, key) })
	return tuning
}

// cost is a median score, turned so that less is better.
func cost(values results.Column, metric string) float64 {
	median := analysis.Score(values, metric).Median
	if results.HigherIsBetter(metric) {
		return -median
	}
	return median
}

// atEdge reports whether the winner's value is the least or the greatest of several numbers tried.
func atEdge(tuning *results.Tuning, key string) bool {
	tried := make([]float64, len(tuning.Candidates))
	for i, candidate := range tuning.Candidates {
		if json.Unmarshal(candidate.Values[key], &tried[i]) != nil {
			return false
		}
	}
	low, high, winner := slices.Min(tried), slices.Max(tried), tried[tuning.Winner]
	return low < high && (winner == low || winner == high)
}
