package trial

import (
	"math"
	"time"

	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// A pace turns a trial's budget and recording settings into the marks at which the clock pauses.
type pace struct {
	budget    results.Budget
	recording results.Recording
	racing    results.Racing
	samples   int

	end, point, probe mark
	pointTime         float64 // in seconds, where nothing but time measures the progress
	left              int     // points still to be placed, the last included

	allowance *allowance // nil if points and probes are not rationed
	endsEarly bool       // the trial may end before its counts do
}

func newPace(trial results.Trial, samples int) *pace {
	p := &pace{budget: trial.Budget, recording: trial.Recording, racing: trial.Racing, samples: samples, left: trial.Recording.Points}
	p.end, p.probe, p.endsEarly = p.markAt(1), atIteration(0), trial.Target.Stop || trial.Budget.Seconds > 0
	return p
}

// markAt is the mark at a share of the budget, not counting seconds.
func (p *pace) markAt(share float64) mark {
	iterations, gradients, evaluations := p.budget.Limits(share, p.samples)
	return mark{iterations, gradients, evaluations, math.MaxInt}
}

// progress is the share of the budget that is used. Time counts only if it is the one limit, so that
// the points of any other trial are the same on every machine.
func (p *pace) progress(done *results.Counters, seconds float64) float64 {
	if p.end == never {
		return seconds / p.budget.Seconds
	}
	share := func(used, limit int) float64 { return float64(used) / float64(limit) }
	return max(share(done.Iterations, p.end.iterations), share(done.SampleGradients, p.end.gradients), share(done.Evaluations, p.end.evaluations))
}

// used is the share of the budget that is used, by whichever limit is nearest.
func (p *pace) used(done *results.Counters, seconds float64) float64 {
	used := p.progress(done, seconds)
	if p.budget.Seconds > 0 {
		used = max(used, seconds/p.budget.Seconds)
	}
	return min(used, 1)
}

func (p *pace) exhausted(done *results.Counters, seconds float64) bool {
	return p.end.reachedBy(done) || p.budget.Seconds > 0 && seconds >= p.budget.Seconds
}

// outpaced reports whether a tuning trial has come to its cutoff.
func (p *pace) outpaced(done *results.Counters, seconds float64) bool {
	return p.racing.Cutoff > 0 && along(p.racing.By, done, seconds, p.samples) >= p.racing.Cutoff
}

// idleIterations is how long a method may go without its first gradient, where only gradients count.
const idleIterations = 1000

// idle reports whether the trial has yet to do any of the work that its budget limits.
func (p *pace) idle(done *results.Counters) bool {
	return done.SampleGradients == 0 && p.budget == results.Budget{Epochs: p.budget.Epochs}
}

func (p *pace) endless(done *results.Counters) bool {
	return p.idle(done) && done.Iterations >= idleIterations
}

func (p *pace) pointDue(done *results.Counters, seconds float64) bool {
	return p.point.reachedBy(done) || seconds >= p.pointTime
}

// placePoint chooses the point after the one just recorded. Those that are left lie evenly on a scale
// that is one part logarithmic to two linear, so they are dense early and never far apart late.
func (p *pace) placePoint(done *results.Counters, seconds float64) {
	p.point, p.pointTime = never, math.Inf(1)
	p.left--
	a, left, x := p.allowance, p.left, p.progress(done, seconds)
	if a != nil {
		if a.points.spent += a.pointCost; x > 0 {
			left = min(left, 1+a.affordablePoints(done, x))
		}
	}
	growth := 0.0 // of the work, up to the next point
	switch {
	case p.recording.Every > 0:
		p.point = atIteration(done.Iterations + p.recording.Every)
		return
	case left <= 1:
		return
	case done.Iterations == 0:
		p.point = atIteration(1)
	default:
		next := x + 3/(float64(left)*(1/(-x*vec.Log(x))+2/(1-x)))
		if p.point, growth = p.markAt(next), next/x; p.end == never {
			p.pointTime = next * p.budget.Seconds
		}
	}
	// Only a trial that is sure to use its whole budget may spend early what it earns later.
	if a != nil && p.endsEarly {
		if paid := a.paidAt(a.points, done); float64(paid) > growth*float64(work(done)) {
			p.point, p.pointTime = atWork(paid), math.Inf(1)
		}
	}
}

func atWork(samples int) mark {
	m := never
	m.work = samples
	return m
}

// placeProbe chooses when the goals are next probed. Once all have been met, that waits for the allowance.
func (p *pace) placeProbe(done *results.Counters, reached bool) {
	p.probe = spaced(done)
	if a := p.allowance; a != nil && a.probes.share > 0 && reached {
		if paid := a.paidAt(a.probes, done); paid > p.probe.work {
			p.probe = atWork(paid)
		}
	}
}

// spaced is the mark that lies results.ProbeSpacing ahead.
func spaced(done *results.Counters) mark {
	grown := func(count int) int { return count + max(1, int(results.ProbeSpacing*float64(count))) }
	return mark{grown(done.Iterations), math.MaxInt, math.MaxInt, grown(work(done))}
}

// next is the mark of the next pause.
func (p *pace) next(done *results.Counters, seconds float64, probing bool) mark {
	next := p.end.or(p.point)
	if probing {
		next = next.or(p.probe)
	}
	if p.idle(done) {
		next = next.or(atIteration(idleIterations))
	}
	if p.budget.Seconds > 0 {
		// Slow steps are checked one by one. Reading the clock after each fast one would slow it down.
		const between, most = 50 * time.Microsecond, 1000
		steps := min(most, float64(done.Iterations), between.Seconds()*float64(done.Iterations)/max(seconds, 1e-9))
		next = next.or(atIteration(done.Iterations + int(steps)))
	}
	return next
}
