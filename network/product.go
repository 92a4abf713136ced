package network

import (
	"example.com/optbench/vec"
	"example.com/optbench/vec/kernel"
)

// The Hessian's product with v is the derivative of the gradient along v (Pearlmutter, 1994). With a
// prime for that derivative, a layer of weights W, inputs a, weighted sums z, outputs σ(z) and deltas d has
//
//	z′ = aV + a′W                    σ(z)′ = ∂σ z′
//	d′ = (diag p − ppᵀ)z′/batch      in the last layer, whose softmax is p; or likewise for pixels
//	d′ = ∂σ (d₊′W₊ᵀ + [d₊V₊ᵀ]) + [d z′ ∂²σ/∂σ]      in the others, where ₊ is the next layer
//	Hv = aᵀd′ + [a′ᵀd]
//
// The Gauss–Newton product leaves out the terms in brackets (Schraudolph, 2002).

// A Curvature is a matrix that a network can multiply by.
type Curvature int

// The curvatures of the mean loss.
const (
	Hessian Curvature = iota + 1
	GaussNewton
)

// A tangent is what a product needs besides the scratch block, which holds σ(z)′ and d′.
type tangent[T vec.Float] struct {
	expansion *expansion[T]
	hessian   bool
	bends     []kernel.Matrix[T] // d z′ ∂²σ/∂σ
}

// Product sets product to the last expansion's matrix times v.
func (n *Network[T]) Product(matrix Curvature, v, product []T) {
	e := n.expansion
	n.sum(sweep[T]{w: v, data: e.data, rows: e.rows, expansion: e, matrix: matrix}, product)
}

// segmentProduct takes blocks of one size on any team, since the Hessian's two terms take turns in a sum.
func (n *Network[T]) segmentProduct(s *sweep[T], from, to int, product []T) {
	t := &n.tangent
	n.w, n.g, n.add = s.w, product, false
	t.expansion, t.hessian = s.expansion, s.matrix == Hessian
	if t.hessian && t.bends == nil {
		t.bends = n.perStep(rowsPerWorker)
	}
	for ; from < to; from += rowsPerWorker {
		n.revisit(s.expansion, from, min(from+rowsPerWorker, to))
		n.team.Run((*tangentJob[T])(n))
		n.team.Run((*productJob[T])(n))
		n.add = true
	}
}

// bent reports whether a layer's second derivative has a part in the product.
func (n *Network[T]) bent(l int) bool {
	return n.tangent.hessian && n.layers[l].activation.bendSlope != 0
}

// tangentJob differentiates each worker's rows of the view along n.w, forward and backward.
type tangentJob[T vec.Float] Network[T]

func (job *tangentJob[T]) Work(id, workers int) {
	w, t := (*Network[T])(job).takeShare(id, workers), &job.tangent
	if w.gather(true); w.samples() == 0 {
		return
	}
	at, along := &w.view, &w.scratch
	for l, layer := range w.layers {
		z, outputs := w.mine(along.outputs[l]), w.mine(at.outputs[l]).Flat()
		if layer.weigh(w, z); l > 0 {
			w.space.Product(z, z, w.mine(along.outputs[l-1]), t.expansion.weights[l])
		}
		if w.bent(l) {
			bend, free := w.mine(t.bends[l]).Flat(), w.mine(along.deltas[l]).Flat()
			vec.Mul(free, w.mine(at.deltas[l]).Flat(), z.Flat())
			vec.Mul(bend, free, outputs)
			vec.Combine(bend, layer.activation.bend, free, layer.activation.bendSlope, bend)
		}
		layer.activation.back(z.Flat(), outputs)
	}
	for i := w.from; i < w.to; i++ {
		move, change := along.last(i)
		w.head.curve(change, move, at, t.expansion.data, i)
	}
	for l := len(w.layers) - 1; l > 0; l-- {
		d := w.mine(along.deltas[l-1])
		if w.space.ProductByTransposed(d, kernel.Matrix[T]{}, w.mine(along.deltas[l]), t.expansion.weights[l]); t.hessian {
			w.space.ProductByTransposed(d, d, w.mine(at.deltas[l]), w.layers[l].weights(w.w))
		}
		if w.layers[l-1].activation.back(d.Flat(), w.mine(at.outputs[l-1]).Flat()); w.bent(l - 1) {
			vec.Axpy(d.Flat(), 1, w.mine(t.bends[l-1]).Flat())
		}
	}
}

// productJob adds the view's rows to each worker's rows of every layer's product.
type productJob[T vec.Float] Network[T]

func (job *productJob[T]) Work(id, workers int) {
	(*gradientJob[T])(job).Work(id, workers)
	w := job.crew[id]
	for l := 1; l < len(w.layers) && w.tangent.hessian; l++ {
		if from, to := w.share(w.layers[l].inputs); from < to {
			w.addOuters(w.layers[l].weights(w.g).Slice(from, to), w.mine(w.scratch.outputs[l-1]).Columns(from, to), w.view.deltas[l], true)
		}
	}
}
