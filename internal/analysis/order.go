// Package analysis computes statistics over records.
//
// Everything here rests on order statistics and ranks, so that a seed that missed its target (+Inf) or
// diverged (the worst value) stays in the sample without turning a summary into NaN.
package analysis

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"
)

// Alpha is the error rate of every interval and test.
const Alpha = 0.05

// IntervalSeeds is the smallest sample whose range covers its median with probability 1 − Alpha.
const IntervalSeeds = 6

// Median returns the middle of xs, or NaN if there are none. It leaves xs as it is.
func Median(xs []float64) float64 { return quantile(slices.Clone(xs), 0.5) }

// quantile interpolates between the two values around rank q(n−1). If either is infinite, so is the
// result. It reorders xs.
func quantile(xs []float64, q float64) float64 {
	if len(xs) == 0 {
		return math.NaN()
	}
	rank, t := math.Modf(q * float64(len(xs)-1))
	below := nth(xs, int(rank))
	if t == 0 {
		return below
	}
	above := slices.Min(xs[int(rank)+1:])
	if below == above {
		return below
	}
	return float64((1-t)*below) + float64(t*above)
}

// nth returns what sorting would put at xs[k], and leaves nothing smaller behind it. Unlike a sort, it
// takes time in proportion to the seeds.
func nth(xs []float64, k int) float64 {
	const few, unlucky = 16, 50
	for round := 0; len(xs) > few && round < unlucky; round++ {
		pivot, i, j := xs[k], 0, len(xs)-1
		for i <= j {
			for cmp.Less(xs[i], pivot) {
				i++
			}
			for cmp.Less(pivot, xs[j]) {
				j--
			}
			if i <= j {
				xs[i], xs[j] = xs[j], xs[i]
				i, j = i+1, j-1
			}
		}
		switch {
		case k <= j:
			xs = xs[:j+1]
		case k >= i:
			xs, k = xs[i:], k-i
		default:
			return pivot
		}
	}
	slices.Sort(xs)
	return xs[k]
}

// An Estimate is the median of N values. Lo and Hi bound a 95% confidence interval that assumes no
// distribution, or, where N is too small for one, the range of the values.
type Estimate struct {
	Median, Lo, Hi float64
	N              int
}

// HasInterval reports whether Lo and Hi are a confidence interval and not just the range.
func (e Estimate) HasInterval() bool { return e.N >= IntervalSeeds }

// Summarize estimates the median of xs. With no values, all three numbers are NaN.
func Summarize(xs []float64) Estimate {
	n := len(xs)
	if n == 0 {
		return Estimate{Median: math.NaN(), Lo: math.NaN(), Hi: math.NaN()}
	}
	xs = slices.Clone(xs)
	lo, hi := Confidence(xs)
	return Estimate{Median: quantile(xs, 0.5), Lo: lo, Hi: hi, N: n}
}

// Confidence returns the bounds of an [Estimate]. It reorders xs.
func Confidence(xs []float64) (lo, hi float64) {
	k := trimmed(len(xs))
	return nth(xs, k), nth(xs, len(xs)-1-k)
}

// trimmed returns how many of n values the interval leaves out at each end. The median lies below the
// value of rank k (from 0) only if at most k values fall below it, which is a binomial tail.
func trimmed(n int) int {
	below := distuv.Binomial{N: float64(n), P: 0.5}
	return sort.Search(n/2, func(k int) bool { return 2*below.CDF(float64(k+1)) > Alpha })
}
