package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"

	"example.com/optbench/analysis"
	"example.com/optbench/internal/order"
	"example.com/optbench/internal/table"
	"example.com/optbench/results"
)

// A summary with more problems than this, and than optimizers, has the problems as its rows.
const problemsAcross = 6

func (tb tabulator) summaries(problems [][]*results.Cell, by string) []table.Table {
	if !slices.ContainsFunc(problems, func(cells []*results.Cell) bool { return len(analysis.Goals(cells)) > 0 }) {
		return nil
	}
	axes := lo.Filter([]string{results.Iteration, results.Seconds}, func(axis string, _ int) bool { return by == "" || by == axisName(axis) })
	return parallel.Map(axes, func(axis string, _ int) table.Table { return tb.summary(problems, axis) })
}

// unscored says why a problem stays out of the score along an axis, or is empty.
func unscored(cells []*results.Cell, axis string) string {
	switch {
	case slices.ContainsFunc(cells, func(c *results.Cell) bool { return len(c.Records) == 0 }):
		return "as an optimizer has yet to run"
	case len(analysis.Goals(cells)) == 0:
		return "for want of a target"
	case !slices.ContainsFunc(cells, hasRun):
		return "as every optimizer was skipped"
	case axis == results.Seconds && len(analysis.Clocks(cells...)) > 1:
		return "as the times were taken under different conditions"
	}
	return ""
}

// mainGoal is the one by which a problem is scored.
func mainGoal(cells []*results.Cell) results.Goal { return analysis.Goals(cells)[0] }

// summary shows each optimizer's score, and its work to the main goal of each problem that counts.
func (tb tabulator) summary(problems [][]*results.Cell, axis string) table.Table {
	name := axisName(axis)
	t := table.Table{Title: "Scores and " + lo.Ternary(axis == results.Seconds, "time", name) + " to target", Label: "summary:" + name}
	var scored [][]*results.Cell
	for _, group := range order.GroupBy(problems, func(cells []*results.Cell) string { return unscored(cells, axis) }) {
		if reason := unscored(group[0], axis); reason != "" {
			t.Notes = append(t.Notes, fmt.Sprintf("Left out of the score, %s: %s.", reason, problemNames(group)))
		} else {
			scored = group
		}
	}
	if len(scored) == 0 {
		return t
	}
	contests := lo.Map(scored, func(cells []*results.Cell, _ int) contest { return contestOf(cells, mainGoal(cells), axis) })
	works := lo.Map(contests, func(c contest, _ int) []*analysis.Work { return c.works })
	standings := analysis.Standings(works)
	unit := cmp.Or(tb.trial, timeUnit(estimatesOf(slices.Concat(works...), workToTarget)))

	t.Columns = table.Headers(lo.Ternary(axis == results.Seconds, unit.Name, name) + " to target")
	t.Rows = lo.Map(standings, func(s analysis.Standing, _ int) []table.Cell { return table.Words(s.Optimizer) })
	t.Turned = len(scored) > max(problemsAcross, len(standings))
	addColumn(&t, table.Column{Header: "score", Key: name + " score", Numeric: true}, func(i int) table.Cell {
		return estimateCell(standings[i].Estimate, func(score float64) string { return strconv.FormatFloat(score, 'f', 3, 64) })
	})
	t.Shared = append(scoreNotes(standings[0].Estimate), targetsNote(scored))
	for p, c := range contests {
		addProblem(&t, c, mainGoal(scored[p]), axisWriter(axis, unit))
	}
	t.Shared = slices.Concat(t.Shared, entryNotes(t, contests), absenceNotes(scored, standings))
	t.Notes = append(t.Notes, cutShortNote(contests)...)
	if !tb.brief {
		t.Notes = append(t.Notes, caveats(slices.Concat(scored...), axis)...)
	}
	return t
}

// addProblem adds a problem's column to a summary.
func addProblem(t *table.Table, c contest, goal results.Goal, write func(float64) string) {
	byOptimizer := lo.KeyBy(c.works, func(w *analysis.Work) string { return w.Cell.Optimizer.Text })
	works := lo.Map(t.Rows, func(row []table.Cell, _ int) *analysis.Work {
		return cmp.Or(byOptimizer[row[0].Text], new(analysis.Work))
	})
	problem := c.works[0].Cell.Problem.Text
	addEstimates(t, table.Column{Header: problem, Subject: problem, Key: axisName(c.works[0].Axis)}, estimatesOf(works, workToTarget), write)
	for i, w := range works {
		cell := &t.Rows[i][len(t.Columns)-1]
		if cell.Best = c.Verdict == analysis.Won && w == c.Leader; w.Missed() && cell.Spread == "" {
			cell.Spread = "at " + shortfall(w, goal).Text
		}
	}
}
