package plots

import (
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/optbench/plots/chart"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

func isAccuracy(metric string) bool { return strings.Contains(metric, "accuracy") }

// focus gives a panel's height to the values near which its curves end. An accuracy, or a problem's own
// error, starts so far from them that the whole climb would squeeze the results into a sliver.
func (v view) focus(p *chart.Panel, cells []*results.Cell, metric string) {
	if !v.freeY() {
		return
	}
	// A subset's curve has no line for the target, which is on all samples, but must still come into view by then.
	var levels []float64
	for _, column := range lo.Uniq([]string{metric, traced(cells[0]).Whole(metric)}) {
		if level, ok := targetLevel(cells, column); ok {
			levels = append(levels, level)
		}
	}
	ends := lo.FilterMap(p.Series, func(s chart.Series, _ int) (float64, bool) {
		end := lo.LastOr(s.Y, math.NaN())
		return end, vec.Finite(end)
	})
	cut := len(ends) > 1 && v.table.XRange == nil // a range of x may show just the start
	switch {
	case isAccuracy(metric):
		p.Y.NearOne = crowdsNearOne(slices.Concat(levels, gather(p.Series, highsOf)))
		if cut {
			p.Y.Reach = accuracyReach(ends, levels...)
		}
	case slices.Contains(traced(cells[0]).Traits.Metrics, results.Metric{Name: metric}) && len(ends) > 0 && lo.Min(gather(p.Series, lowsOf)) > 0:
		best, worst := slices.Min(ends), slices.Max(append(ends, levels...))
		top := divergence * slices.Max(lo.Map(p.Series, func(s chart.Series, _ int) float64 { return lo.FirstOrEmpty(s.Y) }))
		if cut { // at least half of a log axis goes to the way there
			top = min(top, worst*max(1.4, worst/best))
		}
		p.Y.Reach = &chart.Range{Max: top}
		p.Y.Log = wide(lo.Map(gather(p.Series, ysOf), func(y float64, _ int) float64 { return min(y, top) }))
	}
}

// accuracyReach begins a tenth below the best accuracy, or lower to show the others and the levels. It
// leaves out the failures, which are below half of the best, if they are the minority.
func accuracyReach(accuracies []float64, levels ...float64) *chart.Range {
	accuracies = lo.Filter(accuracies, func(a float64, _ int) bool { return vec.Finite(a) })
	best := lo.Max(accuracies)
	shown := lo.Filter(accuracies, func(a float64, _ int) bool { return a >= best/2 })
	if best <= 0 || 2*len(shown) <= len(accuracies) {
		return nil
	}
	return &chart.Range{Min: min(0.9*best, slices.Min(append(shown, levels...))-0.03*best), Max: math.Inf(1)}
}

// startAtFirstStep begins a log axis of work where the first curve comes into view. Iteration 0 has no
// place on it, and the time of that iteration would stretch it by decades.
func startAtFirstStep(p *chart.Panel) {
	first := math.Inf(1)
	for _, s := range p.Series {
		row := 0
		if reach := p.Y.Reach; reach != nil {
			row = slices.IndexFunc(s.Y, func(y float64) bool { return reach.Min <= y && y <= reach.Max })
		}
		if row >= 0 && len(s.X) > 1 {
			first = min(first, s.X[max(1, row-1)])
		}
	}
	if p.X.Log && vec.Finite(first) {
		p.X.Reach = &chart.Range{Min: first, Max: math.Inf(1)}
	}
}

// valueAxis returns the axis of a panel's results, and their coordinate.
func valueAxis(p *chart.Panel) (*chart.Axis, func(chart.Series) []float64) {
	if p.Y.Categories != nil {
		return &p.X, xsOf
	}
	return &p.Y, ysOf
}

// quantity names what an axis measures, without the target that a bare figure adds.
func quantity(axis *chart.Axis) string {
	if work, _, found := strings.Cut(axis.Label, " to "); found {
		return work + " to"
	}
	return axis.Label
}

// shareScales gives the panels of one metric one kind of scale, so that their shapes compare. All kinds of
// work count as one metric. A panel with negative values cannot follow logarithmic ones, and its label
// then says so.
func shareScales(f *Figure, table results.Figure) {
	metric := func(axis *chart.Axis) string {
		return lo.Ternary(quantity(axis) == axis.Label, strings.TrimPrefix(axis.Label, label(results.SubsetPrefix)), "work to target")
	}
	log, nearOne, reachesOne, logWork := map[string]bool{}, map[string]bool{}, map[string]bool{}, false
	for i := range f.Panels {
		p := &f.Panels[i]
		axis, coordinate := valueAxis(p)
		name := metric(axis)
		log[name], nearOne[name] = log[name] || axis.Log, nearOne[name] || axis.NearOne
		reachesOne[name] = reachesOne[name] || lo.Max(slices.Concat(gather(p.Series, coordinate), gather(p.Series, highsOf))) >= 1
		logWork = logWork || p.X.Log && f.Kind == defaultKind
	}
	for i := range f.Panels {
		p := &f.Panels[i]
		axis, coordinate := valueAxis(p)
		name := metric(axis)
		axis.NearOne = nearOne[name] && !reachesOne[name] && !log[name] && axis.Range == nil
		if log[name] && !axis.Log && lo.Ternary(axis == &p.X, table.XScale, table.YScale) != "linear" {
			negative := slices.ContainsFunc(gather(p.Series, coordinate), func(x float64) bool { return x < 0 && vec.Finite(x) })
			if axis.Log = !negative && (axis.Range == nil || axis.Range.Min > 0); !axis.Log {
				axis.Label += " (linear scale)"
			}
		}
		if logWork && !p.X.Log {
			p.X.Log = true
			startAtFirstStep(p)
		}
	}
}
