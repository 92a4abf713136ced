package cholesky

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestShiftMakesASystemSolvable(t *testing.T) {
	a, factor := mat.NewSymDense(2, []float64{1, 2, 2, 2}), New[float64](2)
	if factor.Factorize(a, 0) || !factor.Factorize(a, 3) {
		t.Fatal("want a to be indefinite, and a + 3I definite")
	}
	x := []float64{8, 12}
	if factor.Solve(x, -1, x); !slices.Equal(x, []float64{-1, -2}) {
		t.Errorf("got %v", x)
	}
}
