package optimizers

import (
	"gonum.org/v1/gonum/mat"

	"example.com/optbench/vec"
)

// A covariance holds the whole Hessian, so that sweeps read no data. That of a quadratic is formed once.
type covariance[T vec.Float] struct {
	run     *Run[T]
	h       *mat.SymDense
	entries []float64 // of both triangles
	product []float64
	s, y    []T // the last move, and the gradient's change
	wide    []float64
	age     int // the models that it has served since it was formed
}

func newCovariance[T vec.Float](run *Run[T]) (*covariance[T], error) {
	n := len(run.W)
	if !run.HasHessian() {
		return nil, Skip("the problem has no Hessian")
	}
	if err := CheckDense(n); err != nil {
		return nil, err
	}
	run.Reserve(8 * (n*n + 2*n))
	entries := vec.New[float64](n * n)
	return &covariance[T]{
		run: run, h: mat.NewSymDense(n, entries), entries: entries, product: vec.New[float64](n),
		s: run.Vector(), y: run.Vector(), wide: vec.New[float64](n),
	}, nil
}

// form takes H at W, and sets d = 0.
func (c *covariance[T]) form() {
	if clear(c.product); c.age > 0 && c.run.Facts.Quadratic {
		return
	}
	c.run.Hessian(c.run.W, c.h)
	c.age = 1
	for i, n := 1, len(c.product); i < n; i++ {
		for j := range i {
			c.entries[i*n+j] = c.entries[j*n+i]
		}
	}
}

// update sets d = 0 too. It is BFGS, scaled down where the curvature has fallen (Al-Baali), as a logistic loss's does:
//
//	H ← τ(H − HssᵀH/sᵀHs) + yyᵀ/s·y, with τ = min(1, s·y/sᵀHs)
func (c *covariance[T]) update() (ok bool) {
	if c.run.Facts.Quadratic {
		return false
	}
	n, hs, sy, shs := len(c.s), c.product, vec.Dot(c.s, c.y), 0.0
	defer clear(hs)
	clear(hs)
	for j, s := range c.s {
		if c.wide[j] = float64(c.y[j]); s != 0 {
			c.Move(j, float64(s))
		}
	}
	for j, s := range c.s {
		shs += float64(float64(s) * hs[j])
	}
	if !UsablePair[T](sy, shs) {
		return false
	}
	c.age++
	tau := min(1, sy/shs)
	for i := range n {
		row := c.entries[i*n:][:n]
		vec.Combine(row, tau, row, -tau*hs[i]/shs, hs)
		vec.Axpy(row, c.wide[i]/sy, c.wide)
	}
	return true
}

func (c *covariance[T]) Diagonal(j int) float64           { return c.entries[j*len(c.product)+j] }
func (c *covariance[T]) Product(j int, _ float64) float64 { return c.product[j] }

func (c *covariance[T]) Move(j int, a float64) {
	n := len(c.product)
	vec.Axpy(c.product, a, c.entries[j*n:][:n])
}
