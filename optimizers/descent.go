package optimizers

import "example.com/optbench/vec"

// ToleranceParam ends a method that sees the full gradient.
type ToleranceParam struct {
	Tolerance float64 `json:"tolerance" default:"1e-8" range:"[0, inf)" help:"converged once no entry of the full gradient is larger"`
}

// SearchParams are those of a quasi-Newton method on the full gradient.
type SearchParams struct {
	ToleranceParam
	LineSearch string `json:"line_search" default:"wolfe" choices:"wolfe,armijo" help:"the weak Wolfe conditions, or backtracking alone"`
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
	loss, step     float64
	g, trial, next []T // ∇C(W), a trial point, and the gradient there
	level          int // steps in a row that left the loss unchanged
}

// maxLevelSteps ends a method whose decrease is lost in rounding. A few such steps are worth taking,
// since the gradient still shrinks.
const maxLevelSteps = 10

// NewDescent adds the column step to the trace.
func NewDescent[T vec.Float](run *Run[T], search LineSearch, tolerance float64) *Descent[T] {
	d := &Descent[T]{run: run, search: search, tolerance: tolerance, g: run.Vector(), trial: run.Vector(), next: run.Vector()}
	run.Trace("step", func() float64 { return d.step })
	return d
}

// Gradient returns ∇C(W), which only the first call has to compute, or the reason to stop.
func (d *Descent[T]) Gradient() ([]T, error) {
	if !d.started {
		d.loss, d.started = d.run.Gradient(d.run.W, d.g), true
	}
	switch {
	case vec.Finite(d.loss) && vec.Within(d.g, d.tolerance):
		return nil, ErrConverged
	case d.level >= maxLevelSteps:
		return nil, ErrStalled
	}
	return d.g, nil
}

// FirstStep is the step to try along p: 1, or at most a unit length if p is not yet scaled by curvature.
func FirstStep[T vec.Float](p []T, scaled bool) float64 {
	if scaled {
		return 1
	}
	return min(1, 1/vec.Norm(p))
}

// Along searches along p from the step t, and moves W. Unless they are nil, it sets s to the move and
// y to the gradient's change.
func (d *Descent[T]) Along(p []T, t float64, s, y []T) error {
	w, slope, loss := d.run.W, vec.Dot(d.g, p), 0.0
	if !(slope < 0) {
		return ErrStalled
	}
	step, _, ok := d.search.Find(func(t float64) (float64, float64) {
		vec.AddScaled(d.trial, w, t, p)
		loss = d.run.Gradient(d.trial, d.next)
		d.run.retrying = true
		return loss, vec.Dot(d.next, p)
	}, d.loss, slope, t)
	d.run.retrying = false
	if !ok {
		return ErrStalled
	}
	if s != nil {
		vec.Sub(s, d.trial, w)
		vec.Sub(y, d.next, d.g)
	}
	if d.level++; loss < d.loss {
		d.level = 0
	}
	copy(w, d.trial)
	d.loss, d.step, d.g, d.next = loss, step, d.next, d.g
	return nil
}
