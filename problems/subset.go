package problems

import (
	"errors"
	"math"
	"math/bits"
	"slices"
	"strings"

	"example.com/optbench/random"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// OnSubsets is the trait of a kind whose loss on all samples costs as much as many steps. Its curves are
// measured on a fixed subset, and the runner rations its work off the clock. It has the metrics loss,
// test_loss and those given, each also with the prefix subset_. Its problems must be a [RowScorer].
func OnSubsets(metrics ...TestMetric) Trait {
	return func(k *Kind) {
		k.scored = append([]TestMetric{testLoss}, metrics...)
		for _, m := range k.scored {
			if m.Name != results.TestLoss && m.Name != results.TestAccuracy {
				metric(results.Metric{Name: m.Name, HigherIsBetter: m.HigherIsBetter})(k)
			}
		}
		Falling(results.SubsetPrefix + results.Loss)(k)
		for _, m := range k.scored {
			metric(results.Metric{Name: results.SubsetPrefix + m.Name, HigherIsBetter: m.HigherIsBetter})(k)
		}
	}
}

// Scores reports whether a metric is one that a problem's kind declares with [OnSubsets].
func Scores(spec results.Spec, metric string) bool {
	kind, err := Lookup(spec.Kind)
	name := strings.TrimPrefix(metric, results.SubsetPrefix)
	return err == nil && kind.scored != nil && (name == results.Loss || slices.ContainsFunc(kind.scored, func(m TestMetric) bool { return m.Name == name }))
}

// A RowScorer can be scored on any of its rows. Those of the training set go to BatchValue.
type RowScorer[T vec.Float] interface {
	FiniteSum[T]
	// TestSamples is 0 if the data have no test set.
	TestSamples() int
	// ScoreTest returns two means over some test rows: the loss without the penalty, and a measure of the
	// errors, which for a classifier is the share of rows that it gets wrong.
	ScoreTest(w []T, rows []int32) (loss, errors float64)
}

// A TestMetric follows from the means that [RowScorer.ScoreTest] returns.
type TestMetric struct {
	Name           string
	HigherIsBetter bool
	// Of must be affine, so that the metric too is a mean over the rows.
	Of func(loss, errors float64) float64
}

// Accuracy is a classifier's test_accuracy.
var Accuracy = TestMetric{results.TestAccuracy, true, func(_, errors float64) float64 { return 1 - errors }}

var testLoss = TestMetric{Name: results.TestLoss, Of: func(loss, _ float64) float64 { return loss }}

// Subsets measures the metrics of [OnSubsets]. Each set of rows lies in a fixed random order, cut into blocks,
// and its subset is the first few blocks. No block is scored twice at one iterate, so call [Subsets.Forget]
// when the iterate changes.
type Subsets[T vec.Float] struct {
	// Size is the number of rows in a subset. A smaller set is its own subset.
	Size    int
	sets    []*blocks[T] // the training set, and any test set
	metrics map[string]mean[T]
	names   []string
}

// NewSubsets returns nil for a kind without that trait. A size of 0 stands for the default.
func NewSubsets[T vec.Float](problem Problem[T], prox Prox[T], spec results.Spec, size int) (*Subsets[T], error) {
	kind, err := Lookup(spec.Kind)
	if err != nil || kind.scored == nil {
		return nil, err
	}
	scorer, ok := problem.(RowScorer[T])
	if !ok {
		return nil, errors.New("its kind declares OnSubsets, and it lacks TestSamples, ScoreTest or a method of FiniteSum")
	}
	if size == 0 {
		size = powerOfTwo(scorer.Samples()/64, 16, 512)
	}
	s := &Subsets[T]{Size: size, metrics: map[string]mean[T]{}}
	trainingLoss := func(w []T, rows []int32) (float64, float64) { return scorer.BatchValue(w, rows) + prox.Value(w), 0 }
	s.add(scorer.Samples(), trainingLoss, TestMetric{Name: results.Loss, Of: testLoss.Of})
	if scorer.TestSamples() > 0 {
		s.add(scorer.TestSamples(), scorer.ScoreTest, kind.scored...)
	}
	return s, nil
}

// powerOfTwo rounds n down to one, within limits.
func powerOfTwo(n, least, most int) int {
	return 1 << (bits.Len(uint(min(max(n, least), most))) - 1)
}

func (s *Subsets[T]) add(n int, score func([]T, []int32) (float64, float64), metrics ...TestMetric) {
	set := &blocks[T]{score: score}
	order, first, subset := random.New("subset", n).Permutation(n), powerOfTwo(n/256, 1, 16), 0
	// Small blocks settle a probe early, and large ones are scored faster.
	for from := 0; from < n; {
		to := min(from+powerOfTwo(from/4, first, n), n)
		if from < s.Size {
			to, subset = min(to, s.Size), subset+1
		}
		slices.Sort(order[from:to])
		set.rows, from = append(set.rows, order[from:to]), to
	}
	s.sets = append(s.sets, set)
	for _, m := range metrics {
		s.metrics[m.Name] = mean[T]{m, set, len(set.rows), n}
		s.metrics[results.SubsetPrefix+m.Name] = mean[T]{m, set, subset, min(s.Size, n)}
		s.names = append(s.names, m.Name, results.SubsetPrefix+m.Name)
	}
}

// Metrics lists what s measures, on subsets and on everything.
func (s *Subsets[T]) Metrics() []string { return s.names }

// Has reports whether s measures a metric. A nil s measures none.
func (s *Subsets[T]) Has(metric string) bool { return s != nil && slices.Contains(s.names, metric) }

// OnEverything reports whether s measures a metric, and not on a subset.
func (s *Subsets[T]) OnEverything(metric string) bool {
	return s.Has(metric) && !strings.HasPrefix(metric, results.SubsetPrefix)
}

// Rows counts the rows that some metrics need between them.
func (s *Subsets[T]) Rows(metrics ...string) (total int) {
	for _, set := range s.sets {
		rows := 0
		for _, name := range metrics {
			if m := s.metrics[name]; m.set == set {
				rows = max(rows, m.rows)
			}
		}
		total += rows
	}
	return total
}

// Forget drops the scores of the last iterate.
func (s *Subsets[T]) Forget() {
	for _, set := range s.sets {
		set.scores = set.scores[:0]
	}
}

// Knows reports whether all rows of a metric have been scored at this iterate.
func (s *Subsets[T]) Knows(metric string) bool {
	m := s.metrics[metric]
	return len(m.set.scores) >= m.blocks
}

// Value returns a metric at w.
func (s *Subsets[T]) Value(w []T, metric string) float64 {
	m := s.metrics[metric]
	value, _ := m.over(w, m.blocks)
	// A whole count is made exact, or 8,900 of 10,000 might round to less than 0.89.
	n := float64(m.rows)
	if right := float64(value * n); m.Name == results.TestAccuracy && math.Abs(right-math.Round(right)) < 1e-6 {
		return math.Round(right) / n
	}
	return value
}

// Probe tests a goal, and counts the rows that it scored. It stops as soon as they put the goal's level
// beyond reasonable doubt, but if it must confirm, it scores them all for a goal that is met.
func (s *Subsets[T]) Probe(w []T, goal results.Goal, confirm bool) (met bool, rows int) {
	const fewestBlocks = 8 // that tell the spread between rows
	m := s.metrics[goal.Metric]
	for k := fewestBlocks; k < m.blocks; k++ {
		estimate, rows := m.over(w, k)
		met, doubt := goal.Met(estimate), m.doubt(w, k)
		sure := !vec.Finite(estimate) || doubt > 0 && math.Abs(estimate-goal.Level) > doubt
		if sure && (!met || !confirm) {
			return met, rows
		}
	}
	return goal.Met(s.Value(w, goal.Metric)), m.rows
}

// blocks are the rows of a set, with the scores of the first few blocks at the current iterate.
type blocks[T vec.Float] struct {
	rows   [][]int32
	score  func(w []T, rows []int32) (loss, errors float64)
	scores []struct{ loss, errors float64 }
}

// A mean is a metric over the first blocks of a set, which hold so many rows.
type mean[T vec.Float] struct {
	TestMetric
	set          *blocks[T]
	blocks, rows int
}

// block returns the metric on one block, and the number of its rows.
func (m mean[T]) block(w []T, i int) (value, rows float64) {
	set := m.set
	for len(set.scores) <= i {
		loss, errors := set.score(w, set.rows[len(set.scores)])
		set.scores = append(set.scores, struct{ loss, errors float64 }{loss, errors})
	}
	return m.Of(set.scores[i].loss, set.scores[i].errors), float64(len(set.rows[i]))
}

// over returns the metric on the first k blocks, and the number of their rows.
func (m mean[T]) over(w []T, k int) (value float64, rows int) {
	var sum, count float64
	for i := range k {
		x, n := m.block(w, i)
		sum, count = sum+float64(n*x), count+n
	}
	return sum / count, int(count)
}

// doubt is how far the metric on all its rows may lie from that on the first k blocks: the standard error of
// a sample drawn without replacement, times the 0.999 quantile of Student's t, which is close to 3 + 12/ν.
func (m mean[T]) doubt(w []T, k int) float64 {
	estimate, rows := m.over(w, k)
	squares, freedom := 0.0, float64(k-1)
	for i := range k {
		x, n := m.block(w, i)
		squares += float64(n * (x - estimate) * (x - estimate))
	}
	return float64((3 + 12/freedom) * math.Sqrt(squares/freedom*(1/float64(rows)-1/float64(m.rows))))
}
