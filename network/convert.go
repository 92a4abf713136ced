package network

import (
	"runtime"
	"slices"

	"example.com/optbench/dataset"
	"example.com/optbench/internal/memory"
	"example.com/optbench/vec"
	"example.com/optbench/vec/kernel"
	"example.com/optbench/vec/team"
)

// sparseBelow is the share of pairs of columns in use under which skipping the others is faster.
// Either way gives the same sums.
const sparseBelow = 0.7

// NewData converts a table whose rows have these classes. A model that reconstructs its inputs needs none.
func NewData[T vec.Float](table *dataset.Table, classes []int32) *Data[T] {
	return newData[T](table, classes, sparseBelow)
}

func newData[T vec.Float](table *dataset.Table, classes []int32, sparseBelow float64) *Data[T] {
	rows, width := table.Rows(), table.Width()
	d := &Data[T]{classes: classes, squares: make([]float64, rows), density: table.Density()}
	before, spans := countPairs(table)
	if pairs := before[len(before)-1]; 2*float64(pairs) < sparseBelow*float64(rows)*float64(width) {
		d.before = before
		d.sparse = kernel.Sparse[T]{Pairs: memory.Make[kernel.Pair[T]](pairs), Rows: spans, Cols: width}
	} else {
		d.dense = kernel.NewMatrix[T](rows, width)
	}
	// Most of the time goes into the first touch of each page, which cores can share.
	workers := team.New(runtime.GOMAXPROCS(0))
	defer workers.Close()
	job := filling[T]{d, table, make([]float64, workers.Size()), make([]float64, workers.Size())}
	workers.Run(job)
	d.least, d.most = slices.Min(job.least), slices.Max(job.most)
	return d
}

// countPairs returns the pairs to the left of each two columns and of the end, and the span of each row.
func countPairs(table *dataset.Table) (before []int, spans []kernel.Span) {
	before, spans = make([]int, (table.Width()+1)/2+1), make([]kernel.Span, table.Rows())
	var row []dataset.Entry
	var span kernel.Span
	for i := range spans {
		previous := int32(-1)
		row, span.From = table.Row(i, row), span.To
		for _, e := range row {
			opens := min(1, e.Index/2-previous)
			before[e.Index/2+1] += int(opens)
			span.To, previous = span.To+uint32(opens), e.Index/2
		}
		spans[i] = span
	}
	for k := 1; k < len(before); k++ {
		before[k] += before[k-1]
	}
	return before, spans
}

// A filling converts each worker's share of the rows, and finds the range of their features.
type filling[T vec.Float] struct {
	data        *Data[T]
	table       *dataset.Table
	least, most []float64
}

func (f filling[T]) Work(worker, workers int) {
	var row []dataset.Entry
	var least, most float64
	d := f.data
	for i, to := team.Share(d.Rows(), worker, workers); i < to; i++ {
		row = f.table.Row(i, row)
		var square float64
		for _, e := range row {
			x := float64(T(e.Value))
			square += float64(x * x)
			if x < least || x > most {
				least, most = min(least, x), max(most, x)
			}
		}
		d.squares[i] = square
		if !d.isSparse() {
			for _, e := range row {
				d.dense.Row(i)[e.Index] = T(e.Value)
			}
			continue
		}
		pairs, stored, previous := d.sparse.Row(i), 0, int32(-1)
		for _, e := range row {
			stored += int(min(1, e.Index/2-previous))
			pair := &pairs[stored-1]
			pair.Index, pair.Values[e.Index&1], previous = e.Index&^1, T(e.Value), e.Index/2
		}
	}
	f.least[worker], f.most[worker] = least, most
}
