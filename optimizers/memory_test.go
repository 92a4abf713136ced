package optimizers

import (
	"fmt"
	"math"
	"testing"

	"example.com/optbench/vec"
)

// BenchmarkMemory times both forms of the product, each with one new pair, beside the limit: reading 3m vectors.
func BenchmarkMemory(b *testing.B) {
	for _, dim := range []int{70_000, 100_000, 1_000_000} {
		for _, size := range []int{3, 10, 24} {
			b.Run(fmt.Sprintf("dim=%d/pairs=%d", dim, size), func(b *testing.B) { benchmarkMemory(b, dim, size) })
		}
	}
}

func benchmarkMemory(b *testing.B, dim, size int) {
	run := newRun(problem(b, fmt.Sprintf(`{"kind": "rosenbrock", "dim": %d}`, dim)))
	m, q := NewMemory(run.Run, size), run.Vector()
	for k := range size {
		s, y := m.Spare()
		for i := range s {
			s[i], y[i] = math.Sin(float64(i*(k+1))), 2*math.Sin(float64(i*(k+1)))
		}
		m.Store(0)
	}
	b.Run("work=recursion", func(b *testing.B) {
		for b.Loop() {
			m.twoLoop(m.pairs[:size], q, -1, run.W)
		}
	})
	b.Run("work=compact", func(b *testing.B) {
		for b.Loop() {
			m.Apply(q, -1, run.W)
			m.compact.fresh = 1
		}
	})
	b.Run("work=reading", func(b *testing.B) {
		for b.Loop() {
			for k := range 3 * size / 2 {
				vec.Dot(m.pairs[k%size].s, m.pairs[k%size].y)
			}
		}
	})
}
