package plots

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"example.com/optbench/internal/analysis"
	"example.com/optbench/internal/params"
	"example.com/optbench/plots/chart"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

var columnLabels = map[string]string{
	results.Iteration: "iterations",
	results.Seconds:   "wall-clock time",
	results.Gap:       "optimality gap",
	results.Distance:  "distance to minimizer",
	results.W1:        "w₁",
	results.W2:        "w₂",
	batchColumn:       "batch size",
}

// label names a column of the trace for a reader.
func label(column string) string {
	return cmp.Or(columnLabels[column], analysis.MetricName(column))
}

// workAxes are the columns that never fall.
var workAxes = []string{results.Iteration, results.Epochs, results.Passes, results.Seconds}

func workAxis(column string) chart.Axis {
	if column == results.Seconds {
		return chart.Axis{Label: label(column), Unit: "s"}
	}
	return chart.Axis{Label: label(column), Whole: column == results.Iteration}
}

// xs returns the table's work axes, or else the usual ones.
func (v view) xs(usual ...string) ([]string, error) {
	xs := singular(v.table.X)
	for _, x := range xs {
		if !slices.Contains(workAxes, x) {
			return nil, params.Unknown("x axis", x, workAxes)
		}
	}
	if len(xs) == 0 {
		return usual, nil
	}
	return xs, nil
}

// singular lets a table say "iterations", as a budget does.
func singular(columns []string) []string {
	columns = slices.Clone(columns)
	if i := slices.Index(columns, "iterations"); i >= 0 {
		columns[i] = results.Iteration
	}
	return columns
}

// distinctAxes leaves out a work axis that only repeats the one before it.
func distinctAxes(cells []*results.Cell) []string {
	axes := []string{results.Iteration}
	for _, axis := range workAxes[1:] {
		differs := func(c *results.Cell) bool {
			trace := traced(c).Trace
			return !slices.Equal(trace[axis], trace[axes[len(axes)-1]])
		}
		if axis == results.Seconds || slices.ContainsFunc(cells, differs) {
			axes = append(axes, axis)
		}
	}
	return axes
}

// mainMetric is that of the first target, or else the gap, or else the loss.
func mainMetric(cells []*results.Cell) string {
	if goals := analysis.Goals(cells); len(goals) > 0 {
		return goals[0].Metric
	}
	if analysis.Measures(cells, results.Gap) && !signed(cells, results.Gap) {
		return results.Gap
	}
	return results.Loss
}

// checkMetric names the nearest column, or of the others allowed, if no cell traces the metric.
func checkMetric(cells []*results.Cell, metric string, others ...string) error {
	if analysis.Measures(cells, metric) || slices.Contains(others, metric) {
		return nil
	}
	columns := results.Trace{}
	for _, cell := range cells {
		maps.Copy(columns, traced(cell).Trace)
	}
	return params.Unknown("metric", metric, append(slices.Sorted(maps.Keys(columns)), others...))
}

// vanishing holds the metrics that fall towards zero, each with the power of the rounding error in w at
// which it is lost.
var vanishing = map[string]float64{
	results.Loss: 2, results.TestLoss: 2, results.Gap: 2, results.GradNorm: 1, results.Distance: 1,
}

// metricAxis suits an axis to a metric of one problem.
func metricAxis(cells []*results.Cell, metric string) chart.Axis {
	axis := chart.Axis{Label: label(metric), Whole: metric == batchColumn}
	power, vanishes := vanishing[metric]
	start := largestStart(cells, metric)
	if !vanishes || start == 0 {
		return axis
	}
	// Heavy ball's gap rightly grows some thousandfold before it falls. Growth beyond that is divergence.
	const growth = 1e4
	if signed(cells, metric) {
		axis.Reach = &chart.Range{Min: -growth * start, Max: 3 * start}
		return axis
	}
	axis.Log, axis.Reach = true, &chart.Range{Max: growth * start}

	facts := traced(cells[0]).Facts
	axis.Floor = start * math.Pow(facts.Epsilon, power)
	if level, ok := targetLevel(cells, metric); ok && level > 0 {
		axis.Floor = min(axis.Floor, level/10)
	}
	if metric == results.Gap && facts.Optimum != nil {
		axis.Floor = max(axis.Floor, facts.OptimumError, 2*facts.Epsilon*math.Abs(*facts.Optimum))
	} else if metric == results.Distance {
		axis.Floor = max(axis.Floor, facts.MinimizerError, facts.Epsilon*facts.MinimizerNorm)
	}
	return axis
}

func targetLevel(cells []*results.Cell, metric string) (level float64, ok bool) {
	for _, goal := range analysis.Goals(cells) {
		if goal.Metric == metric {
			return goal.Level, true
		}
	}
	return 0, false
}

// largestStart returns the size of a metric at the start or, where that is zero, at its first value that
// is not.
func largestStart(cells []*results.Cell, metric string) float64 {
	largest := 0.0
	for _, cell := range cells {
		for _, record := range cell.Records {
			values := record.Trace[metric]
			if row := slices.IndexFunc(values, func(x float64) bool { return x != 0 && vec.Finite(x) }); row >= 0 {
				largest = max(largest, math.Abs(values[row]))
			}
		}
	}
	return largest
}

// signed reports whether a metric goes below zero by more than rounding explains, as the gap of an
// infeasible point does.
func signed(cells []*results.Cell, metric string) bool {
	for _, cell := range cells {
		for _, r := range cell.Records {
			slack := 0.0
			if metric == results.Gap && r.Facts.Optimum != nil {
				slack = r.Facts.OptimumError + 1e3*r.Facts.Epsilon*max(1, math.Abs(*r.Facts.Optimum))
			}
			if slices.ContainsFunc(r.Trace[metric], func(x float64) bool { return x < -slack }) {
				return true
			}
		}
	}
	return false
}

// wide reports whether the finite values are all positive, and too far apart for a linear axis.
func wide(values []float64) bool {
	finite := slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !vec.Finite(x) })
	return len(finite) > 0 && slices.Min(finite) > 0 && slices.Max(finite) > 12*slices.Min(finite)
}

// wideScores is wide for results, where a zero is only the far end of a log axis.
func wideScores(values []float64) bool {
	return wide(slices.DeleteFunc(slices.Clone(values), func(y float64) bool { return y == 0 }))
}

// crowdsNearOne reports whether accuracies are decided in their last few points, which a linear axis
// would crowd together.
func crowdsNearOne(accuracies []float64) bool {
	best := slices.Max(accuracies)
	return best > 0.9 && best < 1
}

// freeY reports whether the table leaves the y scale to the figure.
func (v view) freeY() bool {
	return v.table.YRange == nil && (v.table.YScale == "" || v.table.YScale == "auto")
}

// gather lists one coordinate of all the series.
func gather(series []chart.Series, coordinate func(chart.Series) []float64) []float64 {
	var all []float64
	for _, s := range series {
		all = append(all, coordinate(s)...)
	}
	return all
}

func xsOf(s chart.Series) []float64 { return s.X }
func ysOf(s chart.Series) []float64 { return s.Y }

// goalName writes a goal such as "gap ≤ 10⁻⁹".
func goalName(goal results.Goal) string {
	return label(goal.Metric) + analysis.Relation(goal) + chart.Number(goal.Level)
}
