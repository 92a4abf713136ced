package conformance

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/optbench/problems"
	"example.com/optbench/random"
	"example.com/optbench/vec"
)

func batch(sum problems.FiniteSum[float64], rows ...int32) function {
	return func(w, g []float64) float64 { return sum.BatchGradient(w, rows, g) }
}

func (p *subject) checkBatches(w []float64) error {
	sum, ok := p.Problem.(problems.FiniteSum[float64])
	if !ok {
		return nil
	}
	all, some := random.New("conformance rows").Permutation(sum.Samples()), someRows(sum.Samples())
	if err := matchMean(sum, w, p.Gradient, all, 2*len(all)/5+1); err != nil {
		return fmt.Errorf("uneven batches against the whole: %w", err)
	}
	if err := matchMean(sum, w, batch(sum, some...), some, 1); err != nil {
		return fmt.Errorf("single rows against their batch: %w", err)
	}
	return batch(sum, some...).matchGradient(w)
}

// matchMean compares whole with the weighted mean over the rows, taken in batches of a size.
func matchMean(sum problems.FiniteSum[float64], w []float64, whole function, rows []int32, size int) error {
	meanLoss, mean, scale := 0.0, make([]float64, len(w)), 0.0
	for part := range slices.Chunk(rows, size) {
		weight := float64(len(part)) / float64(len(rows))
		loss, g := batch(sum, part...).at(w)
		meanLoss, scale = meanLoss+weight*loss, scale+math.Abs(loss)+vec.Norm(g)
		vec.Axpy(mean, weight, g)
	}
	loss, g := whole.at(w)
	if apart := vec.Norm(difference(mean, g)); !near(meanLoss, loss, rounding*scale) || !(apart <= rounding*scale) {
		return fmt.Errorf("the losses are %.12g and %.12g, and the gradients %.3g apart", meanLoss, loss, apart)
	}
	return nil
}

func (p *subject) checkStatistics(w []float64) error {
	statistics, ok := p.Problem.(problems.SampleStatistics[float64])
	if !ok {
		return nil
	}
	sum, ok := p.Problem.(problems.FiniteSum[float64])
	if !ok {
		return errors.New("it has per-sample statistics, but is no finite sum")
	}
	const centre = 0.25
	rows, v := random.New("conformance rows").Permutation(sum.Samples()), directions(len(w))[0]
	rows = rows[:min(len(rows), 7)]
	var squares, projections float64
	for _, row := range rows {
		_, g := batch(sum, row).at(w)
		vec.Axpy(g, -statistics.Penalty(), w)
		squares += vec.Dot(g, g)
		projections += (vec.Dot(g, v) - centre) * (vec.Dot(g, v) - centre)
	}
	statistics.Forget()
	for part := range slices.Chunk(rows, 4) {
		keep := func(w, g []float64) float64 { return statistics.KeepGradient(w, part, g) }
		if err := matchMean(sum, w, keep, part, len(part)); err != nil {
			return fmt.Errorf("BatchGradient against KeepGradient: %w", err)
		}
		function(p.Gradient).at(p.start) // must leave the kept rows alone
	}
	if kept := statistics.KeptSquares(); !near(kept, squares, rounding*(1+squares)) {
		return fmt.Errorf("KeptSquares is %.12g, and should be %.12g", kept, squares)
	}
	if kept := statistics.KeptProjections(v, centre); !near(kept, projections, rounding*(1+projections)) {
		return fmt.Errorf("KeptProjections is %.12g, and should be %.12g", kept, projections)
	}
	return nil
}
