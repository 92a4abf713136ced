package optimizers

import (
	"math"

	"example.com/optbench/vec"
)

// A LineSearch picks a step t along a line φ(t) = C(w + tp). It sees only scalars.
type LineSearch struct {
	// Curvature is c₂ in the condition φ′(t) ≥ c₂φ′(0). If it is 0 the search only backtracks.
	Curvature float64
	Trials    int
}

// The searches of the deterministic methods, and that of the stochastic ones, for which a fresh batch
// is worth more than an eleventh halving.
var (
	Wolfe       = LineSearch{Curvature: 0.9, Trials: 60}
	Armijo      = LineSearch{Trials: 60}
	BatchArmijo = LineSearch{Trials: 11}
)

// sufficientDecrease is c₁ in Armijo's condition φ(t) ≤ φ(0) + c₁tφ′(0).
const sufficientDecrease = 1e-4

// Find tries t first, then doubles or bisects. The step that it accepts is the last one that it tried.
// A trial whose value or slope is not finite was too long.
func (s LineSearch) Find(phi func(t float64) (value, slope float64), value, slope, t float64) (step float64, rejected int, ok bool) {
	short, long := 0.0, math.Inf(1)
	for trial := range s.Trials {
		v, d := phi(t)
		switch {
		case !vec.Finite(v) || !vec.Finite(d) || v > value+float64(sufficientDecrease*t*slope):
			long = t
		case s.Curvature > 0 && d < s.Curvature*slope:
			short = t
		default:
			return t, trial, true
		}
		if t = (short + long) / 2; math.IsInf(long, 1) {
			t = 2 * short
		}
	}
	return 0, s.Trials, false
}
