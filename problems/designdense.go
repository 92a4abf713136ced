package problems

import (
	"example.com/optbench/internal/dataset"
	"example.com/optbench/vec"
)

// denseRows store every number, row after row.
type denseRows[T vec.Float] struct {
	values []T
	dim    int
}

func newDenseRows[T vec.Float](n, dim int, row func(int32) []dataset.Entry) *denseRows[T] {
	m := &denseRows[T]{vec.New[T](n * dim), dim}
	for i := range int32(n) {
		for _, e := range row(i) {
			m.row(i)[e.Index] = T(e.Value)
		}
	}
	return m
}

func (m *denseRows[T]) dropSigns() { dropSigns(m.values) }

func (m *denseRows[T]) row(i int32) []T { return m.values[int(i)*m.dim:][:m.dim] }

func (m *denseRows[T]) multiply(z []T, rows []int32, w []T) {
	for k, i := range rows {
		z[k] = T(vec.Dot(m.row(i), w))
	}
}

func (m *denseRows[T]) addRows(g []T, rows []int32, r []T) {
	for k, i := range rows {
		vec.Axpy(g, float64(r[k]), m.row(i))
	}
}

func (m *denseRows[T]) addOuters(h []float64, stride int, rows []int32, c []T) {
	var piece [256]float64 // of a row, widened to the Hessian's precision
	for from := 0; from < m.dim; from += len(piece) {
		to := min(from+len(piece), m.dim)
		for k, i := range rows {
			x := m.row(i)
			for j, v := range x[from:to] {
				piece[j] = float64(v)
			}
			for j, v := range x[:to] {
				first := max(j, from)
				vec.Axpy(h[j*stride:][first:to], float64(c[k])*float64(v), piece[first-from:to-from])
			}
		}
	}
}

func dropSigns[T vec.Float](values []T) {
	for i, v := range values {
		values[i] = max(v, -v)
	}
}
