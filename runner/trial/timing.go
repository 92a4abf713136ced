package trial

import (
	"errors"
	"math"
	"slices"
	"time"

	"example.com/optbench/internal/order"
	"example.com/optbench/internal/stopwatch"
	"example.com/optbench/optimizers"
	"example.com/optbench/results"
)

// The recorded run is interrupted by metrics, which evict the optimizer's data from the caches. Where
// that could show, the trial is repeated without them, and its times come from the repetitions: their
// medians at the rows where the clock is read, and interpolated in between.
const (
	longTrial      = time.Second
	longTrialLoses = 0.02 // the share of its time that it may lose to pauses
	// pauseCost is about the time to refill a core's caches.
	pauseCost     = 100 * time.Microsecond
	fewestRepeats = 5
	mostRepeats   = 50
	// enoughRepeating is short, since a machine drifts by more than further repetitions could gain. Many
	// would also bring a short trial's samples into the caches, and flatter it.
	enoughRepeating = 10 * time.Millisecond
	stableWithin    = 0.01 // the median's standard error, relative to it
	// Counting allocations empties the allocator's caches, which adds about 1 µs to that repetition and
	// to the next. A trial shorter than countedInPassing gets a last, untimed one for it.
	countedInPassing = time.Millisecond
	// watchedForLoss is the length from which a repetition is watched for lost time. Shorter ones are
	// seldom interrupted, and many, so their median is safe.
	watchedForLoss = 200 * time.Microsecond
	// readsApart keeps the clock's own cost under 0.5%. Rows that lie closer are interpolated.
	readsApart = 200
)

// repeat runs so many iterations, and then the call that stops it if there was one.
func (s *stepper[T]) repeat(method optimizers.Method[T], iterations int, stops bool) error {
	if err := s.begin(method); err != nil {
		return err
	}
	return s.finish(iterations, stops)
}

func (s *stepper[T]) finish(iterations int, stops bool) error {
	for s.done.Iterations < iterations {
		if err := s.advance(atIteration(iterations)); err != nil {
			return err
		}
	}
	if stops && s.step() == nil {
		return errors.New("the repetition did not stop where the trial did")
	}
	return nil
}

// lostToPauses estimates the share of the time so far that went into refilling the caches.
func (t *trial[T]) lostToPauses() float64 {
	return float64(time.Duration(t.pauses)*pauseCost) / float64(t.clock.Total())
}

// keepsItsTimes reports whether repetitions would gain nothing on the recorded run, or cannot follow it.
func (t *trial[T]) keepsItsTimes() bool {
	r, total := t.record, t.clock.Total()
	switch {
	case r.Budget.Seconds > 0 && total.Seconds() >= r.Budget.Seconds:
		return true
	case total >= longTrial:
		return t.lostToPauses() <= longTrialLoses
	}
	// It would get a single repetition, which differs from the recorded run only by the pauses.
	return total >= enoughRepeating && !t.rushed && !r.Timing.Disturbed()
}

// retime repeats the trial until its time is stable, if it needs that and allows it.
func (t *trial[T]) retime() error {
	if t.keepsItsTimes() {
		return nil
	}
	r, total := t.record, t.clock.Total()
	rows, w := t.timedRows(), t.stepper.run.W
	t.stepper = stepper[T]{}                       // or the optimizer's state would be held twice
	readings := make([]time.Duration, len(rows)+1) // the last is the whole
	calm, disturbed := newRepetitions(len(readings)), newRepetitions(len(readings))
	repeat := func(counting bool) (err error) {
		t.warmMemory()
		s := t.newStepper(w)
		timeOnce := func() { err = t.timeRows(&s, rows, readings) }
		if counting {
			r.Timing.Allocations = new(stopwatch.Allocations(timeOnce))
		} else {
			timeOnce()
		}
		if err == nil && len(calm.lost)+len(disturbed.lost) == 0 && results.HashIterate(s.run.Reported()) != r.Iterate {
			err = errors.New("the optimizer does not repeat itself")
		}
		return err
	}
	lost := func() time.Duration { return 0 }
	if total >= watchedForLoss {
		lost = t.worker.lost
	}
	alone := r.Timing.Jobs == 1 // the count is that of the whole process
	countFirst, countApart := alone && total >= countedInPassing, alone && total < countedInPassing
	for spent := time.Duration(0); spent < enoughRepeating && !stable(calm.totals()); spent += readings[len(rows)] {
		before := lost()
		if err := repeat(countFirst && spent == 0); errors.Is(err, errInterrupted) {
			return err
		} else if err != nil {
			r.Timing.Allocations = nil
			return nil // only the recorded run fits the trace
		}
		timing := results.Timing{Seconds: readings[len(rows)].Seconds(), Lost: min(lost()-before, readings[len(rows)]).Seconds()}
		if timing.Disturbed() {
			disturbed.add(readings, timing.Lost)
		} else {
			calm.add(readings, timing.Lost)
		}
	}
	if len(calm.lost) == 0 {
		calm = disturbed
	}
	t.setRowTimes(rows, calm.times)
	t.setTime(calm.totals())
	r.Timing.Lost = order.Median(calm.lost)
	if countApart && repeat(true) != nil {
		r.Timing.Allocations = nil
	}
	return nil
}

// repetitions holds the seconds that some repetitions read, and those that they lost.
type repetitions struct {
	times [][]float64 // by reading, then repetition
	lost  []float64
}

func newRepetitions(readings int) *repetitions {
	return &repetitions{times: make([][]float64, readings)}
}

func (r *repetitions) add(readings []time.Duration, lost float64) {
	for i, reading := range readings {
		r.times[i] = append(r.times[i], reading.Seconds())
	}
	r.lost = append(r.lost, lost)
}

func (r *repetitions) totals() []float64 { return r.times[len(r.times)-1] }

// timedRows picks the rows at which a repetition reads the clock.
func (t *trial[T]) timedRows() []int {
	seconds, apart := t.record.Trace[results.Seconds], (readsApart * stopwatch.ReadCost()).Seconds()
	var rows []int
	for row := 1; row < len(seconds); row++ {
		if row == 1 || row == len(seconds)-1 || seconds[row]-seconds[rows[len(rows)-1]] >= apart {
			rows = append(rows, row)
		}
	}
	return rows
}

// timeRows runs one repetition, and reads the clock at each of the rows and at the end.
func (t *trial[T]) timeRows(s *stepper[T], rows []int, readings []time.Duration) error {
	var clock stopwatch.Clock
	iterations, readCost := t.record.Trace[results.Iteration], stopwatch.ReadCost()
	read := func(i int) {
		readings[i] = max(1, clock.Running()-time.Duration(i+1)*readCost, readings[max(0, i-1)])
	}
	readings[0] = 0
	return t.timed(&clock, func() error {
		if err := s.begin(t.method); err != nil {
			return err
		}
		for i, row := range rows {
			if err := s.finish(int(iterations[row]), false); err != nil {
				return err
			}
			read(i)
		}
		if !endedItself(t.record) && len(rows) > 0 {
			readings[len(rows)] = readings[len(rows)-1]
			return nil
		}
		defer read(len(rows))
		return s.finish(0, endedItself(t.record))
	})
}

func stable(times []float64) bool {
	n := len(times)
	if n < fewestRepeats {
		return false
	}
	sorted := append(make([]float64, 0, mostRepeats), times...) // stays on the stack
	slices.Sort(sorted)
	// For normal noise the median's standard error is about the interquartile range over √n.
	return n >= mostRepeats || sorted[3*n/4]-sorted[n/4] <= stableWithin*sorted[n/2]*math.Sqrt(float64(n))
}

func (t *trial[T]) setRowTimes(rows []int, times [][]float64) {
	seconds, iterations, from := t.record.Trace[results.Seconds], t.record.Trace[results.Iteration], 0
	for i, to := range rows {
		seconds[to] = order.Median(times[i])
		for row := from + 1; row < to; row++ {
			share := (iterations[row] - iterations[from]) / (iterations[to] - iterations[from])
			seconds[row] = seconds[from] + share*(seconds[to]-seconds[from])
		}
		from = to
	}
}

// setTime sets the trial's time, and splits it in the proportions that the phase watch saw.
func (t *trial[T]) setTime(samples []float64) {
	timing := &t.record.Timing
	timing.Samples, timing.Seconds = samples, order.Median(samples)
	gradient, search, variance := t.watch.Spent(stopwatch.Gradient), t.watch.Spent(stopwatch.LineSearch), t.watch.Spent(stopwatch.Variance)
	preconditioner := t.watch.Spent(stopwatch.Preconditioner)
	update := max(1, t.watched-t.watch.Overhead()-time.Duration(t.pauses)*stopwatch.ReadCost()-gradient-search-variance-preconditioner)
	watched := results.Phases{
		Gradient: gradient.Seconds(), LineSearch: search.Seconds(), Variance: variance.Seconds(),
		Preconditioner: preconditioner.Seconds(), Update: update.Seconds(),
	}
	timing.Phases = watched.Splitting(timing.Seconds)
}
