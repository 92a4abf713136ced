package network

import (
	"slices"

	"example.com/optbench/vec"
	"example.com/optbench/vec/kernel"
)

// Data are samples in the form that the first layer reads fastest. They never change.
type Data[T vec.Float] struct {
	// Windows of a text.
	text    []uint8
	context int

	// Rows of a table.
	classes []int32
	squares []float64 // ‖x‖² of each row
	density float64
	// The features lie in this range, which includes 0.
	least, most float64

	dense  kernel.Matrix[T]
	sparse kernel.Sparse[T]
	before []int // for each two columns and the end, the pairs to their left; nil for dense data
}

// NewWindows cuts a text of symbols into samples of context + 1, each of which begins with the last symbol of the one before.
func NewWindows[T vec.Float](text []uint8, context int) *Data[T] {
	return &Data[T]{text: text, context: context, density: 1}
}

func (d *Data[T]) window(row int32) []uint8 { return d.text[int(row)*d.context:][:d.context+1] }

// appendClasses appends the class of each position of some samples.
func (d *Data[T]) appendClasses(classes, rows []int32) []int32 {
	for _, row := range rows {
		if d.context == 0 {
			classes = append(classes, d.classes[row])
			continue
		}
		for _, next := range d.window(row)[1:] {
			classes = append(classes, int32(next))
		}
	}
	return classes
}

// WithClasses returns the same rows with other classes, and shares their features.
func (d *Data[T]) WithClasses(classes []int32) *Data[T] {
	labelled := *d
	labelled.classes = classes
	return &labelled
}

// Rows is the number of samples.
func (d *Data[T]) Rows() int {
	if d.context > 0 {
		return max(0, len(d.text)-1) / d.context
	}
	return len(d.squares)
}

func (d *Data[T]) width() int { return max(d.dense.Cols, d.sparse.Cols) }

func (d *Data[T]) isSparse() bool { return d.before != nil }

// copyRow sets x to a row, with its zeros.
func (d *Data[T]) copyRow(x []T, row int32) {
	if !d.isSparse() {
		copy(x, d.dense.Row(int(row)))
		return
	}
	clear(x)
	for _, pair := range d.sparse.Row(int(row)) {
		if x[pair.Index] = pair.Values[0]; int(pair.Index)+1 < len(x) {
			x[pair.Index+1] = pair.Values[1]
		}
	}
}

// columnShare splits the columns of sparse data so that workers get equally many pairs.
func (d *Data[T]) columnShare(worker, workers int) (from, to int) {
	edge := func(worker int) int {
		if worker == workers {
			return d.sparse.Cols
		}
		k, _ := slices.BinarySearch(d.before, len(d.sparse.Pairs)*worker/workers)
		return min(2*k, d.sparse.Cols)
	}
	return edge(worker), edge(worker + 1)
}
