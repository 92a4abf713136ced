package plots

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/optbench/analysis"
	"example.com/optbench/internal/order"
	"example.com/optbench/internal/params"
	"example.com/optbench/plots/chart"
	"example.com/optbench/results"
)

func init() {
	register(kind{
		name:           "sweep",
		help:           "work to target, a final metric, seconds_per_iteration or state_bytes (y) against a parameter of a grid (x)",
		acrossProblems: true,
		defaults:       sweepDefaults,
		build:          sweep,
	})
}

// The quantities of a sweep that are not columns of the trace.
const (
	perIteration = "seconds_per_iteration"
	state        = "state_bytes"
)

// mostLines limits the optimizers in a panel of a sweep.
const mostLines = 16

// sweepDefaults draws the first few keys that take three numbers or more, for each problem's table.
func sweepDefaults(v view) []results.Figure {
	const most, points = 8, 3
	type swept struct{ problem, key string }
	var tables []results.Figure
	values := map[swept]map[float64]bool{}
	for _, cell := range v.cells {
		for _, key := range gridKeys(cell) {
			s := swept{cell.Problem.Name, key}
			x, ok := sweptValue(cell, key)
			if !ok || values[s][x] {
				continue
			}
			if values[s] == nil {
				values[s] = map[float64]bool{}
			}
			if values[s][x] = true; len(values[s]) == points && len(tables) < most {
				tables = append(tables, results.Figure{File: "sweep-" + s.problem + "-" + key, Problems: []string{s.problem}, X: results.Words{key}})
			}
		}
	}
	return tables
}

func gridKeys(cell *results.Cell) []string {
	return slices.Concat(slices.Sorted(maps.Keys(cell.Problem.Grid)), slices.Sorted(maps.Keys(cell.Optimizer.Grid)))
}

// sweptValue returns a key's number in a cell's grid. A rule such as "1/L" counts as its value.
func sweptValue(cell *results.Cell, key string) (x float64, ok bool) {
	if value, ok := cell.Problem.Grid[key]; ok {
		return number(value)
	}
	value, ok := cell.Optimizer.Grid[key]
	if x, resolved := traced(cell).Resolved[key]; ok && resolved {
		return x, true
	}
	return number(value)
}

// number reads a number, or a list of just one, such as a network's single hidden layer.
func number(value json.RawMessage) (x float64, ok bool) {
	err := json.Unmarshal([]byte(strings.Trim(string(value), "[]")), &x)
	return x, err == nil
}

// labelWithout removes one key of a grid from a label.
func labelWithout(l results.Label, key string) results.Label {
	if _, swept := l.Grid[key]; !swept {
		return l
	}
	rest := results.Label{Text: l.Name, Name: l.Name}
	for _, other := range slices.Sorted(maps.Keys(l.Grid)) {
		if other != key {
			rest.Text += fmt.Sprintf(" %s=%s", other, params.Show(l.Grid[other]))
		}
	}
	return rest
}

// groupAcross groups cells whose problems, or optimizers, differ only in a key.
func groupAcross(cells []*results.Cell, key string, side func(*results.Cell) results.Label) [][]*results.Cell {
	return order.GroupBy(cells, func(c *results.Cell) string { return labelWithout(side(c), key).Text })
}

func problemOf(c *results.Cell) results.Label   { return c.Problem }
func optimizerOf(c *results.Cell) results.Label { return c.Optimizer }

func sweep(v view) (chart.Figure, error) {
	key, err := v.sweptKey()
	if err != nil {
		return chart.Figure{}, err
	}
	v.cells = slices.DeleteFunc(slices.Clone(v.cells), func(c *results.Cell) bool {
		_, ok := sweptValue(c, key)
		return !ok
	})
	if len(v.cells) == 0 {
		return chart.Figure{}, fmt.Errorf("the values of %s are not numbers", key)
	}
	ys := v.sweptQuantities(key)
	families := groupAcross(v.cells, key, problemOf)
	const mostFamilies = 8
	omitted := firstOf(mostFamilies, len(families), "problem")
	var f chart.Figure
	for _, cells := range families[:min(len(families), mostFamilies)] {
		lines := groupAcross(cells, key, optimizerOf)
		omitted = cmp.Or(omitted, firstOf(mostLines, len(lines), "optimizer"))
		for _, y := range ys {
			panel, err := v.sweepPanel(lines[:min(len(lines), mostLines)], key, y)
			if err != nil {
				return f, err
			}
			if name := v.name(labelWithout(cells[0].Problem, key)); len(families) > 1 {
				panel.Title = name
			} else {
				f.Title = name
			}
			f.Panels = append(f.Panels, panel)
		}
	}
	if len(ys) > 1 {
		f.Columns = len(ys)
	}
	timed := ""
	if slices.Contains(ys, results.Seconds) || slices.Contains(ys, perIteration) {
		timed = results.Seconds
	}
	f.Note = sentences(omitted, v.sweepTargetNote(ys), v.dotsNote(), arrowheadNote(f), v.clockNote(timed))
	return f, nil
}

// sweptKey returns the table's x, or the only key that the chosen grids have.
func (v view) sweptKey() (string, error) {
	found := map[string]bool{}
	for _, cell := range v.cells {
		for _, key := range gridKeys(cell) {
			found[key] = true
		}
	}
	keys := slices.Sorted(maps.Keys(found))
	switch x := v.table.X; {
	case len(keys) == 0:
		return "", errors.New("no problem or optimizer here has a grid")
	case len(x) == 0 && len(keys) == 1:
		return keys[0], nil
	case len(x) != 1:
		return "", fmt.Errorf("x must name one key of a grid: %s", strings.Join(keys, ", "))
	case !found[x[0]]:
		return "", params.Unknown("key of a grid", x[0], keys)
	default:
		return x[0], nil
	}
}

func (v view) sweptQuantities(key string) []string {
	switch {
	case len(v.table.Y) > 0:
		return columnNames(v.table.Y)
	case key == "dim":
		return []string{state, perIteration}
	case mostlyOnTarget(v.cells):
		return []string{results.Iteration, results.Seconds}
	}
	return []string{mainMetric(v.cells)}
}

// mostlyOnTarget reports whether a third or more of the cells have a median work to target.
func mostlyOnTarget(cells []*results.Cell) bool {
	n := 0
	for _, cell := range cells {
		if goal, err := firstGoal([]*results.Cell{cell}, ""); err == nil && 2*analysis.Reached(cell, goal) > len(analysis.Ran(cell)) {
			n++
		}
	}
	return 3*n >= len(cells)
}

func (v view) sweepTargetNote(ys []string) string {
	if !slices.ContainsFunc(ys, func(y string) bool { return slices.Contains(workAxes, y) }) {
		return ""
	}
	return targetNote(v.byProblem(), func(cells []*results.Cell) (results.Goal, error) { return firstGoal(cells, "") })
}

// sweepPanel draws a quantity against a key, with a line for each group of cells.
func (v view) sweepPanel(lines [][]*results.Cell, key, quantity string) (chart.Panel, error) {
	axis, estimate, err := v.estimator(slices.Concat(lines...), quantity)
	if err != nil {
		return chart.Panel{}, err
	}
	at := func(c *results.Cell) float64 { x, _ := sweptValue(c, key); return x }
	p := chart.Panel{Y: axis, Series: v.linesAcross(lines, key, at, estimate)}
	p.X = parameterAxis(key, gather(p.Series, xsOf))
	p.X.Ticks = slices.Compact(slices.Sorted(slices.Values(gather(p.Series, xsOf))))
	if ys := gather(p.Series, ysOf); isAccuracy(quantity) && v.freeY() {
		p.Y.NearOne, p.Y.Reach = crowdsNearOne(gather(p.Series, highsOf)), accuracyReach(ys)
	} else {
		p.Y.Log = p.Y.Log || wideScores(ys)
	}
	return p, nil
}

// lineAcross joins the estimates of some cells, in the order of their places along a key.
func (v view) lineAcross(cells []*results.Cell, key string, at func(*results.Cell) float64, estimate func(*results.Cell) analysis.Estimate) chart.Series {
	s := chart.Series{Label: v.name(labelWithout(cells[0].Optimizer, key)), Shape: chart.Linked, Style: v.style(cells[0])}
	for _, cell := range slices.SortedStableFunc(slices.Values(cells), func(a, b *results.Cell) int { return cmp.Compare(at(a), at(b)) }) {
		e := estimate(cell)
		addPoint(&s, at(cell), e.Median, e.Lo, e.Hi)
	}
	return s
}

// linesAcross gives each group of cells a line in a style of its own.
func (v view) linesAcross(lines [][]*results.Cell, key string, at func(*results.Cell) float64, estimate func(*results.Cell) analysis.Estimate) (series []chart.Series) {
	for i, cells := range lines {
		s := v.lineAcross(cells, key, at, estimate)
		if _, swept := cells[0].Optimizer.Grid[key]; swept { // the line then joins several settings
			s.Style = withUnusedColor(s.Style, series)
			s.Style.Dash = chart.Nth(i).Dash
		}
		series = append(series, s)
	}
	return series
}

func parameterAxis(key string, values []float64) chart.Axis {
	return chart.Axis{Label: key, Log: wide(values), Whole: !slices.ContainsFunc(values, func(x float64) bool { return x != math.Trunc(x) })}
}

// estimator returns the axis of a quantity, and the way to estimate it for a cell.
func (v view) estimator(cells []*results.Cell, quantity string) (chart.Axis, func(*results.Cell) analysis.Estimate, error) {
	switch {
	case quantity == state:
		return stateAxis, stateBytes, nil
	case quantity == perIteration:
		return iterationTimeAxis, iterationTime, nil
	case slices.Contains(workAxes, quantity):
		goal, err := firstGoal(cells, "")
		return v.toTargetAxis(quantity, goalName(goal)), func(cell *results.Cell) analysis.Estimate {
			goal, _ := firstGoal([]*results.Cell{cell}, "") // the settings of one problem share their targets
			return analysis.WorkOf(cell, goal, quantity).Estimate
		}, err
	}
	axis := metricAxis(cells, quantity)
	axis.Label = "final " + axis.Label
	return axis, func(cell *results.Cell) analysis.Estimate {
		if !analysis.Measures([]*results.Cell{cell}, quantity) {
			return analysis.Summarize(nil)
		}
		return analysis.Summarize(analysis.Final(cell, quantity))
	}, checkMetric(cells, quantity, perIteration, state)
}
