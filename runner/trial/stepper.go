package trial

import (
	"errors"
	"math"

	"example.com/optbench/external"
	"example.com/optbench/optimizers"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// A stepper takes an optimizer from the start, step by step. begin and advance are all that a clock ever
// sees, whether a trial is recorded, repeated, or run by a benchmark.
type stepper[T vec.Float] struct {
	run  optimizers.Driver[T]
	step optimizers.Step
	// done is the work up to the last accepted iterate.
	done     results.Counters
	suspect  bool // a loss was not finite, at the iterate or only at a trial point
	line     *line
	host     *external.Visit // nil unless the trial has a program
	governor *governor       // nil unless it has several threads of its own
}

var errInterrupted = errors.New("interrupted")

func (s *stepper[T]) begin(method optimizers.Method[T]) (err error) {
	s.step, err = s.run.Begin(method)
	return err
}

// advance takes steps, one at least, until the mark is reached or the run needs a look.
func (s *stepper[T]) advance(until mark) error {
	if s.host != nil {
		s.host.Allow(external.Mark{Iterations: int64(until.iterations), Gradients: int64(until.gradients), Evaluations: int64(until.evaluations), Work: int64(until.work)})
	}
	if s.governor != nil {
		s.governor.use(s.governor.alone)
	}
	for {
		var err error
		if s.governor == nil {
			err = s.step()
		} else {
			err = s.governor.take(s.step)
		}
		if err != nil {
			return err
		}
		iterations := s.done.Iterations + 1
		s.done = s.run.Counters()
		s.done.Iterations = iterations
		if s.line.ringing.Load() && s.line.answer(&s.done) {
			return errInterrupted
		}
		if s.suspect = s.run.SawNonFinite(); s.suspect || until.reachedBy(&s.done) {
			return nil
		}
	}
}

// A mark is reached when any one of its counts is.
type mark struct{ iterations, gradients, evaluations, work int }

var never = mark{math.MaxInt, math.MaxInt, math.MaxInt, math.MaxInt}

func atIteration(k int) mark {
	m := never
	m.iterations = k
	return m
}

func (m mark) reachedBy(c *results.Counters) bool {
	return c.Iterations >= m.iterations || c.SampleGradients >= m.gradients || c.Evaluations >= m.evaluations || work(c) >= m.work
}

func (m mark) or(other mark) mark {
	return mark{min(m.iterations, other.iterations), min(m.gradients, other.gradients), min(m.evaluations, other.evaluations), min(m.work, other.work)}
}

// work is the numerator of the column passes.
func work(c *results.Counters) int {
	return c.SampleGradients + c.SampleValues + c.SampleVariances + c.SampleHessians + c.SampleFactors
}
