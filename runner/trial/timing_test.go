package trial_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"example.com/optbench/problems"
	"example.com/optbench/results"
	"example.com/optbench/runner"
	"example.com/optbench/runner/trial"
)

const costly = `kind = "test-costly"`

func near(got float64, want time.Duration) bool {
	return math.Abs(got-want.Seconds()) <= 1e-12*want.Seconds()
}

// The longer the unit, the fewer the repetitions.
func TestTimesAreExact(t *testing.T) {
	for unit, repetitions := range map[time.Duration]int{time.Microsecond: 5, 100 * time.Microsecond: 2, time.Millisecond: 1, 10 * time.Millisecond: 0, time.Second: 0} {
		clock := useFakeClock(t, unit)
		r := recordOf(t, "budget.iterations = 10\nrecord.every = 3\ntarget.test_loss = 1e-3", costly, costly)
		after := func(steps float64) time.Duration { return unit * time.Duration(setUpCost+stepCost*steps) }
		if want := (results.Column{0, 3, 5, 6, 9, 10}); !slices.Equal(r.Trace[results.Iteration], want) {
			t.Fatalf("the rows are at %v", r.Trace[results.Iteration])
		}
		for row, seconds := range r.Trace[results.Seconds] {
			if steps := r.Trace[results.Iteration][row]; row == 0 && seconds != 0 || row > 0 && !near(seconds, after(steps)) {
				t.Errorf("unit %v: iteration %v is at %v s, want %v", unit, steps, seconds, after(steps))
			}
		}
		timing := r.Timing
		if !near(timing.Seconds, after(10)) || !near(r.ToTarget(r.Target.Goals()[0], results.Seconds), after(5)) || timing.Lost != 0 ||
			len(timing.Samples) != max(1, repetitions) || slices.ContainsFunc(timing.Samples, func(s float64) bool { return !near(s, after(10)) }) {
			t.Errorf("unit %v: %+v, want %v", unit, timing, after(10))
		}
		if p := timing.Phases; !near(p.Gradient, 10*gradientCost*unit) || !near(p.LineSearch, 10*valueCost*unit) || p.Variance != 0 || !near(p.Update, (setUpCost+10*updateCost)*unit) {
			t.Errorf("unit %v: the phases are %+v", unit, p)
		}
		// One step warms up, and the shortest trial counts its allocations in a repetition of its own.
		if passes := (clock.gradients - 1) / 10; passes-1-repetitions != map[bool]int{true: 1}[unit == time.Microsecond] {
			t.Errorf("unit %v: the trial ran %d times", unit, passes)
		}
	}
}

// Each trial takes 0.9 s, in steps of 6 ms.
func TestATrialIsRepeatedOnlyIfItsPausesCouldShow(t *testing.T) {
	const steps = 150
	for name, c := range map[string]struct {
		header      string
		repetitions int
	}{
		"few pauses":                     {"record.every = 2", 0},
		"many pauses":                    {"record.every = 1", 1},
		"few pauses, most of them early": {"record.every = 100\ntarget.test_loss = 1e-3", 1},
	} {
		clock := useFakeClock(t, time.Millisecond)
		r := recordOf(t, fmt.Sprintf("budget.iterations = %d\n%s", steps, c.header), costly, costly)
		if repetitions := clock.gradients/steps - 1; repetitions != c.repetitions || !near(r.Timing.Seconds, (setUpCost+steps*stepCost)*time.Millisecond) {
			t.Errorf("%s: %d repetitions, and %v s", name, repetitions, r.Timing.Seconds)
		}
	}
}

func TestATimeBudgetCountsOnlyTheClock(t *testing.T) {
	useFakeClock(t, time.Second)
	for level, want := range map[string]float64{"1e-3": setUpCost + 5*stepCost, "3e-4": math.Inf(1)} {
		r := recordOf(t, "budget.seconds = 40\ntarget.test_loss = "+level, costly, costly)
		if got := r.ToTarget(r.Target.Goals()[0], results.Seconds); r.Counters.Iterations != 6 || r.Timing.Seconds != setUpCost+6*stepCost || got != want {
			t.Errorf("%d iterations took %v s, and %v s to a loss of %s", r.Counters.Iterations, r.Timing.Seconds, got, level)
		}
	}
}

func TestStepsKeepToTheirThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for _, threads := range []int{1, 2} {
		clock, mostForMetrics := useFakeClock(t, time.Millisecond), 0
		clock.onStep = func(team, procs int) {
			if team != threads || procs != threads {
				t.Errorf("with threads = %d, a step had a team of %d and %d cores", threads, team, procs)
			}
		}
		clock.onScore = func(team, procs int) { mostForMetrics = max(mostForMetrics, min(team, procs)) }
		spec := trialOf(t, "budget.iterations = 3", costly, costly)
		spec.Threads = threads
		worker := trial.NewWorker(new(problems.Cache), threads, 1)
		record, err := worker.Run(t.Context(), spec)
		must(t, err)
		clock.onStep = func(team, _ int) {
			if team != threads {
				t.Errorf("with threads = %d, an untimed step had a team of %d", threads, team)
			}
		}
		_, err = worker.Rerun(t.Context(), record)
		if worker.Close(); err != nil || mostForMetrics != 4 || runtime.GOMAXPROCS(0) != 4 {
			t.Errorf("%v; metrics had %d cores, and the process is left with %d", err, mostForMetrics, runtime.GOMAXPROCS(0))
		}
	}
}

// The fake steps gain nothing from threads.
func TestShortStepsGiveUpThreadsThatDoNotPay(t *testing.T) {
	clock, teams := useFakeClock(t, 10*time.Microsecond), map[int]int{}
	clock.onStep = func(team, _ int) { teams[team]++ }
	spec := trialOf(t, "budget.iterations = 2000\nrecord.points = 2", costly, costly+", shrink = 1")
	spec.Threads = 2
	worker := trial.NewWorker(new(problems.Cache), 2, 1)
	defer worker.Close()
	if _, err := worker.Run(t.Context(), spec); err != nil || teams[2] == 0 || teams[1] < 10*teams[2] {
		t.Errorf("steps by their team: %v; %v", teams, err)
	}
}

func TestADisturbedTimeIsTakenAgain(t *testing.T) {
	const steps, whole = 10, setUpCost + 10*stepCost
	for name, c := range map[string]struct {
		unit      time.Duration
		stall     func(gradient int) bool
		disturbed bool
	}{
		"a long trial, stopped once":      {time.Second, func(n int) bool { return n == 5 }, false},
		"a shorter one, stopped once":     {10 * time.Millisecond, func(n int) bool { return n == 5 }, false},
		"and in its only repetition":      {10 * time.Millisecond, func(n int) bool { return n == 5 || n == 15 }, false},
		"most repetitions of a short one": {10 * time.Microsecond, func(n int) bool { return n%10 == 5 && n%30 != 5 }, false},
		"a long trial, always":            {time.Second, func(n int) bool { return n%steps == 5 }, true},
		"a short trial, always":           {10 * time.Microsecond, func(n int) bool { return n%steps == 5 }, true},
	} {
		useFakeClock(t, c.unit).stall = func(n int) time.Duration { return map[bool]time.Duration{true: 10 * c.unit}[c.stall(n)] }
		timing, lost := recordOf(t, "budget.iterations = 10", costly, costly).Timing, map[bool]time.Duration{true: 10 * c.unit}[c.disturbed]
		if timing.Disturbed() != c.disturbed || !near(timing.Seconds, whole*c.unit+lost) || !near(timing.Lost, lost) {
			t.Errorf("%s: %v s, of which %v were lost", name, timing.Seconds, timing.Lost)
		}
	}
}

// The first setting needs half the passes, and five times the seconds.
func TestTuningBySeconds(t *testing.T) {
	useFakeClock(t, time.Millisecond)
	for by, want := range map[string]string{"passes": "0.25", "seconds": "0.5"} {
		study, err := runner.Run(t.Context(), suiteOf(t, `seeds = 1
budget.iterations = 50
target.loss = 1e-6
tuning.by = "`+by+`"
problem = [{kind = "test-costly"}]
optimizer = [{kind = "test-costly", tune.shrink = [0.25, 0.9, 0.8, 0.7, 0.5, 0.95]}]`), runner.Options{Out: t.TempDir(), Jobs: 1})
		must(t, err)
		tuning := study.Cells[0].Tuning
		if got := string(tuning.Chosen().Values["shrink"]); got != want || tuning.Candidates[5].Outpaced == 0 {
			t.Errorf("by %s, %s wins: %+v", by, got, tuning)
		}
	}
}
