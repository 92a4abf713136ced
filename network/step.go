package network

import (
	"example.com/optbench/vec"
	"example.com/optbench/vec/kernel"
	"example.com/optbench/vec/team"
)

// A step is a layer at work. Its deltas are the derivatives of the loss by its outputs.
type step[T vec.Float] interface {
	// prepare copies weights into the order in which the passes read them.
	prepare(w []T, backward bool)
	// reserve makes room for a block of so many samples.
	reserve(samples int)
	// forward sets the outputs of a worker's samples.
	forward(*worker[T])
	// backward sets the deltas of the step before, if there is one, for a worker's samples.
	backward(*worker[T])
	// addGradient adds the whole block to a worker's share of the gradient.
	addGradient(*worker[T])
	// finish follows the last block, for a step that sums its gradient outside g.
	finish(g []T)
}

// at is a step's place in the network. It gives the step those methods that have nothing to do.
type at[T vec.Float] struct{ l int }

func (at[T]) prepare([]T, bool)      {}
func (at[T]) reserve(int)            {}
func (at[T]) addGradient(*worker[T]) {}
func (at[T]) finish([]T)             {}

// A worker is one thread's view of the network's current job.
type worker[T vec.Float] struct {
	*Network[T]
	id, workers int
	from, to    int             // its samples in the block
	batch       kernel.Batch[T] // the samples that it gathered last, if they are sparse
	spans       []kernel.Span
	space       *kernel.Workspace[T]
	head        head[T]
}

// takeShare returns a worker with its share of the block's samples, which may be empty.
func (n *Network[T]) takeShare(id, workers int) *worker[T] {
	w := n.takeAll(id, workers)
	from, to := w.share(ceilDiv(w.to, n.group))
	w.from, w.to = min(from*n.group, w.to), min(to*n.group, w.to)
	return w
}

func (n *Network[T]) takeAll(id, workers int) *worker[T] {
	w := n.crew[id]
	w.workers, w.from, w.to = workers, 0, len(n.block.rows)
	return w
}

func (w *worker[T]) samples() int { return w.to - w.from }

// share is the worker's part of so many items.
func (w *worker[T]) share(items int) (from, to int) { return team.Share(items, w.id, w.workers) }

// mine cuts a block's matrix down to the worker's samples.
func (w *worker[T]) mine(m kernel.Matrix[T]) kernel.Matrix[T] {
	positions := w.model.Input.positions
	return m.Slice(w.from*positions, w.to*positions)
}

func (w *worker[T]) outputs(l int) kernel.Matrix[T] { return w.mine(w.block.outputs[l]) }
func (w *worker[T]) deltas(l int) kernel.Matrix[T]  { return w.mine(w.block.deltas[l]) }
func (w *worker[T]) saved(l int) kernel.Matrix[T]   { return w.mine(w.block.saved[l]) }

func (w *worker[T]) inputs(l int) kernel.Matrix[T] {
	if l == 0 {
		return w.mine(w.gathered.dense)
	}
	return w.outputs(l - 1)
}

// addOuters adds aᵀb to g, or else sets g to it.
func (w *worker[T]) addOuters(g, a, b kernel.Matrix[T], add bool) {
	w.space.TransposedProduct(g, onto(g, add), a, b)
}

// addSparseOuters is addOuters for the block's sparse samples, and the worker's share of g's rows.
func (w *worker[T]) addSparseOuters(g, b kernel.Matrix[T]) {
	from, to := w.gathered.data.columnShare(w.id, w.workers)
	done := 0
	for _, owner := range w.crew[:w.workers] {
		if rows := owner.batch.Rows(); rows > 0 && from < to {
			w.space.SparseTransposedProduct(g, w.add || done > 0, &owner.batch, b.Slice(done, done+rows), from, to)
			done += rows
		}
	}
}

// onto is the base of a product that adds to c, or else overwrites it.
func onto[T vec.Float](c kernel.Matrix[T], add bool) (base kernel.Matrix[T]) {
	if add {
		return c
	}
	return base
}

// addRows adds the sum of a matrix's rows to g, or else sets g to it.
func (w *worker[T]) addRows(g []T, m kernel.Matrix[T], add bool) {
	w.addOuters(packed(g, 1, m.Cols), kernel.Matrix[T]{Data: w.one, Rows: m.Rows, Cols: 1}, m, add)
}

// packed views numbers as a matrix without padding.
func packed[T vec.Float](x []T, rows, cols int) kernel.Matrix[T] {
	return kernel.Matrix[T]{Data: x[:rows*cols], Rows: rows, Cols: cols, Stride: cols}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
