package runner

import (
	"errors"
	"slices"
	"time"

	"example.com/optbench/internal/stopwatch"
	"example.com/optbench/optimizers"
	"example.com/optbench/problems"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// A trial is one optimizer on one problem from one seed, on its way to a record.
type trial[T vec.Float] struct {
	*instance[T]
	worker *Worker
	record *results.Record
	method optimizers.Method[T]
	start  []T
	host   *optimizers.Host // nil unless the optimizer is an external program

	// The pass that is recorded.
	pass   pass[T]
	clock  stopwatch.Clock
	pauses int
	unmet  []results.Goal
	// watch splits the time up to watched into phases. After that it is switched off.
	watch   stopwatch.Phases
	watched time.Duration
}

// watchedIterations is where the phase watch is switched off if it costs over 1% of the time.
const watchedIterations = 1000

func newTrial[T vec.Float](w *Worker, in *instance[T], record *results.Record) (*trial[T], error) {
	method, err := optimizers.New[T](record.Optimizer)
	if err != nil {
		return nil, err
	}
	start, err := problems.Start(in.problem, record.Problem, record.Seed)
	return &trial[T]{instance: in, worker: w, record: record, method: method, start: start, unmet: record.Target.Goals()}, err
}

// newPass puts the start into w, and readies a pass from there.
func (t *trial[T]) newPass(w []T) pass[T] {
	copy(w, t.start)
	return pass[T]{run: optimizers.NewRun(t.problem, w, t.facts, t.record.Seed, t.record.Budget), interrupted: &t.worker.interrupted}
}

// timed runs work on the trial's threads and on the clock. Everything else may use the idle cores too.
func (t *trial[T]) timed(clock *stopwatch.Clock, work func() error) error {
	team := t.worker.env.Team
	team.Limit(t.record.Threads)
	defer team.Limit(team.Size())
	clock.Resume()
	defer clock.Pause()
	return work()
}

// warmUp takes one step off the clock, so that no trial pays for the problem's first use of memory.
func (t *trial[T]) warmUp() {
	if kind := t.record.Optimizer.Kind; !t.warm[kind] {
		t.warm[kind] = true
		p := t.newPass(vec.New[T](len(t.start)))
		_ = t.timed(new(stopwatch.Clock), func() error { return p.repeat(t.method, 1, false) }) // the recorded pass meets the same error
	}
}

// run fills in the record. If the trial follows another, it records just that one's iterations and
// ends where it did, whatever the clock says.
func (t *trial[T]) run(follow *results.Record) error {
	t.record.Facts = t.facts
	t.pass = t.newPass(vec.New[T](len(t.start)))
	t.pass.run.Watch, t.pass.run.Host = &t.watch, t.host
	if err := t.timed(&t.clock, func() error { return t.pass.begin(t.method) }); err != nil {
		return err
	}
	if t.host != nil {
		t.clock = stopwatch.Clock{} // a process's start-up is no work of its method
	}
	t.record.Resolved = t.pass.run.Resolved()
	if err := t.checkColumns(); err != nil {
		return err
	}
	defer t.account()
	var err error
	if follow != nil {
		err = t.follow(follow)
	} else {
		err = t.loop()
	}
	if stop, ok := errors.AsType[*optimizers.Stop](err); ok {
		t.record.Status, t.record.Reason = stop.Status, stop.Reason
		run := t.pass.run
		t.record.Iterate = results.HashIterate(run.Reported())
		t.record.End = problems.Examine(t.problem, run.Reported(), run.Multipliers)
		return nil
	}
	return err
}

var (
	errBudget = &optimizers.Stop{Status: results.OutOfBudget}
	errTarget = &optimizers.Stop{Status: results.OnTarget}
)

// loop alternates stretches on the clock with looks at the iterate. It always ends in an error, which
// is a Stop if the trial came to a proper end.
func (t *trial[T]) loop() error {
	pace, done := newPace(t.record.Trial, t.pass.run.Samples()), &t.pass.done
	for {
		seconds := t.clock.Total().Seconds()
		if done.Iterations == 0 {
			seconds = 0
		}
		point, exhausted := done.Iterations == 0 || pace.pointDue(done, seconds), pace.exhausted(done, seconds)
		probe := len(t.unmet) > 0 && pace.probe.reachedBy(done)
		if point || exhausted || t.hasDiverged() || probe && t.meetsAGoal() {
			if err := t.addRow(seconds); err != nil {
				return err
			}
		}
		inTime := t.record.Budget.Seconds == 0 || seconds <= t.record.Budget.Seconds
		switch {
		case t.record.Target.Stop && len(t.unmet) == 0 && inTime:
			return errTarget
		case exhausted:
			return errBudget
		case pace.endless(done):
			return errors.New("the method takes no gradients, so a budget in epochs never ends; give iterations, evaluations or seconds")
		}
		if point {
			pace.placePoint(done, seconds)
		}
		if probe {
			pace.placeProbe(done)
		}
		if err := t.advance(pace.next(done, seconds, len(t.unmet) > 0)); err != nil {
			return err
		}
	}
}

// follow is the loop of a trial whose rows a clock once placed.
func (t *trial[T]) follow(original *results.Record) error {
	for _, iteration := range original.Trace[results.Iteration] {
		for t.pass.done.Iterations < int(iteration) {
			if err := t.advance(atIteration(int(iteration))); err != nil {
				return err
			}
		}
		if err := t.addRow(t.clock.Total().Seconds()); err != nil {
			return err
		}
	}
	switch {
	case original.Status == results.OnTarget && len(t.unmet) == 0:
		return errTarget
	case endedItself(original):
		if err := t.advance(atIteration(0)); err != nil {
			return err
		}
	}
	return errBudget
}

// endedItself reports whether the optimizer was called once more after its last step, and stopped.
func endedItself(r *results.Record) bool {
	return r.Status == results.Converged || r.Status == results.Stalled
}

// advance runs one stretch. If the optimizer stops, its last iterate becomes the last row.
func (t *trial[T]) advance(until mark) error {
	watching := t.pass.run.Watch != nil
	if watching && t.pass.done.Iterations < watchedIterations {
		until = until.or(atIteration(watchedIterations))
	}
	err := t.timed(&t.clock, func() error { return t.pass.advance(until) })
	t.pauses++
	if watching {
		t.watched = t.clock.Total()
		if t.pass.done.Iterations >= watchedIterations && t.watch.Overhead() > t.watched/100 {
			t.pass.run.Watch = nil
		}
	}
	if _, stopped := errors.AsType[*optimizers.Stop](err); stopped {
		if diverged := t.addRow(t.clock.Total().Seconds()); diverged != nil {
			return diverged
		}
	}
	return err
}

func (t *trial[T]) hasDiverged() bool {
	return t.pass.suspect && divergence(t.measure(t.pass.run.Reported(), results.Loss)) != ""
}

func (t *trial[T]) meetsAGoal() bool {
	return slices.ContainsFunc(t.unmet, func(goal results.Goal) bool { return t.meets(t.pass.run.Reported(), goal) })
}

// account records the work and the time, those of a trial that fails too.
func (t *trial[T]) account() {
	r, run := t.record, t.pass.run
	r.Counters, r.StateBytes = run.Counters(), run.StateBytes()
	r.Counters.Iterations = t.pass.done.Iterations
	if t.host != nil {
		r.Timing.Transport = t.host.Transport.Seconds()
	}
	t.setTime([]float64{t.clock.Total().Seconds()})
}
