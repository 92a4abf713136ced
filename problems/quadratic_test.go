package problems

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func quadraticHessian(t *testing.T, p quadraticParams) (*quadratic[float64], *mat.SymDense) {
	t.Helper()
	problem, err := newQuadratic[float64](p, Env{})
	if err != nil {
		t.Fatal(err)
	}
	q, h := problem.(*quadratic[float64]), mat.NewSymDense(p.Dim, nil)
	q.Hessian(nil, h)
	return q, h
}

func TestQuadraticHasItsStatedSpectrum(t *testing.T) {
	for _, dim := range []int{2, 3, 7, 64, 101} {
		for nullity := range min(2, dim-1) {
			t.Run(fmt.Sprint(dim, nullity), func(t *testing.T) {
				q, h := quadraticHessian(t, quadraticParams{Dim: dim, Condition: 1000, Smoothness: 4, Nullity: nullity, Rotated: true})
				var eigen mat.EigenSym
				eigen.Factorize(h, false)
				for i, got := range eigen.Values(nil) {
					want := 0.0
					if i >= nullity {
						want = 0.004 * math.Pow(1000, float64(i-nullity)/float64(dim-nullity-1))
					}
					if math.Abs(got-want) > 1e-13 {
						t.Errorf("eigenvalue %d is %g, want %g", i, got, want)
					}
				}
				facts := q.Facts()
				if facts.Smoothness != 4 || facts.StrongConvexity != 0.004*float64(1-nullity) {
					t.Errorf("L = %g and c = %g", facts.Smoothness, facts.StrongConvexity)
				}
				if loss := q.Gradient(facts.Minimizer, make([]float64, dim)); loss != 0 {
					t.Errorf("the loss at the minimizer is %g", loss)
				}
			})
		}
	}
}

// Scaling coordinates must not undo the conditioning, or Adam would look better than it is.
func TestQuadraticIsWellMixed(t *testing.T) {
	_, h := quadraticHessian(t, quadraticParams{Dim: 201, Condition: 1e4, Smoothness: 1, Rotated: true})
	scaled := mat.NewDense(201, 201, nil)
	scaled.Apply(func(i, j int, x float64) float64 { return x / math.Sqrt(h.At(i, i)*h.At(j, j)) }, h)
	if condition := mat.Cond(scaled, 2); condition < 0.9e4 {
		t.Errorf("with a unit diagonal the condition number is only %g", condition)
	}
}
