package results

// Facts are what is proved about a problem. A zero or nil field is not known.
type Facts struct {
	Dim     int `json:"dim"`
	Samples int `json:"samples,omitempty"` // of a finite sum
	// Epsilon is the spacing of the problem's floating-point numbers at 1.
	Epsilon float64 `json:"epsilon"`

	Convex           bool    `json:"convex,omitempty"`
	Quadratic        bool    `json:"quadratic,omitempty"`
	Smoothness       float64 `json:"smoothness,omitempty"`        // L
	StrongConvexity  float64 `json:"strong_convexity,omitempty"`  // c
	HessianLipschitz float64 `json:"hessian_lipschitz,omitempty"` // L₂

	// Optimum is C*. Where it was solved for, the true one lies at most OptimumError below it, and the
	// true minimizer within MinimizerError of the one from which distances are measured.
	Optimum        *float64  `json:"optimum,omitempty"`
	OptimumError   float64   `json:"optimum_error,omitempty"`
	Minimizer      []float64 `json:"-"`
	MinimizerNorm  float64   `json:"minimizer_norm,omitempty"`
	MinimizerError float64   `json:"minimizer_error,omitempty"`

	// These hold for every term of a finite sum. SampleSmoothness is set only if each term is convex.
	SampleSmoothness      float64 `json:"sample_smoothness,omitempty"`
	SampleStrongConvexity float64 `json:"sample_strong_convexity,omitempty"`
	// Interpolation says that one point minimizes every term.
	Interpolation bool `json:"interpolation,omitempty"`
	// NoiseAtMinimizer is σ²(w*), the variance of the terms' gradients there.
	NoiseAtMinimizer *float64 `json:"noise_at_minimizer,omitempty"`

	// Chain marks Nesterov's worst-case quadratics: from 0, each gradient reaches one more coordinate.
	Chain bool `json:"chain,omitempty"`
	// Primal is p*, the least value of a constrained problem. It stands apart from Optimum because an
	// infeasible point may lie below it, so it defines no gap. With constraints, Convex also says that
	// every inequality is convex and every equality affine.
	Primal *float64 `json:"primal,omitempty"`
}

// The columns that some optimizers add to a trace, for checks and figures.
const (
	StepNorm    = "step_norm" // ‖wₖ − wₖ₋₁‖
	Violation   = "violation" // of the constraint that is broken most
	KKTResidual = "kkt_residual"
	Dual        = "dual" // the dual function at the current multipliers
)

// End describes the point where a trial ended. It is zero if that point is not finite.
type End struct {
	Norm  float64 `json:"norm,omitempty"`
	Point Column  `json:"point,omitempty"` // in a few dimensions only
	Class Class   `json:"class,omitempty"` // where a Hessian is affordable, and without constraints
	KKT   *KKT    `json:"kkt,omitempty"`
}

// A Class is what the gradient and the Hessian say of a point.
type Class string

// A Minimum is a local one, unless the problem is convex.
const (
	Minimum      Class = "minimum"
	Maximum      Class = "maximum"
	Saddle       Class = "saddle"
	Inconclusive Class = "inconclusive"
	NotCritical  Class = "not critical"
)

// KKT holds the Karush–Kuhn–Tucker conditions at a point.
type KKT struct {
	Residuals
	Constraints []string    `json:"constraints"`
	Multipliers Column      `json:"multipliers"` // one for each constraint
	Certificate Certificate `json:"certificate"`
	// DualityGap is C(w) minus the dual function at the multipliers, where that is known exactly. If the
	// dual function is −∞ there, DualUnbounded is set instead.
	DualityGap    *float64 `json:"duality_gap,omitempty"`
	DualUnbounded bool     `json:"dual_unbounded,omitempty"`
}

// Residuals say how far each of the four KKT conditions is from holding, in the maximum norm.
type Residuals struct {
	Stationarity    float64 `json:"stationarity"`     // ∇Λ = 0
	Feasibility     float64 `json:"feasibility"`      // h = 0 and f ≤ 0
	DualFeasibility float64 `json:"dual_feasibility"` // μ ≥ 0
	Complementarity float64 `json:"complementarity"`  // μf = 0
}

// Largest is the KKT residual.
func (r Residuals) Largest() float64 {
	return max(r.Stationarity, r.Feasibility, r.DualFeasibility, r.Complementarity)
}

// A Certificate is what the KKT conditions prove of a point.
type Certificate string

// Only in a convex problem is a KKT point known to be Optimal; in any other it may even be a maximum.
const (
	Optimal      Certificate = "optimal"
	KKTPoint     Certificate = "KKT point"
	NotCertified Certificate = "not certified"
)

// A Survey holds what figures need to know of a problem beyond its trials.
type Survey struct {
	Landscape *Landscape `json:"landscape,omitempty"`
	Noise     *Noise     `json:"noise,omitempty"`
}

// A Landscape samples a problem in one or two dimensions, on a grid that covers the trials' paths.
// The value at (X[i], Y[j]) has the index j·len(X) + i. In one dimension Y is empty.
type Landscape struct {
	X    Column `json:"x"`
	Y    Column `json:"y,omitempty"`
	Loss Column `json:"loss"`
	// Inequality is the largest fᵢ, so the inequalities hold where it is at most 0.
	Inequality Column   `json:"inequality,omitempty"`
	Equalities []Column `json:"equalities,omitempty"`
}

// Noise compares mini-batch gradients at the start with the full one. Each column has a number for
// each batch size, from Draws batches.
type Noise struct {
	Samples int `json:"samples"`
	Draws   int `json:"draws"`
	// SampleVariance is σ², the mean of ‖∇ℓᵢ − ∇C‖² over all terms.
	SampleVariance float64    `json:"sample_variance"`
	Batch          Column     `json:"batch"`
	Independent    NoiseCurve `json:"independent"` // rows drawn with replacement
	Shuffled       NoiseCurve `json:"shuffled"`    // and without
}

// A NoiseCurve holds ‖mean g − ∇C‖² and the mean of ‖g − ∇C‖². Without a bias, the first is about
// the second over the number of draws.
type NoiseCurve struct {
	SquaredBias Column `json:"squared_bias"`
	Variance    Column `json:"variance"`
}
