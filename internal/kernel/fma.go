package kernel

import (
	"math"
	"runtime"
)

// addMultiple sets y += a x, rounding each element once.
func addMultiple[T Float](y []T, a T, x []T) {
	y = y[:len(x)]
	switch {
	case sizeOf[T]() == 8:
		for j := range x {
			y[j] = T(math.FMA(float64(a), float64(x[j]), float64(y[j])))
		}
	case runtime.GOARCH == "arm64": // where the compiler always fuses
		for j := range x {
			y[j] += a * x[j]
		}
	default:
		for j := range x {
			product, addend := float64(a)*float64(x[j]), float64(y[j]) // both exact
			sum := product + addend
			if math.Float64bits(sum)<<36 == 0 { // perhaps halfway between two float32s
				sum = roundToOdd(product, addend)
			}
			y[j] = T(sum)
		}
	}
}

// roundToOdd returns a + b with its last bit set if it is inexact, so that rounding it to float32
// gives the same as rounding the exact sum.
func roundToOdd(a, b float64) float64 {
	sum := a + b
	partOfB := sum - a
	lost := (a - (sum - partOfB)) + (b - partOfB)
	if lost == 0 || math.IsNaN(lost) || math.Float64bits(sum)&1 == 1 {
		return sum
	}
	return math.Nextafter(sum, math.Copysign(math.MaxFloat64, lost))
}
