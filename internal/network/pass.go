package network

import (
	"math"

	"example.com/optbench/internal/kernel"
	"example.com/optbench/internal/team"
	"example.com/optbench/vec"
)

// passJob takes each worker's rows of the block forward and, for a gradient, backward.
type passJob[T vec.Float] Network[T]

func (job *passJob[T]) Work(worker, workers int) {
	n, b, space := (*Network[T])(job), job.block, job.workspaces[worker]
	from, to := team.Share(len(b.rows), worker, workers)
	if from == to {
		return
	}
	n.inputs.gather(b.rows, from, to)
	last := len(n.layers) - 1
	for l := range n.layers {
		output := b.outputs[l].Slice(from, to)
		n.weigh(space, output, l, n.w, from)
		if l < last {
			n.activation.apply(output.Flat())
		}
	}
	n.crossEntropy(from, to)
	for l := last; l > 0 && n.g != nil; l-- {
		delta := b.deltas[l-1].Slice(from, to)
		space.Product(delta, kernel.Matrix[T]{}, b.deltas[l].Slice(from, to), n.transposed[l])
		n.activation.back(delta.Flat(), b.outputs[l-1].Slice(from, to).Flat())
	}
}

// weigh sets sums to layer l's inputs times its weights in w, plus its biases, for the block's
// rows that start at from.
func (n *Network[T]) weigh(space *kernel.Workspace[T], sums kernel.Matrix[T], l int, w []T, from int) {
	weights, bias, to := n.layers[l].weights(w), n.layers[l].bias(w, sums.Rows), from+sums.Rows
	if l == 0 && n.inputs.data.isSparse() {
		space.SparseProduct(sums, bias, n.inputs.sparse.Slice(from, to), weights)
	} else {
		space.Product(sums, bias, n.denseInputs(l).Slice(from, to), weights)
	}
}

func (n *Network[T]) denseInputs(l int) kernel.Matrix[T] {
	if l == 0 {
		return n.inputs.dense
	}
	return n.block.outputs[l-1]
}

// crossEntropy turns the last layer's outputs z into the loss ln Σ exp(zₖ) − z_class, and into the
// deltas (softmax(z) − onehot(class))/batch.
func (n *Network[T]) crossEntropy(from, to int) {
	b, classes := n.block, n.inputs.data.classes
	scores, deltas := b.outputs[len(n.layers)-1], b.deltas[len(n.layers)-1]
	for i := from; i < to; i++ {
		z := scores.Row(i)
		largest := z[0]
		for _, v := range z[1:] {
			largest = max(largest, v)
		}
		for k := range z {
			z[k] -= largest
		}
	}
	kernel.Decay(deltas.Slice(from, to).Flat(), scores.Slice(from, to).Flat())
	for i := from; i < to; i++ {
		class, z, delta := classes[b.rows[i]], scores.Row(i), deltas.Row(i)
		// Summing the other classes apart keeps the precision of a confident row's small delta.
		own := float64(delta[class])
		delta[class] = 0
		var others float64
		for _, e := range delta {
			others += float64(e)
		}
		b.values[i] = vec.Log(own+others) - float64(z[class])
		b.wrong[i] = !predicts(z, class) || math.IsNaN(others)
		delta[class] = T(-others)
		scale := T(1 / ((own + others) * float64(b.batch)))
		for k := range delta {
			delta[k] *= scale
		}
	}
}

// predicts reports whether class is the first with the highest score, which is 0.
func predicts[T vec.Float](z []T, class int32) bool {
	for _, v := range z[:class] {
		if v == 0 {
			return false
		}
	}
	return z[class] == 0
}

// gradientJob adds the block's inputsᵀ·deltas to each worker's rows of every layer's gradient.
type gradientJob[T vec.Float] Network[T]

func (job *gradientJob[T]) Work(worker, workers int) {
	n, space, rows := (*Network[T])(job), job.workspaces[worker], len(job.block.rows)
	accumulate := func(c, inputs, deltas kernel.Matrix[T]) {
		var base kernel.Matrix[T]
		if n.add {
			base = c
		}
		space.TransposedProduct(c, base, inputs, deltas)
	}
	for l, layer := range n.layers {
		g, deltas := layer.weights(n.g), n.block.deltas[l].Slice(0, rows)
		if l == 0 && n.inputs.data.isSparse() {
			if from, to := n.inputs.data.columnShare(worker, workers); from < to {
				space.SparseTransposedProduct(g, n.add, n.inputs.sparse, deltas, from, to)
			}
		} else if from, to := team.Share(layer.inputs, worker, workers); from < to {
			accumulate(g.Slice(from, to), n.denseInputs(l).Slice(0, rows).Columns(from, to), deltas)
		}
		if layer.hasBias && worker == l%workers {
			accumulate(layer.bias(n.g, 1), kernel.Matrix[T]{Data: n.one, Rows: rows, Cols: 1}, deltas)
		}
	}
}
