package conformance

import (
	"gonum.org/v1/gonum/mat"

	"example.com/optbench/problems"
	"example.com/optbench/random"
	"example.com/optbench/vec"
)

// A level has every ability, and gives one loss and one gradient wherever it is asked.
type level struct {
	loss, slope float64
	samples     int
	constraints []problems.Constraint
}

// levels returns one for each sort of method: for plain functions, for sums, for batches that must
// leave samples out, and for constraints.
func levels(loss, slope float64) []level {
	slack := problems.Constraint{Name: "slack", Gradient: level{loss: -1}.Gradient}
	return []level{{loss, slope, 1, nil}, {loss, slope, 2, nil}, {loss, slope, 300, nil}, {loss, slope, 1, []problems.Constraint{slack}}}
}

func (l level) Gradient(_, g []float64) float64 {
	for i := range g {
		g[i] = l.slope
	}
	return l.loss
}

func (l level) Hessian(_ []float64, h *mat.SymDense) {
	h.Zero()
	for i := range h.SymmetricDim() {
		h.SetSym(i, i, 1)
	}
}

func (l level) Start(int) []float64                                       { return make([]float64, 3) }
func (l level) Samples() int                                              { return l.samples }
func (l level) BatchGradient(w []float64, _ []int32, g []float64) float64 { return l.Gradient(w, g) }
func (l level) BatchValue([]float64, []int32) float64                     { return l.loss }
func (l level) KeepGradient(w []float64, _ []int32, g []float64) float64  { return l.Gradient(w, g) }
func (l level) KeptSquares() float64                                      { return l.slope }
func (l level) KeptProjections([]float64, float64) float64                { return l.slope }
func (l level) Forget()                                                   {}
func (l level) Penalty() float64                                          { return 0 }
func (l level) Constraints() []problems.Constraint                        { return l.constraints }

// Tensors makes a level one hidden matrix, so that a method that skips plain vectors can be tried on it.
func (l level) Tensors() []problems.Tensor {
	return []problems.Tensor{{Name: "w", Role: problems.Matrix, Shape: []int{1, len(l.Start(0))}}}
}

// A level is one dense layer, with the identity for its factors.

func (l level) Expand(w []float64, _ []int32, g []float64) float64 { return l.Gradient(w, g) }
func (l level) ExpansionBytes(int) int                             { return 0 }
func (l level) HessianProduct(v, hv []float64)                     { copy(hv, v) }
func (l level) GaussNewtonProduct(v, gv []float64)                 { copy(gv, v) }
func (l level) DenseLayers() []problems.DenseLayer                 { return []problems.DenseLayer{l.Tensors()} }

func (l level) UpdateFactors(a, s []vec.Matrix[float64], _ float64, _ *random.Stream) {
	for _, factor := range []vec.Matrix[float64]{a[0], s[0]} {
		for i := range factor.Rows() {
			factor.Set(i, i, 1)
		}
	}
}
