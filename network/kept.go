package network

import "example.com/optbench/vec"

// A sample's gradient for a layer is the outer product of the layer's inputs a and its deltas e, so
//
//	‖gᵢ‖² = Σ_layers ‖e‖² (‖a‖² + 1)        gᵢ·v = Σ_layers e·(aV + v_bias)
//
// and kept blocks give both without any gᵢ being formed.

// Forget empties the kept rows. Their space is used again.
func (n *Network[T]) Forget() { n.kept = n.kept[:0] }

func (n *Network[T]) nextKept() *block[T] {
	last := len(n.kept)
	if last < cap(n.kept) && n.kept[:last+1][last] != nil {
		n.kept = n.kept[:last+1]
	} else {
		n.kept = append(n.kept, new(block[T]))
	}
	return n.kept[last]
}

// KeptSquares returns Σ‖gᵢ‖² over the kept rows of data.
func (n *Network[T]) KeptSquares(data *Data[T]) float64 {
	var sum float64
	for _, b := range n.kept {
		batch := float64(b.batch)
		for i, row := range b.rows {
			for l, layer := range n.layers {
				inputSquare := data.squares[row]
				if l > 0 {
					inputSquare = vec.Dot(b.outputs[l-1].Row(i), b.outputs[l-1].Row(i))
				}
				if layer.hasBias {
					inputSquare++
				}
				delta := b.deltas[l].Row(i)
				sum += float64(vec.Dot(delta, delta) * batch * batch * inputSquare)
			}
		}
	}
	return sum
}

// KeptProjections returns Σ(gᵢ·v − centre)² over the kept rows of data.
func (n *Network[T]) KeptProjections(data *Data[T], v []T, centre float64) float64 {
	var sum float64
	for _, b := range n.kept {
		n.w = v
		n.scratch.reset(n.plan, b.rows, b.batch)
		n.visit(b, data)
		n.team.Run((*projectionJob[T])(n))
		for _, projection := range b.values[:len(b.rows)] {
			deviation := float64(projection*float64(b.batch)) - centre
			sum += float64(deviation * deviation)
		}
	}
	return sum
}

// projectionJob sets the block's values to gᵢ·w/batch.
type projectionJob[T vec.Float] Network[T]

func (job *projectionJob[T]) Work(id, workers int) {
	w, b := (*Network[T])(job).takeShare(id, workers), job.block
	if w.gather(false); w.samples() == 0 {
		return
	}
	clear(b.values[w.from:w.to])
	for l, layer := range w.layers {
		sums := w.scratch.outputs[l]
		layer.weigh(w, w.mine(sums))
		for i := w.from; i < w.to; i++ {
			b.values[i] += vec.Dot(b.deltas[l].Row(i), sums.Row(i))
		}
	}
}
