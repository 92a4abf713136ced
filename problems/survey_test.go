package problems

import (
	"math"
	"testing"

	"example.com/optbench/results"
)

func TestLandscapeCoversThePathsButNotAnExplosion(t *testing.T) {
	path := &results.Record{Trace: results.Trace{results.W1: {2, -3}, results.W2: {2, 0.5}, results.Loss: {1, 1}}}
	explosion := &results.Record{Status: results.Diverged, Trace: results.Trace{
		results.W1: {2, 1e30, math.NaN()}, results.W2: {2, 1e30, math.NaN()}, results.Loss: {1, 1e60, math.NaN()},
	}}
	land := Survey(instanceOf(t, "hs14", "{}"), []float64{2, 2}, []*results.Record{path, explosion}).Landscape
	if land.X[0] > -3 || land.X.Last() < 2 || land.X.Last() > 10 || land.Y[0] > 0.5 || land.Y.Last() < 2 {
		t.Fatalf("the grid spans [%g, %g] × [%g, %g]", land.X[0], land.X.Last(), land.Y[0], land.Y.Last())
	}
	const i, j = 5, 40
	x, y, at := land.X[i], land.Y[j], j*len(land.X)+i
	for name, pair := range map[string][2]float64{
		"loss":       {land.Loss[at], (x-2)*(x-2) + (y-1)*(y-1)},
		"inequality": {land.Inequality[at], x*x/4 + y*y - 1},
		"equality":   {land.Equalities[0][at], x - 2*y + 1},
	} {
		if math.Abs(pair[0]-pair[1]) > 1e-6*math.Abs(pair[1]) {
			t.Errorf("%s = %g, want %g", name, pair[0], pair[1])
		}
	}
}

func TestBatchGradientsAreUnbiasedWithTheKnownVariance(t *testing.T) {
	const n = 64
	problem := instanceOf(t, "bowls", `{"dim": 6, "samples": 64, "noise": 1}`)
	record := &results.Record{Trial: results.Trial{Recording: results.Recording{Noise: true}}}
	survey := Survey(problem, problem.(Known).Facts().Minimizer, []*results.Record{record})
	noise := survey.Noise
	if want := *problem.(Known).Facts().NoiseAtMinimizer; math.Abs(noise.SampleVariance/want-1) > 1e-12 || survey.Landscape != nil || len(noise.Batch) != 7 {
		t.Fatalf("σ² = %g, want %g; batches %v", noise.SampleVariance, want, noise.Batch)
	}
	for row, b := range noise.Batch {
		for share, curve := range map[float64]results.NoiseCurve{1: noise.Independent, (n - b) / (n - 1): noise.Shuffled} {
			want := share*noise.SampleVariance/b + 1e-25
			if math.Abs(curve.Variance[row]-want) > want/4+1e-25 || curve.SquaredBias[row] > 10*want/float64(noise.Draws) {
				t.Errorf("batch %g: variance %g and squared bias %g, want a variance of %g", b, curve.Variance[row], curve.SquaredBias[row], want)
			}
		}
	}
}
