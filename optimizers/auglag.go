package optimizers

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/optbench/internal/params"
	"example.com/optbench/problems"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

const augLagKind = "augmented-lagrangian"

func init() {
	Register(augLagKind, "the method of multipliers, for constraints; an iteration is one inner solve", nil, newAugLag)
}

type augLagParams struct {
	Inner           innerSpec `json:"inner" default:"bfgs" help:"the method that minimizes the augmented Lagrangian, on its full gradient"`
	InnerIterations int       `json:"inner_iterations" default:"1000" range:"[1, 1e7]" help:"the most steps of one inner solve"`
	Penalty         float64   `json:"penalty" default:"10" range:"(0, 1e15]" help:"the first penalty r"`
	MaxPenalty      float64   `json:"max_penalty" default:"1e6" range:"(0, 1e15]" help:"r grows tenfold, up to this, whenever the multipliers settle too slowly"`
	Tolerance       float64   `json:"tolerance" default:"1e-6" range:"[0, inf)" help:"converged once no KKT residual is larger"`
}

func (p augLagParams) Validate() error {
	if p.Inner.Kind == augLagKind {
		return errors.New("inner must be a method without constraints, such as bfgs")
	}
	if p.Penalty > p.MaxPenalty {
		return fmt.Errorf("penalty = %g is above max_penalty = %g", p.Penalty, p.MaxPenalty)
	}
	if _, err := New[float64](results.Spec(p.Inner)); err != nil {
		return fmt.Errorf("inner: %w", err)
	}
	return nil
}

// Expanded fills in the inner method's defaults.
func (p augLagParams) Expanded() params.Values {
	inner, _ := json.Marshal(innerSpec{Kind: p.Inner.Kind, Params: kinds[p.Inner.Kind].Schema.Complete(p.Inner.Params)}) // valid JSON throughout
	return params.Values{"inner": inner}
}

var errKKT = &Stop{results.Converged, "the KKT residuals are within the tolerance"}

// w ← argmin C + (‖ν + rh‖² + ‖max(0, μ + rf)‖²)/2r
// ν ← ν + rh
// μ ← max(0, μ + rf)
func newAugLag(p augLagParams, run *Run[float64]) (Step, error) {
	constraints := run.Constraints()
	if len(constraints) == 0 {
		return nil, Skip("the problem has no constraints")
	}
	method, err := New[float64](results.Spec(p.Inner))
	if err != nil {
		return nil, err
	}
	run.Multipliers = make([]float64, len(constraints))
	a := &augmented{
		run: run, constraints: constraints, penalty: p.Penalty, shifted: make([]float64, len(constraints)),
		g: run.Vector(), normal: run.Vector(), probe: run.Vector(), ahead: run.Vector(),
	}
	// Each solve needs a new inner method, since what the last one learned is of another function.
	newInner := func() (*Run[float64], Step, error) {
		inner := NewRun[float64](a, run.W, results.Facts{Dim: len(run.W)}, run.Seed, results.Budget{Iterations: p.InnerIterations})
		step, err := inner.Begin(method)
		return inner, step, err
	}
	inner, _, err := newInner()
	if err != nil {
		return nil, Skip("the inner method cannot run: %v", err)
	}
	run.Reserve(inner.StateBytes())
	a.trace()

	lastChange := math.Inf(1)
	return func() error {
		if run.Gradient(run.W, a.g); a.residuals().Largest() <= p.Tolerance {
			return errKKT
		}
		inner, step, err := newInner()
		if err == nil {
			err = a.minimize(step, p.InnerIterations, p.Tolerance/100)
		}
		if err != nil {
			return err
		}
		copy(run.W, inner.Reported())
		change := a.updateMultipliers() / a.penalty
		if change > lastChange/4 {
			a.penalty = min(10*a.penalty, p.MaxPenalty)
		}
		lastChange = change
		return nil
	}, nil
}

// augmented is the problem that the inner method sees.
type augmented struct {
	run                     *Run[float64]
	constraints             []problems.Constraint
	penalty                 float64
	shifted                 []float64 // ν + rh and max(0, μ + rf), at the last point
	slope                   float64   // the norm of the gradient there
	g, normal, probe, ahead []float64
}

func (a *augmented) Start(int) []float64 { return a.run.W }

func (a *augmented) Gradient(w, g []float64) float64 {
	value := a.run.Gradient(w, g)
	for i, constraint := range a.constraints {
		f, multiplier := constraint.Gradient(w, a.normal), a.run.Multipliers[i]
		if a.shifted[i] = multiplier + float64(a.penalty*f); !constraint.Equality && a.shifted[i] < 0 {
			a.shifted[i], f = 0, -multiplier/a.penalty
		}
		// This differs from the formula above by a constant, and loses no digits to a large multiplier.
		value += float64(f * (multiplier + a.shifted[i]) / 2)
		vec.Axpy(g, a.shifted[i], a.normal)
	}
	a.slope = vec.Norm(g)
	return value
}

// Hessian is that of the Lagrangian at the shifted multipliers, plus r∇f∇fᵀ for each active constraint.
// Constraints give no second derivatives, so the first part is a difference of gradients.
func (a *augmented) Hessian(w []float64, h *mat.SymDense) {
	a.Gradient(w, a.g)
	for j := range w {
		copy(a.probe, w)
		a.probe[j] += float64(0x1p-26 * max(1, math.Abs(w[j])))
		a.run.Gradient(a.probe, a.ahead)
		for i, constraint := range a.constraints {
			constraint.Gradient(a.probe, a.normal)
			vec.Axpy(a.ahead, a.shifted[i], a.normal)
		}
		for i := range j + 1 {
			h.SetSym(i, j, (a.ahead[i]-a.g[i])/(a.probe[j]-w[j]))
		}
	}
	raw := h.RawSymmetric()
	for i, constraint := range a.constraints {
		if constraint.Equality || a.shifted[i] > 0 {
			constraint.Gradient(w, a.normal)
			for j, entry := range a.normal {
				vec.Axpy(raw.Data[j*raw.Stride:][j:len(w)], a.penalty*entry, a.normal[j:])
			}
		}
	}
}

// minimize takes inner steps until they stop, or the gradient is small or not finite.
func (a *augmented) minimize(step Step, steps int, tolerance float64) error {
	for range steps {
		err := step()
		if _, stopped := errors.AsType[*Stop](err); stopped || err == nil && !(a.slope > tolerance) {
			break
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// updateMultipliers returns the largest change.
func (a *augmented) updateMultipliers() (change float64) {
	a.Gradient(a.run.W, a.g)
	for i, next := range a.shifted {
		change = max(change, math.Abs(next-a.run.Multipliers[i]))
	}
	copy(a.run.Multipliers, a.shifted)
	return change
}

// residuals expects ∇C in g.
func (a *augmented) residuals() results.Residuals {
	return problems.KKTResiduals(a.constraints, a.run.W, a.run.Multipliers, a.g, a.normal)
}

// trace adds columns that go to the problem itself, because their work must not be counted.
func (a *augmented) trace() {
	uncounted := func() results.Residuals {
		a.run.problem.Gradient(a.run.W, a.g)
		return a.residuals()
	}
	a.run.Trace(results.Violation, func() float64 { return uncounted().Feasibility })
	a.run.Trace(results.KKTResidual, func() float64 { return uncounted().Largest() })
	a.run.Trace("penalty", func() float64 { return a.penalty })
	if dualizer, ok := a.run.problem.(problems.Dualizer); ok {
		a.run.Trace(results.Dual, func() float64 { return dualizer.Dual(a.run.Multipliers) })
	}
}

// An innerSpec is written as a kind, or as a table with a kind and its parameters.
type innerSpec results.Spec

func (innerSpec) Describe() string { return `a kind, or a table such as { kind = "gd", lr = 0.01 }` }

func (s *innerSpec) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, &s.Kind) == nil {
		return nil
	}
	return json.Unmarshal(text, (*results.Spec)(s))
}

func (s innerSpec) MarshalJSON() ([]byte, error) {
	if len(s.Params) == 0 {
		return json.Marshal(s.Kind)
	}
	flat := maps.Clone(s.Params)
	flat["kind"] = params.Text(s.Kind)
	return json.Marshal(flat)
}
