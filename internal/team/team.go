// Package team splits short jobs over a few goroutines. A job may last only microseconds, less than
// it takes to wake a sleeping thread, so workers spin for a while before they sleep.
package team

import (
	"runtime"
	"sync/atomic"
	"time"
)

// A Job does the share of one worker out of several. Its result must not depend on their number.
type Job interface{ Work(worker, workers int) }

// A Team belongs to one goroutine, which is its worker 0. The nil Team works alone.
type Team struct {
	helpers []*helper
	active  int
	job     Job
	pending atomic.Int32
	panic   atomic.Pointer[any]
}

type helper struct {
	state atomic.Int32
	wake  chan struct{}
	_     [64]byte // keeps each state on a cache line of its own
}

const (
	idle = iota
	called
	asleep
)

// patience outlasts the update between two gradients of a network, so that helpers stay awake.
const patience = 300 * time.Microsecond

// New starts a team of this size, with all its workers active.
func New(size int) *Team {
	t := &Team{active: size}
	for worker := 1; worker < size; worker++ {
		h := &helper{wake: make(chan struct{}, 1)}
		t.helpers = append(t.helpers, h)
		go t.serve(h, worker)
	}
	return t
}

// Size is the largest number of workers that a job can meet.
func (t *Team) Size() int {
	if t == nil {
		return 1
	}
	return len(t.helpers) + 1
}

// Active is the number of workers that the next job will meet.
func (t *Team) Active() int {
	if t == nil {
		return 1
	}
	return t.active
}

// Limit sets the number of active workers.
func (t *Team) Limit(workers int) { t.active = min(workers, t.Size()) }

// Run returns when every active worker has done its share. A helper's panic is raised here.
func (t *Team) Run(job Job) {
	workers := t.Active()
	if workers == 1 {
		job.Work(0, 1)
		return
	}
	t.job = job
	t.pending.Store(int32(workers - 1))
	for _, h := range t.helpers[:workers-1] {
		if h.state.Swap(called) == asleep {
			h.wake <- struct{}{}
		}
	}
	defer t.wait()
	job.Work(0, workers)
}

func (t *Team) wait() {
	for spins := 1; t.pending.Load() > 0; spins++ {
		if spins%spinsPerYield == 0 {
			runtime.Gosched()
		}
	}
	if cause := t.panic.Swap(nil); cause != nil {
		panic(*cause)
	}
}

// spinsPerYield lets a team that is larger than the machine make progress.
const spinsPerYield = 1 << 14

// Close ends the helpers.
func (t *Team) Close() {
	for _, h := range t.helpers {
		close(h.wake)
	}
}

func (t *Team) serve(h *helper, worker int) {
	for h.await() {
		t.work(worker)
		h.state.Store(idle)
		t.pending.Add(-1)
	}
}

func (t *Team) work(worker int) {
	defer func() {
		if cause := recover(); cause != nil {
			t.panic.Store(new(cause))
		}
	}()
	t.job.Work(worker, t.active)
}

// await reports whether there is a job; false means that the team is closed.
func (h *helper) await() bool {
	start := time.Now()
	for spins := 1; h.state.Load() != called; spins++ {
		if spins%spinsPerYield != 0 {
			continue
		}
		if time.Since(start) > patience && h.state.CompareAndSwap(idle, asleep) {
			_, open := <-h.wake
			return open
		}
		runtime.Gosched()
	}
	return true
}

// Share returns the part [from, to) of n items that falls to one worker.
func Share(n, worker, workers int) (from, to int) {
	return n * worker / workers, n * (worker + 1) / workers
}
