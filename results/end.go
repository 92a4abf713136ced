package results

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
