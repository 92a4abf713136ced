package vec

import (
	"fmt"
	"unsafe"

	"example.com/optbench/vec/kernel"
)

// A Matrix is a view of a slice as rows and columns. Copies of it, its transpose and its blocks share
// their elements. Indices and shapes always mean the matrix as written in a formula, whether it is
// stored by rows or by columns.
type Matrix[T Float] struct{ view kernel.View[T] }

// View returns the rows × cols matrix that data holds row by row.
// For one that is stored column by column, write View(data, cols, rows).T().
func View[T Float](data []T, rows, cols int) Matrix[T] {
	if rows < 0 || cols < 0 || len(data) != rows*cols {
		panic(fmt.Sprintf("vec: %d elements are no %d × %d matrix", len(data), rows, cols))
	}
	return Matrix[T]{kernel.View[T]{Matrix: kernel.Matrix[T]{Data: data, Rows: rows, Cols: cols, Stride: cols}}}
}

// NewMatrix returns zeros, stored by rows and aligned as by [New].
func NewMatrix[T Float](rows, cols int) Matrix[T] { return View(New[T](rows*cols), rows, cols) }

// Shape returns the numbers of rows and columns.
func (m Matrix[T]) Shape() (rows, cols int) { return m.view.Shape() }

// Rows returns the number of rows.
func (m Matrix[T]) Rows() int {
	rows, _ := m.Shape()
	return rows
}

// Cols returns the number of columns.
func (m Matrix[T]) Cols() int {
	_, cols := m.Shape()
	return cols
}

// T returns the transpose, without copying.
func (m Matrix[T]) T() Matrix[T] { return Matrix[T]{m.view.T()} }

// At returns the element in row i and column j.
func (m Matrix[T]) At(i, j int) T { return *m.element(i, j) }

// Set sets the element in row i and column j.
func (m Matrix[T]) Set(i, j int, value T) { *m.element(i, j) = value }

// Block returns the rows × cols elements that start in row i and column j, without copying.
func (m Matrix[T]) Block(i, j, rows, cols int) Matrix[T] {
	if min(i, j, rows, cols) < 0 || i+rows > m.Rows() || j+cols > m.Cols() {
		panic(fmt.Sprintf("vec: a %s has no %d × %d block at (%d, %d)", m.String(), rows, cols, i, j))
	}
	return Matrix[T]{m.view.Block(i, j, rows, cols)}
}

// Row returns row i as a 1 × n matrix, without copying.
func (m Matrix[T]) Row(i int) Matrix[T] { return m.Block(i, 0, 1, m.Cols()) }

// Col returns column j as an n × 1 matrix, without copying.
func (m Matrix[T]) Col(j int) Matrix[T] { return m.Block(0, j, m.Rows(), 1) }

// Flat returns the elements in the order in which they are stored, for the operations on vectors.
// Two such vectors line up if their matrices have one shape and storage order. It panics for a block
// with gaps, such as a column of a matrix that is stored by rows.
func (m Matrix[T]) Flat() []T {
	if len(m.view.Data) != m.view.Rows*m.view.Cols {
		panic(fmt.Sprintf("vec: this %s is a block with gaps, and no vector", m.String()))
	}
	return m.view.Data
}

// String gives the shape, as in "3 × 4 matrix".
func (m Matrix[T]) String() string { return fmt.Sprintf("%d × %d matrix", m.Rows(), m.Cols()) }

// Trace returns the sum of the diagonal.
func (m Matrix[T]) Trace() float64 {
	var sum float64
	for i := range min(m.Shape()) {
		sum += float64(m.At(i, i))
	}
	return sum
}

// AddIdentity sets m = m + aI.
func (m Matrix[T]) AddIdentity(a float64) {
	for i := range min(m.Shape()) {
		m.line(i)[i] += T(a)
	}
}

// ScaleColumns multiplies column j by factors[j], which gives m·diag(factors).
func (m Matrix[T]) ScaleColumns(factors []T) {
	if len(factors) != m.Cols() {
		panic(fmt.Sprintf("vec: %d factors cannot scale the columns of a %s", len(factors), m.String()))
	}
	for i := range m.view.Rows {
		if line := m.line(i); m.view.Transposed {
			Scale(line, float64(factors[i]), line)
		} else {
			Mul(line, line, factors)
		}
	}
}

// Copy sets to = from, whatever their storage orders and precisions. They may not share elements.
func Copy[To, From Float](to Matrix[To], from Matrix[From]) {
	if to.Rows() != from.Rows() || to.Cols() != from.Cols() {
		panic(fmt.Sprintf("vec: cannot copy a %s to a %s", from.String(), to.String()))
	}
	if to.view.Transposed {
		to, from = to.T(), from.T()
	}
	if same, ok := any(from).(Matrix[To]); ok {
		mustBeApart(to, same)
		kernel.Copy(to.view.Matrix, same.view)
		return
	}
	stride, step := from.view.Stored(from.view.Stride, 1)
	for i := range to.view.Rows {
		row := to.line(i)
		for j := range row {
			row[j] = To(from.view.Data[i*stride+j*step])
		}
	}
}

func (m Matrix[T]) element(i, j int) *T {
	if uint(i) >= uint(m.Rows()) || uint(j) >= uint(m.Cols()) {
		panic(fmt.Sprintf("vec: a %s has no element (%d, %d)", m.String(), i, j))
	}
	i, j = m.view.Stored(i, j)
	return &m.line(i)[j]
}

// line returns the i-th row of a matrix that is stored by rows, or else its i-th column.
// It is called in inner loops, where a copy of m would cost more than the rest.
func (m *Matrix[T]) line(i int) []T { return m.view.Data[i*m.view.Stride:][:m.view.Cols] }

func (m Matrix[T]) clear() {
	for i := range m.view.Rows {
		clear(m.line(i))
	}
}

// mustBeApart panics if a result would overwrite an operand. Blocks of one matrix may interleave.
func mustBeApart[T Float](result, operand Matrix[T]) {
	first, second := result.view.Matrix, operand.view.Matrix
	if len(first.Data) == 0 || len(second.Data) == 0 {
		return
	}
	gap := int(uintptr(unsafe.Pointer(&second.Data[0]))-uintptr(unsafe.Pointer(&first.Data[0]))) / int(unsafe.Sizeof(T(0)))
	if gap < 0 {
		first, second, gap = second, first, -gap
	}
	column := gap % first.Stride
	sideBySide := first.Stride == second.Stride && first.Cols <= column && column+second.Cols <= first.Stride
	if gap < len(first.Data) && !sideBySide {
		panic(fmt.Sprintf("vec: the result, a %s, overlaps an operand, a %s", result.String(), operand.String()))
	}
}
