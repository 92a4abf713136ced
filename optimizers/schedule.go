package optimizers

import (
	"math"

	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// ScheduleParams say how a step size changes with the iteration k = 0, 1, …, counted after warm-up.
type ScheduleParams struct {
	Schedule string  `json:"schedule" default:"constant" choices:"constant,1/k,1/sqrt(k),step,cosine" help:"the factor on lr: 1, 1/(1+k/period), its root, decay^⌊k/period⌋, or half a cosine over period"`
	Period   int     `json:"period" default:"0" range:"[0, 1e12]" help:"the schedule's iterations; 0 means 1, or a third of the budget for step, or all of it for cosine"`
	Decay    float64 `json:"decay" default:"0.1" range:"(0, 1]" help:"the step schedule's factor"`
	Warmup   int     `json:"warmup" default:"0" range:"[0, 1e12]" help:"iterations over which the step rises linearly to lr"`
}

// A Schedule gives the step size of each iteration in turn.
type Schedule struct {
	peak, period, decay float64
	shape               func(s *Schedule, progress float64) float64 // nil if constant
	warmup, iteration   int
}

var shapes = map[string]func(s *Schedule, progress float64) float64{
	"1/k":       func(_ *Schedule, x float64) float64 { return 1 / (1 + x) },
	"1/sqrt(k)": func(_ *Schedule, x float64) float64 { return 1 / math.Sqrt(1+x) },
	"step":      func(s *Schedule, x float64) float64 { return vec.Pow(s.decay, math.Floor(x)) },
	"cosine":    func(_ *Schedule, x float64) float64 { return (1 + vec.Cos(math.Pi*min(x, 1))) / 2 },
}

// NewSchedule scales the step size peak. horizon is the number of iterations that the budget allows,
// or +Inf if that is not known.
func NewSchedule(p ScheduleParams, peak, horizon float64) (Schedule, error) {
	period := float64(p.Period)
	if period == 0 {
		switch rest := max(1, horizon-float64(p.Warmup)); p.Schedule {
		case "step":
			period = math.Ceil(rest / 3)
		case "cosine":
			period = rest
		default:
			period = 1
		}
	}
	if math.IsInf(period, 1) {
		return Schedule{}, Skip("the %s schedule needs a period, or a budget in more than seconds", p.Schedule)
	}
	return Schedule{peak: peak, period: period, decay: p.Decay, shape: shapes[p.Schedule], warmup: p.Warmup}, nil
}

// Next returns the step size of the next iteration.
func (s *Schedule) Next() float64 {
	k := s.iteration
	s.iteration++
	switch {
	case k < s.warmup:
		return s.peak * float64(k+1) / float64(s.warmup)
	case s.shape == nil:
		return s.peak
	}
	return s.peak * s.shape(s, float64(k-s.warmup)/s.period)
}

// horizon is the number of iterations within a budget, at one evaluation each.
func horizon(budget results.Budget, iterationsPerEpoch float64) float64 {
	iterations := math.Inf(1)
	for _, limit := range []float64{float64(budget.Iterations), float64(budget.Evaluations), math.Ceil(budget.Epochs * iterationsPerEpoch)} {
		if limit > 0 {
			iterations = min(iterations, limit)
		}
	}
	return iterations
}
