package problems

import (
	"gonum.org/v1/gonum/blas/blas64"

	"example.com/optbench/dataset"
	"example.com/optbench/internal/memory"
	"example.com/optbench/vec"
	"example.com/optbench/vec/kernel"
)

// denseRows store every number. They may be a table's own rows, so nothing writes to them.
type denseRows[T vec.Float] struct {
	rows [][]T
	dim  int
}

func zeroRows[T vec.Float](n, dim int) *denseRows[T] {
	m, values := &denseRows[T]{memory.Make[[]T](n), dim}, vec.New[T](n*dim)
	for i := range m.rows {
		m.rows[i] = values[i*dim:][:dim]
	}
	return m
}

func newDenseRows[T vec.Float](n, dim int, row func(int32) []dataset.Entry) *denseRows[T] {
	m := zeroRows[T](n, dim)
	for i := range int32(n) {
		for _, e := range row(i) {
			m.row(i)[e.Index] = T(e.Value)
		}
	}
	return m
}

// borrowRows returns a table's rows in some order without a copy, or nil if it stores them in another form.
func borrowRows[T vec.Float](t *dataset.Table, order []int32) *denseRows[T] {
	if first, _ := any(t.DenseRow(0)).([]T); first == nil {
		return nil
	}
	rows := memory.Make[[]float64](len(order))
	for i, source := range order {
		rows[i] = t.DenseRow(int(source))
	}
	return &denseRows[T]{any(rows).([][]T), t.Width()}
}

func (m *denseRows[T]) absolute() rowMatrix[T] {
	a := zeroRows[T](len(m.rows), m.dim)
	for i, row := range m.rows {
		dropSigns(a.rows[i], row)
	}
	return a
}

func (m *denseRows[T]) row(i int32) []T { return m.rows[i] }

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

// outerSpace holds a block of dense rows in the Hessian's precision. It is filled on first use.
type outerSpace struct {
	work      *kernel.Workspace[float64]
	x, scaled kernel.Matrix[float64]
}

func (m *denseRows[T]) addOuters(h blas64.Symmetric, rows []int32, c []T, space *outerSpace) {
	if space.work == nil {
		*space = outerSpace{kernel.NewWorkspace[float64](), kernel.NewMatrix[float64](blockRows, m.dim), kernel.NewMatrix[float64](blockRows, m.dim)}
	}
	x, scaled := space.x.Slice(0, len(rows)), space.scaled.Slice(0, len(rows))
	for k, i := range rows {
		wide := x.Row(k)
		for j, v := range m.row(i) {
			wide[j] = float64(v)
		}
		vec.Scale(scaled.Row(k), float64(c[k]), wide)
	}
	// Strips of columns that stop at the diagonal leave out most of the lower triangle.
	const stripWidth = 32
	whole := kernel.Matrix[float64]{Data: h.Data, Rows: h.N, Cols: h.N, Stride: h.Stride}
	for from := 0; from < m.dim; from += stripWidth {
		to := min(from+stripWidth, m.dim)
		strip := whole.Slice(0, to).Columns(from, to)
		space.work.TransposedProduct(strip, strip, x.Columns(0, to), scaled.Columns(from, to))
	}
}

// addRowProducts adds XXᵀ to g. The rows may lie apart, so it copies a strip of their columns at a time.
func (m *denseRows[T]) addRowProducts(g vec.Matrix[T]) {
	const stripWidth = 512
	algebra, room := vec.NewAlgebra[T](nil), vec.New[T](len(m.rows)*stripWidth)
	for from := 0; from < m.dim; from += stripWidth {
		width := min(stripWidth, m.dim-from)
		for i, row := range m.rows {
			copy(room[i*width:][:width], row[from:])
		}
		algebra.Gram(g, 1, vec.View(room[:len(m.rows)*width], len(m.rows), width), 1)
	}
}

func dropSigns[T vec.Float](to, from []T) {
	for i, v := range from {
		to[i] = max(v, -v)
	}
}
