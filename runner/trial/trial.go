package trial

import (
	"errors"
	"fmt"
	"time"

	"example.com/optbench/external"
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
	host   *external.Visit // nil unless the optimizer or the problem is a program
	// careful says that the times will be used.
	careful bool

	// The run that is recorded.
	stepper    stepper[T]
	pace       *pace
	goals      []results.Goal
	clock      stopwatch.Clock
	pauses     int
	rushed     bool          // lostToPauses has been above stableWithin
	lostBefore time.Duration // by the worker, when the clock first started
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
	return &trial[T]{instance: in, worker: w, record: record, method: method, start: start, goals: record.Target.Goals()}, err
}

// newStepper puts the start into w, and readies a stepper from there.
func (t *trial[T]) newStepper(w []T) stepper[T] {
	copy(w, t.start)
	run := t.newRun(w, t.record.Trial)
	run.Lend(t.worker.env.Team)
	s := stepper[T]{run: run, line: &t.worker.line, host: t.host}
	if t.record.Threads > 1 && !t.record.Traits.UsesProgram() {
		s.governor = &governor{team: t.worker.env.Team, threads: t.record.Threads, times: make([]float64, 0, timedSteps)}
	}
	return s
}

// timed runs work on the trial's threads and on the clock.
func (t *trial[T]) timed(clock *stopwatch.Clock, work func() error) error {
	if t.careful {
		t.worker.Confine(t.record.Threads)
	} else {
		t.worker.env.Team.Limit(t.record.Threads)
	}
	clock.Resume()
	defer clock.Pause()
	err := work()
	if t.host != nil {
		t.host.Synchronize()
	}
	return err
}

// worthReleasing is the time of a row's metrics from which the idle cores gain more than it costs to
// change the process's limit twice.
const worthReleasing = 500 * time.Microsecond

// offClock comes before each look at the iterate. It lets slow metrics use the idle cores, unless that
// would take them from other jobs' clocks.
func (t *trial[T]) offClock() {
	if t.host != nil {
		t.host.Fetch()
	}
	if !t.worker.active || t.slowMetrics && t.worker.jobs == 1 {
		t.worker.Release()
	}
}

// warmUp takes one step off the clock, so that no trial pays for the problem's first use of memory.
func (t *trial[T]) warmUp() {
	if kind := t.record.Optimizer.Kind; !t.warm[kind] {
		t.warm[kind] = true
		s := t.newStepper(vec.New[T](len(t.start)))
		_ = t.timed(new(stopwatch.Clock), func() error { return s.repeat(t.method, 1, false) }) // the recorded run meets the same error
	}
}

// run fills in the record, with w for its iterate. Given an original, it replays that one.
func (t *trial[T]) run(w []T, original *results.Record) error {
	t.record.Facts, t.record.Traits.Metrics, t.record.Reached = t.facts, t.own, results.Crossings{}
	t.stepper = t.newStepper(w)
	t.stepper.run.Watch(&t.watch)
	if t.record.Traits.Elsewhere {
		t.stepper.run.Accommodate(t.host.Context())
	}
	t.pace, t.lostBefore = newPace(t.record.Trial, t.stepper.run.Samples()), t.worker.lost()
	t.ration()
	t.worker.pace.Store(newPace(t.record.Trial, t.stepper.run.Samples()))
	if err := t.timed(&t.clock, func() error { return t.stepper.begin(t.method) }); err != nil {
		return err
	}
	if t.record.Traits.Elsewhere {
		t.clock = stopwatch.Clock{} // a process's start-up is no work of its method
	}
	t.record.Resolved = t.stepper.run.Resolved()
	if err := t.checkColumns(); err != nil {
		return err
	}
	if err := t.runToEnd(original); err != nil {
		return err
	}
	if t.record.Status == results.OnTarget && t.record.Folder() == results.TrialsFolder {
		return t.lookAhead()
	}
	return nil
}

func (t *trial[T]) runToEnd(original *results.Record) error {
	defer t.account()
	var err error
	if original != nil {
		err = t.replay(original)
	} else {
		err = t.loop()
	}
	stop, ok := errors.AsType[*optimizers.Stop](err)
	if !ok {
		return err
	}
	if stop.Status == results.Skipped { // that would take a bad seed out of the median
		return fmt.Errorf("only a constructor can skip a trial, and a step did: %s", stop.Reason)
	}
	run, stop := t.stepper.run, t.conclude(stop)
	t.record.Status, t.record.Reason = stop.Status, stop.Reason
	t.offClock()
	t.record.Iterate = results.HashIterate(run.Reported())
	t.record.End = problems.Examine(t.problem, t.prox, run.Reported(), run.Multipliers)
	return nil
}

var (
	errBudget   = &optimizers.Stop{Status: results.OutOfBudget}
	errTarget   = &optimizers.Stop{Status: results.OnTarget}
	errOutpaced = &optimizers.Stop{Status: results.Outpaced}
)

// loop alternates stretches on the clock with looks at the iterate. It always ends in an error, which
// is a Stop if the trial came to a proper end.
func (t *trial[T]) loop() error {
	pace, done := t.pace, &t.stepper.done
	for {
		seconds := t.clock.Total().Seconds()
		if done.Iterations == 0 {
			seconds = 0
		}
		point, exhausted := done.Iterations == 0 || pace.pointDue(done, seconds), pace.exhausted(done, seconds)
		probe := len(t.goals) > 0 && (exhausted || pace.probe.reachedBy(done))
		outpaced := probe && pace.outpaced(done, seconds)
		if point || exhausted || outpaced || t.hasDiverged() {
			if err := t.addRow(seconds); err != nil {
				return err
			}
		}
		if probe && t.probe() && !t.hasRow() {
			if err := t.addRow(seconds); err != nil {
				return err
			}
		}
		inTime := t.record.Budget.Seconds == 0 || seconds <= t.record.Budget.Seconds
		switch {
		case t.record.Target.Stop && t.reachedAll() && inTime:
			return errTarget
		case exhausted:
			return errBudget
		case outpaced && !t.reachedAll():
			return errOutpaced
		case pace.endless(done):
			return errors.New("the method takes no gradients, so a budget in epochs never ends; give iterations, evaluations or seconds")
		}
		if point {
			pace.placePoint(done, seconds)
		}
		if probe {
			pace.placeProbe(done, t.reachedAll())
		}
		if err := t.advance(pace.next(done, seconds, len(t.goals) > 0)); err != nil {
			return err
		}
	}
}

// replay reruns a trial with its rows at the iterations that its record holds, and ends where it did.
func (t *trial[T]) replay(original *results.Record) error {
	done := &t.stepper.done
	for _, iteration := range original.Trace[results.Iteration] {
		for done.Iterations < int(iteration) {
			if t.pace.probe.reachedBy(done) {
				t.probe()
				t.pace.placeProbe(done, t.reachedAll())
			}
			if err := t.advance(atIteration(int(iteration)).or(t.pace.probe)); err != nil {
				return err
			}
		}
		if err := t.addRow(t.clock.Total().Seconds()); err != nil {
			return err
		}
	}
	t.probe()
	switch {
	case original.Status == results.OnTarget && len(t.record.Trace.Crossings(t.record.Target)) == len(t.goals):
		return errTarget
	case original.Status == results.Outpaced:
		return errOutpaced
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
	watching := t.stepper.run.Watched()
	if watching && t.stepper.done.Iterations < watchedIterations {
		until = until.or(atIteration(watchedIterations))
	}
	err := t.timed(&t.clock, func() error { return t.stepper.advance(until) })
	t.pauses++
	t.rushed = t.rushed || t.lostToPauses() > stableWithin
	t.moved()
	if watching {
		t.watched = t.clock.Total()
		if t.stepper.done.Iterations >= watchedIterations && t.watch.Overhead() > t.watched/100 {
			t.stepper.run.Watch(nil)
		}
	}
	if _, stopped := errors.AsType[*optimizers.Stop](err); stopped {
		if diverged := t.addRow(t.clock.Total().Seconds()); diverged != nil {
			return diverged
		}
		t.probe()
	}
	return err
}

func (t *trial[T]) hasDiverged() bool {
	if !t.stepper.suspect {
		return false
	}
	t.offClock()
	return t.divergedBy(t.score(t.record.Curve(results.Loss))) != nil
}

// account records the work and the time, those of a trial that fails too.
func (t *trial[T]) account() {
	r, run := t.record, t.stepper.run
	r.Counters, r.StateBytes = run.Counters(), run.StateBytes()
	r.Counters.Iterations = t.stepper.done.Iterations
	r.Timing.Lost = min(t.worker.lost()-t.lostBefore, t.clock.Total()).Seconds()
	if t.setTime([]float64{t.clock.Total().Seconds()}); t.host != nil {
		t.host.Account(&r.Timing)
	}
}
