package vec

import (
	"fmt"
	"math"

	"example.com/optbench/vec/kernel"
	"example.com/optbench/vec/team"
)

// Mul sets c = α a b + βc. Where β = 0, c is not read. c may not share elements with a or b.
// For other transposes pass a.T() or b.T(): the bits do not depend on the storage orders.
func (la *Algebra[T]) Mul(c Matrix[T], alpha float64, a, b Matrix[T], beta float64) {
	la.products.mul(c, alpha, a, b, beta)
}

// Gram sets c = α x xᵀ + βc for a symmetric c, with the bits of [Algebra.Mul] at half the work.
// For xᵀx pass x.T(). The square of a symmetric matrix is its Gram matrix too.
func (la *Algebra[T]) Gram(c Matrix[T], alpha float64, x Matrix[T], beta float64) {
	la.products.gram(c, alpha, x, beta)
}

// MulSymmetric sets c = α a b + βc for a symmetric c and a product that is known to be symmetric, as that
// of two polynomials in one symmetric matrix is. It computes the lower triangle and mirrors it, at half the
// work of [Algebra.Mul].
func (la *Algebra[T]) MulSymmetric(c Matrix[T], alpha float64, a, b Matrix[T], beta float64) {
	c.mustBe("a symmetric matrix", c.Rows(), c.Rows())
	if c.view.Transposed { // or else its storage order would choose the triangle
		c = c.T()
	}
	la.products.run(c, alpha, a, b, beta, true)
}

// products shares matrix products among a team.
type products[T Float] struct {
	team        *team.Team
	multipliers []*kernel.Multiplier[T] // one for each worker

	// The product in hand, with c stored by rows.
	c, a, b     kernel.View[T]
	alpha, beta float64
	symmetric   bool
}

func newProducts[T Float](workers *team.Team) *products[T] {
	p := &products[T]{team: workers}
	for range workers.Size() {
		p.multipliers = append(p.multipliers, kernel.NewMultiplier[T]())
	}
	return p
}

func (p *products[T]) mul(c Matrix[T], alpha float64, a, b Matrix[T], beta float64) {
	p.run(c, alpha, a, b, beta, false)
}

func (p *products[T]) gram(c Matrix[T], alpha float64, x Matrix[T], beta float64) {
	p.run(c, alpha, x, x.T(), beta, true)
}

// leastShared is the fewest multiplications that are shared. They take one thread some 10 µs.
const leastShared = 1 << 20

func (p *products[T]) run(c Matrix[T], alpha float64, a, b Matrix[T], beta float64, symmetric bool) {
	rows, cols := c.Shape()
	depth := a.Cols()
	if a.Rows() != rows || b.Rows() != depth || b.Cols() != cols {
		panic(fmt.Sprintf("vec: a %s times a %s is no %s", a.String(), b.String(), c.String()))
	}
	mustBeApart(c, a)
	mustBeApart(c, b)
	if c.view.Transposed {
		c, a, b = c.T(), b.T(), a.T()
	}
	p.c, p.a, p.b, p.alpha, p.beta, p.symmetric = c.view, a.view, b.view, alpha, beta, symmetric
	switch work := rows * cols * depth; {
	case work >= leastShared:
		p.team.Run(p)
	case work > 0:
		p.Work(0, 1)
	case beta == 0:
		c.clear()
	default:
		for i := range c.Rows() {
			Scale(c.line(i), beta, c.line(i))
		}
	}
}

// Work implements [team.Job]. A worker takes a range of c's columns, or of its rows if they are more.
func (p *products[T]) Work(worker, workers int) {
	m, rows, cols := p.multipliers[worker], p.c.Rows, p.c.Cols
	_, depth := p.a.Shape()
	from, to := float64(worker)/float64(workers), float64(worker+1)/float64(workers)
	switch {
	case p.symmetric: // equal areas of the lower triangle
		if j, n := cut(cols, 1-math.Sqrt(1-from), 1-math.Sqrt(1-to)); n > 0 {
			m.MultiplyLower(p.c.Block(j, j, rows-j, n).Matrix, p.alpha, p.a.Block(j, 0, rows-j, depth), p.b.Block(0, j, depth, n), p.beta)
			kernel.Mirror(p.c.Block(j, j, rows-j, cols-j).Matrix, n)
		}
	case rows >= cols:
		if i, n := cut(rows, from, to); n > 0 {
			m.Multiply(p.c.Block(i, 0, n, cols).Matrix, p.alpha, p.a.Block(i, 0, n, depth), p.b, p.beta)
		}
	default:
		if j, n := cut(cols, from, to); n > 0 {
			m.Multiply(p.c.Block(0, j, rows, n).Matrix, p.alpha, p.a, p.b.Block(0, j, depth, n), p.beta)
		}
	}
}

// cut returns the items between two fractions of n. It cuts between whole vectors.
func cut(n int, from, to float64) (first, count int) {
	const unit = 16
	units := float64((n + unit - 1) / unit)
	first = min(n, unit*int(math.Round(from*units)))
	return first, min(n, unit*int(math.Round(to*units))) - first
}
