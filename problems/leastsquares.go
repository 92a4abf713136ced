package problems

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/optbench/results"
	"example.com/optbench/vec"
)

func init() {
	Register("least-squares", "the mean of ½(xᵢ·w − yᵢ)²", newLeastSquares[float32], newLeastSquares[float64], Portable, Sparse)
}

type leastSquares[T vec.Float] struct {
	*Linear[T]
	L1Param
	samples SampleParams
}

func newLeastSquares[T vec.Float](p SparseRegressionParams, env Env) (Problem[T], error) {
	data, err := p.Load(env, Regression)
	if err != nil {
		return nil, err
	}
	return leastSquares[T]{newSquaredModel[T](p.LinearParams, env, data), p.L1Param, p.SampleParams}, nil
}

func newSquaredModel[T vec.Float](p LinearParams, env Env, data *Data) *Linear[T] {
	return NewLinear(p, env, data, squaredLoss[T]{}, func(label float64) T { return T(label) })
}

// squaredLoss is f = ½(y − z)².
type squaredLoss[T vec.Float] struct{}

func (squaredLoss[T]) Sum(r, z, y []T) float64 {
	vec.Sub(r, y, z)
	return vec.Dot(r, r) / 2
}

func (squaredLoss[T]) Curvature(T) T { return 1 }

func (m leastSquares[T]) TestMetrics() []string { return m.IfTested(results.TestLoss) }

func (m leastSquares[T]) Score(w []T) (loss, accuracy float64) { return m.TestLoss(w), math.NaN() }

func (m leastSquares[T]) Facts() results.Facts {
	type key struct {
		data *Data
		LinearParams
	}
	facts, _ := Shared(m.env, key{m.data, m.LinearParams}, func() (results.Facts, error) { return m.prove(), nil })
	return facts
}

func (m leastSquares[T]) prove() results.Facts {
	s := spectrumOf(m.env, m.data, m.Intercept)
	facts := s.facts(1, m.L2)
	facts.Quadratic, facts.Nonnegative = true, true
	facts.StrongConvexity = max(m.L2, math.Nextafter(m.L2+s.smallest, 0))
	switch p := m.samples; {
	case p.Data == "" && p.Noise == 0 && !p.Standardize && m.L2 == 0:
		facts.Minimizer = m.Start(0)
		copy(facts.Minimizer, p.teacher(0))
		facts.Interpolation, facts.Optimum, facts.NoiseAtMinimizer = true, new(0.0), new(0.0)
	case facts.Smoothness > 0 && m.train.dim <= maxEigenDim && (m.Samples() >= m.train.dim || m.L2 > 0):
		model, dim := newSquaredModel[float64](m.LinearParams, m.env, m.data), float64(m.train.dim)
		if facts.StrongConvexity > 0 {
			solveNormalEquations(model, &facts)
		}
		if facts.Optimum == nil && float64(m.Samples())*dim*dim <= maxQRWork {
			solveIllConditioned(model, &facts)
		}
	}
	return facts
}

// solveNormalEquations adds the minimizer to the facts, unless rounding defeats it.
func solveNormalEquations(m *Linear[float64], facts *results.Facts) {
	const refinements = 4
	w, g := m.Start(0), m.Start(0)
	h := mat.NewSymDense(len(w), nil)
	m.Hessian(w, h)
	factor := vec.NewCholesky[float64](len(w))
	if !factor.Factorize(vec.View(h.RawSymmetric().Data, len(w), len(w)), 0, 0) {
		return
	}
	for range refinements {
		m.Gradient(w, g)
		factor.Solve(g, 1, g)
		vec.Sub(w, w, g)
	}
	optimum := m.Gradient(w, g)
	c, slope := facts.StrongConvexity, vec.Norm(g)
	gap := slope * slope / (2 * c)
	if !(gap <= 0x1p-52*m.Value(m.Start(0))) || math.IsInf(optimum, 1) {
		return
	}
	facts.Minimizer, facts.MinimizerError = w, slope/c
	facts.Optimum, facts.OptimumError = &optimum, gap
	facts.NoiseAtMinimizer = new(gradientVariance(m, w))
}

// gradientVariance is that of the samples' gradients at w.
func gradientVariance(m *Linear[float64], w []float64) float64 {
	g := m.Start(0)
	m.KeepGradient(w, m.train.all, g)
	vec.Axpy(g, -m.L2, w) // their mean, without the penalty that they share
	return max(0, m.KeptSquares()/float64(m.Samples())-vec.Dot(g, g))
}
