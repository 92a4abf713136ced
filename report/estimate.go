package report

import (
	"fmt"
	"math"
	"slices"

	"example.com/optbench/analysis"
	"example.com/optbench/internal/table"
	"example.com/optbench/results"
)

const intervalNote = "Values are medians over seeds, and [a, b] is a 95% confidence interval that assumes no distribution."

var singleNote = fmt.Sprintf("A value from a single seed has no spread: too few seeds for a 95%% interval, which needs %d.", analysis.IntervalSeeds)

var rangeNote = fmt.Sprintf("Values are medians over seeds, and (a, b) is their range: too few seeds for a 95%% interval, which needs %d.",
	analysis.IntervalSeeds)

// addEstimates adds a column of medians, and the note that says what their spreads are.
func addEstimates(t *table.Table, column table.Column, estimates []analysis.Estimate, write func(float64) string) {
	column.Numeric = true
	addColumn(t, column, func(i int) table.Cell { return estimateCell(estimates[i], write) })
	for _, e := range estimates {
		note := rangeNote
		if e.HasInterval() {
			note = intervalNote
		} else if e.N == 1 {
			note = singleNote
		}
		if e.N > 0 && !slices.Contains(t.Shared, note) {
			t.Shared = append(t.Shared, note)
		}
	}
}

// addAxis adds a column of work along an axis. The header names the unit of times.
func addAxis(t *table.Table, axis string, unit table.Unit, estimates []analysis.Estimate) {
	column := table.Column{Header: axisName(axis), Key: axisName(axis)}
	if axis == results.Seconds {
		column.Header = unit.Name
	}
	addEstimates(t, column, estimates, axisWriter(axis, unit))
}

func summarize(cells []*results.Cell, values func(*results.Cell) []float64) []analysis.Estimate {
	estimates := make([]analysis.Estimate, len(cells))
	for i, cell := range cells {
		estimates[i] = analysis.Summarize(values(cell))
	}
	return estimates
}

func estimateCell(e analysis.Estimate, write func(float64) string) table.Cell {
	if e.N == 0 {
		return table.Cell{Text: table.None}
	}
	number := &table.Number{Value: e.Median, Lo: e.Lo, Hi: e.Hi, Bounds: e.Bounds(), Seeds: e.N}
	brackets := "(%s, %s)"
	if e.HasInterval() {
		brackets = "[%s, %s]"
	}
	cell := table.Cell{Text: write(e.Median), Number: number}
	if lo, hi := write(e.Lo), write(e.Hi); lo != hi {
		cell.Spread = fmt.Sprintf(brackets, lo, hi)
	}
	return cell
}

func threeDigits(x float64) string { return table.Round(x, 3) }

func axisName(axis string) string {
	if axis == results.Iteration {
		return "iterations"
	}
	return axis
}

func axisWriter(axis string, unit table.Unit) func(float64) string {
	switch axis {
	case results.Iteration:
		return table.Whole
	case results.Seconds:
		return unit.Round
	}
	return func(x float64) string {
		if x == math.Trunc(x) {
			return table.Whole(x)
		}
		return threeDigits(x)
	}
}
