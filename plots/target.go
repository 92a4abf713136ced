package plots

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/optbench/internal/analysis"
	"example.com/optbench/plots/chart"
	"example.com/optbench/results"
)

func init() {
	register(kind{
		name:     "target",
		help:     "iterations and seconds, or other work (x), to the target on a metric (y)",
		defaults: ifRivals,
		build:    toTarget,
	})
}

// ifRivals is the defaults of a kind that only compares optimizers.
func ifRivals(v view) []results.Figure {
	if len(v.cells) < 2 {
		return nil
	}
	return always(v)
}

// goal returns the target on the table's metric, or else the main one.
func (v view) goal(cells []*results.Cell) (results.Goal, error) {
	if len(v.table.Y) > 1 {
		return results.Goal{}, errors.New("y must name one metric, whose target is used")
	}
	for _, goal := range analysis.Goals(cells) {
		if len(v.table.Y) == 0 || v.table.Y[0] == goal.Metric {
			return goal, nil
		}
	}
	if len(v.table.Y) > 0 {
		return results.Goal{}, fmt.Errorf("there is no target on %q", v.table.Y[0])
	}
	return results.Goal{}, errors.New("there is no target")
}

func toTarget(v view) (chart.Figure, error) {
	xs, errX := v.xs(results.Iteration, results.Seconds)
	goal, errGoal := v.goal(v.cells)
	if err := errors.Join(errX, errGoal); err != nil {
		return chart.Figure{}, err
	}
	v, omitted := v.limited()
	names, anyReached := v.optimizerNames(), false
	for i, cell := range v.cells {
		reached, seeds := analysis.Reached(cell, goal), len(analysis.Ran(cell))
		if anyReached = anyReached || reached > 0; reached < seeds {
			names[i] += fmt.Sprintf(" (%d/%d)", reached, seeds)
		}
	}
	if !anyReached && v.table.Kind == "" {
		return chart.Figure{}, errors.New("no trial met the target")
	}
	f := chart.Figure{Columns: len(xs)}
	for _, x := range xs {
		axis := workAxis(x)
		axis.Label += " to target"
		f.Panels = append(f.Panels, v.dotPanel(axis, names, func(cell *results.Cell) analysis.Estimate {
			return analysis.Summarize(analysis.ToTarget(cell, goal, x))
		}))
	}
	misses := ""
	if !slices.Equal(names, v.optimizerNames()) {
		misses = "In brackets: seeds that met it; a miss counts as infinite."
	}
	if slices.Contains(gather(f.Panels[0].Series, xsOf), math.Inf(1)) {
		misses += " Arrowhead: the median is a miss."
	}
	f.Note = sentences(omitted, "Target: "+goalName(goal)+".", misses, v.dotsNote(), v.mishapNote(), v.clockNote(xs...))
	return f, nil
}

func (v view) optimizerNames() []string {
	names := make([]string, len(v.cells))
	for i, cell := range v.cells {
		names[i] = v.name(cell.Optimizer)
	}
	return names
}

// dotPanel gives each cell a named row, with one estimate on it.
func (v view) dotPanel(axis chart.Axis, names []string, estimate func(*results.Cell) analysis.Estimate) chart.Panel {
	p := chart.Panel{X: axis, Y: chart.Axis{Categories: names}}
	for row, cell := range v.cells {
		e := estimate(cell)
		p.Series = append(p.Series, chart.Series{
			Label: v.name(cell.Optimizer), Unlisted: true, Shape: chart.Dots, Style: v.style(cell),
			X: []float64{e.Median}, Y: []float64{float64(row)}, Low: []float64{e.Lo}, High: []float64{e.Hi},
		})
	}
	p.X.Log, p.X.FromZero = wide(gather(p.Series, xsOf)), true
	return p
}
