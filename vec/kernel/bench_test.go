package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

// BenchmarkProduct times a network's dense products.
func BenchmarkProduct(b *testing.B) {
	w := NewWorkspace[float32]()
	for _, shape := range [][3]int{{128, 784, 128}, {128, 784, 512}, {128, 512, 256}, {128, 300, 100}, {50, 100, 21}, {128, 128, 10}} {
		l := newLayer(shape)
		x, work := filled(NewMatrix[float32](shape[0], shape[1])), shape[0]*shape[1]*shape[2]
		l.time(b, "forward", work, func() { w.Product(l.sums, Matrix[float32]{}, x, l.weights) })
		l.time(b, "gradient", work, func() { w.TransposedProduct(l.gradient, Matrix[float32]{}, x, l.deltas) })
	}
}

// BenchmarkSparseProduct times a first layer on rows that hold a fifth of their pairs, once they are dealt.
func BenchmarkSparseProduct(b *testing.B) {
	w, random := NewWorkspace[float32](), rand.New(rand.NewPCG(0, 0))
	for _, shape := range [][3]int{{128, 784, 128}, {128, 784, 512}, {128, 784, 21}} {
		l, x := newLayer(shape), Sparse[float32]{Cols: shape[1]}
		for range shape[0] {
			from := len(x.Pairs)
			for k := 0; k < x.Cols; k += 2 {
				if random.IntN(5) == 0 {
					x.Pairs = append(x.Pairs, Pair[float32]{int32(k), [2]float32{random.Float32(), random.Float32()}})
				}
			}
			x.Rows = append(x.Rows, Span{uint32(from), uint32(len(x.Pairs))})
		}
		work := 2 * len(x.Pairs) * shape[2]
		var batch Batch[float32]
		batch.Set(x, shape[2], true)
		l.time(b, "forward", work, func() { w.SparseProduct(l.sums, Matrix[float32]{}, &batch, l.weights) })
		l.time(b, "gradient", work, func() { w.SparseTransposedProduct(l.gradient, false, &batch, l.deltas, 0, x.Cols) })
	}
}

// A layer holds the operands of a layer's products, but for its inputs.
type layer struct{ weights, sums, deltas, gradient Matrix[float32] }

// newLayer takes the numbers of samples, inputs and outputs.
func newLayer(shape [3]int) layer {
	rows, depth, cols := shape[0], shape[1], shape[2]
	unpadded := func() Matrix[float32] { return Matrix[float32]{New[float32](depth * cols), depth, cols, cols} }
	return layer{filled(unpadded()), NewMatrix[float32](rows, cols), filled(NewMatrix[float32](rows, cols)), unpadded()}
}

func filled(m Matrix[float32]) Matrix[float32] {
	for i := range m.Data {
		m.Data[i] = float32(math.Sin(float64(i)))
	}
	return m
}

// time runs a product in turn with the core's peak.
func (l layer) time(b *testing.B, direction string, multiplications int, product func()) {
	peakProduct, peakWork := Peak[float32]()
	rate := func(multiplications int, product func()) float64 {
		start := time.Now()
		product()
		return 2 * float64(multiplications) / float64(time.Since(start))
	}
	b.Run(fmt.Sprintf("shape=%dx%dx%d/direction=%s", l.sums.Rows, l.weights.Rows, l.sums.Cols, direction), func(b *testing.B) {
		var own, peak float64
		for b.Loop() {
			own += rate(multiplications, product)
			peak += rate(peakWork, peakProduct)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(own/float64(b.N), "GFLOP/s")
		b.ReportMetric(100*own/peak, "%peak")
	})
}
