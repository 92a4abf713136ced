package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/optbench/problems"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

func (p *subject) checkFacts() error {
	known, ok := p.Problem.(problems.Known)
	if !ok {
		return nil
	}
	facts := known.Facts()
	if n := len(facts.Minimizer); n > 0 && n != len(p.start) {
		return fmt.Errorf("the minimizer has %d coordinates, and the start %d", n, len(p.start))
	}
	return cmp.Or(p.checkMinimizer(facts), p.checkChain(facts), p.everywhere(func(w []float64) error {
		return cmp.Or(checkCurvature(p.Gradient, w, facts), p.checkTerms(w, facts), p.checkAgainstStart(w, facts))
	})())
}

func checkCurvature(f function, w []float64, facts results.Facts) error {
	least, greatest, slack := f.curvature(w)
	switch L, c := facts.Smoothness, facts.StrongConvexity; {
	case L > 0 && max(-least, greatest) > L+slack:
		return fmt.Errorf("the smoothness is stated as %.10g, but the curvature reaches %.10g", L, max(-least, greatest))
	case c > 0 && least < c-slack:
		return fmt.Errorf("the strong convexity is stated as %.10g, but the curvature falls to %.10g", c, least)
	case facts.Convex && least < -slack:
		return fmt.Errorf("it is stated to be convex, but the curvature falls to %.10g", least)
	}
	return nil
}

func (p *subject) checkTerms(w []float64, facts results.Facts) error {
	sum, ok := p.Problem.(problems.FiniteSum[float64])
	if !ok || facts.SampleSmoothness == 0 && facts.SampleStrongConvexity == 0 {
		return nil
	}
	const mostTerms = 200
	ofTerm := results.Facts{Convex: true, Smoothness: facts.SampleSmoothness, StrongConvexity: facts.SampleStrongConvexity}
	for row := range int32(min(sum.Samples(), mostTerms)) {
		if err := checkCurvature(batch(sum, row), w, ofTerm); err != nil {
			return fmt.Errorf("sample %d: %w", row, err)
		}
	}
	return nil
}

// checkAgainstStart tests the facts that take two points.
func (p *subject) checkAgainstStart(w []float64, facts results.Facts) error {
	loss, g := function(p.Gradient).at(w)
	startLoss, startG := function(p.Gradient).at(p.start)
	move := difference(w, p.start)
	slack := rounding * (math.Abs(loss) + math.Abs(startLoss) + vec.Norm(g)*vec.Norm(move))
	if facts.Optimum != nil && loss < *facts.Optimum-facts.OptimumError-slack {
		return fmt.Errorf("the optimum is stated as %.10g, but the loss is %.10g", *facts.Optimum, loss)
	}
	// The trapezoid rule is exact for a quadratic's slope.
	if facts.Quadratic && !near(loss-startLoss, (vec.Dot(g, move)+vec.Dot(startG, move))/2, slack) {
		return errors.New("it is stated to be quadratic, but its gradient is not linear")
	}
	if curved, ok := p.Problem.(problems.Curved[float64]); ok && facts.HessianLipschitz > 0 {
		h := mat.NewSymDense(len(w), nil)
		curved.Hessian(p.start, h)
		var linear mat.VecDense
		linear.MulVec(h, mat.NewVecDense(len(w), move))
		// ‖∇C(w) − ∇C(w₀) − ∇²C(w₀)(w − w₀)‖ ≤ L₂‖w − w₀‖²/2
		remainder := vec.Norm(difference(difference(g, startG), linear.RawVector().Data))
		if needed := 2 * (remainder - rounding*vec.Norm(g)) / vec.Dot(move, move); needed > facts.HessianLipschitz {
			return fmt.Errorf("the Hessian's Lipschitz constant is stated as %.10g, but must be at least %.10g", facts.HessianLipschitz, needed)
		}
	}
	return nil
}

func (p *subject) checkMinimizer(facts results.Facts) error {
	if facts.Minimizer == nil {
		return nil
	}
	const tolerance = 1e-6 // published minimizers have few digits
	w := slices.Clone(facts.Minimizer)
	loss, g := function(p.Gradient).at(w)
	if least := cmp.Or(facts.Optimum, facts.Primal); least != nil && !near(loss, *least, facts.OptimumError+tolerance*max(1, math.Abs(loss))) {
		return fmt.Errorf("the least loss is stated as %.10g, but that of the minimizer is %.10g", *least, loss)
	}
	if constraints := problems.ConstraintsOf(p.Problem); constraints != nil {
		return checkFeasible(constraints, w, tolerance)
	}
	_, greatest, _ := function(p.Gradient).curvature(w)
	slack := max(1, greatest) * (facts.MinimizerError + tolerance*max(1, vec.Norm(w)))
	if !(vec.Norm(g) <= slack) {
		return fmt.Errorf("the gradient at the stated minimizer has the norm %.3g", vec.Norm(g))
	}
	sum, ok := p.Problem.(problems.FiniteSum[float64])
	if !ok {
		return nil
	}
	noise := 0.0
	for row := range int32(sum.Samples()) {
		_, g := batch(sum, row).at(w)
		noise += vec.Dot(g, g) / float64(sum.Samples())
	}
	if facts.Interpolation && math.Sqrt(noise) > slack {
		return fmt.Errorf("one point is stated to minimize every term, but their gradients' variance there is %.3g", noise)
	}
	if stated := facts.NoiseAtMinimizer; stated != nil && !near(math.Sqrt(*stated), math.Sqrt(noise), slack) {
		return fmt.Errorf("the noise at the minimizer is stated as %.10g, but is %.10g", *stated, noise)
	}
	return nil
}

func checkFeasible(constraints []problems.Constraint, w []float64, tolerance float64) error {
	for _, constraint := range constraints {
		if value, _ := function(constraint.Gradient).at(w); !(value <= tolerance) || constraint.Equality && value < -tolerance {
			return fmt.Errorf("the constraint %s is broken by %.3g", constraint.Name, math.Abs(value))
		}
	}
	return nil
}

func (p *subject) checkChain(facts results.Facts) error {
	w := make([]float64, len(p.start))
	for k := 0; facts.Chain && k < len(w); k++ {
		if _, g := function(p.Gradient).at(w); !vec.Within(g[k+1:], 0) {
			return fmt.Errorf("it is stated to be a chain, but %d coordinates give a gradient in more than %d", k, k+1)
		}
		w[k] = 1
	}
	return nil
}
