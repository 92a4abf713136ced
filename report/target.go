package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"example.com/optbench/analysis"
	"example.com/optbench/internal/table"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

var winnerNote = fmt.Sprintf("A winner (* or bold) beats every other optimizer by more than %g%%, seed by seed, with a 95%% interval "+
	"that shows the lead (the sign test; the counts of deterministic runs are exact).", 100*results.ProbeSpacing)

const lostNote = "Where a target was lost again, the table has the first probe that met it; an earlier step may have too. " +
	"A winner must lead even from where it kept the target."

const missNote = "∞: the trial ended without meeting the target. Such seeds stay in the median."

const shortfallNote = "“If missed” is the median final value of the seeds that missed the target."

// targetTable shows the work that each optimizer needs to meet a goal.
func (tb tabulator) targetTable(cells []*results.Cell, goal results.Goal) table.Table {
	t := byOptimizer("work to reach "+analysis.GoalName(goal), cells)
	byCount, byEpochs, byTime := contestOf(cells, goal, results.Iteration), contestOf(cells, goal, results.Epochs), contestOf(cells, goal, results.Seconds)
	byTime.unit = cmp.Or(tb.trial, byTime.unit)
	addColumn(&t, table.Column{Header: "reached", Numeric: true}, func(i int) table.Cell {
		return outOf(byCount.works[i].Reached, byCount.works[i].N)
	})
	won := false
	for _, c := range []contest{byCount, byEpochs, byTime} {
		addAxis(&t, c.works[0].Axis, c.unit, estimatesOf(c.works, workToTarget))
		if c.Verdict == analysis.Won {
			t.Rows[slices.Index(c.works, c.Leader)][len(t.Columns)-1].Best, won = true, true
		}
	}
	addNetSeconds(&t, cells, byTime.unit, func(r *results.Record) float64 { return r.ToTarget(goal, results.NetSeconds) })
	t.Notes = append(tb.findings(cells, byCount, byTime), earlyStops(cells, goal)...)
	if lost := cellsOf(byCount.works, func(w *analysis.Work) bool { return w.Lost > 0 }); len(lost) > 0 {
		t.Notes, t.Shared = append(t.Notes, "Met the target and then lost it again: "+names(lost)+"."), append(t.Shared, lostNote)
	}
	if unconfirmed := cellsOf(byCount.works, func(w *analysis.Work) bool {
		return lo.SomeBy(w.Cell.Records, func(r *results.Record) bool { return r.Reached[goal.Metric].Unconfirmed })
	}); len(unconfirmed) > 0 {
		t.Notes = append(t.Notes, "Stopped without enough probes to show that the target is kept: "+names(unconfirmed)+". A higher record.off_clock pays for more.")
	}
	if slices.ContainsFunc(byCount.works, hasMiss) {
		column := table.Column{Header: analysis.MetricName(goal.Metric) + " if missed", Key: goal.Metric + " if missed", Numeric: true}
		addColumn(&t, column, func(i int) table.Cell { return shortfall(byCount.works[i], goal) })
		t.Shared = append(t.Shared, missNote, shortfallNote)
	}
	if baseline := analysis.Baseline(cells, tb.baseline); baseline != nil && len(cells) > 1 {
		addRatios(&t, byCount, byTime, baseline)
	}
	if won {
		t.Shared = append(t.Shared, winnerNote)
	}
	return t
}

func workToTarget(w *analysis.Work) analysis.Estimate { return w.Estimate }

func hasMiss(w *analysis.Work) bool { return w.Reached < w.N }

func cellsOf(works []*analysis.Work, chosen func(*analysis.Work) bool) []*results.Cell {
	return lo.FilterMap(works, func(w *analysis.Work, _ int) (*results.Cell, bool) { return w.Cell, chosen(w) })
}

// shortfall shows how far the seeds that missed a goal got, with enough digits that it reads as a miss.
func shortfall(w *analysis.Work, goal results.Goal) table.Cell {
	if !hasMiss(w) {
		return table.Cell{Text: table.None}
	}
	final, digits := w.FinalOfMisses(goal.Metric), 3
	for ; digits < 17 && !goal.Met(final); digits++ {
		if shown, err := strconv.ParseFloat(table.Round(final, digits), 64); err != nil || !goal.Met(shown) {
			break
		}
	}
	return table.Cell{Text: table.Round(final, digits), Number: &table.Number{Value: final, Seeds: w.N - w.Reached}}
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
				return r.Status == stop.status && !vec.Finite(r.ToTarget(goal, results.Iteration))
			})
		})
		if len(stopped) > 0 {
			notes = append(notes, fmt.Sprintf(stop.note, names(stopped)))
		}
	}
	return notes
}

func estimatesOf(works []*analysis.Work, estimate func(*analysis.Work) analysis.Estimate) []analysis.Estimate {
	estimates := make([]analysis.Estimate, len(works))
	for i, work := range works {
		estimates[i] = estimate(work)
	}
	return estimates
}

func addRatios(t *table.Table, byCount, byTime contest, baseline *results.Cell) {
	name := baseline.Optimizer.Text
	if byCount.of(baseline).Missed() {
		t.Notes = append(t.Notes, fmt.Sprintf("There are no ratios, as the baseline, %s, misses the target on half its seeds or more.", name))
		return
	}
	add := func(header string, c contest) {
		base := c.of(baseline)
		addEstimates(t, table.Column{Header: header}, estimatesOf(c.works, func(w *analysis.Work) analysis.Estimate {
			ratio := w.Over(base)
			if w == base {
				ratio.Lo, ratio.Hi = 1, 1 // even on a seed that it missed
			}
			return ratio
		}), threeDigits)
	}
	add("iteration ratio", byCount)
	add("time ratio", byTime)
	t.Shared = append(t.Shared, fmt.Sprintf("Ratios are to %s, paired by seed: below 1 is better, and 0 is a seed that only the baseline missed.", name))
}
