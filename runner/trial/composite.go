package trial

import (
	"fmt"
	"math"

	"example.com/optbench/optimizers"
	"example.com/optbench/problems"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

const (
	maxCoordinateDim   = 1000 // where each iteration forms a Hessian
	maxCoordinateSteps = 200
	// maxUnaskedGradients, times samples × variables, keeps first-order steps to a few seconds likewise.
	maxUnaskedGradients = 2e10
)

// A compositeSolve minimizes a convex F = f + h in float64, and certifies the result by the duality gap
// or by strong convexity, whichever proves more.
type compositeSolve struct {
	problem problems.Problem[float64]
	prox    problems.Prox[float64]
	facts   results.Facts
	floor   float64
	w, g    []float64

	optimum, bound, norm float64 // F(w), how far that may be above F*, and the shortest subgradient's norm
	solved               bool
}

func solveComposite(facts *results.Facts, trial results.Trial, env problems.Env) error {
	problem, err := problems.New[float64](trial.Problem, env)
	if err != nil {
		return err
	}
	defer closeProblem(problem)
	s := &compositeSolve{problem: problem, facts: *facts, floor: problems.Floor(problems.FactsOf(problem)), w: vec.Convert[float64](problem.Start(0)), g: vec.New[float64](facts.Dim)}
	if s.prox, err = problems.ProxOf(problem, trial.Problem, facts.Dim); err != nil {
		return err
	}
	steps := maxSolveSteps
	if trial.Target.Gap == nil {
		if !s.promising(1) {
			return nil
		}
		steps = min(steps, int(maxUnaskedGradients/(float64(max(1, facts.Samples))*float64(facts.Dim))))
	}
	s.facts.Convex = true // strong convexity says so too
	s.prox.Project(s.w)
	s.certify()
	if _, columns := problem.(problems.LinearColumns[float64]); columns || facts.Dim <= maxCoordinateDim {
		s.improve("coordinate-descent", results.Params{"tolerance": []byte("0"), "refresh": []byte("1")}, maxCoordinateSteps, 1)
	}
	s.improve("projected-lbfgs", results.Params{"tolerance": []byte("0")}, steps, 50)
	s.improve("fista", results.Params{"restart": []byte(`"gradient"`)}, steps, 50)
	certified, err := certifies(s.bound, s.optimum, trial.Target)
	if certified {
		facts.Optimum, facts.OptimumError, facts.Minimizer = &s.optimum, s.bound, s.w
		if c := facts.StrongConvexity; c > 0 {
			facts.MinimizerError = s.norm / c
		}
	}
	if err != nil && !s.promising(2) {
		return fmt.Errorf("%w; l1, l2, or both lower and upper would help", err)
	}
	return err
}

// promising reports whether the certificate falls to 0 as w nears a minimizer. A box ensures that if each
// coordinate has two finite bounds, and often brings it about with one.
func (s *compositeSolve) promising(bounds int) bool {
	held := s.prox.Bounded()
	for j := range s.prox.Lower {
		lower, upper := vec.Finite(s.prox.Lower[j]), vec.Finite(s.prox.Upper[j])
		held = held && (lower && upper || bounds == 1 && (lower || upper))
	}
	return s.facts.StrongConvexity > 0 || s.prox.L1 > 0 && vec.Finite(s.floor) || held
}

// certifyFromInside is for a box with open sides, where the dual value is −∞ if rounding tips a slope
// towards one. A point a little nearer to those sides has slopes that tip away from them, at least where
// no feature is negative, and the dual value of any point is a lower bound.
func (s *compositeSolve) certifyFromInside() {
	v, size := vec.New[float64](len(s.w)), max(1, vec.Norm(s.w))
	for shift := 1e-16; shift < 1e-9; shift *= 10 {
		for j, x := range s.w {
			switch lower, upper := s.prox.Interval(j); {
			case vec.Finite(lower) == vec.Finite(upper):
				v[j] = x
			case vec.Finite(lower):
				v[j] = x + float64(shift*size)
			default:
				v[j] = x - float64(shift*size)
			}
		}
		smooth := s.problem.Gradient(v, s.g)
		if bound := s.optimum - (smooth + s.prox.Value(v)) + s.prox.DualityGap(v, s.g, smooth-s.floor); bound < s.bound {
			s.bound = max(0, bound)
		}
	}
}

// certify uses F(w) − F* ≤ ‖s‖²/2c and ‖w − w*‖ ≤ ‖s‖/c for any subgradient s.
func (s *compositeSolve) certify() {
	smooth := s.problem.Gradient(s.w, s.g)
	s.optimum, s.bound = smooth+s.prox.Value(s.w), s.prox.DualityGap(s.w, s.g, smooth-s.floor)
	s.prox.Subgradient(s.g, s.w, s.g)
	if s.norm = vec.Norm(s.g); s.facts.StrongConvexity > 0 {
		s.bound = min(s.bound, s.norm*s.norm/(2*s.facts.StrongConvexity))
	}
}

// improve runs a method from w until the certificate is down to rounding, and looks at that every so many
// steps. It does nothing if the method is skipped, or an earlier one has left little to gain.
func (s *compositeSolve) improve(kind string, settings results.Params, steps, every int) {
	if s.solved {
		return
	}
	method, err := optimizers.Bundled[float64](results.Spec{Kind: kind, Params: settings})
	if err != nil {
		panic(err) // the settings are ours
	}
	step, err := optimizers.NewRun(s.problem, s.w, s.facts, 0, results.Budget{}).Impose(s.prox).Begin(method)
	if err != nil {
		return
	}
	for k := 1; err == nil && k <= steps && !s.exact(); k++ {
		if err = step(); err != nil || k%every == 0 || k == steps {
			s.certify()
		}
	}
	if s.prox.Bounded() && !s.promising(2) {
		s.certifyFromInside()
	}
	s.solved = s.bound <= maxOptimumError/100*math.Abs(s.optimum)
}

// exact asks for the minimizer too where strong convexity certifies it, since distances are measured from it.
func (s *compositeSolve) exact() bool {
	const rounding = 1e-14
	c := s.facts.StrongConvexity
	return s.bound <= rounding*math.Abs(s.optimum) && (c == 0 || s.norm/c <= 100*rounding*vec.Norm(s.w))
}

// countNonzeros settles who measures that metric. The runner does on a composite problem, unless the
// problem has its own of that name.
