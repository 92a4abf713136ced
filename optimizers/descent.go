package optimizers

import (
	"math"

	"example.com/optbench/vec"
)

// ToleranceParam ends a method that sees the full gradient.
type ToleranceParam struct {
	Tolerance float64 `json:"tolerance" default:"1e-8" range:"[0, inf)" help:"converged once no entry of the full gradient is larger"`
}

// SearchParams are those of a quasi-Newton method on the full gradient.
type SearchParams struct {
	ToleranceParam
	LineSearch string `json:"line_search" default:"wolfe" choices:"wolfe,armijo" tune:"[wolfe, armijo]" help:"the weak Wolfe conditions, or backtracking alone"`
}

// Search returns the line search that the parameters name.
func (p SearchParams) Search() LineSearch {
	if p.LineSearch == "armijo" {
		return Armijo
	}
	return Wolfe
}

// A Descent moves Run.W downhill on the whole objective, one line search at a time.
type Descent[T vec.Float] struct {
	run       *Run[T]
	search    LineSearch
	tolerance float64

	started        bool
	loss, lastLoss float64
	step           float64
	g, trial, next []T // ∇C(W), a trial point, and the gradient there

	leastLoss, leastNorm float64
	level                int     // steps in a row that lowered neither
	restartLoss          float64 // the loss at the start, or at the last restart
}

// MaxLevelSteps ends a method that only wanders within the rounding error. L-BFGS solves 253
// problems with 3, 261 with this, and 263 with 30.
const MaxLevelSteps = 10

// NewDescent adds the column step to the trace. It raises the search's Noise to suit the precision.
func NewDescent[T vec.Float](run *Run[T], search LineSearch, tolerance float64) *Descent[T] {
	search.Noise = max(search.Noise, LossNoise[T]())
	d := &Descent[T]{run: run, search: search, tolerance: tolerance, g: run.Vector(), trial: run.Vector(), next: run.Vector()}
	run.Trace("step", func() float64 { return d.step })
	return d
}

// Gradient returns ∇C(W), which only the first call has to compute. The error is ErrConverged or nil.
func (d *Descent[T]) Gradient() ([]T, error) {
	if !d.started {
		d.loss, d.started = d.run.Gradient(d.run.W, d.g), true
		d.lastLoss, d.leastLoss, d.restartLoss, d.leastNorm = d.loss, d.loss, d.loss, math.Inf(1)
	}
	if vec.Finite(d.loss) && vec.Within(d.g, d.tolerance) {
		return d.g, ErrConverged
	}
	return d.g, nil
}

// Loss is C(W).
func (d *Descent[T]) Loss() float64 { return d.loss }

// Gain is how far the last step lowered the loss.
func (d *Descent[T]) Gain() float64 { return d.lastLoss - d.loss }

// Step is the last one that a search accepted, or 0.
func (d *Descent[T]) Step() float64 { return d.step }

// FirstStep is the step to try along p: 1 if p is scaled by curvature. Otherwise it is at most a unit
// length, and expects to gain no more than the whole loss. A unit length can throw a small parameter
// onto a plateau: without the second limit, BFGS solves 92 of the 100 curve fits and not 99.
func (d *Descent[T]) FirstStep(p []T, scaled bool) float64 {
	if scaled {
		return 1
	}
	return d.stepToGain(d.loss, p, min(1, 1/vec.Norm(p)))
}

// StepLikeLast is the step along p, of at most 1, that expects to gain what the last one did. The
// factor 1.01 lets it return to 1 (Nocedal and Wright, equation 3.60).
func (d *Descent[T]) StepLikeLast(p []T) float64 {
	if !d.fellFrom(d.lastLoss) {
		return 1
	}
	return d.stepToGain(1.01*(d.lastLoss-d.loss), p, 1)
}

// stepToGain shortens t to the minimum of the parabola along p that gains so much.
func (d *Descent[T]) stepToGain(gain float64, p []T, t float64) float64 {
	if gain <= 0 || d.search.Curvature == 0 { // backtracking could not undo a wrong guess
		return t
	}
	return min(t, max(-2*gain/vec.Dot(d.g, p), leastShare*t))
}

// Along searches along p from the step t, and moves W. Unless they are nil, it sets s to the move and
// y to the gradient's change. If it can make no progress it changes nothing, and returns ErrStalled.
func (d *Descent[T]) Along(p []T, t float64, s, y []T) error {
	w, slope, loss := d.run.W, vec.Dot(d.g, p), 0.0
	if !(slope < 0) || d.level >= MaxLevelSteps {
		return ErrStalled
	}
	step, _, ok := d.search.Find(func(t float64) (float64, float64) {
		vec.AddScaled(d.trial, w, t, p)
		loss = d.run.Gradient(d.trial, d.next)
		d.run.Retrying(true)
		return loss, vec.Dot(d.next, p)
	}, d.loss, slope, t)
	d.run.Retrying(false)
	if !ok {
		return ErrStalled
	}
	if s != nil {
		vec.Sub(s, d.trial, w)
		vec.Sub(y, d.next, d.g)
	}
	copy(w, d.trial)
	d.lastLoss, d.loss, d.step, d.g, d.next = d.loss, loss, step, d.next, d.g
	d.countLevelSteps()
	return nil
}

// countLevelSteps takes a smaller gradient for progress too, since rounding may hide that of the loss.
func (d *Descent[T]) countLevelSteps() {
	if d.fellFrom(d.leastLoss) {
		d.leastNorm = math.Inf(1)
	}
	if d.loss < d.leastLoss {
		d.level, d.leastLoss = 0, d.loss
	} else if norm := vec.Norm(d.g); norm < d.leastNorm {
		d.level, d.leastNorm = 0, norm
	} else {
		d.level++
	}
}

// fellFrom reports whether the loss lies below an earlier one by more than its noise.
func (d *Descent[T]) fellFrom(earlier float64) bool {
	return earlier-d.loss > d.search.Noise*math.Abs(d.loss)
}

// Restart is for a method whose search has stalled. It reports whether to forget what the method has
// learned and search along −g, which is worth it only if the loss has fallen since the last restart.
// Without it, L-BFGS solves 256 problems and not 261.
func (d *Descent[T]) Restart() bool {
	if !d.fellFrom(d.restartLoss) {
		return false
	}
	d.restartLoss, d.level = d.loss, 0
	return true
}
