// Package problems holds the objectives. A problem needs only a start and a gradient; whatever else
// it can do, it states by implementing the small interfaces of this package.
//
// An instance belongs to one goroutine, so it may keep scratch space, and no call should allocate.
// Methods never change w, and they overwrite their outputs. A call that cannot go on calls [Fail].
// An instance that is an [io.Closer] is closed when the runner is done with it.
package problems

import (
	"gonum.org/v1/gonum/mat"

	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// A Problem is an objective C(w).
type Problem[T vec.Float] interface {
	// Start returns w₀ for a seed. Its length is the problem's dimension.
	Start(seed int) []float64
	// Gradient sets g = ∇C(w) and returns C(w).
	Gradient(w, g []T) float64
}

// A Valuer computes C(w) alone, to the same bits as Gradient but more cheaply.
type Valuer[T vec.Float] interface {
	Value(w []T) float64
}

// A FiniteSum is a mean of terms ℓᵢ, each of which includes the penalty. A batch gives the mean over
// its rows, which may repeat.
type FiniteSum[T vec.Float] interface {
	Samples() int
	BatchGradient(w []T, rows []int32, g []T) float64
	BatchValue(w []T, rows []int32) float64
}

// SampleStatistics are sums over per-sample gradients gᵢ, found without forming any of them. Here gᵢ
// leaves out the penalty's part, Penalty()·w, which is common to all samples.
type SampleStatistics[T vec.Float] interface {
	// KeepGradient is BatchGradient, and also adds the rows to the kept ones. Other calls may come
	// between two of them, and leave the kept rows alone.
	KeepGradient(w []T, rows []int32, g []T) float64
	// KeptSquares returns Σ‖gᵢ‖² over the kept rows.
	KeptSquares() float64
	// KeptProjections returns Σ(gᵢ·v − centre)² over the kept rows.
	KeptProjections(v []T, centre float64) float64
	// Forget empties the kept rows.
	Forget()
	Penalty() float64
}

// MaxHessianDim limits dense Hessians and their approximations, which take 8·dim² bytes.
const MaxHessianDim = 10_000

// A Curved problem has a Hessian. It is in float64 at either precision, to be factorized.
type Curved[T vec.Float] interface {
	Hessian(w []T, h *mat.SymDense)
}

// A Known problem states what is proved about it. The runner fills in Dim, Samples, Epsilon and
// MinimizerNorm, and solves for the optimum of a strongly convex problem that gives none.
type Known interface {
	Facts() results.Facts
}

// A Scorer has a test set.
type Scorer[T vec.Float] interface {
	// TestMetrics lists what Score can measure: results.TestLoss, and results.TestAccuracy for a
	// classifier. It is empty if the data have no test set.
	TestMetrics() []string
	// Score returns the mean test loss, without the penalty, and the accuracy.
	Score(w []T) (loss, accuracy float64)
}

// A Measurer gives the metrics that its kind declares with [Rising] and [Falling].
type Measurer[T vec.Float] interface {
	// Measure is called off the clock. In tuning, data from [SampleParams.Load] hold validation rows as their test set.
	Measure(w []T, metric string) float64
}

// A Declarer names its own metrics itself, because its kind cannot know them.
type Declarer interface {
	Metrics() []results.Metric
}

// A Prober can tell early that a goal is missed, for example once too many test samples are wrong.
type Prober[T vec.Float] interface {
	// Misses returns true only if the goal is surely not met at w; false says nothing.
	Misses(w []T, goal results.Goal) bool
}

// A Recaller remembers the loss that came with its last full gradient, so that the runner need not
// compute it again for the trace. No optimizer can ask for it.
type Recaller[T vec.Float] interface {
	// Recall returns the loss at w, to the same bits as Value, if it is known.
	Recall(w []T) (loss float64, known bool)
}

// A CostlyGradient marks a problem, such as a network, whose grad_norm is traced only if it is a target.
type CostlyGradient interface {
	CostlyGradient()
}

// A Constrained problem restricts w. An optimizer that does not ask for its constraints is skipped.
type Constrained interface {
	Constraints() []Constraint
}

// A Constraint is f(w) ≤ 0, or f(w) = 0 if it is an equality.
type Constraint struct {
	Name     string
	Equality bool
	// Gradient sets g = ∇f(w) and returns f(w).
	Gradient func(w, g []float64) float64
}
