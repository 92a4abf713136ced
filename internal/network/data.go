package network

import (
	"slices"

	"example.com/optbench/internal/dataset"
	"example.com/optbench/internal/kernel"
	"example.com/optbench/vec"
)

// Data are labelled rows in the form that the first layer reads fastest. They never change.
type Data[T vec.Float] struct {
	classes []int32
	squares []float64 // ‖x‖² of each row

	dense  kernel.Matrix[T]
	sparse kernel.Sparse[T]
	before []int // for each column and the end, the nonzeros to its left; nil for dense data
}

// sparseBelow is the density under which skipping zeros is faster. Either way gives the same sums.
const sparseBelow = 0.55

// NewData converts a table whose rows have these classes.
func NewData[T vec.Float](table *dataset.Table, classes []int32) *Data[T] {
	return newData[T](table, classes, table.Density() < sparseBelow)
}

func newData[T vec.Float](table *dataset.Table, classes []int32, sparse bool) *Data[T] {
	d := &Data[T]{classes: classes, squares: make([]float64, table.Rows())}
	if sparse {
		d.sparse = kernel.NewSparse[T](table.Rows(), table.Width(), table.Nonzeros())
		d.before = make([]int, table.Width()+1)
	} else {
		d.dense = kernel.NewMatrix[T](table.Rows(), table.Width())
	}
	var row []dataset.Entry
	stored := 0
	for i := range table.Rows() {
		row = table.Row(i, row)
		var square float64
		for k, e := range row {
			x := T(e.Value)
			square += float64(float64(x) * float64(x))
			if sparse {
				d.sparse.Entries[stored+k] = kernel.Entry[T]{Index: e.Index, Value: x}
				d.before[e.Index+1]++
			} else {
				d.dense.Row(i)[e.Index] = x
			}
		}
		d.squares[i] = square
		if sparse {
			d.sparse.Rows[i] = kernel.Span{From: uint32(stored), To: uint32(stored + len(row))}
			stored += len(row)
		}
	}
	for k := 1; k < len(d.before); k++ {
		d.before[k] += d.before[k-1]
	}
	return d
}

// Rows is the number of rows.
func (d *Data[T]) Rows() int { return len(d.classes) }

func (d *Data[T]) isSparse() bool { return d.before != nil }

// columnShare splits the columns of sparse data so that workers get equally many nonzeros.
func (d *Data[T]) columnShare(worker, workers int) (from, to int) {
	edge := func(worker int) int {
		if worker == workers {
			return d.sparse.Cols
		}
		k, _ := slices.BinarySearch(d.before, len(d.sparse.Entries)*worker/workers)
		return k
	}
	return edge(worker), edge(worker + 1)
}

// inputs holds the rows of one block, side by side.
type inputs[T vec.Float] struct {
	data   *Data[T]
	dense  kernel.Matrix[T]
	sparse kernel.Sparse[T]
}

// reserve makes room for so many rows of data.
func (in *inputs[T]) reserve(data *Data[T], rows int) {
	in.data = data
	if data.isSparse() {
		spans := slices.Grow(in.sparse.Rows[:0], rows)[:rows]
		in.sparse = data.sparse
		in.sparse.Rows = spans
	} else if in.dense.Rows < rows {
		in.dense = kernel.NewMatrix[T](rows, data.dense.Cols)
	}
}

// gather fetches rows[from:to].
func (in *inputs[T]) gather(rows []int32, from, to int) {
	for i := from; i < to; i++ {
		if in.data.isSparse() {
			in.sparse.Rows[i] = in.data.sparse.Rows[rows[i]]
		} else {
			copy(in.dense.Row(i), in.data.dense.Row(int(rows[i])))
		}
	}
}
