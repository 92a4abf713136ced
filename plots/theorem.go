package plots

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"example.com/optbench/analysis/theory"
	"example.com/optbench/results"
)

// Theorem draws some verdicts of one theorem, with a panel for each run and the violations first. It
// reports false if none has a curve.
func (d *Drawer) Theorem(rows []theory.Row) (Figure, bool) {
	const most = 6
	rows = lo.Filter(rows, func(row theory.Row, _ int) bool { return hasCurve(row) })
	if len(rows) == 0 {
		return Figure{}, false
	}
	urgency := func(row theory.Row) int { return lo.Count([]bool{row.Expected, row.Failed(), row.Failed()}, true) }
	slices.SortStableFunc(rows, func(a, b theory.Row) int { return cmp.Compare(urgency(b), urgency(a)) })
	f := Figure{Name: FileName("theorem-" + rows[0].Theorem.Name), Kind: "bounds"}
	for _, row := range lo.Take(rows, most) {
		p := view{Drawer: d}.boundPanel(panelOf(row), []theory.Row{row})
		p.Title = row.Cell.Problem.Text + ": " + p.Title
		p.Thin()
		f.Panels = append(f.Panels, p)
	}
	f.Note = sentences(firstOf(most, len(rows), "run"), boundsNote)
	d.finish(&f, results.Figure{})
	return f, true
}
