package optimizers

import (
	"math"
	"slices"

	"example.com/optbench/vec"
)

// A QuadraticModel is q(p) = g·p + p·Hp/2, which predicts C(W + p) − C(W). Each iteration of a method
// calls Gradient, looks for a step with products, and then calls Try and perhaps Accept. One batch
// serves all of these.
type QuadraticModel[T vec.Float] struct {
	run       *Run[T]
	curvature *Curvature[T]
	sampler   *OverlapSampler // nil for the whole objective
	batch     int
	tolerance float64

	mostGradients, mostEvaluations int // of the budget

	rows     []int32
	current  bool // the loss, g and H are those of W
	loss     float64
	g, trial []T

	leastLoss, leastNorm float64
	level                int // steps since either fell that were lost in rounding
}

// NewQuadraticModel takes the whole objective if batch is 0, or covers all samples. Otherwise all its
// batches are full, since a few rows left over from an epoch would make a wild model.
func NewQuadraticModel[T vec.Float](run *Run[T], matrix string, batch int, tolerance float64) (*QuadraticModel[T], error) {
	m := &QuadraticModel[T]{run: run, batch: run.Samples(), tolerance: tolerance, g: run.Vector(), trial: run.Vector()}
	m.leastLoss, m.leastNorm = math.Inf(1), math.Inf(1)
	_, m.mostGradients, m.mostEvaluations = run.Budget.Limits(1, run.Samples())
	if 0 < batch && batch < run.Samples() {
		m.batch, m.sampler = batch, NewOverlapSampler(run, true)
	}
	var err error
	m.curvature, err = NewCurvature(run, matrix, m.batch)
	return m, err
}

// Sampled reports whether the model is that of a batch.
func (m *QuadraticModel[T]) Sampled() bool { return m.sampler != nil }

// Gradient begins an iteration, and returns g. On the whole objective the error may be ErrConverged,
// or a stall once neither the loss nor the gradient can be seen to fall.
func (m *QuadraticModel[T]) Gradient() ([]T, error) {
	if m.Sampled() {
		m.rows = m.sampler.Next(0, m.batch)
		m.loss = m.curvature.Expand(m.run.W, m.rows, m.g)
		return m.g, nil
	}
	if !m.current {
		m.loss, m.current = m.curvature.Expand(m.run.W, nil, m.g), true
		if norm := vec.Norm(m.g); norm < m.leastNorm || m.loss < m.leastLoss-m.rounding() {
			m.leastLoss, m.leastNorm, m.level = min(m.loss, m.leastLoss), min(norm, m.leastNorm), 0
		}
	}
	switch {
	case vec.Finite(m.loss) && vec.Within(m.g, m.tolerance):
		return m.g, ErrConverged
	case m.level >= MaxLevelSteps:
		return m.g, ErrNoGain
	}
	return m.g, nil
}

// ErrNoGain ends a method whose model is of no more use.
var ErrNoGain = &Stop{ErrStalled.Status, "the quadratic model predicts no gain beyond the rounding error"}

// Product sets hv = Hv.
func (m *QuadraticModel[T]) Product(v, hv []T) { m.curvature.Product(v, hv) }

// OutOfBudget reports whether the trial's epochs or evaluations are used up. A solve should then end, since
// the runner can look only between steps.
func (m *QuadraticModel[T]) OutOfBudget() bool {
	return m.run.counters.SampleGradients >= m.mostGradients || m.run.counters.Evaluations >= m.mostEvaluations
}

// Try evaluates the step p, for which the model predicts the change q. It returns the reduction ratio
// ρ = (C(W + p) − C(W))/q, or 0 if that is no number or q is not negative, and whether the loss fell.
//
// Both changes are lowered by the loss's rounding error, or else ρ would be noise in the last steps to a
// minimizer (Conn, Gould and Toint, Trust-Region Methods). So the loss may rise by that much.
func (m *QuadraticModel[T]) Try(p []T, q float64) (rho float64, fell bool) {
	vec.AddScaled(m.trial, m.run.W, 1, p)
	rounding := m.rounding()
	change := m.run.BatchValue(m.trial, m.rows) - m.loss - rounding
	// Within four times the rounding error, a step that changes nothing has ρ > 1/5.
	if !(q < -4*rounding) || slices.Equal(m.trial, m.run.W) {
		m.level++
	}
	if rho = change / (q - rounding); !(q < 0) || math.IsNaN(rho) {
		rho = 0
	}
	return rho, change < 0
}

func (m *QuadraticModel[T]) rounding() float64 {
	return float64(10 * vec.Epsilon[T]() * math.Abs(m.loss))
}

// Accept moves W to the point that was last tried.
func (m *QuadraticModel[T]) Accept() {
	copy(m.run.W, m.trial)
	m.current = false
}
