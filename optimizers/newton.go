package optimizers

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/optbench/internal/cholesky"
	"example.com/optbench/vec"
)

func init() {
	Register("newton", "Newton's method, safeguarded by a shift and by backtracking", newNewton[float32], newNewton[float64])
}

// w ← w − t(∇²C + τI)⁻¹g, with the least τ of 0, τ₀, 2τ₀, … that makes the matrix positive definite.
func newNewton[T vec.Float](p ToleranceParam, run *Run[T]) (Step, error) {
	n := len(run.W)
	if err := denseLimit(n); err != nil {
		return nil, err
	}
	if !run.HasHessian() {
		return nil, Skip("the problem has no Hessian")
	}
	run.Reserve(8 * (n*n + n*(n+1)/2)) // the Hessian and its factor
	descent, direction := NewDescent(run, Armijo, p.Tolerance), run.Vector()
	hessian, factor, shift := mat.NewSymDense(n, nil), cholesky.New[T](n), 0.0
	run.Trace("shift", func() float64 { return shift })
	return func() error {
		g, err := descent.Gradient()
		if err != nil {
			return err
		}
		run.Hessian(run.W, hessian)
		for shift = 0; !factor.Factorize(hessian, shift); shift = max(2*shift, firstShift(hessian)) {
			if !(shift < math.MaxFloat64) {
				return ErrStalled // the Hessian is not finite
			}
		}
		factor.Solve(direction, -1, g)
		return descent.Along(direction, 1, nil, nil)
	}, nil
}

// firstShift is τ₀.
func firstShift(hessian *mat.SymDense) float64 {
	largest := 1.0
	for i := range hessian.SymmetricDim() {
		largest = max(largest, math.Abs(hessian.At(i, i)))
	}
	return 1e-3 * largest
}
