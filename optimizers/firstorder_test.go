package optimizers

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/optbench/problems"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

type referencePath struct {
	Optimizer results.Spec
	Start     []float64
	Points    []struct {
		Iteration int
		W         []float64
		Loss      float64
	}
}

func TestPathsMatchPyTorch(t *testing.T) {
	var reference struct {
		Paths []referencePath `json:"rosenbrock_paths"`
	}
	text, err := os.ReadFile("../problems/testdata/reference.json")
	if err == nil {
		err = json.Unmarshal(text, &reference)
	}
	if err != nil || len(reference.Paths) != 6 {
		t.Fatal(len(reference.Paths), err)
	}
	for _, path := range reference.Paths {
		t.Run(path.Optimizer.Kind, func(t *testing.T) {
			followPath[float64](t, path, 1e-9)
			followPath[float32](t, path, 1e-4)
		})
	}
}

func followPath[T vec.Float](t *testing.T, path referencePath, tolerance float64) {
	rosenbrock, err := problems.New[T](results.Spec{Kind: "rosenbrock"}, problems.Env{})
	if err != nil {
		t.Fatal(err)
	}
	method, err := New[T](path.Optimizer)
	if err != nil {
		t.Fatal(err)
	}
	run := NewRun(rosenbrock, []T{T(path.Start[0]), T(path.Start[1])}, results.Facts{}, 0, results.Budget{})
	step, err := run.Begin(method)
	if err != nil {
		t.Fatal(err)
	}
	done := 0
	for _, point := range path.Points {
		advance(t, step, point.Iteration-done)
		done = point.Iteration
		near(t, fmt.Sprint("w at ", done), tolerance, []float64{float64(run.W[0]), float64(run.W[1])}, point.W...)
		near(t, fmt.Sprint("loss at ", done), tolerance*point.Loss, []float64{run.Value(run.W)}, point.Loss)
	}
}

const ellipse = `{"kind": "quadratic", "dim": 2, "condition": 10, "smoothness": 10, "rotated": false}`

func TestAdamVector(t *testing.T) {
	run := newRun(problem(t, ellipse), 1, -2)
	step := mustBegin(t, run, `{"kind": "adam", "lr": 0.1}`)
	want := map[int][]float64{
		1: {0.900000001000, -1.900000000050}, 2: {0.800412229712, -1.800166485711},
		3: {0.701586274504, -1.700623391434}, 10: {0.076249160620, -1.024586835707},
	}
	for k := 1; k <= 10; k++ {
		if advance(t, step, 1); want[k] != nil {
			near(t, fmt.Sprint("w at ", k), 1e-12, run.W, want[k]...)
		}
	}
}

// On 25w²/2, Polyak's pair for c = 1 and L = 25 gives wₖ = (1 + 5k/3)(−2/3)ᵏ.
func TestPolyakPair(t *testing.T) {
	run := newRun(problem(t, `{"kind": "quadratic", "dim": 2, "condition": 25, "smoothness": 25, "rotated": false}`), 0, 1)
	step := mustBegin(t, run, `{"kind": "heavy-ball", "lr": "polyak", "momentum": "Polyak"}`)
	near(t, "η and β", 1e-15, []float64{run.Resolved()["lr"], run.Resolved()["momentum"]}, 1.0/9, 4.0/9)
	for k := 1.0; k <= 20; k++ {
		before := run.W[1]
		advance(t, step, 1)
		near(t, "w", 1e-13, run.W, 0, (1+5*k/3)*math.Pow(-2.0/3, k))
		near(t, "step_norm", 1e-13, []float64{column(t, run, "step_norm")}, math.Abs(run.W[1]-before))
	}
}

func TestNesterovFollowsItsTextbookForm(t *testing.T) {
	run := newRun(problem(t, ellipse), 1, 0)
	step := mustBegin(t, run, `{"kind": "nesterov"}`)
	w, y, tk := 1.0, 1.0, 1.0
	for range 30 {
		next, tNext := y-y/10, (1+math.Sqrt(1+4*tk*tk))/2
		w, y, tk = next, next+(tk-1)/tNext*(next-w), tNext
		advance(t, step, 1)
		near(t, "w", 1e-14, run.W, w, 0)
	}
}

func TestMomentumRollsOverAZeroGradient(t *testing.T) {
	ledge := curve{1, func(x float64) (float64, float64) {
		if x > 0.5 {
			return x, 1
		}
		return 0.5, 0
	}}
	for optimizer, want := range map[string]results.Status{
		`{"kind": "gd", "lr": 1}`: results.Converged, `{"kind": "heavy-ball", "lr": 1}`: "", `{"kind": "adam", "lr": 1}`: "",
	} {
		if _, status := advance(t, mustBegin(t, newRun(ledge), optimizer), 10); status != want {
			t.Errorf("%s ended as %q, want %q", optimizer, status, want)
		}
	}
}

func TestAverageIncludesStartAndOutlastsConvergence(t *testing.T) {
	run := newRun(problem(t, ellipse), 0, 8)
	step := mustBegin(t, run, `{"kind": "gd", "lr": 0.1, "average": true}`) // reaches 0 in one step
	if _, status := advance(t, step, 3); status != "" {
		t.Fatalf("ended as %s", status)
	}
	near(t, "mean", 1e-15, run.Reported(), 0, 2)
}

func TestAverageOfMillionsKeepsItsDigitsInFloat32(t *testing.T) {
	const steps = 3_000_000
	run, sum := NewRun[float32](nil, []float32{1}, results.Facts{}, 0, results.Budget{}), 1.0
	stream := run.Random("iterates")
	step, _ := averaged(func(run *Run[float32]) (Step, error) {
		return func() error {
			run.W[0] = float32(1 + stream.Uniform())
			sum += float64(run.W[0])
			return nil
		}, nil
	})(run.Run)
	advance(t, step, steps)
	near(t, "mean", 2e-7, []float64{float64(run.Reported()[0])}, sum/(steps+1))
}

func TestAverageEndsOnceStepsCostNothing(t *testing.T) {
	run := newRun(problem(t, ellipse), 0, 8)
	if taken, status := advance(t, mustBegin(t, run, `{"kind": "lbfgs", "average": true}`), 100); status != results.Stalled {
		t.Errorf("status %q after %d steps and %d gradients", status, taken, run.Counters().Evaluations)
	}
}

func TestRules(t *testing.T) {
	for rule, want := range map[string]float64{"1/L": 0.1, "0.5/L": 0.05, "2/(L+c)": 2.0 / 11, "1 / sqrt( l*C )": 1 / math.Sqrt(10), "1/4": 0.25,
		"2^-1/L": 0.05, "min(1/L, 1/c)": 0.1, "SQRT(4,)/L": 0.2, "0x1p-1/L": 0.05} {
		run := newRun(problem(t, ellipse))
		mustBegin(t, run, fmt.Sprintf(`{"kind": "gd", "lr": %q}`, rule))
		near(t, rule, 1e-16, []float64{run.Resolved()["lr"]}, want)
	}
	for _, rule := range []string{"1/M", "L**2", "2L", "", "cos(L)", "prev(L)", "min(L)", "1/k", "convex", "0*1"} {
		if _, err := New[float64](spec(t, fmt.Sprintf(`{"kind": "gd", "lr": %q}`, rule))); err == nil {
			t.Errorf("%q was accepted", rule)
		}
	}
	if _, err := begin(t, newRun(problem(t, `{"kind": "rosenbrock"}`)), `{"kind": "gd"}`); err == nil || !strings.Contains(err.Error(), "smoothness L") {
		t.Errorf("1/L without an L: %v", err)
	}
}

func TestSampledRuleUsesThePerSampleConstant(t *testing.T) {
	run := newRun(problem(t, `{"kind": "least-squares"}`))
	mustBegin(t, run, `{"kind": "sgd", "lr": "1/L", "batch": 1}`)
	if got := run.Resolved()["lr"]; got != 1/run.Facts.SampleSmoothness || got >= 1/run.Facts.Smoothness {
		t.Errorf("lr = %g with facts %+v", got, run.Facts)
	}
}

func TestSchedules(t *testing.T) {
	for _, c := range []struct {
		params ScheduleParams
		want   []float64
	}{
		{ScheduleParams{Schedule: "constant", Warmup: 4}, []float64{0.5, 1, 1.5, 2, 2, 2}},
		{ScheduleParams{Schedule: "1/k"}, []float64{2, 1, 2.0 / 3, 0.5, 0.4, 1.0 / 3}},
		{ScheduleParams{Schedule: "1/k", Period: 2, Warmup: 2}, []float64{1, 2, 2, 4.0 / 3, 1, 0.8}},
		{ScheduleParams{Schedule: "1/sqrt(k)"}, []float64{2, math.Sqrt2, 2 / math.Sqrt(3), 1, 2 / math.Sqrt(5), 2 / math.Sqrt(6)}},
		{ScheduleParams{Schedule: "step", Decay: 0.1}, []float64{2, 2, 0.2, 0.2, 0.02, 0.02}},
		{ScheduleParams{Schedule: "cosine"}, []float64{2, 1 + math.Sqrt(3)/2, 1.5, 1, 0.5, 1 - math.Sqrt(3)/2}},
		{ScheduleParams{Schedule: "cosine", Period: 2, Floor: 0.25}, []float64{2, 1.25, 0.5, 0.5, 0.5, 0.5}},
		{ScheduleParams{Schedule: "linear", Warmup: 0.3}, []float64{1, 2, 2, 1.5, 1, 0.5}},
		{ScheduleParams{Schedule: "linear", Total: 4, Floor: 0.5}, []float64{2, 1.75, 1.5, 1.25, 1, 1}},
		{ScheduleParams{Schedule: "wsd", Warmup: 2, DecaySteps: 0.5}, []float64{1, 2, 2, 2, 4.0 / 3, 2.0 / 3}},
		{ScheduleParams{Schedule: "wsd", Warmup: 2, DecaySteps: 100}, []float64{1, 2, 2, 1.5, 1, 0.5}},
	} {
		schedule, err := NewSchedule(c.params, 2, 6)
		if err != nil {
			t.Fatal(err)
		}
		got := make([]float64, 6)
		for i := range got {
			got[i] = schedule.Next()
		}
		near(t, fmt.Sprint(c.params), 1e-14, got, c.want...)
	}
	if _, err := NewSchedule(ScheduleParams{Schedule: "cosine"}, 1, Horizon(results.Budget{Seconds: 1}, 1)); err == nil {
		t.Error("a cosine with no end was accepted")
	}
	if _, err := NewSchedule(ScheduleParams{Warmup: 0.1}, 1, math.Inf(1)); err == nil {
		t.Error("a share of no end was accepted")
	}
}

const tenRows = `{"kind": "least-squares", "samples": 10, "features": 3}`

func TestShuffledEpochUsesEachRowOnceAndEndsShort(t *testing.T) {
	sampler := NewSampler(newRun(problem(t, tenRows)).Run, BatchParams{Batch: 3, Sampling: "shuffled"})
	var epochs [2][]int32
	for i := range epochs {
		for _, size := range []int{3, 3, 3, 1} {
			rows := sampler.Next()
			if epochs[i] = append(epochs[i], rows...); len(rows) != size {
				t.Fatalf("a batch has %d rows, want %d", len(rows), size)
			}
		}
		if sorted := slices.Compact(slices.Sorted(slices.Values(epochs[i]))); len(sorted) != 10 {
			t.Errorf("epoch %d is %v", i, epochs[i])
		}
	}
	if slices.Equal(epochs[0], epochs[1]) {
		t.Error("the second epoch repeats the first one's order")
	}
}

func TestLastBatchOfOneRowHasFullWeight(t *testing.T) {
	p := problem(t, tenRows)
	run, twin := newRun(p), NewSampler(newRun(p).Run, BatchParams{Batch: 9})
	step := mustBegin(t, run, `{"kind": "sgd", "lr": 0.1, "batch": 9}`)
	advance(t, step, 1)
	twin.Next()
	want, g := slices.Clone(run.W), make([]float64, 3)
	p.(problems.FiniteSum[float64]).BatchGradient(want, twin.Next(), g)
	vec.Axpy(want, -0.1, g)
	advance(t, step, 1)
	near(t, "w", 0, run.W, want...)
	if got := run.Counters().SampleGradients; got != 10 {
		t.Errorf("counted %d sample gradients, want 10", got)
	}
}

func TestBatchLargerThanDataIsTheFullGradient(t *testing.T) {
	sgd, gd := newRun(problem(t, tenRows)), newRun(problem(t, tenRows))
	advance(t, mustBegin(t, sgd, `{"kind": "sgd", "lr": 0.1, "batch": 1000}`), 5)
	advance(t, mustBegin(t, gd, `{"kind": "gd", "lr": 0.1}`), 5)
	if near(t, "w", 0, sgd.W, gd.W...); sgd.Counters() != gd.Counters() {
		t.Errorf("counters %+v and %+v", sgd.Counters(), gd.Counters())
	}
}

func TestIndependentSamplingRepeatsRowsAndIsUniform(t *testing.T) {
	sampler := NewSampler(newRun(problem(t, tenRows)).Run, BatchParams{Batch: 5, Sampling: "independent"})
	counts, repeats := make([]float64, 10), 0
	for range 4000 {
		rows := sampler.Next()
		for _, row := range rows {
			counts[row]++
		}
		repeats += 5 - len(slices.Compact(slices.Sorted(slices.Values(rows))))
	}
	if near(t, "counts", 200, counts, slices.Repeat([]float64{2000}, 10)...); repeats == 0 {
		t.Error("no row ever repeated within a batch")
	}
}

// With a constant step SGD stops at a noise floor, and SVRG does not.
func TestSVRGRemovesTheNoiseFloor(t *testing.T) {
	norms := map[string]float64{}
	for _, kind := range []string{"sgd", "svrg"} {
		run := newRun(problem(t, `{"kind": "logistic", "samples": 200, "l2": 0.1}`))
		advance(t, mustBegin(t, run, `{"kind": "`+kind+`", "lr": "0.5/L", "batch": 4}`), 5000)
		g := run.Vector()
		run.Gradient(run.W, g)
		norms[kind] = vec.Norm(g)
	}
	if norms["svrg"] > 1e-10 || norms["sgd"] < 1e-3 {
		t.Errorf("gradient norms %v", norms)
	}
}

func TestAverageTakesTheReportedPoints(t *testing.T) {
	run := NewRun[float64](nil, []float64{8}, results.Facts{}, 0, results.Budget{})
	step, _ := averaged(func(run *Run[float64]) (Step, error) {
		run.Report(func(x []float64) { x[0] = (run.W[0] + 8) / 2 })
		return func() error { run.W[0] -= 4; return nil }, nil
	})(run.Run)
	advance(t, step, 2)
	near(t, "the mean of 8, 6 and 4", 0, run.Reported(), 6)
}
