package conformance

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/optbench/problems"
	"example.com/optbench/random"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// The promises of a problem. Each is checked where the problem has the ability.
const (
	Start      Check = "start"      // it depends on the seed alone, and has a finite loss
	Gradient   Check = "gradient"   // against finite differences, the constraints' too
	Value      Check = "value"      // to the bit, that of the gradient's call
	Batches    Check = "batches"    // they average to the whole
	Hessian    Check = "Hessian"    // against finite differences
	Statistics Check = "statistics" // against per-sample gradients formed one by one
	Facts      Check = "facts"      // no point that is tried contradicts them
	Purity     Check = "purity"     // a call leaves w alone, and does not depend on those before it
	Precisions Check = "precisions" // float32 agrees with float64
)

// Problem checks a registered problem near its start. Choose settings that make it small.
func Problem(t testing.TB, kind, settings string, waived ...Check) {
	t.Helper()
	var p *subject
	if err := guarded(func() (err error) { p, err = newSubject(table{kind, settings}); return err }); err != nil {
		t.Errorf("%s cannot be built: %v", kind, err)
		return
	}
	runChecks(t, kind, []check{
		{Start, p.checkStart},
		{Gradient, p.everywhere(p.checkGradient)},
		{Value, p.inBoth(checkValue[float32], checkValue[float64])},
		{Batches, p.everywhere(p.checkBatches)},
		{Hessian, p.everywhere(p.checkHessian)},
		{Products, p.everywhere(p.checkProducts)},
		{Factors, p.everywhere(p.checkFactors)},
		{Statistics, p.everywhere(p.checkStatistics)},
		{Facts, p.checkFacts},
		{Purity, p.inBoth(checkPurity[float32], checkPurity[float64])},
		{Precisions, p.everywhere(p.checkPrecisions)},
		{NoAllocation, p.inBoth(checkAllocation[float32], checkAllocation[float64])},
	}, waived)
}

// A subject is a problem under test.
type subject struct {
	problems.Problem[float64]
	single problems.Problem[float32] // nil if there is none
	spec   results.Spec
	start  []float64
	// points lie off the start, where symmetry or a zero could hide a fault.
	points [][]float64
}

func newSubject(problem table) (*subject, error) {
	trial, err := trialOf(problem, table{kind: "gd"})
	if err != nil {
		return nil, err
	}
	p := &subject{spec: trial.Problem}
	if p.Problem, err = problems.New[float64](p.spec, problems.Env{}); err != nil {
		return nil, err
	}
	if p.spec.Params["precision"] != nil {
		if p.single, err = problems.New[float32](p.spec, problems.Env{}); err != nil {
			return nil, err
		}
	}
	if p.start, err = problems.Start(p.Problem, p.spec, 0); err != nil {
		return nil, err
	}
	stream := random.New("conformance points")
	for spread := 1.0; len(p.points) < 3 && spread > 1e-9; spread /= 4 {
		// Rounded to float32, so that both precisions see the same point.
		w := vec.Convert[float64](vec.Convert[float32](along(p.start, spread, stream.Normals(len(p.start), 1))))
		if loss, _ := function(p.Gradient).at(w); vec.Finite(loss) {
			p.points = append(p.points, w)
		}
	}
	if p.points == nil {
		return nil, errors.New("its loss is not finite anywhere near the start")
	}
	return p, nil
}

func (p *subject) everywhere(check func(w []float64) error) func() error {
	return func() error {
		for _, w := range p.points {
			if err := check(slices.Clone(w)); err != nil {
				return fmt.Errorf("at w = %.4g%s: %w", w[:min(len(w), 4)], map[bool]string{true: "…"}[len(w) > 4], err)
			}
		}
		return nil
	}
}

func (p *subject) inBoth(single func(problems.Problem[float32], []float32) error, double func(problems.Problem[float64], []float64) error) func() error {
	return p.everywhere(func(w []float64) error {
		if p.single != nil {
			if err := single(p.single, vec.Convert[float32](w)); err != nil {
				return fmt.Errorf("in float32: %w", err)
			}
		}
		return double(p.Problem, w)
	})
}

func (p *subject) checkStart() error {
	other, err := problems.New[float64](p.spec, problems.Env{})
	if err != nil {
		return err
	}
	if len(other.Start(1)) != len(p.start) || !slices.Equal(other.Start(0), p.Start(0)) {
		return errors.New("two instances give different starts for one seed")
	}
	loss, g := function(p.Gradient).at(p.start)
	if !vec.Finite(loss) || !vec.Finite(vec.Norm(g)) {
		return fmt.Errorf("the loss there is %g, and the gradient's norm %g", loss, vec.Norm(g))
	}
	if again, _ := function(other.Gradient).at(p.start); again != loss {
		return fmt.Errorf("two instances give the losses %v and %v there", loss, again)
	}
	return nil
}

func (p *subject) checkGradient(w []float64) error {
	for _, constraint := range problems.ConstraintsOf(p.Problem) {
		if err := function(constraint.Gradient).matchGradient(w); err != nil {
			return fmt.Errorf("constraint %s: %w", constraint.Name, err)
		}
	}
	return function(p.Gradient).matchGradient(w)
}

func (p *subject) checkHessian(w []float64) error {
	curved, ok := p.Problem.(problems.Curved[float64])
	if !ok {
		return nil
	}
	dim := len(w)
	h := mat.NewSymDense(dim, spoilt[float64](dim*dim))
	curved.Hessian(w, h)
	all := directions(dim)
	for i, v := range all {
		var product mat.VecDense
		product.MulVec(h, mat.NewVecDense(dim, v))
		if err := function(p.Gradient).matchProduct(w, v, product.RawVector().Data, mat.Norm(h, 2), v, all[(i+1)%2]); err != nil {
			return err
		}
	}
	return nil
}

func (p *subject) checkPrecisions(w []float64) error {
	if p.single == nil {
		return nil
	}
	const tolerance = 1e-3
	loss, g := function(p.Gradient).at(w)
	rough := spoilt[float32](len(w))
	if roughLoss := p.single.Gradient(vec.Convert[float32](w), rough); !near(roughLoss, loss, tolerance*(math.Abs(loss)+tolerance*vec.Norm(g))) {
		return fmt.Errorf("the loss is %g in float32 and %g in float64", roughLoss, loss)
	}
	if apart := vec.Norm(difference(vec.Convert[float64](rough), g)); !(apart <= tolerance*vec.Norm(g)) {
		return fmt.Errorf("gradients of norm %g are %g apart", vec.Norm(g), apart)
	}
	return nil
}
