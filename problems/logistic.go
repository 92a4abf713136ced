package problems

import (
	"fmt"
	"math"
	"slices"

	"example.com/optbench/results"
	"example.com/optbench/vec"
)

func init() {
	Register("logistic", "logistic regression on two classes, of which the larger label is +1", newLogistic[float32], newLogistic[float64])
}

// regressionParams belong to the linear models that have one output.
type regressionParams struct {
	SampleParams
	LinearParams
}

type logistic[T vec.Float] struct{ *linear[T] }

func newLogistic[T vec.Float](p regressionParams, env Env) (Problem[T], error) {
	data, err := p.load(env, 2)
	if err != nil {
		return nil, err
	}
	if data.classes > 2 {
		return nil, fmt.Errorf("logistic needs two classes, but %s has %d, starting with %s, %s and %s; use softmax",
			p.Data, data.classes, data.ClassName(data.labels[0]), data.ClassName(data.labels[1]), data.ClassName(data.labels[2]))
	}
	sign := func(label float64) T {
		if label == data.labels[1] {
			return 1
		}
		return -1
	}
	return logistic[T]{newLinear(p.LinearParams, env, data, logisticLoss[T]{}, sign)}, nil
}

// logisticLoss is f = ln(1 + e^−yz) for y = ±1.
type logisticLoss[T vec.Float] struct{}

func (logisticLoss[T]) sum(r, z, y []T) float64 {
	vec.Mul(z, y, z)
	vec.Logistic(z, r, z)
	vec.Mul(r, y, r)
	return vec.Sum(z)
}

func (logisticLoss[T]) curvature(r T) T {
	miss := max(r, -r) // the probability of the wrong class
	return miss * (1 - miss)
}

// Facts rest on f″ ≤ 1/4 and |f‴| ≤ 1/(6√3). By the latter, a step Δ changes each f″ by at most
// ‖xᵢ‖‖Δ‖/(6√3), and the Hessian by at most the largest such change times ‖XᵀX/N‖.
func (m logistic[T]) Facts() results.Facts {
	s := spectrumOf(m.env, m.data, m.Intercept)
	facts := s.facts(0.25, m.L2)
	if facts.Smoothness > 0 {
		facts.HessianLipschitz = roundUp(math.Sqrt(s.rowSquare/108) * s.largest)
	}
	return facts
}

func (m logistic[T]) TestMetrics() []string {
	return m.testMetrics(results.TestLoss, results.TestAccuracy)
}

// Score predicts +1 for a positive score, and −1 for any other number.
func (m logistic[T]) Score(w []T) (loss, accuracy float64) {
	correct := 0
	for rows := range slices.Chunk(m.test.all, blockRows) {
		for k, z := range m.pass.scratch().scores(m.test, w, rows) {
			if y := m.test.labels[rows[k]]; y > 0 && z > 0 || y < 0 && z <= 0 {
				correct++
			}
		}
	}
	return m.testLoss(w), float64(correct) / float64(len(m.test.all))
}
