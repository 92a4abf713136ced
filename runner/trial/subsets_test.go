package trial_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/optbench/problems"
	"example.com/optbench/random"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

const (
	trainRows, testRows = 6000, 1000
	dear                = `kind = "test-dear"`
	// Its iterate after k steps is 0.999ᵏ, so the test loss at 0.5 is first met after 693.
	steady = `kind = "sgd", lr = 0.001, batch = 64`
)

// A dearProblem has the loss w·(1 + noise) in each row, and counts the work that is done on it. Its noise has
// mean 0, and its gradient is simply w.
type dearProblem struct {
	Poisoned bool `json:"poisoned"` // one training row, outside the subset, has no finite loss
}

var (
	dearWork  struct{ trainScored, testScored, gradients int }
	dearNoise = random.New("dear").Normals(trainRows/2, 0.5)
)

func init() {
	problems.Register("test-dear", "", nil, func(p dearProblem, _ problems.Env) (problems.Problem[float64], error) { return p, nil },
		problems.OnSubsets(problems.TestMetric{Name: "doubled", Of: func(loss, _ float64) float64 { return 2 * loss }}))
}

func (dearProblem) CostlyGradient()     {}
func (dearProblem) Start(int) []float64 { return []float64{1} }
func (dearProblem) Samples() int        { return trainRows }
func (dearProblem) TestSamples() int    { return testRows }

func (p dearProblem) Gradient(w, g []float64) float64 {
	return p.BatchGradient(w, random.Indices(trainRows), g)
}

func (dearProblem) BatchGradient(w []float64, rows []int32, g []float64) float64 {
	dearWork.gradients += len(rows)
	g[0] = w[0]
	return w[0]
}

func (p dearProblem) BatchValue(w []float64, rows []int32) float64 {
	if dearWork.trainScored += len(rows); p.Poisoned && slices.Contains(rows, 0) {
		return math.NaN()
	}
	return noisy(w[0], rows)
}

func (dearProblem) ScoreTest(w []float64, rows []int32) (loss, errors float64) {
	dearWork.testScored += len(rows)
	return noisy(w[0], rows), 0
}

func noisy(w float64, rows []int32) float64 {
	sum := 0.0
	for _, i := range rows {
		sum += 1 + dearNoise[i/2]*float64(2*(i%2)-1)
	}
	return w * sum / float64(len(rows))
}

// runOnce runs a trial without warm-up or repetitions, so that dearWork holds its work alone.
func runOnce(t *testing.T, trial results.Trial) *results.Record {
	t.Helper()
	dearWork.trainScored, dearWork.testScored, dearWork.gradients = 0, 0, 0
	r, err := workerFor(t).Rerun(t.Context(), &results.Record{Trial: trial})
	must(t, err)
	if r.Seal = r.ComputeSeal(); r.Alteration() != "" || r.Status == results.Failed {
		t.Fatal(r.Alteration(), r.Reason)
	}
	return r
}

// workOf splits the work of the last runOnce, in samples scored.
func workOf(r *results.Record) (onClock, offClock int) {
	onClock = 2 * r.Counters.SampleGradients
	return onClock, dearWork.trainScored + dearWork.testScored + 2*dearWork.gradients - onClock
}

func TestWorkOffTheClockKeepsToItsAllowance(t *testing.T) {
	for _, steps := range []int{20, 100, 300, 1000, 3000} {
		level := math.Pow(0.999, 0.7*float64(steps))
		for _, target := range []string{"", "target.test_loss = %g", "target = {test_loss = %g, stop = true}", "target = {loss = %g, stop = true}", "target.grad_norm = %g"} {
			if target != "" {
				target = fmt.Sprintf(target, level)
			}
			trial := trialOf(t, fmt.Sprintf("budget.iterations = %d\n%s", steps, target), dear, steady)
			r := runOnce(t, trial)
			on, off := workOf(r)
			// The final values, and a last probe's debt.
			unavoidable := trainRows + 2*testRows
			if r.Target.Loss != nil {
				unavoidable = 2*trainRows + testRows
			} else if r.Target.GradNorm != nil {
				unavoidable = 9 * trainRows // each row has a full gradient
			}
			// So are the probes up to the crossing. A tuning trial that ends there does little else.
			for _, crossing := range r.Reached {
				trial.Budget.Iterations, trial.Recording.Points, trial.Seed = crossing.Iteration, 2, results.FirstTuningSeed
				_, probes := workOf(runOnce(t, trial))
				unavoidable += probes
			}
			if off > max(on/2, on/4+unavoidable) {
				t.Errorf("%d steps, %s: %d off the clock, and %d on it", steps, target, off, on)
			}
			if want := math.Pow(0.999, float64(r.Counters.Iterations)); !(math.Abs(r.Trace[results.Loss].Last()+r.Trace["doubled"].Last()-3*want) < 1e-12) {
				t.Errorf("%d steps, %s: the final loss is %v, want %v", steps, target, r.Trace[results.Loss].Last(), want)
			}
			if target == "" && steps >= 300 && r.Trace.Len() != 50 {
				t.Errorf("%d steps have %d points", steps, r.Trace.Len())
			}
		}
	}
}

func TestACrossingIsOnEverythingAndWithinTheSpacing(t *testing.T) {
	for _, exact := range []float64{15, 40, 100, 693} {
		for _, offClock := range []float64{0.1, 1.0 / 3, 1} {
			var first *results.Record
			for _, recording := range []string{"points = 2", "points = 50", "every = 7"} {
				r := runOnce(t, trialOf(t, fmt.Sprintf("budget.iterations = 2000\ntarget = {doubled = %v, stop = true}\nrecord = {off_clock = %v, %s}",
					2*math.Pow(0.999, exact-0.5), offClock, recording), dear, steady))
				found := r.ToTarget(r.Target.Goals()[0], results.Iteration)
				if found < exact || found > (1+results.ProbeSpacing)*exact || offClock == 1 && r.Reached["doubled"].Unconfirmed {
					t.Errorf("off_clock = %v: the crossing at %v is found as %+v", offClock, exact, r.Reached)
				}
				if first == nil {
					first = r
				}
				if !cmp.Equal(r.Reached, first.Reached) {
					t.Errorf("with %s the crossing is %+v, and with two points %+v", recording, r.Reached, first.Reached)
				}
			}
			if exact == 15 && offClock < 1 && !first.Reached["doubled"].Unconfirmed {
				t.Errorf("off_clock = %v: a short trial does not admit that it cannot look ahead", offClock)
			}
		}
	}
}

// One near miss that scores every row leaves a short run in debt for several times its length.
func TestTheAllowanceNeverMovesACrossing(t *testing.T) {
	for _, metric := range []string{results.Loss, results.GradNorm} {
		for exact := 60.0; exact < 200; exact += 14 {
			found := func(record string) float64 {
				r := runOnce(t, trialOf(t, fmt.Sprintf("budget.iterations = 2000\ntarget = {%s = %v, stop = true}\n%s", metric, math.Pow(0.99, exact-0.5), record),
					dear, `kind = "sgd", lr = 0.01, batch = 32`))
				return r.ToTarget(r.Target.Goals()[0], results.Iteration)
			}
			if usual, unlimited := found(""), found("record.off_clock = 1"); usual != unlimited || usual < exact || usual > (1+results.ProbeSpacing)*exact {
				t.Errorf("%s: the crossing at %v is found at %v, and with no limit at %v", metric, exact, usual, unlimited)
			}
		}
	}
}

func TestRationedTrialsReplay(t *testing.T) {
	for _, target := range []string{"{test_loss = 0.8, stop = true}", "{test_loss = 0.8, subset_loss = 0.7}", "{loss = 0.1}", "{test_loss = 5}"} {
		stored := runOnce(t, trialOf(t, "budget = {iterations = 500, seconds = 1000}\nrecord.subset = 50\ntarget = "+target, dear, steady))
		again, err := workerFor(t).Rerun(t.Context(), stored)
		must(t, err)
		if again.Digest != stored.Digest || again.Status != stored.Status || !cmp.Equal(again.Reached, stored.Reached) || again.Subset != 50 {
			t.Errorf("%s: %s with %+v is replayed as %s with %+v", target, stored.Status, stored.Reached, again.Status, again.Reached)
		}
		if curve := stored.Trace[stored.Curve(results.Loss)]; !vec.Finite(slices.Max(curve)) || !math.IsNaN(stored.Trace[results.Loss][0]) {
			t.Errorf("%s: the loss is %v, and its curve %v", target, stored.Trace[results.Loss], curve)
		}
	}
}

func TestTuningScoresOnlyTheSetThatJudgesIt(t *testing.T) {
	trial := trialOf(t, "budget.iterations = 50\nrecord.points = 2\ntarget.test_loss = 0.1", dear, steady)
	trial.Seed = results.FirstTuningSeed
	if r := runOnce(t, trial); dearWork.trainScored != 2*r.Subset || !(math.Abs(r.Trace[results.TestLoss].Last()-math.Pow(0.999, 50)) < 1e-12) {
		t.Errorf("it scored %d training rows, and ends at %v", dearWork.trainScored, r.Trace[results.TestLoss])
	}
}

func TestDivergenceShowsOnTheSubsetOrAtTheEnd(t *testing.T) {
	r := runOnce(t, trialOf(t, "budget.iterations = 500", dear, `kind = "sgd", lr = 1e30, batch = 1`))
	if r.Status != results.Diverged || r.Counters.Iterations > 12 || dearWork.trainScored >= trainRows {
		t.Errorf("%s after %d iterations and %d rows", r.Status, r.Counters.Iterations, dearWork.trainScored)
	}
	if r = runOnce(t, trialOf(t, "budget.iterations = 5", dear+", poisoned = true", steady)); r.Reason != "the loss is NaN at iteration 5" {
		t.Errorf("%s: %s", r.Status, r.Reason)
	}
}
