package network

import (
	"unsafe"

	"example.com/optbench/vec"
	"example.com/optbench/vec/kernel"
)

// An expansion holds a whole batch's forward and backward pass at one point, from which its curvature follows.
type expansion[T vec.Float] struct {
	data            *Data[T]
	rows            []int32
	outputs, deltas []kernel.Matrix[T]
	// Those of every layer but the first, whose weights have no part in the curvature once its outputs are known.
	weights []kernel.Matrix[T]
}

// Expand is Gradient, and makes these rows at w the subject of Product and UpdateFactors until it is
// called again.
func (n *Network[T]) Expand(w []T, data *Data[T], rows []int32, g []T) float64 {
	if n.expansion == nil || n.expansion.outputs[0].Rows < len(rows) {
		n.expansion = nil // so that the old one need not fit beside the new
		n.expansion = n.newExpansion(len(rows))
	}
	e := n.expansion
	e.data, e.rows = data, append(e.rows[:0], rows...)
	for l := 1; l < len(n.layers); l++ {
		kernel.Copy(e.weights[l], kernel.View[T]{Matrix: n.layers[l].weights(w)})
	}
	return n.sum(sweep[T]{w: w, data: data, rows: e.rows, expansion: e}, g).loss / float64(len(rows))
}

func (n *Network[T]) newExpansion(rows int) *expansion[T] {
	e := &expansion[T]{outputs: n.perStep(rows), deltas: n.perStep(rows), weights: make([]kernel.Matrix[T], len(n.layers))}
	for l := 1; l < len(n.layers); l++ {
		e.weights[l] = kernel.NewMatrix[T](n.layers[l].inputs, n.layers[l].outputs)
	}
	return e
}

// ExpansionBytes is the size of what Expand holds for so many rows.
func (n *Network[T]) ExpansionBytes(rows int) int {
	stride := func(cols int) int { return kernel.NewMatrix[T](0, cols).Stride }
	numbers := 0
	for l, layer := range n.layers {
		if numbers += 2 * rows * stride(layer.outputs); l > 0 {
			numbers += layer.inputs * stride(layer.outputs)
		}
	}
	return numbers*int(unsafe.Sizeof(T(0))) + 4*rows
}

// window returns a block that is a view of the expansion's rows from ≤ i < to. It readies the scratch
// block for the same rows, and borrows its values.
func (n *Network[T]) window(e *expansion[T], from, to int) *block[T] {
	n.scratch.reset(n.plan, e.rows[from:to], len(e.rows))
	b := &n.view
	b.rows, b.batch, b.values, b.errors = n.scratch.rows, len(e.rows), n.scratch.values, n.scratch.errors
	b.outputs, b.deltas = b.outputs[:0], b.deltas[:0]
	for l := range n.layers {
		b.outputs, b.deltas = append(b.outputs, e.outputs[l].Slice(from, to)), append(b.deltas, e.deltas[l].Slice(from, to))
	}
	return b
}

// revisit readies another backward pass over some of the expansion's rows. The view holds their pass,
// and the current block has its outputs, with the scratch block's room for new deltas.
func (n *Network[T]) revisit(e *expansion[T], from, to int) {
	n.revisited = *n.window(e, from, to)
	n.revisited.deltas = n.scratch.deltas
	n.visit(&n.revisited, e.data)
}
