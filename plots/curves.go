package plots

import (
	"slices"

	"github.com/samber/lo"

	"example.com/optbench/analysis"
	"example.com/optbench/plots/chart"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

func init() {
	register(kind{
		name:     "curves",
		help:     "metrics (y) against iterations and seconds, or other work (x): the median and a band over seeds",
		defaults: curveDefaults,
		build:    curves,
	})
}

// curveDefaults draws the main metric, every other target, and the training loss behind a test metric.
func curveDefaults(v view) []results.Figure {
	metrics := []string{mainMetric(v.cells)}
	for _, goal := range analysis.Goals(v.cells) {
		metrics = append(metrics, goal.Metric)
	}
	if metrics[0] == results.TestAccuracy || metrics[0] == results.TestLoss || v.followed(results.Loss) != results.Loss {
		metrics = append(metrics, results.Loss)
	}
	metrics = lo.Map(metrics, func(metric string, _ int) string { return v.followed(metric) })
	tables := []results.Figure{{}}
	for i, metric := range metrics {
		if i > 0 && slices.Index(metrics, metric) == i {
			tables = append(tables, results.Figure{File: metric, Y: results.Words{metric}})
		}
	}
	return tables
}

func curves(v view) (chart.Figure, error) {
	xs, err := v.xs(results.Iteration, results.Seconds)
	if err != nil {
		return chart.Figure{}, err
	}
	metrics := v.table.Y
	if len(metrics) == 0 {
		metrics = []string{mainMetric(v.cells)}
	}
	for _, metric := range metrics {
		if err := checkMetric(v.cells, metric); err != nil {
			return chart.Figure{}, err
		}
	}
	metrics = lo.Map(metrics, func(metric string, _ int) string { return v.followed(metric) })
	v, omitted := v.limited()
	groups := facets(v.cells)
	f := chart.Figure{
		RowLegends: len(groups) > 1,
		Note:       sentences(omitted, v.seedsNote(), v.mishapNote(), v.clockNote(xs...), v.subsetNote(metrics)),
	}
	if len(xs) > 1 || len(groups) > 1 {
		f.Columns = len(xs)
	}
	for _, metric := range metrics {
		var whole []chart.Panel
		for _, x := range xs {
			whole = append(whole, v.curvePanel(v.cells, x, metric))
		}
		first := 0
		for _, group := range groups {
			for i, panel := range whole {
				panel.X.Share, panel.Y.Share = xs[i], metric
				panel.Series = slices.DeleteFunc(slices.Clone(panel.Series[first:first+len(group)]), func(s chart.Series) bool { return s.Unlisted })
				if len(panel.Series) > 0 {
					f.Panels = append(f.Panels, panel)
				}
			}
			first += len(group)
		}
	}
	return f, nil
}

// A curveKey names a curve that several figures may show.
type curveKey struct {
	cell            *results.Cell
	x, metric, band string
}

// curve returns a cell's median and band. It is empty and unlisted if the cell does not trace the metric.
func (v view) curve(cell *results.Cell, x, metric string) chart.Series {
	s := chart.Series{Label: v.name(cell.Optimizer), Style: v.style(cell)}
	if s.Unlisted = !analysis.Measures([]*results.Cell{cell}, metric); !s.Unlisted {
		band, name := v.spread()
		key := curveKey{cell, x, metric, name}
		c, known := v.computed[key]
		if !known {
			c = analysis.CurveOf(cell, x, metric, band)
			v.computed[key] = c
		}
		s.X, s.Y, s.Low, s.High = c.X, c.Median, c.Lo, c.Hi
	}
	return s
}

// curvePanel draws one curve for each of one problem's cells, and the target.
func (v view) curvePanel(cells []*results.Cell, x, metric string) chart.Panel {
	p := chart.Panel{X: workAxis(x), Y: metricAxis(cells, metric)}
	var lasts []float64
	for _, cell := range cells {
		s := v.curve(cell, x, metric)
		p.Series = append(p.Series, s)
		if n := len(s.X); n > 1 && vec.Finite(s.Y[n-1]) {
			lasts = append(lasts, s.X[n-1])
		}
	}
	if level, ok := targetLevel(cells, metric); ok {
		p.Rules = []chart.Rule{{Label: "target " + chart.Number(level), At: level}}
	}
	v.focus(&p, cells, metric)
	// On a linear axis, short runs would vanish beside long ones.
	p.X.Log = v.table.XScale == "log" || v.table.XScale != "linear" && wide(lasts)
	startAtFirstStep(&p)
	return p
}
