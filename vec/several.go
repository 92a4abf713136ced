package vec

import "example.com/optbench/vec/kernel"

// abreast is the number of vectors that one pass takes. Reading them side by side keeps the memory busy.
const abreast = 5

// AddDots sets sums[i] += x·ys[i]. Each product is accumulated in T.
func AddDots[T Float](sums []float64, x []T, ys [][]T) {
	for i := 0; i < len(ys); i += abreast {
		var dots [abreast]float64
		y := padded(ys[i:])
		dots[0], dots[1], dots[2], dots[3], dots[4] = kernel.FiveDots(x, y[0], y[1], y[2], y[3], y[4])
		for k := range min(abreast, len(ys)-i) {
			sums[i+k] += dots[k]
		}
	}
}

// AddMultiples sets z += Σ as[i] xs[i], for finite vectors other than z.
func AddMultiples[T Float](z []T, as []float64, xs [][]T) {
	for i := 0; i < len(xs); i += abreast {
		var a [abreast]float64
		copy(a[:], as[i:len(xs)])
		x := padded(xs[i:])
		kernel.AddFive(z, a[0], a[1], a[2], a[3], a[4], x[0], x[1], x[2], x[3], x[4])
	}
}

// padded gives the vectors of one pass. If they are too few, it repeats the last, which is then in the cache.
func padded[T Float](xs [][]T) (pass [abreast][]T) {
	for k := range pass {
		pass[k] = xs[min(k, len(xs)-1)]
	}
	return pass
}
