// Package trial runs one optimizer on one problem from one seed, and makes a record of it. It owns the
// loop, the clock and the counters, so that every optimizer is measured in the same way.
//
// A [Worker] alternates two things. On the clock, the optimizer takes steps until it reaches a mark. Off
// the clock, the worker measures the iterate, tests the targets and places the next mark. A short trial
// is then repeated without those pauses, and takes its times from the repetitions.
package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"example.com/optbench/external"
	"example.com/optbench/internal/memory"
	"example.com/optbench/internal/stopwatch"
	"example.com/optbench/optimizers"
	"example.com/optbench/problems"
	"example.com/optbench/results"
	"example.com/optbench/vec"
	"example.com/optbench/vec/team"
)

// A Worker runs trials one after another, and keeps their problems loaded.
type Worker struct {
	env    problems.Env
	jobs   int
	loaded map[string]loadedProblem
	cancel context.CancelFunc // ends env.Context
	// job holds its external programs, and release lets them end.
	job     *external.Job
	release func()
	confinement
	line line
	pace atomic.Pointer[pace] // a copy of the running trial's, from which others can tell its progress
}

const (
	maxLoaded = 8
	// maxMetricThreads is past the point where a metric's few milliseconds gain from more.
	maxMetricThreads = 16
)

// NewWorker returns one of so many workers that run at once and share a cache. Close it after use.
func NewWorker(cache *problems.Cache, threads, jobs int) *Worker {
	idle := min(Cores()/jobs, maxMetricThreads)
	w := &Worker{env: problems.Env{Team: team.New(max(threads, idle)), Cache: cache}, jobs: jobs, loaded: map[string]loadedProblem{}}
	w.env.Context, w.cancel = context.WithCancel(context.Background())
	w.release = external.Hold()
	return w
}

// NoteTo lets the worker's problems tell what they do, such as fetching data.
func (w *Worker) NoteTo(note func(text string)) { w.env.Note = note }

// Close closes the worker's problems, and ends its threads.
func (w *Worker) Close() {
	w.unload()
	w.closePrograms()
	w.release()
	w.cancel()
	w.env.Team.Close()
}

func (w *Worker) unload() {
	for _, in := range w.loaded {
		in.close()
	}
	clear(w.loaded)
}

// Follow passes the end of a context on to the worker's problems, until stop is called.
func (w *Worker) Follow(ctx context.Context) (stop func() bool) {
	if w.env.Context.Err() != nil {
		w.unload()
		w.env.Context, w.cancel = context.WithCancel(context.Background())
	}
	return context.AfterFunc(ctx, w.cancel)
}

// traitsOf joins what a trial's kinds declare. An unknown kind fails the trial later.
func traitsOf(trial results.Trial) (traits results.Traits) {
	if kind, err := optimizers.Lookup(trial.Optimizer.Kind); err == nil {
		traits = kind.Traits
	}
	if kind, err := problems.Lookup(trial.Problem.Kind); err == nil {
		traits.Portable, traits.Metrics = traits.Portable && kind.Traits.Portable, kind.Traits.Metrics
		traits.ProblemElsewhere = kind.Traits.ProblemElsewhere
	}
	return traits
}

// A loadedProblem is an instance in either precision.
type loadedProblem interface {
	close()
	canMeasure(metric string) error
	checkMemory(trial results.Trial) error
	sketch(sketch *results.Sketch, trial results.Trial, methods []results.Spec) error
	fill(ctx context.Context, w *Worker, record, original *results.Record, careful bool) error
	repetition(w *Worker, record *results.Record) (func() error, error)
	survey(records []*results.Record) (results.Survey, error)
}

func (w *Worker) load(trial results.Trial) (in loadedProblem, err error) {
	key, env := instanceKey(trial), w.env
	if external.Needs(trial) {
		env.Context = w.programs(trial.Threads).In(env.Context)
	}
	if in, ok := w.loaded[key]; ok {
		return in, nil
	}
	if trial.Problem.Kind == external.Kind {
		if err := settlePrecision(&trial, env); err != nil {
			return nil, err
		}
	}
	if problems.Single(trial.Problem) {
		in, err = newInstance[float32](trial, env)
	} else {
		in, err = newInstance[float64](trial, env)
	}
	if err != nil {
		return nil, err
	}
	if len(w.loaded) >= maxLoaded {
		w.unload()
	}
	w.loaded[key] = in
	return in, nil
}

// retakeFor is how long a worker may go on trying for an undisturbed time. It always tries once more.
const retakeFor = time.Second

// Run runs a trial, and again if its time was disturbed. Whatever happens in it becomes a record: the
// only errors are the context's, a lack of memory, and that of an external program which is not given or
// has just been edited.
func (w *Worker) Run(ctx context.Context, trial results.Trial) (*results.Record, error) {
	const mostRetakes = 3
	start, crowded := stopwatch.Now(), w.jobs*trial.Threads > Cores()
	best, err := w.run(ctx, trial, nil, trial.Timed())
	for retakes := 0; err == nil && best.Timing.Disturbed() && best.HasVerdict() && !crowded; retakes++ {
		if best.Broke() && best.Traits.UsesProgram() { // a new process would be as cold as this one was
			break
		}
		if retakes == mostRetakes || retakes > 0 && stopwatch.Now()-start > retakeFor {
			break
		}
		var again *results.Record
		if again, err = w.run(ctx, trial, nil, true); err == nil && again.Timing.Lost*best.Timing.Seconds < best.Timing.Lost*again.Timing.Seconds {
			best = again
		}
	}
	return best, err
}

// Rerun runs a record's trial again for its numbers, and spends nothing on exact times.
func (w *Worker) Rerun(ctx context.Context, original *results.Record) (*results.Record, error) {
	if original.RowsAreFixed() {
		return w.run(ctx, original.Trial, original, false)
	}
	return w.run(ctx, original.Trial, nil, false)
}

func (w *Worker) run(ctx context.Context, trial results.Trial, original *results.Record, careful bool) (*results.Record, error) {
	if err := external.Ready(trial); err != nil {
		return nil, err
	}
	w.line.reset()
	defer context.AfterFunc(ctx, w.line.interrupt)()
	defer w.Follow(ctx)()
	defer w.Release()
	record := &results.Record{
		Format: results.Format, ID: trial.Hash(), Trial: trial, Traits: traitsOf(trial), Machine: ThisMachine(),
		Timing: results.Timing{Jobs: w.jobs, Started: time.Now().UTC().Truncate(time.Millisecond)}, Trace: results.Trace{},
	}
	err := w.with(trial, func(in loadedProblem) error { return in.fill(ctx, w, record, original, careful) })
	if ctx.Err() != nil && err != nil {
		return nil, context.Cause(ctx)
	}
	if lacksMemory(err) { // which tells of the machine, and nothing of the trial
		return nil, fmt.Errorf("%s on %s: %w", trial.Optimizer.Name, trial.Problem.Name, err)
	}
	if stop, _ := errors.AsType[*optimizers.Stop](err); isSkip(err) {
		record.Status, record.Reason, record.Trace, record.Reached = results.Skipped, stop.Reason, results.Trace{}, nil
	} else if err != nil {
		record.Status, record.Reason = results.Failed, err.Error()
		record.Trace.Trim()
	}
	if record.Broke() {
		record.Reason = cmp.Or(record.Reason, "the optimizer gave no reason")
	}
	if !careful {
		record.Timing.Lost = 0 // it was not watched throughout
	}
	record.Digest = record.ComputeDigest()
	return record, nil
}

func isSkip(err error) bool {
	stop, ok := errors.AsType[*optimizers.Stop](err)
	return ok && stop.Status == results.Skipped
}

// with does some work on a trial's problem.
func (w *Worker) with(trial results.Trial, work func(loadedProblem) error) error {
	return w.guard(func() error {
		in, err := w.load(trial)
		if err != nil {
			return err
		}
		return work(in)
	})
}

// guard turns a panic into an error, and drops the instances, whose scratch space it may have spoilt.
func (w *Worker) guard(work func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *optimizers.Stop:
			err = cause
		case problems.Failure:
			err = cause
			w.unload()
		case *memory.Shortage:
			err = cause
			w.unload()
		default:
			err = fmt.Errorf("panic: %v, in %s", cause, panicSite())
			w.unload()
		}
	}()
	return work()
}

// panicSite names the first function outside the runtime, when called while a panic unwinds.
func panicSite() string {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		if frame, more := frames.Next(); !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s (%s:%d)", frame.Function, filepath.Base(frame.File), frame.Line)
		}
	}
}

func (in *instance[T]) fill(ctx context.Context, w *Worker, record, original *results.Record, careful bool) error {
	t, err := newTrial(w, in, record)
	if err != nil {
		return err
	}
	if t.careful = careful && !record.Traits.Elsewhere; record.Traits.UsesProgram() {
		return t.runWithPrograms(ctx, original)
	}
	iterate := vec.New[T](len(t.start))
	if careful {
		t.warmUp()
		t.warmMemory()
	}
	if err := t.run(iterate, original); err != nil || !careful {
		return err
	}
	return t.retime()
}

// Repetition returns a function that does once more exactly the work that was on a record's clock.
// Call it between [Worker.Confine] and [Worker.Release].
func (w *Worker) Repetition(record *results.Record) (func() error, error) {
	in, err := w.load(record.Trial)
	if err != nil {
		return nil, err
	}
	return in.repetition(w, record)
}

func (in *instance[T]) repetition(w *Worker, record *results.Record) (func() error, error) {
	t, err := newTrial(w, in, record)
	iterate := vec.New[T](in.facts.Dim)
	return func() error {
		s := t.newStepper(iterate)
		return t.timed(new(stopwatch.Clock), func() error { return s.repeat(t.method, record.Counters.Iterations, endedItself(record)) })
	}, err
}
