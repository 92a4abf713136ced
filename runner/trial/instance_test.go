package trial_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/optbench/problems"
	"example.com/optbench/results"
)

// recallingProblem knows the loss of its start alone, and counts the values that it computes.
type recallingProblem struct{}

func (recallingProblem) Start(int) []float64 { return []float64{1} }
func (recallingProblem) CostlyGradient()     {}

func (recallingProblem) Gradient(w, g []float64) float64 {
	g[0] = 2 * w[0]
	return w[0] * w[0]
}

func (recallingProblem) Value(w []float64) float64 {
	computedValues++
	return w[0] * w[0]
}

func (recallingProblem) Recall(w []float64) (loss float64, known bool) { return 1, w[0] == 1 }

var computedValues int

func init() {
	problems.Register("test-recalling", "", nil, func(struct{}, problems.Env) (problems.Problem[float64], error) {
		return recallingProblem{}, nil
	})
}

func TestARecalledLossIsNotComputedAgain(t *testing.T) {
	computedValues = 0
	r, err := workerFor(t).Rerun(t.Context(), &results.Record{Trial: trialOf(t, "budget.iterations = 2", `kind = "test-recalling"`, `kind = "test-halver"`)})
	must(t, err)
	if losses := r.Trace[results.Loss]; computedValues != 2 || !slices.Equal(losses, results.Column{1, 0.25, 0.0625}) {
		t.Errorf("%d values were computed for the losses %v", computedValues, losses)
	}
}

func TestATestTargetWithoutATestSetNamesTheCure(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.csv")
	must(t, os.WriteFile(path, []byte("x,label\n1,0\n2,1\n3,0\n4,1\n"), 0o666))
	for problem, curable := range map[string]bool{
		fmt.Sprintf(`kind = "logistic", data = %q`, path): true,
		fmt.Sprintf(`kind = "mlp", data = %q`, path):      true,
		`kind = "least-squares"`:                          false,
		`kind = "quadratic"`:                              false,
	} {
		err := workerFor(t).Check(trialOf(t, "budget.iterations = 1\ntarget.test_accuracy = 0.9", problem, `kind = "adam"`))
		if err == nil || strings.Contains(err.Error(), "test_fraction") != curable {
			t.Errorf("%s: %v", problem, err)
		}
	}
}
