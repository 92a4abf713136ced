package problems

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"example.com/optbench/results"
	"example.com/optbench/vec"
)

func TestALinearModelHoldsItsDataOnce(t *testing.T) {
	const samples, features = 20_000, 100
	spec := results.Spec{Kind: "logistic", Params: results.Params{"samples": []byte("20000"), "features": []byte("100")}}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	problem, err := New[float64](spec, Env{Cache: new(Cache)})
	if err != nil {
		t.Fatal(err)
	}
	FactsOf(problem)
	runtime.ReadMemStats(&after)
	const numbers = 8 * features * (samples + samples/4)
	if copies := float64(after.TotalAlloc-before.TotalAlloc) / numbers; copies > 1.5 {
		t.Errorf("loading allocates %.2f times the data", copies)
	}
}

func TestBoundingTheSpectrumLeavesTheDataAlone(t *testing.T) {
	for _, features := range []int{denseMinWidth - 1, denseMinWidth} {
		env := Env{Cache: new(Cache)}
		set, err := GeneratedParams{Samples: 30, Features: features}.generate(Regression)
		if err != nil {
			t.Fatal(err)
		}
		x := designOf[float64](env, set.Train, false)
		scores := func() []float64 {
			z := vec.New[float64](len(x.all))
			x.multiply(z, x.all, slices.Repeat([]float64{1}, features))
			return z
		}
		want := scores()
		perronBound(wideDesign(env, set.Train, false))
		if !slices.Equal(scores(), want) {
			t.Errorf("with %d features, the shared design has changed", features)
		}
	}
}

func TestGramMatrixOfWideDenseRows(t *testing.T) {
	const samples, features = 7, 1100 // two strips and a part of one
	set, err := GeneratedParams{Samples: samples, Features: features}.generate(Regression)
	if err != nil {
		t.Fatal(err)
	}
	for _, intercept := range []bool{false, true} {
		x := newDesign[float64](set.Train, intercept)
		gram, rows := smallerGram(x), x.rowMatrix.(*denseRows[float64]).rows
		for i := range samples {
			for j := range samples {
				if got, want := gram.At(i, j), vec.Dot(rows[i], rows[j]); math.Abs(got-want) > 1e-10 {
					t.Fatalf("entry %d, %d is %g, want %g", i, j, got, want)
				}
			}
		}
	}
}
