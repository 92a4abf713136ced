package dataset

import (
	"fmt"
	"math"
	"slices"

	"example.com/optbench/random"
	"example.com/optbench/vec"
)

// HoldOut returns a set whose test rows are a random fraction of s's training rows, and whose
// training rows are the rest. The choice depends only on the purpose and the number of rows.
func (s *Set) HoldOut(fraction float64, purpose string) (*Set, error) {
	n := s.Train.Rows()
	held := int(math.Round(fraction * float64(n)))
	if held < 1 || held >= n {
		return nil, fmt.Errorf("a %s fraction of %g splits %d rows into %d and %d; both parts need a row", purpose, fraction, n, n-held, held)
	}
	order := random.New(purpose+" split", n).Permutation(n)
	slices.Sort(order[:held])
	slices.Sort(order[held:])
	split := *s
	split.Train, split.Test = s.Train.Subset(order[held:]), s.Train.Subset(order[:held])
	if slices.ContainsFunc(s.fields, s.learns) {
		return &split, split.encode() // the held rows must have no say in means and categories
	}
	return &split, nil
}

// roundingNoise is the deviation, relative to the mean, up to which a feature counts as constant. Shares
// that sum to 1 vary by a few times 1e-16, and a spreadsheet's 15 digits by up to 1e-14. No real
// measurement varies so little.
const roundingNoise = 1e-13

// Standardized returns a dense copy of s in which each feature has mean 0 and variance 1 over
// the training rows. A feature that is constant there, but for rounding, is only shifted.
func (s *Set) Standardized() (*Set, error) {
	if err := checkDense(s.Train.Rows(), s.Train.Width()); err != nil {
		return nil, fmt.Errorf("standardizing makes the data dense, and %w", err)
	}
	mean, deviation := s.Train.moments()
	if j := slices.IndexFunc(deviation, func(d float64) bool { return !vec.Finite(d) }); j >= 0 {
		return nil, fmt.Errorf("feature %d is too large to standardize: its variance overflows", j+1)
	}
	for j := range deviation {
		if deviation[j] <= roundingNoise*math.Abs(mean[j]) {
			deviation[j] = 1
		}
	}
	var buf []Entry
	standardize := func(t *Table) (*Table, error) {
		return NewTable(t.Rows(), t.Width(), func(i int, x []float64) float64 {
			buf = t.WriteRow(i, x, buf)
			for j := range x {
				x[j] = (x[j] - mean[j]) / deviation[j]
			}
			return t.Label(i)
		})
	}
	out := *s
	out.fields = nil
	var err error
	if out.Train, err = standardize(s.Train); err == nil && s.Test != nil {
		out.Test, err = standardize(s.Test)
	}
	return &out, err
}

// moments returns each feature's mean and standard deviation. Welford's recurrence leaves a
// constant feature with a deviation of exactly 0.
func (t *Table) moments() (mean, deviation []float64) {
	mean, deviation = make([]float64, t.width), make([]float64, t.width)
	x := make([]float64, t.width)
	var buf []Entry
	for i := range t.Rows() {
		buf = t.WriteRow(i, x, buf)
		for j, v := range x {
			delta := v - mean[j]
			mean[j] += delta / float64(i+1)
			deviation[j] += float64(delta * (v - mean[j]))
		}
	}
	for j, squares := range deviation {
		deviation[j] = math.Sqrt(squares / float64(t.Rows()))
	}
	return mean, deviation
}
