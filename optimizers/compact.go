package optimizers

import (
	"iter"
	"unsafe"

	"example.com/optbench/vec"
)

// Both sizes decide how sums round, so neither may depend on the machine.
const (
	// From compactBytes on, the two-loop recursion cannot keep q in the second-level cache.
	compactBytes = 512 << 10
	// The compact form takes its vectors in stretches, which stay in that cache until their second use.
	stretchBytes = 64 << 10
)

// compact is what a [Memory] needs for the compact form of H (Byrd, Nocedal and Schnabel, 1994), in which
// both loops run on inner products. For m pairs, it reads 3m vectors where the recursion reads 4m, and it
// writes q twice where that writes it 2m times.
type compact[T vec.Float] struct {
	// cross has a row for each slot of the ring. That of pair j ends in sᵢ·yⱼ, for the pairs i < j.
	cross [][]float64
	fresh int // the number of pairs stored since rows were last computed

	a, b      []float64
	stretches [][]T
}

func newCompact[T vec.Float](run *Run[T], size int) *compact[T] {
	run.Reserve(8 * size * (size + 1))
	c := &compact[T]{a: make([]float64, size), b: make([]float64, size), stretches: make([][]T, size)}
	for range size + 1 {
		c.cross = append(c.cross, make([]float64, size))
	}
	return c
}

// compactForm has the result of twoLoop, but for rounding.
func (m *Memory[T]) compactForm(pairs []pair[T], q []T, factor float64, x []T) {
	c, n := m.compact, len(pairs)
	a, b, known := c.a[:n], c.b[:n], max(0, n-c.fresh)
	cross := func(j int) []float64 { return c.cross[(m.oldest+j)%len(c.cross)][len(c.a)-j:] }
	sOf, yOf := func(j int) []T { return pairs[j].s }, func(j int) []T { return pairs[j].y }

	c.fresh = 0
	clear(a)
	clear(b)
	for j := known; j < n; j++ {
		clear(cross(j))
	}
	for at, s := range c.stretchesOf(n, sOf) {
		vec.AddDots(a, at.of(x), s)
		for j := known; j < n; j++ {
			vec.AddDots(cross(j), at.of(pairs[j].y), s[:j])
		}
	}
	vec.Scale(a, factor, a)
	for j := n - 1; j >= 0; j-- { // aⱼ = −sⱼ·(factor·x + Σ aᵢyᵢ)/sⱼ·yⱼ, over i > j
		a[j] /= -pairs[j].sy
		vec.Axpy(a[:j], a[j], cross(j))
	}

	for at, y := range c.stretchesOf(n, yOf) { // q = factor·x + Σ aⱼyⱼ
		vec.Scale(at.of(q), factor, at.of(x))
		if vec.AddMultiples(at.of(q), a, y); m.Initial == nil {
			vec.AddDots(b, at.of(q), y)
		}
	}
	gamma := m.gamma
	if m.Initial != nil {
		gamma = 1
		m.Initial(q, pairs[n-1].y, pairs[n-1].sy)
		for at, y := range c.stretchesOf(n, yOf) {
			vec.AddDots(b, at.of(q), y)
		}
	}

	for j := range n { // bⱼ = −aⱼ − yⱼ·(γq + Σ bᵢsᵢ)/sⱼ·yⱼ, over i < j
		b[j] = -a[j] - (float64(gamma*b[j])+vec.Dot(b[:j], cross(j)))/pairs[j].sy
	}
	for at, s := range c.stretchesOf(n, sOf) { // q ← γq + Σ bⱼsⱼ
		vec.Scale(at.of(q), gamma, at.of(q))
		vec.AddMultiples(at.of(q), b, s)
	}
}

// A stretch is a range of a vector's elements.
type stretch[T vec.Float] struct{ from, to int }

func (s stretch[T]) of(x []T) []T { return x[s.from:s.to] }

// stretchesOf yields each stretch, with that part of n vectors.
func (c *compact[T]) stretchesOf(n int, vector func(j int) []T) iter.Seq2[stretch[T], [][]T] {
	return func(yield func(stretch[T], [][]T) bool) {
		length, dim := stretchBytes/int(unsafe.Sizeof(T(0))), len(vector(0))
		for from := 0; from < dim; from += length {
			at := stretch[T]{from, min(from+length, dim)}
			for j := range n {
				c.stretches[j] = at.of(vector(j))
			}
			if !yield(at, c.stretches[:n]) {
				return
			}
		}
	}
}
