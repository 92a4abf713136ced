package plots

import (
	"errors"
	"slices"

	"example.com/optbench/analysis"
	"example.com/optbench/plots/chart"
	"example.com/optbench/results"
)

func init() {
	register(kind{
		name:  "stability",
		help:  "the final gap against the step size in units of 1/L, for each optimizer with a grid of lr",
		build: stability,
		fixed: bothAxes,
	})
}

func stability(v view) (chart.Figure, error) {
	L, metric := traced(v.cells[0]).Facts.Smoothness, mainMetric(v.cells)
	v.cells = slices.DeleteFunc(slices.Clone(v.cells), func(c *results.Cell) bool { return c.Optimizer.Grid["lr"] == nil })
	if L == 0 || len(v.cells) == 0 {
		return chart.Figure{}, errors.New("it needs a proved constant L, and an optimizer with grid.lr")
	}
	p := chart.Panel{
		X:     chart.Axis{Label: "step size ηL", FromZero: true},
		Y:     metricAxis(v.cells, metric),
		Rules: []chart.Rule{{Label: "η = 2/L", At: 2, Vertical: true}},
	}
	p.Y.Label = "final " + p.Y.Label
	step := func(c *results.Cell) float64 { return traced(c).Resolved["lr"] * L }
	final := func(c *results.Cell) analysis.Estimate { return analysis.Summarize(analysis.Final(c, metric)) }
	for _, cells := range groupAcross(v.cells, "lr", optimizerOf) {
		p.Series = append(p.Series, v.lineAcross(cells, "lr", step, final))
	}
	f := chart.Figure{Panels: []chart.Panel{p}}
	f.Note = sentences(v.dotsNote(), arrowheadNote(f))
	return f, nil
}
