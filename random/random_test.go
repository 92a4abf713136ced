package random

import (
	"math"
	"slices"
	"testing"
)

func TestStreamsDependOnPurposeAndKeysAlone(t *testing.T) {
	draws := []float64{New("a").Uniform(), New("b").Uniform(), New("a", 0).Uniform(), New("a", 1).Uniform(), New("a", 0, 1).Uniform(), New("a", 1, 0).Uniform()}
	if New("a", 0).Uniform() != draws[2] {
		t.Error("a stream did not repeat")
	}
	if len(slices.Compact(slices.Sorted(slices.Values(draws)))) != len(draws) {
		t.Errorf("streams coincide: %v", draws)
	}
}

func TestNormalMoments(t *testing.T) {
	const n = 200_000
	var moments [5]float64
	for _, x := range New("test").Normals(n, 2) {
		for power := range moments {
			moments[power] += math.Pow(x/2, float64(power)) / n
		}
	}
	for power, want := range []float64{1, 0, 1, 0, 3} {
		if math.Abs(moments[power]-want) > 0.01*float64(1+power*power/2) {
			t.Errorf("moment %d is %g, want %g", power, moments[power], want)
		}
	}
}

func TestPermutationsAreEquallyLikely(t *testing.T) {
	stream, counts := New("test"), map[[3]int32]int{}
	for range 60_000 {
		counts[[3]int32(stream.Permutation(3))]++
	}
	for order, count := range counts {
		if count < 9600 || count > 10_400 {
			t.Errorf("%v came %d times in 60,000", order, count)
		}
	}
}
