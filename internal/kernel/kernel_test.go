package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"unsafe"
)

func TestMultiplyAddRoundsOnce(t *testing.T) {
	for _, c := range []struct {
		addend float32
		want   uint32
	}{{0x1p-60, 0x3f801001}, {0, 0x3f801000}, {-0x1p-60, 0x3f801000}} {
		y := []float32{c.addend}
		if addMultiple(y, 1+0x1p-12, []float32{1 + 0x1p-12}); math.Float32bits(y[0]) != c.want {
			t.Errorf("adding %g gives %x, want %x", c.addend, math.Float32bits(y[0]), c.want)
		}
	}
}

func TestActivations(t *testing.T) {
	x := []float64{0, 1e-200, -1e-9, 1e3, -1e3, math.NaN()}
	for v := -30.0; v < 30; v += 0.0173 {
		x = append(x, v)
	}
	for name, c := range map[string]struct {
		kernel func([]float64)
		exact  func(float64) float64
	}{
		"relu":    {ReLU[float64], func(v float64) float64 { return max(0, v) }},
		"tanh":    {Tanh[float64], math.Tanh},
		"sigmoid": {Sigmoid[float64], func(v float64) float64 { return 1 / (1 + math.Exp(-v)) }},
	} {
		z := slices.Clone(x)
		c.kernel(z)
		for i, got := range z {
			if want := c.exact(x[i]); math.Abs(got-want) > 1e-15*math.Abs(want) || math.IsNaN(got) != math.IsNaN(want) {
				t.Fatalf("%s(%v) = %v, want %v", name, x[i], got, want)
			}
		}
	}
}

func TestNewIsAligned(t *testing.T) {
	for _, n := range []int{1, 3, 100, 5001, 1 << 20} {
		if x := New[float32](n); len(x) != n || uintptr(unsafe.Pointer(&x[0]))%lineBytes != 0 {
			t.Errorf("New(%d) has length %d at %p", n, len(x), x)
		}
	}
}

// BenchmarkProduct times dense products. The shape "peak" stays in the first-level cache, and
// shows what the core can do.
func BenchmarkProduct(b *testing.B) {
	for _, shape := range [][3]int{{24, 96, 64}, {128, 784, 128}, {128, 784, 512}, {128, 512, 256}, {128, 256, 512}, {128, 300, 100}, {50, 100, 21}, {128, 128, 10}} {
		rows, depth, cols := shape[0], shape[1], shape[2]
		w, x, deltas := NewWorkspace[float32](), NewMatrix[float32](rows, depth), NewMatrix[float32](rows, cols)
		weights := Matrix[float32]{New[float32](depth * cols), depth, cols, cols}
		for _, data := range [][]float32{x.Data, weights.Data, deltas.Data} {
			for i := range data {
				data[i] = float32(math.Sin(float64(i)))
			}
		}
		run := func(direction string, product func()) {
			b.Run(fmt.Sprintf("shape=%dx%dx%d/%s", rows, depth, cols, direction), func(b *testing.B) {
				for b.Loop() {
					product()
				}
				b.ReportMetric(float64(2*rows*depth*cols*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
		run("forward", func() { w.Product(deltas, Matrix[float32]{}, x, weights) })
		run("gradient", func() { w.TransposedProduct(weights, Matrix[float32]{}, x, deltas) })
	}
}
