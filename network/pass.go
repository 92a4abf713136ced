package network

import (
	"slices"

	"example.com/optbench/vec"
)

// prepare readies the steps for a job's weights.
func (n *Network[T]) prepare(w []T, backward bool) {
	n.w, n.backward = w, backward
	for _, s := range n.steps {
		s.prepare(w, backward)
	}
}

// pass fills b with the outputs and losses of some rows. In a backward job it adds them to the gradient too.
func (n *Network[T]) pass(b *block[T], data *Data[T], rows []int32, batch int) {
	b.reset(n.plan, rows, batch)
	n.visit(b, data)
	for _, s := range n.steps {
		s.reserve(len(rows))
	}
	if n.team.Run((*passJob[T])(n)); n.backward && n.team.Active() > 1 {
		n.team.Run((*gradientJob[T])(n))
	}
}

// visit makes a block the current one, and makes room for its inputs.
func (n *Network[T]) visit(b *block[T], data *Data[T]) {
	_, readsSparse := n.model.Layers[0].(Dense)
	n.block = b
	n.gathered.reserve(data, len(b.rows), readsSparse)
}

// passJob takes each worker's samples forward and, for a gradient, backward.
type passJob[T vec.Float] Network[T]

func (job *passJob[T]) Work(id, workers int) {
	w := (*Network[T])(job).takeShare(id, workers)
	if w.gather(w.backward); w.samples() == 0 {
		return
	}
	for _, s := range w.steps {
		s.forward(w)
	}
	if w.head.score(w); !w.backward {
		return
	}
	for l, s := range slices.Backward(w.steps) {
		if s.backward(w); workers == 1 {
			s.addGradient(w) // while its deltas are in the cache
		}
		for _, r := range w.residuals {
			if r.first == l && l > 0 {
				r.rejoin(w)
			}
		}
	}
}

// gradientJob adds the block to each worker's share of the gradient.
type gradientJob[T vec.Float] Network[T]

func (job *gradientJob[T]) Work(id, workers int) {
	w := (*Network[T])(job).takeAll(id, workers)
	for _, s := range w.steps {
		s.addGradient(w)
	}
}
