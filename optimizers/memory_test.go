package optimizers

import (
	"math"
	"testing"

	"example.com/optbench/vec"
)

// BenchmarkMemory times the two-loop recursion beside its limit, which is to read each pair twice.
func BenchmarkMemory(b *testing.B) {
	const size = 10
	run := newRun(problem(b, `{"kind": "rosenbrock", "dim": 100000}`))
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
			m.Apply(q, -1, run.W)
		}
	})
	b.Run("work=reading", func(b *testing.B) {
		for b.Loop() {
			for k := range 2 * size {
				vec.Dot(m.pairs[k%size].s, m.pairs[k%size].y)
			}
		}
	})
}
