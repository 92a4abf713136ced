package optimizers_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/optimize"

	"example.com/optbench/optimizers"
	"example.com/optbench/problems"
	"example.com/optbench/results"
)

func TestGonumKindsFollowMinimize(t *testing.T) {
	const iterations = 25
	for kind, reference := range map[string]optimize.Method{"gonum-lbfgs": &optimize.LBFGS{}, "gonum-bfgs": &optimize.BFGS{}, "gonum-cg": &optimize.CG{}} {
		problem, err := problems.New[float64](results.Spec{Kind: "rosenbrock", Params: results.Params{"dim": []byte("10")}}, problems.Env{})
		if err != nil {
			t.Fatal(err)
		}
		want, err := optimize.Minimize(optimize.Problem{
			Func: func(w []float64) float64 { return problem.Gradient(w, make([]float64, len(w))) },
			Grad: func(g, w []float64) { problem.Gradient(w, g) },
		}, problem.Start(0), &optimize.Settings{MajorIterations: iterations + 1}, reference) // it counts the start
		if err != nil {
			t.Fatal(err)
		}

		method, err := optimizers.New[float64](results.Spec{Kind: kind})
		if err != nil {
			t.Fatal(err)
		}
		run := optimizers.NewRun(problem, problem.Start(0), results.Facts{}, 0, results.Budget{})
		step, err := run.Begin(method)
		for i := 0; i < iterations && err == nil; i++ {
			err = step()
		}
		if err != nil || !slices.Equal(run.W, want.X) || run.Counters().Evaluations != want.FuncEvaluations {
			t.Errorf("%s: %v after %d evaluations (%v), want %v after %d", kind, run.W, run.Counters().Evaluations, err, want.X, want.FuncEvaluations)
		}
	}
}
