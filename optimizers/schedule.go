package optimizers

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"

	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// ScheduleParams say how a step size changes with the iteration k = 0, 1, …, counted after warm-up.
// They bring the key clip with them, so that every method built on [NewFirstOrder] has it.
type ScheduleParams struct {
	Schedule   string  `json:"schedule" default:"constant" choices:"constant,1/k,1/sqrt(k),step,cosine,linear,wsd" help:"the factor on lr: 1, 1/(1+k/period), its root, decay^⌊k/period⌋; or a fall over period, by half a cosine, a line, or a line in the last decay_steps"`
	Period     int     `json:"period" default:"0" range:"[0, 1e12]" help:"the schedule's iterations after warm-up; 0 means 1, or a third of the rest of total for step, or all of it for cosine, linear and wsd"`
	Decay      float64 `json:"decay" default:"0.1" range:"(0, 1]" help:"the step schedule's factor"`
	Warmup     Span    `json:"warmup" default:"0" range:"[0, 1e12]" help:"iterations over which the step rises linearly to lr"`
	DecaySteps Span    `json:"decay_steps,omitzero" default:"0.2" range:"(0, 1e12]" neutral:"true" help:"iterations over which wsd falls"`
	Floor      float64 `json:"floor,omitzero" default:"0" range:"[0, 1]" neutral:"true" help:"the share of lr to which the schedule falls"`
	Total      int     `json:"total,omitzero" default:"0" range:"[0, 1e12]" neutral:"true" help:"the iterations of warm-up and schedule together; 0 means those of the budget"`
	ClipParam
}

// A Span is a whole number of iterations or, below 1, a share of them all.
type Span float64

// Describe names the type in messages and in the reference.
func (Span) Describe() string { return "a whole number, or a share of total below 1" }

// WholeFrom tells tuning to draw whole numbers from a range that reaches 1.
func (Span) WholeFrom() float64 { return 1 }

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Span) UnmarshalJSON(text []byte) error {
	if x := (*float64)(s); json.Unmarshal(text, x) != nil || *x > 1 && *x != math.Floor(*x) {
		return errors.New("it must be " + s.Describe())
	}
	return nil
}

// Of returns the span's iterations, out of a total. A share comes to one at least.
func (s Span) Of(total float64) float64 {
	if 0 < s && s < 1 {
		return max(1, math.Round(float64(s)*total))
	}
	return float64(s)
}

// A Schedule gives the step size of each iteration in turn.
type Schedule struct {
	peak, last           float64
	period, decay, floor float64
	fall                 float64                              // the last iterations of period, in which a line falls to 0
	shape                func(s *Schedule, k float64) float64 // nil if constant
	warmup, iteration    float64
}

var shapes = map[string]func(s *Schedule, k float64) float64{
	"1/k":       func(s *Schedule, k float64) float64 { return 1 / (1 + k/s.period) },
	"1/sqrt(k)": func(s *Schedule, k float64) float64 { return 1 / math.Sqrt(1+k/s.period) },
	"step":      func(s *Schedule, k float64) float64 { return vec.Pow(s.decay, math.Floor(k/s.period)) },
	"cosine":    func(s *Schedule, k float64) float64 { return (1 + vec.Cos(math.Pi*min(k/s.period, 1))) / 2 },
	"linear":    (*Schedule).line,
	"wsd":       (*Schedule).line,
}

func (s *Schedule) line(k float64) float64 { return min(1, max(0, (s.period-k)/s.fall)) }

// NewSchedule scales the step size peak; with a peak of 1 it gives the factors alone. horizon is the
// number of iterations that the budget allows, or +Inf if that is not known: see [Horizon].
func NewSchedule(p ScheduleParams, peak, horizon float64) (Schedule, error) {
	total := cmp.Or(float64(p.Total), horizon)
	s := Schedule{peak: peak, period: float64(p.Period), decay: p.Decay, floor: p.Floor, shape: shapes[p.Schedule]}
	if s.warmup = p.Warmup.Of(total); math.IsInf(s.warmup, 1) {
		return Schedule{}, Skip("warmup = %g is a share, and needs total, or a budget in more than seconds", p.Warmup)
	}
	if s.period == 0 {
		switch rest := max(1, total-s.warmup); p.Schedule {
		case "step":
			s.period = math.Ceil(rest / 3)
		case "cosine", "linear", "wsd":
			s.period = rest
		default:
			s.period = 1
		}
	}
	if math.IsInf(s.period, 1) {
		return Schedule{}, Skip("the %s schedule needs a period, or a budget in more than seconds", p.Schedule)
	}
	if s.fall = s.period; p.Schedule == "wsd" {
		s.fall = min(s.period, max(1, p.DecaySteps.Of(s.warmup+s.period)))
	}
	return s, nil
}

// Next returns the step size of the next iteration.
func (s *Schedule) Next() float64 {
	switch k := s.iteration; {
	case k < s.warmup:
		s.last = s.peak * (k + 1) / s.warmup
	case s.shape == nil:
		s.last = s.peak
	default:
		s.last = s.peak * (s.floor + float64((1-s.floor)*s.shape(s, k-s.warmup)))
	}
	s.iteration++
	return s.last
}

// Factor is the last step size over the peak. A method with a second step size scales that by it.
func (s *Schedule) Factor() float64 { return s.last / s.peak }

// Horizon is the number of iterations within a budget, at one evaluation each.
func Horizon(budget results.Budget, iterationsPerEpoch float64) float64 {
	iterations := math.Inf(1)
	for _, limit := range []float64{float64(budget.Iterations), float64(budget.Evaluations), math.Ceil(budget.Epochs * iterationsPerEpoch)} {
		if limit > 0 {
			iterations = min(iterations, limit)
		}
	}
	return iterations
}
