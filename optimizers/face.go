package optimizers

import (
	"math"

	"example.com/optbench/vec"
)

// A face holds the coordinates that are neither at a bound nor at a kink, in which the model is a plain
// quadratic. Where columns depend on each other, as one-hot codes do, it has flat valleys along which
// sweeps only creep: on a9a the lasso with l1 = 10⁻⁴ takes 4,000 of them without these steps.
type face[T vec.Float] struct {
	hessian             *covariance[T]
	algebra             *vec.Algebra[float64]
	free                []int
	matrix, scale, step []float64
}

const (
	maxFace = 1000 // limits the factorization's memory
	// maxFaceSteps go on in a row while each ends at an edge. A sweep between them would only free that coordinate again.
	maxFaceSteps = 8
)

func newFace[T vec.Float](run *Run[T], hessian *covariance[T]) *face[T] {
	n := min(len(run.W), maxFace)
	f := &face[T]{hessian: hessian, algebra: vec.NewAlgebra[float64](nil), free: make([]int, 0, n), matrix: vec.New[float64](n * n), scale: vec.New[float64](n), step: vec.New[float64](n)}
	f.algebra.ReserveSolve(n, 1)
	run.Reserve(8*(n*n+3*n) + f.algebra.Bytes())
	return f
}

// cost is about the number of sweeps over so many coordinates that take as long as a factorization.
func (*face[T]) cost(active int) int { return 2 + active/16 }

// descend takes a Newton step in the free coordinates, as far as the first that reaches 0 or a bound. A
// little damping sends it down the valleys, where the Hessian is singular.
func (f *face[T]) descend(s *sweeper[T], active []int32) (blocked bool) {
	f.free = f.free[:0]
	for _, coordinate := range active[:min(len(active), maxFace)] {
		j := int(coordinate)
		left, right := s.prox.Slopes(j, float64(s.z[j]), float64(s.g[j])+f.hessian.product[j])
		if k := len(f.free); left == right && f.hessian.Diagonal(j) > 0 {
			f.free, f.scale[k] = append(f.free, j), 1/math.Sqrt(f.hessian.Diagonal(j))
			f.step[k] = -left * f.scale[k]
		}
	}
	n := len(f.free)
	if n == 0 {
		return false
	}
	for a, i := range f.free {
		row := f.hessian.entries[i*len(s.z):]
		for b := a; b < n; b++ {
			f.matrix[a*n+b] = f.scale[a] * row[f.free[b]] * f.scale[b]
		}
	}
	step, damping := f.step[:n], min(1e5*vec.Epsilon[T](), 1e-4)
	if x := vec.View(step, n, 1); f.algebra.Solve(x, vec.View(f.matrix[:n*n], n, n), damping, x) != nil {
		return false
	}
	vec.Mul(step, step, f.scale[:n])
	t, first, edge := 1.0, -1, 0.0
	for k, j := range f.free {
		if reach := (s.edge(j, step[k]) - float64(s.z[j])) / step[k]; step[k] != 0 && reach < t {
			t, first, edge = reach, k, s.edge(j, step[k])
		}
	}
	for k, j := range f.free {
		z := float64(s.z[j])
		if s.z[j] = T(s.prox.At(j, z+float64(t*step[k]), 0)); k == first {
			s.z[j] = T(edge)
		}
		f.hessian.Move(j, float64(s.z[j])-z)
	}
	return first >= 0
}

// edge is where the coordinate j would leave its face, if it moved in some direction.
func (s *sweeper[T]) edge(j int, direction float64) float64 {
	lower, upper := s.prox.Interval(j)
	switch {
	case s.prox.L1 == 0:
	case s.z[j] > 0:
		lower = max(lower, 0)
	default:
		upper = min(upper, 0)
	}
	if direction < 0 {
		return lower
	}
	return upper
}
