package external

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"example.com/optbench/optimizers"
	"example.com/optbench/problems"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// A Visit is one trial's use of a job's programs. It must stay in the goroutine that began it.
type Visit struct {
	// Transport is the time so far that went into moving data between the processes.
	Transport time.Duration

	job                *Job
	ctx                context.Context
	problem, optimizer *session // nil for one in Go, and the same for a resident optimizer
	model              *model   // nil for a problem in Go
	moveBack           func()

	stepping  bool // the optimizer is at work, so the problem is in training
	iteration int
	meter     meter
	cold      time.Duration // spent in first calls, which compile code and fill caches
	watched   results.Phases

	until [1]Mark
	// A resident optimizer leaves the shared iterate behind, and may leave work queued on its device.
	behind, queued bool
}

func isResident(trial results.Trial) bool {
	return trial.Problem.Kind == Kind && trial.Optimizer.Kind == Kind && trial.Problem.Text("program") == trial.Optimizer.Text("program")
}

// Begin returns a visit for a trial on a problem, and the shared vector that must be its iterate. Until
// [Visit.End] the calling thread runs on the job's cores. There a turn passes in microseconds, with no
// idle core to wake, and the vectors stay in the cache.
func Begin[T vec.Float](ctx context.Context, job *Job, problem problems.Problem[T], dim int) (*Visit, []T, error) {
	v, iterate, err := enter[T](ctx, job, dim)
	if err != nil {
		return nil, nil, err
	}
	if v.model = modelOf(problem); v.model != nil {
		v.problem = job.sessions[v.model.program]
	}
	v.startOver()
	return v, iterate, nil
}

// enter gives a job its visit, and moves the calling thread to the job's cores until exit.
func enter[T vec.Float](ctx context.Context, job *Job, dim int) (*Visit, []T, error) {
	if err := job.equip(); err != nil {
		return nil, nil, err
	}
	shared, err := share[T](job.memory, dim)
	if err != nil {
		return nil, nil, err
	}
	runtime.LockOSThread() // the meter reads this thread's clock
	job.visit = &Visit{job: job, ctx: job.In(ctx), moveBack: moveTo(job.cores)}
	return job.visit, shared[inIterate], nil
}

func (v *Visit) exit() {
	v.job.visit = nil
	v.moveBack()
	runtime.UnlockOSThread()
}

// Context is for the [optimizers.Host] of an external optimizer.
func (v *Visit) Context() context.Context { return v.ctx }

func (v *Visit) sessions() []*session {
	return slices.DeleteFunc(slices.Compact([]*session{v.problem, v.optimizer}), func(s *session) bool { return s == nil })
}

// startOver forgets the time so far.
func (v *Visit) startOver() {
	var pids []int
	for _, s := range v.sessions() {
		pids = append(pids, s.pid)
	}
	v.Transport, v.meter = 0, newMeter(pids)
}

// Watch returns a method whose set-up and steps the visit accounts for.
func Watch[T vec.Float](v *Visit, method optimizers.Method[T]) optimizers.Method[T] {
	return func(run *optimizers.Run[T]) (_ optimizers.Step, err error) {
		var step optimizers.Step
		if run.Host != nil {
			step, err = method(run) // off the clock
			v.startOver()
		} else {
			err = v.step(func() (err error) {
				step, err = method(run)
				return err
			})
		}
		return func() error {
			defer func() { v.iteration++ }()
			return v.step(step)
		}, err
	}
}

func (v *Visit) step(work func() error) error {
	v.stepping = true
	defer func() { v.stepping = false }()
	v.meter.beginStep()
	defer v.meter.endStep()
	return work()
}

// beginTurn is called as a program is given the turn. Like endTurn and carry, it takes a nil visit.
func (v *Visit) beginTurn() (began time.Time) {
	if v != nil && v.stepping {
		began = time.Now()
		v.meter.beginTurn()
	}
	return began
}

// endTurn books as transport whatever part of a turn was not the program's own.
func (v *Visit) endTurn(began time.Time, own time.Duration) {
	if v != nil && v.stepping {
		v.meter.endTurn(time.Since(began))
		v.Transport += max(0, time.Since(began)-own)
	}
}

// carry copies a vector to or from the shared memory, unless it is there.
func carry[T vec.Float](v *Visit, to, from []T) {
	if same(to, from) {
		return
	}
	began := time.Now()
	if copy(to, from); v != nil && v.stepping {
		v.Transport += time.Since(began)
	}
}

// A Mark is reached when any one of a trial's counts is. Work is the sample gradients and values together.
type Mark struct{ Iterations, Gradients, Evaluations, Work int64 }

// Allow says that nobody will look at the iterate before a mark. A resident optimizer may then take
// several steps in one turn, as even a turn of 30 µs would show in a fast one.
func (v *Visit) Allow(until Mark) { v.until[0] = until }

// Synchronize waits until the device has done the steps so far. Call it before reading the clock.
func (v *Visit) Synchronize() {
	if v.queued && !v.problem.ended() {
		v.queued = false
		_ = v.step(func() error { v.model.ask(call{Do: "synchronize"}, nil); return nil })
	}
}

// Fetch brings a resident optimizer's iterate into the shared one. Call it before looking at that.
func (v *Visit) Fetch() {
	if v.behind {
		v.behind = false
		v.model.ask(call{Do: "fetch"}, nil)
	}
}

// Account completes the timing of a trial whose seconds and phases the runner has set.
func (v *Visit) Account(timing *results.Timing) {
	lost := v.cold
	if v.model == nil || v.model.Device == "" { // a device's work shows in no CPU's time
		lost += v.meter.lost()
	}
	timing.Transport, timing.Cores, timing.Lost = v.Transport.Seconds(), v.meter.cores(), min(lost.Seconds(), timing.Seconds)
	if v.watched != (results.Phases{}) {
		timing.Phases = v.watched.Splitting(timing.Seconds - timing.Transport).Plus(results.Phases{Update: timing.Transport})
	}
}

// End frees the programs for the next trial, and tells the record what they ran on and had loaded. An
// error voids the trial. After a trial that broke, the programs end, in case it has spoilt their state.
func (v *Visit) End(record *results.Record, broke bool) (err error) {
	v.exit()
	if v.model != nil {
		record.Machine.Device = v.model.Device
	}
	for _, s := range v.sessions() {
		loaded := &record.Loaded
		if s == v.problem {
			loaded = &record.ProblemLoaded
		}
		if s == v.optimizer && !s.paused && s.header.kind() < endConverged {
			s.staying = false // it waits for a reply that will never come
		}
		var left error
		*loaded, left = s.leaveTrial(v.ctx)
		if err = cmp.Or(err, left); broke {
			s.closeWithin(grace)
		}
	}
	return err
}
