package results

import (
	"math"
	"testing"
)

func TestLimitsAreNotRoundedPastAWholeCount(t *testing.T) {
	iterations, gradients, evaluations := Budget{Iterations: 5, Epochs: 0.14}.Limits(0.5, 100)
	if iterations != 3 || gradients != 7 || evaluations != math.MaxInt {
		t.Errorf("got %d iterations, %d sample gradients and %d evaluations", iterations, gradients, evaluations)
	}
}
