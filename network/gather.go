package network

import (
	"example.com/optbench/vec"
	"example.com/optbench/vec/kernel"
)

// gathered holds the rows of one block, side by side. Sparse ones are in each worker's batch instead.
type gathered[T vec.Float] struct {
	data     *Data[T]
	isSparse bool
	dense    kernel.Matrix[T]
}

// reserve makes room for so many rows of data.
func (g *gathered[T]) reserve(data *Data[T], rows int, mayBeSparse bool) {
	if g.data, g.isSparse = data, mayBeSparse && data.isSparse(); !g.isSparse && g.dense.Rows < rows {
		g.dense = kernel.NewMatrix[T](rows, data.width())
	}
}

// gather fetches a worker's samples, perhaps for a backward pass. An embedding reads the text itself.
func (w *worker[T]) gather(backward bool) {
	g, rows := &w.gathered, w.block.rows
	if !g.isSparse {
		for i := w.from; i < w.to && g.data.context == 0; i++ {
			g.data.copyRow(g.dense.Row(i), rows[i])
		}
		return
	}
	sparse := g.data.sparse
	w.spans = w.spans[:0]
	for _, row := range rows[w.from:w.to] {
		w.spans = append(w.spans, sparse.Rows[row])
	}
	sparse.Rows = w.spans
	w.batch.Set(sparse, w.shapes[0].width, backward)
}
