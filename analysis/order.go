// Package analysis computes statistics over records.
//
// Everything here rests on order statistics and ranks, so that a seed that missed its target (+Inf) or
// diverged (the worst value) stays in the sample without turning a summary into NaN.
package analysis

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"

	"example.com/optbench/internal/order"
)

// Alpha is the error rate of every interval and test.
const Alpha = 0.05

// IntervalSeeds is the smallest sample whose range covers its median with probability 1 − Alpha.
const IntervalSeeds = 6

// Median returns the middle of xs, or NaN if there are none. It leaves xs as it is.
func Median(xs []float64) float64 { return order.Median(xs) }

// An Estimate is the median of N values. Lo and Hi bound a 95% confidence interval that assumes no
// distribution, or, where N is too small for one, the range of the values.
type Estimate struct {
	Median, Lo, Hi float64
	N              int
}

// HasInterval reports whether Lo and Hi are a confidence interval and not just the range.
func (e Estimate) HasInterval() bool { return e.N >= IntervalSeeds }

// Bounds names what Lo and Hi are.
func (e Estimate) Bounds() string {
	if e.HasInterval() {
		return "95% interval"
	}
	return "range"
}

// Summarize estimates the median of xs. With no values, all three numbers are NaN.
func Summarize(xs []float64) Estimate {
	n := len(xs)
	if n == 0 {
		return Estimate{Median: math.NaN(), Lo: math.NaN(), Hi: math.NaN()}
	}
	xs = slices.Clone(xs)
	lo, hi := Confidence(xs)
	return Estimate{Median: order.Quantile(xs, 0.5), Lo: lo, Hi: hi, N: n}
}

// Confidence returns the bounds of an [Estimate]. It reorders xs.
func Confidence(xs []float64) (lo, hi float64) {
	k := trimmed(len(xs))
	return order.Nth(xs, k), order.Nth(xs, len(xs)-1-k)
}

// trimmed returns how many of n values the interval leaves out at each end. The median lies below the
// value of rank k (from 0) only if at most k values fall below it, which is a binomial tail.
func trimmed(n int) int {
	below := distuv.Binomial{N: float64(n), P: 0.5}
	return sort.Search(n/2, func(k int) bool { return 2*below.CDF(float64(k+1)) > Alpha })
}
