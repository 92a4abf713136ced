package plots

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"example.com/optbench/internal/params"
	"example.com/optbench/plots/chart"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

func init() {
	register(kind{
		name:     "budget",
		help:     "the best result of n tuning settings against n, as its median or, with y = \"mean\", its expectation",
		defaults: budgetDefaults,
		build:    tuningBudget,
		fixed:    []string{"x"},
	})
}

// LowerBound ends the label of the part of a curve that outpaced trials leave unknown.
const LowerBound = " (lower bound)"

// A statistic summarizes the least of n costs, drawn without replacement from costs that ascend.
type statistic func(costs []float64, n int) float64

var statistics = map[string]statistic{"median": medianBest, "mean": expectedBest}

// missChances returns, for each k, the chance that n draws from N miss all of the first k + 1. That is
// C(N − k − 1, n) / C(N, n). The list ends with its zero.
func missChances(N, n int) []float64 {
	chances, chance := make([]float64, N-n+1), 1.0
	for k := range chances {
		chance *= float64(N-k-n) / float64(N-k)
		chances[k] = chance
	}
	return chances
}

func medianBest(costs []float64, n int) float64 {
	const rounding = 1e-10
	chances := missChances(len(costs), n)
	k := slices.IndexFunc(chances, func(chance float64) bool { return chance < 0.5+rounding })
	if chances[k] > 0.5-rounding { // the draws split evenly
		return (costs[k] + costs[k+1]) / 2
	}
	return costs[k]
}

func expectedBest(costs []float64, n int) float64 {
	if worst := costs[len(costs)-n]; math.IsInf(worst, 1) { // its chance may underflow, but is not zero
		return worst
	}
	mean, before := 0.0, 1.0
	for k, chance := range missChances(len(costs), n) {
		mean, before = mean+(before-chance)*costs[k], chance
	}
	return mean
}

func budgetDefaults(v view) []results.Figure {
	if slices.ContainsFunc(v.cells, func(c *results.Cell) bool { return searched(c) && len(c.Tuning.Candidates) > 1 }) {
		return always(v)
	}
	return nil
}

func tuningBudget(v view) (chart.Figure, error) {
	name := lo.FirstOr(v.table.Y, "median")
	if len(v.table.Y) > 1 {
		return chart.Figure{}, errors.New(`y must be "median" or "mean"`)
	} else if statistics[name] == nil {
		return chart.Figure{}, params.Unknown("statistic", name, []string{"mean", "median"})
	}
	v.cells = slices.DeleteFunc(slices.Clone(v.cells), func(c *results.Cell) bool { return !searched(c) })
	if len(v.cells) == 0 {
		return chart.Figure{}, errors.New("no optimizer was tuned")
	}
	v, omitted := v.limited()
	byWork := slices.ContainsFunc(v.cells, func(c *results.Cell) bool {
		return slices.ContainsFunc(c.Tuning.Candidates, func(c results.Candidate) bool { return slices.ContainsFunc(c.Work, vec.Finite) })
	})
	groups := facets(v.cells)
	f := chart.Figure{RowLegends: len(groups) > 1, Columns: 1}
	var absent []string
	bounded := ""
	for _, cells := range groups {
		p := chart.Panel{X: chart.Axis{Label: "tuning budget n (settings tried)", Log: true, Whole: true, Share: "n"}, Y: v.scoreAxis(cells[0], byWork)}
		p.Y.Label, p.Y.FromZero = p.Y.Label+", "+name+" best of n", false
		for _, cell := range cells {
			known, bound := v.bestOf(cell, byWork, statistics[name])
			known.Style = withUnusedColor(v.style(cell), p.Series)
			known.Style.Dash = chart.Solid // dots are kept for the bounds
			bound.Style = chart.Style{Color: known.Style.Color, Dash: chart.Dotted, Thin: true}
			if p.Series = append(p.Series, known); len(bound.X) > 0 {
				p.Series = append(p.Series, bound)
				bounded = "Dotted lines are lower bounds, since the race stopped slow settings short of the target."
			}
			if !slices.ContainsFunc(slices.Concat(known.Y, bound.Y), vec.Finite) {
				absent = append(absent, known.Label)
			}
		}
		for n := 1.0; n <= lo.Max(gather(p.Series, xsOf)); n *= 2 {
			p.X.Ticks = append(p.X.Ticks, n)
		}
		f.Panels = append(f.Panels, p)
	}
	if bounded != "" { // a legend explains the dots where a bare figure has no note
		f.Panels[0].Series = append(f.Panels[0].Series, chart.Series{Label: "lower bound", Style: chart.Style{Dash: chart.Dotted, Thin: true}})
	}
	scaleScores(f.Panels)
	f.Note = sentences(omitted, v.tuningTargetNote(byWork),
		fmt.Sprintf("Lines: %s over all ways to draw n of the settings that were tried, each on its first tuning seed.", name),
		"A miss or a divergence counts as infinitely bad, so a line may start late.", bounded,
		lo.Ternary(absent == nil, "", "No setting has a result: "+few(absent)+"."))
	return f, nil
}

// bestOf returns a cell's curve where its trials settle it, and a lower bound where they do not.
//
// Only the first seed counts. Every setting ran it, whereas the race gave more seeds to the lucky ones.
// An outpaced trial needs at least the work that it was given, and may never arrive. The statistic is
// monotone in each cost, so it is known exactly where those two extremes agree.
func (v view) bestOf(cell *results.Cell, byWork bool, summarize statistic) (known, bound chart.Series) {
	t := cell.Tuning
	sign := lo.Ternary(!byWork && t.Judged().HigherIsBetter, -1.0, 1.0)
	var least, most []float64
	for _, c := range t.Candidates {
		cost := sign * lo.FirstOr(lo.Ternary(byWork, c.Work, c.Final), math.NaN())
		if !vec.Finite(cost) {
			cost = math.Inf(1)
		}
		least, most = append(least, lo.Ternary(byWork && c.Outpaced > 0, c.Outpaced, cost)), append(most, cost)
	}
	slices.Sort(least)
	slices.Sort(most)
	// A race by seconds stops a trial by one run's clock, and keeps the time of its repetitions. That may lie
	// below the time of the settings that outpaced it.
	if t.By == results.Seconds && vec.Finite(most[0]) {
		for i := range least {
			least[i] = max(least[i], most[0])
		}
	}
	known = chart.Series{Label: v.name(cell.Optimizer)}
	bound = chart.Series{Label: known.Label + LowerBound, Unlisted: true}
	joined := true
	for _, n := range budgets(len(least)) {
		low, high := summarize(least, n), summarize(most, n)
		if low == high {
			known.X, known.Y = append(known.X, float64(n)), append(known.Y, sign*low)
		}
		if low != high || !joined { // the bound runs on to the first known point
			bound.X, bound.Y = append(bound.X, float64(n)), append(bound.Y, sign*low)
		}
		joined = low == high
	}
	return known, bound
}

// budgets lists every n up to 64, and then steps of 3% to the last.
func budgets(last int) (ns []int) {
	for n := 1; n < last; n += max(1, n/32) {
		ns = append(ns, n)
	}
	return append(ns, last)
}
