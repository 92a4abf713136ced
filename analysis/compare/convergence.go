package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/optbench/analysis"
	"example.com/optbench/internal/plural"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

const (
	// workMargin is the least rise in work to target that counts in a stochastic run. It is twice the
	// spacing of the probes.
	workMargin = 2 * results.ProbeSpacing
	// Deterministic runs get wider margins, because no significance test protects them from a change of
	// rounding, which can move the last gap of L-BFGS fivefold.
	directWorkMargin = 0.25
	directGapFactor  = 10
	directLossMargin = 0.01 // of the whole decrease
)

// convergence checks a pair whose numbers changed.
func (p pair) convergence() []*Check {
	before, after := p.old[0], p.new[0]
	why := p.otherTask()
	if before.Budget != after.Budget || before.Target.Stop != after.Target.Stop || !slices.Equal(before.Target.Goals(), after.Target.Goals()) {
		why = cmp.Or(why, "the budgets or targets differ")
	}
	if n := p.count(func(before, after *results.Record) bool { return before.HasVerdict() && !after.HasVerdict() }); n > 0 {
		r := p.new[slices.IndexFunc(p.new, func(r *results.Record) bool { return !r.HasVerdict() })]
		return p.decided(Convergence, "status", Worse, fmt.Sprintf("%s on %s: %.80q", r.Status, plural.Count(n, "seed"), r.Reason))
	}
	if !slices.ContainsFunc(p.old, (*results.Record).HasVerdict) {
		if slices.ContainsFunc(p.new, (*results.Record).HasVerdict) {
			return p.decided(Convergence, "status", Better, "it runs now")
		}
		return nil
	}
	if why != "" {
		return p.decided(Convergence, "", NotCompared, why)
	}
	direct := p.count(func(before, after *results.Record) bool { return !Repeatable(before) || !Repeatable(after) }) == 0
	var checks []*Check
	if n := p.count(func(before, after *results.Record) bool { return !before.Broke() && after.Broke() }); n > 0 && direct {
		checks = p.decided(Convergence, "status", Worse, "a new divergence on "+plural.Count(n, "seed"))
	}
	for _, goal := range after.Target.Goals() {
		checks = append(checks, p.workToTarget(goal, direct))
	}
	// Where the target or the clock ends a trial, its last value says nothing.
	if p.count(func(before, after *results.Record) bool {
		return before.Status == results.OnTarget || after.Status == results.OnTarget || OutOfTime(before) || OutOfTime(after)
	}) == 0 {
		checks = append(checks, p.finalValue(direct))
	}
	return checks
}

// Repeatable reports whether a trial drew no samples and was not ended by a time budget.
func Repeatable(r *results.Record) bool { return analysis.Deterministic(r) && !OutOfTime(r) }

// count counts the seeds whose two trials satisfy a condition.
func (p pair) count(condition func(before, after *results.Record) bool) int {
	n := 0
	for i := range p.old {
		if condition(p.old[i], p.new[i]) {
			n++
		}
	}
	return n
}

func (p pair) sample(quantity string, value func(*results.Record) float64) *Check {
	c := p.check(Convergence, quantity)
	for i := range p.old {
		c.Old, c.New = append(c.Old, value(p.old[i])), append(c.New, value(p.new[i]))
	}
	return c
}

func (p pair) workToTarget(goal results.Goal, direct bool) *Check {
	work := func(r *results.Record) float64 { return r.ToTarget(goal, results.Passes) }
	met := func(r *results.Record) bool { return vec.Finite(work(r)) }
	c := p.sample("passes to "+analysis.GoalName(goal), work)
	lost := p.count(func(before, after *results.Record) bool { return met(before) && !met(after) })
	if lost > 0 {
		c.Detail = "target lost on " + plural.Count(lost, "seed")
	}
	switch {
	case !direct:
		c.matters = func(from, to float64) bool { return math.IsInf(to, 1) || WorkRose(from, to, false) }
	case lost > 0:
		c.Outcome = Worse
	default:
		c.judge(func(from, to float64) bool { return WorkRose(from, to, true) })
	}
	return c
}

// WorkRose reports whether the work to a target rose by more than its margin, which is wider if the runs are
// judged directly, with no test.
func WorkRose(from, to float64, direct bool) bool {
	margin := workMargin
	if direct {
		margin = directWorkMargin
	}
	return to > from*(1+margin)
}

func (p pair) finalValue(direct bool) *Check {
	reference := p.old[slices.IndexFunc(p.old, (*results.Record).HasVerdict)]
	metric := analysis.Progress(reference)
	c := p.sample("final "+analysis.MetricName(metric), func(r *results.Record) float64 { return analysis.FinalValue(r, metric) })

	// Differences that are this small beside the starting value count as rounding.
	start := reference.Start(metric)
	floor := math.Sqrt(reference.Facts.Epsilon) * math.Abs(start)
	if direct {
		c.judge(func(from, to float64) bool {
			return to-from > floor && (to-from > directLossMargin*math.Abs(start-from) || metric != results.Loss && to > directGapFactor*from)
		})
	} else {
		c.matters = func(from, to float64) bool { return to-from > max(floor, workMargin*math.Abs(from)) }
	}
	return c
}

// judge settles a check from its medians, with no test.
func (c *Check) judge(matters func(from, to float64) bool) {
	before, after := analysis.Median(c.Old), analysis.Median(c.New)
	switch {
	case matters(before, after):
		c.Outcome = Worse
	case matters(after, before):
		c.Outcome = Better
	default:
		c.Outcome = WithinMargin
	}
}
