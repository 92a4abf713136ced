package network

import (
	"slices"

	"example.com/optbench/dataset"
	"example.com/optbench/internal/memory"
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

// sparseBelow is the share of pairs of columns in use under which skipping the others is faster.
// Either way gives the same sums.
const sparseBelow = 0.7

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

// NewData converts a table whose rows have these classes. A model that reconstructs its inputs needs none.
func NewData[T vec.Float](table *dataset.Table, classes []int32) *Data[T] {
	return newData[T](table, classes, sparseBelow)
}

// WithClasses returns the same rows with other classes, and shares their features.
func (d *Data[T]) WithClasses(classes []int32) *Data[T] {
	labelled := *d
	labelled.classes = classes
	return &labelled
}

func newData[T vec.Float](table *dataset.Table, classes []int32, sparseBelow float64) *Data[T] {
	rows, width := table.Rows(), table.Width()
	d := &Data[T]{classes: classes, squares: make([]float64, rows), density: table.Density()}
	before := pairsBefore(table)
	if pairs := before[len(before)-1]; 2*float64(pairs) < sparseBelow*float64(rows)*float64(width) {
		d.before = before
		d.sparse = kernel.Sparse[T]{Pairs: memory.Make[kernel.Pair[T]](pairs), Rows: make([]kernel.Span, rows), Cols: width}
	} else {
		d.dense = kernel.NewMatrix[T](rows, width)
	}
	var row []dataset.Entry
	var stored uint32
	for i := range rows {
		row = table.Row(i, row)
		var square float64
		for _, e := range row {
			x := float64(T(e.Value))
			square += float64(x * x)
			if x < d.least || x > d.most {
				d.least, d.most = min(d.least, x), max(d.most, x)
			}
		}
		d.squares[i] = square
		if !d.isSparse() {
			for _, e := range row {
				d.dense.Row(i)[e.Index] = T(e.Value)
			}
			continue
		}
		from, previous := stored, int32(-1)
		for _, e := range row {
			stored += uint32(min(1, e.Index/2-previous))
			pair := &d.sparse.Pairs[stored-1]
			pair.Index, pair.Values[e.Index&1], previous = e.Index&^1, T(e.Value), e.Index/2
		}
		d.sparse.Rows[i] = kernel.Span{From: from, To: stored}
	}
	return d
}

func pairsBefore(table *dataset.Table) []int {
	before := make([]int, (table.Width()+1)/2+1)
	var row []dataset.Entry
	for i := range table.Rows() {
		previous := int32(-1)
		row = table.Row(i, row)
		for _, e := range row {
			before[e.Index/2+1] += int(min(1, e.Index/2-previous))
			previous = e.Index / 2
		}
	}
	for k := 1; k < len(before); k++ {
		before[k] += before[k-1]
	}
	return before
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
