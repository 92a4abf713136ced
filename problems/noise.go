package problems

import (
	"example.com/optbench/random"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

const (
	noiseDraws    = 400
	maxNoiseBatch = 1024
)

// measureNoise returns nil if the gradients at w are not finite.
func measureNoise[T vec.Float](problem Problem[T], sum FiniteSum[T], w []T) *results.Noise {
	n := sum.Samples()
	full, g, total := vec.New[T](len(w)), vec.New[T](len(w)), vec.New[T](len(w))
	problem.Gradient(w, full)
	moments := func(draws int, rows func(draw int) []int32) (squaredBias, variance float64) {
		clear(total)
		for draw := range draws {
			sum.BatchGradient(w, rows(draw), g)
			vec.Sub(g, g, full)
			vec.Axpy(total, 1/float64(draws), g)
			variance += vec.Dot(g, g) / float64(draws)
		}
		return vec.Dot(total, total), variance
	}
	extend := func(curve *results.NoiseCurve, rows func(int) []int32) {
		squaredBias, variance := moments(noiseDraws, rows)
		curve.SquaredBias, curve.Variance = append(curve.SquaredBias, squaredBias), append(curve.Variance, variance)
	}

	noise := &results.Noise{Samples: n, Draws: noiseDraws}
	all, stream := random.Indices(n), random.New("gradient noise", n)
	if _, noise.SampleVariance = moments(n, func(i int) []int32 { return all[i : i+1] }); !vec.Finite(noise.SampleVariance) {
		return nil
	}
	for size := 1; size <= min(n, maxNoiseBatch); size *= 2 {
		noise.Batch = append(noise.Batch, float64(size))
		batch := make([]int32, size)
		extend(&noise.Independent, func(int) []int32 {
			for i := range batch {
				batch[i] = int32(stream.Below(n))
			}
			return batch
		})
		extend(&noise.Shuffled, func(int) []int32 {
			stream.Choose(all, size)
			return all[:size]
		})
	}
	return noise
}
