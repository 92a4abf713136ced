package chart

import (
	"math"
	"slices"

	"example.com/optbench/vec"
)

// A scale maps an axis onto the page. lo and hi are in the axis's own measure, which on a log axis is
// the power of ten. They land on the positions from and to.
type scale struct {
	Axis
	lo, hi   float64
	from, to float64
}

// largest bounds the numbers on an axis, so that no difference of two overflows.
const largest = 1e300

// measure returns −Inf for what a log axis has no place for.
func (a Axis) measure(value float64) float64 {
	if a.Log {
		return math.Log10(max(value, 0))
	}
	if a.NearOne {
		return -math.Log10(max(1-value, 0))
	}
	return value
}

func (a Axis) value(measure float64) float64 {
	if a.Log {
		return math.Pow(10, measure)
	}
	if a.NearOne {
		return 1 - math.Pow(10, -measure)
	}
	return measure
}

// holds reports whether a value has a place on the axis.
func (a Axis) holds(value float64) bool { return vec.Finite(a.measure(value)) }

// spans reports whether a value lies between the ends.
func (s scale) spans(value float64) bool {
	return s.measure(value) >= min(s.lo, s.hi) && s.measure(value) <= max(s.lo, s.hi)
}

// place returns a value's position. What lies far off the page is brought near enough to clip exactly.
func (s scale) place(value float64) float64 {
	const far = 1e4 // lengths of the axis
	return s.from + clamp((s.measure(value)-s.lo)/(s.hi-s.lo), -far, far)*(s.to-s.from)
}

// confine returns the position of a value, or of the end beyond which it lies.
func (s scale) confine(value float64) float64 {
	return clamp(s.place(value), min(s.from, s.to), max(s.from, s.to))
}

func clamp(x, lo, hi float64) float64 { return max(lo, min(x, hi)) }

// newScale returns a scale that spans no data yet.
func newScale(axis Axis) scale {
	if axis.FromZero && !axis.Log {
		return scale{Axis: axis}
	}
	return scale{Axis: axis, lo: math.Inf(1), hi: math.Inf(-1)}
}

// include widens the scale to those values that have a place on it.
func (s *scale) include(values ...float64) {
	reach := Range{-largest, largest}
	if s.Log {
		reach.Min = 1 / largest
	}
	if s.Reach != nil {
		reach = Range{max(reach.Min, s.Reach.Min), min(reach.Max, s.Reach.Max)}
	}
	for _, value := range values {
		if s.holds(value) {
			at := s.measure(clamp(value, reach.Min, reach.Max))
			s.lo, s.hi = min(s.lo, at), max(s.hi, at)
		}
	}
}

// settle fixes the ends: those given, or those of the data with a share of their span to spare.
func (s *scale) settle(spareLow, spareHigh float64) {
	switch {
	case s.Categories != nil:
		s.lo, s.hi = float64(len(s.Categories))-0.4, -0.6
		return
	case s.Range != nil:
		s.lo, s.hi, spareLow, spareHigh = s.measure(s.Range.Min), s.measure(s.Range.Max), 0, 0
	case s.lo > s.hi, s.FromZero && !s.Log && s.lo == s.hi:
		s.lo, s.hi = 0, 1
	}
	// Ends that agree to nine digits are one value, which goes in the middle.
	lo, hi := s.value(s.lo), s.value(s.hi)
	if size := max(-lo, hi); hi-lo <= max(1e-9*size, 1e-9/largest) {
		half := 0.1 * size
		if s.Log || s.Whole || size < 1/largest {
			half = 1
		}
		if !s.Log {
			half = max(half, 0.1*size)
		}
		s.lo, s.hi = s.lo-half, s.hi+half
		return
	}
	span := s.hi - s.lo
	s.lo, s.hi = s.lo-spareLow*span, s.hi+spareHigh*span
	if s.Log {
		s.lo, s.hi = max(s.lo, -307), min(s.hi, 307) // the powers of ten that a float64 holds in full
	}
}

// share gives all scales with the same Share the span of their union.
func share(scales []*scale) {
	for _, s := range scales {
		for _, other := range scales {
			if s.Share != "" && s.Share == other.Share && s.Log == other.Log {
				s.lo, s.hi = min(s.lo, other.lo), max(s.hi, other.hi)
			}
		}
	}
}

// visible returns the rows of a curve that lie in a fixed range, and the one beyond each end.
func (a Axis) visible(xs []float64) (first, end int) {
	if a.Range == nil || !slices.IsSorted(xs) {
		return 0, len(xs)
	}
	first, _ = slices.BinarySearch(xs, a.Range.Min)
	last, _ := slices.BinarySearch(xs, a.Range.Max)
	return max(first-1, 0), min(last+1, len(xs))
}
