package report

import (
	"fmt"
	"math"
	"slices"

	"example.com/optbench/internal/analysis"
	"example.com/optbench/internal/table"
	"example.com/optbench/results"
)

var winnerNote = fmt.Sprintf("A winner (* or bold) beats every other optimizer by more than %g%%, the resolution of “to target”, "+
	"and significantly (U-test, p ≤ %g; the counts of deterministic runs are exact).", 100*results.Resolution, analysis.Alpha)

const missNote = "∞: the trial ended without meeting the target. Such seeds stay in the median."

// targetTable shows the work that each optimizer needs to meet a goal. The baseline may be nil.
func targetTable(cells []*results.Cell, baseline *results.Cell, goal results.Goal) table.Table {
	t := byOptimizer("work to reach "+analysis.GoalName(goal), cells)
	missed, won := false, false
	addColumn(&t, table.Column{Header: "reached", Numeric: true}, func(i int) table.Cell {
		reached, seeds := analysis.Reached(cells[i], goal), len(analysis.Ran(cells[i]))
		missed = missed || reached < seeds
		return outOf(reached, seeds)
	})
	for _, axis := range []string{results.Iteration, results.Epochs, results.Seconds} {
		addAxis(&t, axis, summarize(cells, func(c *results.Cell) []float64 { return analysis.ToTarget(c, goal, axis) }))
		if i := slices.Index(cells, analysis.RunRace(cells, goal, axis).Winner()); i >= 0 {
			t.Rows[i][len(t.Columns)-1].Best, won = true, true
		}
	}
	addNetSeconds(&t, cells, func(r *results.Record, column string) float64 { return r.ToTarget(goal, column) })
	t.Notes = append(findings(cells, goal), earlyStops(cells, goal)...)
	if baseline != nil && len(cells) > 1 {
		addRatios(&t, cells, baseline, goal)
	}
	if missed {
		t.Shared = append(t.Shared, missNote)
	}
	if won {
		t.Shared = append(t.Shared, winnerNote)
	}
	return t
}

// earlyStops names the optimizers that missed a goal though they had budget left.
func earlyStops(cells []*results.Cell, goal results.Goal) []string {
	var notes []string
	for _, stop := range []struct {
		status results.Status
		note   string
	}{
		{results.Converged, "Converged short of the target, at a loose tolerance or another stationary point: %s."},
		{results.Stalled, "Stalled short of the target, with budget left: %s."},
	} {
		stopped := slices.DeleteFunc(slices.Clone(cells), func(c *results.Cell) bool {
			return !slices.ContainsFunc(c.Records, func(r *results.Record) bool {
				return r.Status == stop.status && !results.Finite(r.ToTarget(goal, results.Iteration))
			})
		})
		if len(stopped) > 0 {
			notes = append(notes, fmt.Sprintf(stop.note, names(stopped)))
		}
	}
	return notes
}

func addRatios(t *table.Table, cells []*results.Cell, baseline *results.Cell, goal results.Goal) {
	name := baseline.Optimizer.Text
	if math.IsInf(analysis.Median(analysis.ToTarget(baseline, goal, results.Iteration)), 1) {
		t.Notes = append(t.Notes, fmt.Sprintf("There are no ratios, as the baseline, %s, misses the target on half its seeds or more.", name))
		return
	}
	for _, c := range []struct{ axis, header string }{{results.Iteration, "iteration ratio"}, {results.Seconds, "time ratio"}} {
		ratios := make([]analysis.Estimate, len(cells))
		for i, cell := range cells {
			ratios[i] = analysis.Ratio(cell, baseline, goal, c.axis)
			if cell == baseline {
				ratios[i].Lo, ratios[i].Hi = 1, 1 // even on a seed that it missed
			}
		}
		addEstimates(t, table.Column{Header: c.header}, ratios, threeDigits)
	}
	t.Shared = append(t.Shared, fmt.Sprintf("Ratios are to %s, paired by seed: below 1 is better, and 0 is a seed that only the baseline missed.", name))
}
