package optimizers

import (
	"unsafe"

	"example.com/optbench/vec"
)

// MemoryParam is the size of a [Memory].
type MemoryParam struct {
	Memory int `json:"memory" default:"10" range:"[1, 10000]" tune:"log [3, 50]" help:"curvature pairs kept"`
}

// A Memory holds the latest pairs (s, y) of moves and gradient changes, which stand for the inverse
// Hessian H. Every L-BFGS method uses it.
type Memory[T vec.Float] struct {
	// Initial, if set, does q ← H₀q in place of q ← γq. It is given the newest pair's y and s·y.
	Initial func(q, y []T, sy float64)

	// pairs is a ring, laid out twice, so that the stored ones are one slice from the oldest, with the
	// spare after them. Moving pairs would cost up to a tenth of a small step, in write barriers.
	pairs          []pair[T]
	oldest, stored int
	gamma          float64
	skipped        int
	compact        *compact[T] // nil unless the vectors are long
}

type pair[T vec.Float] struct {
	s, y  []T
	sy, a float64 // s·y, and the first loop's coefficient
}

// NewMemory adds the column skipped_pairs to the trace.
func NewMemory[T vec.Float](run *Run[T], size int) *Memory[T] {
	m := &Memory[T]{pairs: make([]pair[T], 2*(size+1)), gamma: 1}
	vectors := run.Vectors(len(m.pairs))
	for i := range m.pairs {
		slot := i % (size + 1)
		m.pairs[i].s, m.pairs[i].y = vectors[2*slot], vectors[2*slot+1]
	}
	if len(run.W)*int(unsafe.Sizeof(T(0))) >= compactBytes {
		m.compact = newCompact(run, size)
	}
	run.Trace("skipped_pairs", func() float64 { return float64(m.skipped) })
	return m
}

// Len is the number of stored pairs.
func (m *Memory[T]) Len() int { return m.stored }

// Clear forgets all pairs.
func (m *Memory[T]) Clear() { m.stored = 0 }

// Spare returns the buffers for the next pair. They stay the same until Store.
func (m *Memory[T]) Spare() (s, y []T) {
	spare := &m.pairs[m.oldest+m.stored]
	return spare.s, spare.y
}

// Store keeps the spare pair, in place of the oldest if need be, provided that y·s exceeds the least
// curvature given. Otherwise it counts the pair as skipped.
func (m *Memory[T]) Store(least float64) {
	s, y := m.Spare()
	sy, yy := vec.Dot(s, y), vec.Dot(y, y)
	if !(sy > least) || !UsablePair[T](sy, yy) {
		m.skipped++
		return
	}
	slots, slot := len(m.pairs)/2, m.oldest+m.stored
	if slot >= slots {
		slot -= slots
	}
	m.pairs[slot].sy, m.pairs[slot+slots].sy, m.gamma = sy, sy, sy/yy
	if m.compact != nil {
		m.compact.fresh++
	}
	if m.stored < slots-1 {
		m.stored++
	} else if m.oldest++; m.oldest == slots {
		m.oldest = 0
	}
}

// UsablePair reports whether a pair's products are safe to divide by: near underflow they have lost their
// digits, and their reciprocals overflow.
func UsablePair[T vec.Float](sy, yy float64) bool {
	tiny := 1e-290
	if unsafe.Sizeof(T(0)) == 4 {
		tiny = 1e-30
	}
	return sy > tiny && yy > tiny && vec.Finite(sy) && vec.Finite(yy)
}

// Apply sets q = factor·Hx.
func (m *Memory[T]) Apply(q []T, factor float64, x []T) {
	switch pairs := m.pairs[m.oldest:][:m.stored]; {
	case len(pairs) == 0:
		vec.Scale(q, factor, x)
	case m.compact == nil:
		m.twoLoop(pairs, q, factor, x)
	default:
		m.compactForm(pairs, q, factor, x)
	}
}

// twoLoop is the two-loop recursion. Each pass over q also takes the next product.
func (m *Memory[T]) twoLoop(pairs []pair[T], q []T, factor float64, x []T) {
	vec.Scale(q, factor, x)
	newest := len(pairs) - 1
	product := vec.Dot(pairs[newest].s, q)
	for j := newest; j >= 0; j-- { // aⱼ = sⱼ·q/sⱼ·yⱼ, q ← q − aⱼyⱼ
		next := pairs[0].y
		if j > 0 {
			next = pairs[j-1].s
		}
		pairs[j].a = product / pairs[j].sy
		product = vec.AxpyDot(q, -pairs[j].a, pairs[j].y, next)
	}
	if m.Initial == nil {
		vec.Scale(q, m.gamma, q)
		product *= m.gamma
	} else {
		m.Initial(q, pairs[newest].y, pairs[newest].sy)
		product = vec.Dot(pairs[0].y, q)
	}
	for j := range newest { // q ← q + (aⱼ − yⱼ·q/sⱼ·yⱼ)sⱼ
		product = vec.AxpyDot(q, pairs[j].a-product/pairs[j].sy, pairs[j].s, pairs[j+1].y)
	}
	vec.Axpy(q, pairs[newest].a-product/pairs[newest].sy, pairs[newest].s)
}
