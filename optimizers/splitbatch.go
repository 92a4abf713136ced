package optimizers

import (
	"slices"

	"example.com/optbench/vec"
)

// A SplitBatch takes a batch's gradient at Run.W in parts, so that the mean over a run of its rows,
// such as an overlap, comes free.
type SplitBatch[T vec.Float] struct {
	// Variances, if set, is given the first Measured rows of the batch.
	Variances *Variances[T]
	Measured  int

	run     *Run[T]
	rows    []int32
	parts   []part
	buffers [][]T // one gradient per part, and the last as scratch
}

type part struct {
	from, to int
	loss     float64
}

// NewSplitBatch makes room for so many parts between two calls of Reset.
func NewSplitBatch[T vec.Float](run *Run[T], parts int) *SplitBatch[T] {
	return &SplitBatch[T]{run: run, parts: make([]part, 0, parts), buffers: run.Vectors(parts + 1)}
}

// Reset empties the batch.
func (b *SplitBatch[T]) Reset() {
	b.rows, b.parts = nil, b.parts[:0]
	if b.Variances != nil {
		b.Variances.Reset()
	}
}

// Rows returns the batch.
func (b *SplitBatch[T]) Rows() []int32 { return b.rows }

// Extend makes rows, which start with those evaluated so far, the batch. It evaluates the others, in
// parts that end at the cuts and at Measured, and which together count as one evaluation.
func (b *SplitBatch[T]) Extend(rows []int32, cuts ...int) {
	from, evaluations := len(b.rows), b.run.counters.Evaluations
	b.rows = rows
	for from < len(rows) {
		to := len(rows)
		for _, cut := range cuts {
			if from < cut {
				to = min(to, cut)
			}
		}
		g := b.buffers[len(b.parts)]
		var loss float64
		if from < b.Measured {
			to = min(to, b.Measured)
			loss = b.Variances.BatchGradient(rows[from:to], g)
		} else {
			loss = b.run.BatchGradient(b.run.W, rows[from:to], g)
		}
		b.parts = append(b.parts, part{from, to, loss})
		from, b.run.counters.Evaluations = to, evaluations+1
	}
}

// Mean sets g to the mean gradient of Rows()[from:to], and returns their mean loss. Where the range
// holds only a piece of a part, that piece is evaluated anew.
func (b *SplitBatch[T]) Mean(g []T, from, to int) (loss float64) {
	first := slices.IndexFunc(b.parts, func(p part) bool { return p.to > from })
	for i := first; i < len(b.parts) && b.parts[i].from < to; i++ {
		p, gradient := b.parts[i], b.buffers[i]
		if p.from < from || p.to > to {
			p.from, p.to, gradient = max(p.from, from), min(p.to, to), b.buffers[len(b.buffers)-1]
			p.loss = b.run.BatchGradient(b.run.W, b.rows[p.from:p.to], gradient)
		}
		weight := float64(p.to-p.from) / float64(to-from)
		if loss += float64(weight * p.loss); i == first {
			vec.Scale(g, weight, gradient)
		} else {
			vec.Axpy(g, weight, gradient)
		}
	}
	return loss
}
