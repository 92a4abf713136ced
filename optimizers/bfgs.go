package optimizers

import (
	"example.com/optbench/problems"
	"example.com/optbench/vec"
)

func init() {
	Register("bfgs", "BFGS with a dense inverse Hessian", newBFGS[float32], newBFGS[float64])
}

// w ← w − tHg, and with r = 1/y·s and u = Hy,
//
//	H ← H − r(suᵀ + usᵀ) + r(1 + r y·u)ssᵀ
//
// H is I until the first pair, which scales it by y·s/y·y before it updates it.
func newBFGS[T vec.Float](p SearchParams, run *Run[T]) (Step, error) {
	if err := denseLimit(len(run.W)); err != nil {
		return nil, err
	}
	descent, h, scaled := NewDescent(run, p.Search(), p.Tolerance), run.Vectors(len(run.W)), false
	direction, s, y, u := run.Vector(), run.Vector(), run.Vector(), run.Vector()
	setDiagonal(h, 1)
	return func() error {
		g, err := descent.Gradient()
		if err != nil {
			return err
		}
		multiply(direction, -1, h, g)
		if err := descent.Along(direction, FirstStep(direction, scaled), s, y); err != nil {
			return err
		}
		sy, yy := vec.Dot(s, y), vec.Dot(y, y)
		if !usable[T](sy, yy) {
			return nil
		}
		if !scaled {
			setDiagonal(h, sy/yy)
			scaled = true
		}
		// With u ← r(½(1 + r y·u)s − u), the update is H ← H + suᵀ + usᵀ.
		multiply(u, 1, h, y)
		vec.Combine(u, (1+vec.Dot(y, u)/sy)/(2*sy), s, -1/sy, u)
		for i, row := range h {
			vec.Axpy(row, float64(s[i]), u)
			vec.Axpy(row, float64(u[i]), s)
		}
		return nil
	}, nil
}

func denseLimit(dim int) error {
	if dim > problems.MaxHessianDim {
		return Skip("a dense matrix is limited to %d variables, and the problem has %d", problems.MaxHessianDim, dim)
	}
	return nil
}

func setDiagonal[T vec.Float](h [][]T, value float64) {
	for i, row := range h {
		row[i] = T(value)
	}
}

// multiply sets z = factor·Hx.
func multiply[T vec.Float](z []T, factor float64, h [][]T, x []T) {
	for i, row := range h {
		z[i] = T(factor * vec.Dot(row, x))
	}
}
