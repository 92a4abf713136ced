package suites

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"example.com/optbench/internal/params"
	"example.com/optbench/results"
)

// Tuning is a suite's [tuning] table.
type Tuning struct {
	Trials     int     `json:"trials" default:"16" range:"[1, 1e5]" help:"settings tried per optimizer, problem and grid cell"`
	Seeds      int     `json:"seeds" default:"5" range:"[1, 1e4]" help:"tuning seeds behind the winner, judged by their median; a setting that falls behind runs fewer"`
	Validation float64 `json:"validation" default:"0.1" range:"(0, 0.5]" help:"the share of the training data that stands in for the test set"`
	By         string  `json:"by" default:"passes" choices:"passes,epochs,iterations,seconds,final" help:"the work to target that the winner has least of, or final to judge by the final value alone"`
	Metric     string  `json:"metric" help:"what is judged, of the metrics that a target may name; by default the first target, or else test_loss on data and loss elsewhere"`
	Sequence   int     `json:"sequence" default:"0" range:"[0, 1e9]" help:"the seed of the space-filling sequence"`
}

// A Search is how one cell is tuned.
type Search struct {
	Keys, Log  []string // all tuned keys, and those on a log scale
	Candidates []params.Values
	// By is the trace column of the work to target, or empty if only the final value of Metric counts.
	By, Metric string
	// Higher says that Metric is one of the problem's own, and should rise.
	Higher bool
	// Timed says that the clock has a say in the winner.
	Timed bool
	// Trial is what each candidate is tried in, on each of Seeds.
	Trial results.Trial
	Seeds []int
	// Edges holds, for the keys that are numbers, where a winner would ask for a wider range.
	Edges map[string]Edges
}

// Edges are the values at or below Low, and at or above High. An end that cannot be widened is infinite.
type Edges struct{ Low, High float64 }

// UsualTrials is about how many tuning trials a search takes: one for each setting, and the other seeds
// for the best two.
func UsualTrials(settings, seeds int) int { return settings + min(settings, 2)*(seeds-1) }

// plan gives the cell its search, if the optimizer asks for one.
func (t Tuning) plan(cell *Cell, optimizer setting, problem Declaration) error {
	ranges, err := optimizer.readRanges()
	if err != nil || ranges == nil {
		return err
	}
	search := &Search{Candidates: candidates(ranges, t.Trials, t.Sequence), Timed: t.By == "seconds", Trial: cell.Trial, Edges: map[string]Edges{}}
	for _, r := range ranges {
		param, _ := optimizer.schema.Find(r.key)
		if edges, numeric := r.edges(param); numeric {
			search.Edges[r.key] = edges
		}
		if search.Keys = append(search.Keys, r.key); r.log {
			search.Log = append(search.Log, r.key)
		}
	}
	for _, candidate := range search.Candidates {
		if err := optimizer.schema.Validate(optimizer.spec.With(candidate).Params); err != nil {
			return optimizer.get("tune").Wrap(err)
		}
	}
	for i := range t.Seeds {
		search.Seeds = append(search.Seeds, results.FirstTuningSeed+i)
	}

	trial := &search.Trial
	trial.Recording = results.Recording{Points: 2, OffClock: trial.Recording.OffClock, Subset: trial.Recording.Subset}
	if search.Timed {
		trial.Racing.By = results.Seconds
	} else if trial.Budget.Seconds = 0; trial.Budget == (results.Budget{}) {
		return optimizer.get("tune").errorf(`tuning needs a budget in iterations, epochs or evaluations, unless tuning.by = "seconds"`)
	}
	usual := results.Loss
	if problem.HasData {
		trial.Validation, usual = t.Validation, results.TestLoss
	}
	goals := trial.Target.Goals()
	if goals != nil {
		usual = goals[0].Metric
	}
	search.Metric = strings.ToLower(cmp.Or(t.Metric, usual))
	known := slices.Clone(results.GoalMetrics)
	for _, own := range problem.Metrics {
		known, search.Higher = append(known, own.Name), search.Higher || own.Name == search.Metric && own.HigherIsBetter
	}
	if !slices.Contains(known, search.Metric) {
		return optimizer.get("tune").errorf("tuning on %s: %w", cell.Problem.Text, params.Unknown("metric", t.Metric, known))
	}
	trial.Target = trial.Target.Only(search.Metric)
	if trial.Target.Goals() != nil {
		search.By = map[string]string{"passes": results.Passes, "epochs": results.Epochs, "iterations": results.Iteration, "seconds": results.Seconds}[t.By]
	}
	if search.Timed && search.By == "" && trial.Budget.Seconds == 0 {
		return optimizer.get("tune").errorf(`tuning.by = "seconds" needs a target for %s, or a budget in seconds`, search.Metric)
	}
	trial.Target.Stop = trial.Target.Stop && search.By != ""
	cell.Search = search
	return nil
}

// edges takes the outer tenths of an interval, and the ends of a list.
func (r searchRange) edges(param params.Param) (edges Edges, numeric bool) {
	const outer = 0.1
	values := r.values
	if values == nil {
		values = []json.RawMessage{r.at(outer), r.at(1 - outer)}
	}
	numbers := make([]float64, len(values))
	for i, value := range values {
		if json.Unmarshal(value, &numbers[i]) != nil {
			return edges, false
		}
	}
	edges = Edges{slices.Min(numbers), slices.Max(numbers)}
	if r.values != nil {
		r.low, r.high = edges.Low, edges.High
	}
	legalPast := func(end, direction float64) bool {
		past := math.Nextafter(end, direction*math.Inf(1))
		if param.WholeUpTo(r.high) {
			past = end + direction
		}
		value, _ := json.Marshal(past) // one that is not finite is not legal
		_, err := param.Check(value)
		return err == nil
	}
	if !legalPast(r.low, -1) {
		edges.Low = math.Inf(-1)
	}
	if !legalPast(r.high, 1) {
		edges.High = math.Inf(1)
	}
	return edges, true
}
