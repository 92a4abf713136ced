package problems

import (
	"cmp"
	"slices"

	"example.com/optbench/internal/dataset"
	"example.com/optbench/random"
	"example.com/optbench/vec"
)

// A design is the matrix X of a linear model. An intercept is a last column of ones.
type design[T vec.Float] struct {
	rowMatrix[T]
	dim     int
	all     []int32   // every row, in the order that is quickest to scan
	squares []float64 // ‖xᵢ‖²
	rowCost float64   // the numbers stored for an average row
}

// A rowMatrix multiplies by chosen rows, with k running over them.
type rowMatrix[T vec.Float] interface {
	// multiply sets zₖ = xₖ·w.
	multiply(z []T, rows []int32, w []T)
	// addRows adds Σ rₖxₖ to g.
	addRows(g []T, rows []int32, r []T)
	// addOuters adds Σ cₖxₖxₖᵀ to the upper triangle of h.
	addOuters(h []float64, stride int, rows []int32, c []T)
	// stored returns the numbers that the matrix holds.
	stored() []T
}

// From this density on, vector instructions gain more than skipping the zeros does, provided that
// rows are long enough to pay for a call.
const (
	denseFrom     = 1.0 / 3
	denseMinWidth = 24
)

type designKey struct {
	table     *dataset.Table
	intercept bool
}

// designOf returns the design that all instances in a run share.
func designOf[T vec.Float](env Env, t *dataset.Table, intercept bool) *design[T] {
	d, _ := Shared(env, designKey{t, intercept}, func() (*design[T], error) { return newDesign[T](t, intercept), nil })
	return d
}

func newDesign[T vec.Float](t *dataset.Table, intercept bool) *design[T] {
	n := t.Rows()
	d := &design[T]{dim: t.Width(), all: random.Indices(n), squares: make([]float64, n)}
	nonzeros := t.Nonzeros()
	if intercept {
		d.dim, nonzeros = d.dim+1, nonzeros+n
	}
	var buf []dataset.Entry
	row := func(i int32) []dataset.Entry {
		if buf = t.Row(int(i), buf); intercept {
			buf = append(buf, dataset.Entry{Index: int32(t.Width()), Value: 1})
		}
		return buf
	}
	lengths := make([]int, n)
	for _, i := range d.all {
		for _, e := range row(i) {
			d.squares[i] += float64(e.Value * e.Value)
			lengths[i]++
		}
	}
	if t.Density() >= denseFrom && d.dim >= denseMinWidth {
		d.rowMatrix, d.rowCost = newDenseRows[T](n, d.dim, row), float64(d.dim)
		return d
	}
	// When rows of one length follow each other, the CPU predicts where each loop ends.
	slices.SortStableFunc(d.all, func(a, b int32) int { return cmp.Compare(lengths[a], lengths[b]) })
	d.rowMatrix, d.rowCost = newSparseRows[T](d.all, nonzeros, row), float64(nonzeros)/float64(n)
	return d
}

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

func (m *denseRows[T]) stored() []T { return m.values }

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

type sparseRows[T vec.Float] struct {
	spans   []span
	columns []uint32
	values  []T
}

type span struct{ from, to int }

// newSparseRows lays the rows out in the given order.
func newSparseRows[T vec.Float](order []int32, nonzeros int, row func(int32) []dataset.Entry) *sparseRows[T] {
	m := &sparseRows[T]{make([]span, len(order)), make([]uint32, 0, nonzeros), make([]T, 0, nonzeros)}
	for _, i := range order {
		from := len(m.values)
		for _, e := range row(i) {
			m.columns, m.values = append(m.columns, uint32(e.Index)), append(m.values, T(e.Value))
		}
		m.spans[i] = span{from, len(m.values)}
	}
	return m
}

func (m *sparseRows[T]) stored() []T { return m.values }

func (m *sparseRows[T]) row(i int32) ([]uint32, []T) {
	s := m.spans[i]
	return m.columns[s.from:s.to], m.values[s.from:s.to]
}

func (m *sparseRows[T]) multiply(z []T, rows []int32, w []T) {
	for k, i := range rows {
		columns, values := m.row(i)
		var sum T
		for a, j := range columns {
			sum += T(values[a] * w[j])
		}
		z[k] = sum
	}
}

func (m *sparseRows[T]) addRows(g []T, rows []int32, r []T) {
	for k, i := range rows {
		columns, values := m.row(i)
		scale := r[k]
		for a, j := range columns {
			g[j] += T(scale * values[a])
		}
	}
}

func (m *sparseRows[T]) addOuters(h []float64, stride int, rows []int32, c []T) {
	for k, i := range rows {
		columns, values := m.row(i)
		for a, j := range columns {
			line, scale := h[int(j)*stride:], float64(c[k])*float64(values[a])
			for b := a; b < len(columns); b++ {
				line[columns[b]] += float64(scale * float64(values[b]))
			}
		}
	}
}
