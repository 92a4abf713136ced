package optimizers

import (
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// FirstOrder gives each iteration of a first-order method its gradient and its step size.
type FirstOrder[T vec.Float] struct {
	run      *Run[T]
	sampler  *Sampler
	schedule Schedule
	clip     func(g []T)
	penalty  []DecayGroup
	g        []T
}

// NewFirstOrder resolves lr and sets up sampling, clipping and the schedule.
func NewFirstOrder[T vec.Float](run *Run[T], lr Rate, batch BatchParams, schedule ScheduleParams) (*FirstOrder[T], error) {
	f := &FirstOrder[T]{run: run, sampler: NewSampler(run, batch), clip: run.Clipper(schedule.ClipParam), g: run.Vector()}
	peak, err := run.Rate(lr, f.Sampled())
	if err != nil {
		return f, err
	}
	f.schedule, err = NewSchedule(schedule, peak, Horizon(run.Budget, f.sampler.PerEpoch()))
	return f, err
}

// Sampled reports whether gradients are taken on less than the whole objective.
func (f *FirstOrder[T]) Sampled() bool { return f.sampler != nil }

// Penalize has Next add weight decay to the gradient, after clipping.
func (f *FirstOrder[T]) Penalize(penalty PenaltyParam, spare SpareParam) {
	if penalty.WeightDecay > 0 {
		f.penalty = f.run.DecayGroups(penalty.WeightDecay, spare)
	}
}

// Next returns the next batch's clipped gradient at w, and the next step size.
func (f *FirstOrder[T]) Next(w []T) (g []T, lr float64) {
	f.run.BatchGradient(w, f.sampler.Next(), f.g)
	f.clip(f.g)
	AddPenalty(f.g, w, f.penalty)
	return f.g, f.schedule.Next()
}

// Factor is the schedule's factor on the last step size, for a method that has a second one.
func (f *FirstOrder[T]) Factor() float64 { return f.schedule.Factor() }

// AtRest reports whether the method can never move again: the last gradient was the full one, and
// both it and the method's velocity, which may be nil, are zero.
func (f *FirstOrder[T]) AtRest(velocity []T) bool {
	return f.sampler == nil && vec.Within(f.g, 0) && vec.Within(velocity, 0)
}

// Descend returns the step of gradient descent:
//
//	w ← w − ηg
func (f *FirstOrder[T]) Descend() Step {
	w := f.run.W
	update := f.run.InParts(f.run.DecayGroups(0, SpareParam{}), func(i, j int, _ DecayGroup, g []T, lr float64) {
		vec.Descend(w[i:j], g[i:j], lr)
	})
	return func() error {
		g, lr := f.Next(w)
		if f.AtRest(nil) {
			return ErrConverged
		}
		update(g, lr)
		return nil
	}
}

// Roll returns the step of the heavy ball, and traces its length:
//
//	v ← βv + g
//	w ← w − ηv
func (f *FirstOrder[T]) Roll(beta float64) Step {
	w, v, lastLR := f.run.W, f.run.Vector(), 0.0
	f.run.Trace(results.StepNorm, func() float64 { return lastLR * vec.Norm(v) })
	update := f.run.InParts(f.run.DecayGroups(0, SpareParam{}), func(i, j int, _ DecayGroup, g []T, lr float64) {
		vec.Momentum(w[i:j], v[i:j], g[i:j], lr, beta)
	})
	return func() error {
		g, lr := f.Next(w)
		if f.AtRest(v) {
			return ErrConverged
		}
		update(g, lr)
		lastLR = lr
		return nil
	}
}
