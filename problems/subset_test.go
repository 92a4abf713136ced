package problems

import (
	"math"
	"testing"

	"example.com/optbench/random"
	"example.com/optbench/results"
)

// listed is a test set whose rows have given losses. A row is wrong if its loss is over 1.
type listed struct {
	losses []float64
	scored int
}

func (l *listed) score(_ []float64, rows []int32) (loss, errors float64) {
	for _, i := range rows {
		if loss += l.losses[i]; l.losses[i] > 1 {
			errors++
		}
	}
	l.scored += len(rows)
	return loss / float64(len(rows)), errors / float64(len(rows))
}

// skewedSet has losses like a classifier's: most are near 0, and a few are large.
func skewedSet(seed, n int) (*listed, *Subsets[float64]) {
	l := &listed{losses: random.New("skewed", seed).Normals(n, 0.6)}
	for i, x := range l.losses {
		l.losses[i] = x * x
	}
	s := &Subsets[float64]{Size: 100, metrics: map[string]mean[float64]{}}
	s.add(n, l.score, testLoss, Accuracy)
	return l, s
}

func TestSubsetsScoreEachRowOnce(t *testing.T) {
	for _, n := range []int{1, 99, 100, 886, 10_000} {
		l, s := skewedSet(0, n)
		s.Value(nil, "subset_test_loss")
		if s.Value(nil, "subset_test_accuracy"); l.scored != min(n, 100) || s.Knows(results.TestLoss) != (n <= 100) {
			t.Errorf("the subset of %d rows took %d", n, l.scored)
		}
		loss, accuracy := s.Value(nil, results.TestLoss), s.Value(nil, results.TestAccuracy)
		if l.scored != n {
			t.Errorf("%d rows took %d", n, l.scored)
		}
		wantLoss, errors := l.score(nil, random.Indices(n))
		if right := n - int(math.Round(errors*float64(n))); math.Abs(loss-wantLoss) > 1e-14 || accuracy != float64(right)/float64(n) {
			t.Errorf("%d rows give %v and %v, want %v and %d right", n, loss, accuracy, wantLoss, right)
		}
	}
}

// The worst case is a goal that is only just met.
func TestAProbeSeldomGivesUpOnAGoalThatIsMet(t *testing.T) {
	const sets, n = 500, 4096
	for _, metric := range []TestMetric{testLoss, Accuracy} {
		gaveUp, rowsIfFar := 0, 0
		for seed := range sets {
			_, s := skewedSet(seed, n)
			goal := results.Goal{Metric: metric.Name, Level: s.Value(nil, metric.Name), AtLeast: metric.HigherIsBetter}
			if met, _ := s.Probe(nil, goal, true); !met {
				gaveUp++
			}
			near, far := goal, goal
			if near.Level, far.Level = goal.Level-1e-9, goal.Level/4; goal.AtLeast {
				near.Level, far.Level = goal.Level+1e-9, 0.99
			}
			if met, _ := s.Probe(nil, near, true); met {
				t.Fatalf("%s: a probe confirms a goal that is missed", metric.Name)
			}
			_, rows := s.Probe(nil, far, true)
			rowsIfFar += rows
		}
		if t.Log(metric.Name, gaveUp, rowsIfFar/sets); gaveUp > sets/100 || rowsIfFar > sets*n/10 {
			t.Errorf("%s: gave up on %d of %d, and a distant goal took %d rows", metric.Name, gaveUp, sets, rowsIfFar/sets)
		}
	}
}
