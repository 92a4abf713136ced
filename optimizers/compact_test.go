package optimizers

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"unsafe"

	"example.com/optbench/random"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

func TestCompactFormAgreesWithTheRecursion(t *testing.T) {
	for _, size := range []int{1, 3, 7} {
		t.Run(fmt.Sprint("float64/", size), func(t *testing.T) { testCompactForm[float64](t, size, 1e-12) })
		t.Run(fmt.Sprint("float32/", size), func(t *testing.T) { testCompactForm[float32](t, size, 1e-4) })
	}
}

// testCompactForm stores, skips and clears pairs at random between products. All vectors lie near one space of
// 12 dimensions, since the inner products of independent ones would be too small to matter.
func testCompactForm[T vec.Float](t *testing.T, size int, tolerance float64) {
	stream, dim := random.New("test", size), compactBytes/int(unsafe.Sizeof(T(0)))+37
	run := NewRun[T](nil, make([]T, dim), results.Facts{}, 0, results.Budget{}).Run
	m, basis, curvature := NewMemory(run, size), run.Vectors(12), run.Vector()
	for i := range dim {
		curvature[i] = T(1 + i%len(basis))
		basis[i%len(basis)][i] = T(stream.Normal())
	}
	draw := func(x []T) {
		clear(x)
		vec.AddMultiples(x, stream.Normals(len(basis), 1), basis)
	}
	x, got, want := run.Vector(), run.Vector(), run.Vector()
	most, ownBits := 0, false
	for round := range 40 {
		if round == 25 {
			m.Clear()
		}
		for range []int{size + 2, 1, 1, 0, 2, 1}[round%6] {
			s, y := m.Spare()
			draw(s)
			draw(y) // so that sᵢ·yⱼ ≠ sⱼ·yᵢ
			vec.Mul(x, curvature, s)
			vec.Axpy(y, 1, x)
			m.Store([]float64{0, 0, 0, 0, math.Inf(1)}[stream.Below(5)])
		}
		if most = max(most, m.Len()); m.Len() == 0 {
			continue
		}
		if m.Initial = nil; round%4 == 3 {
			m.Initial = func(q, y []T, sy float64) {
				vec.Mul(q, curvature, q)
				vec.Scale(q, sy/vec.Dot(y, y), q)
			}
		}
		draw(x)
		m.twoLoop(m.pairs[m.oldest:][:m.stored], want, -0.5, x)
		m.Apply(got, -0.5, x)
		ownBits = ownBits || !slices.Equal(got, want)
		if m.Apply(x, -0.5, x); !slices.Equal(x, got) {
			t.Fatalf("round %d: the product in place differs", round)
		}
		vec.Sub(got, got, want)
		if off := math.Sqrt(vec.Dot(got, got) / vec.Dot(want, want)); !(off <= tolerance) {
			t.Fatalf("round %d, with %d pairs: relative error %g", round, m.Len(), off)
		}
	}
	if most != size || !ownBits {
		t.Errorf("the memory held at most %d pairs; it took the compact form: %t", most, ownBits)
	}
	if allocations := testing.AllocsPerRun(1, func() { m.Apply(got, 1, x) }); allocations > 0 {
		t.Errorf("a product allocates %v times", allocations)
	}
}
