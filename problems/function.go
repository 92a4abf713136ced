package problems

import "slices"

// A Function is a problem given by a start and a gradient alone.
type Function struct {
	// From is w₀, for every seed.
	From []float64
	// Evaluate sets g = ∇C(w) and returns C(w).
	Evaluate func(w, g []float64) float64
}

// Start implements [Problem].
func (f Function) Start(int) []float64 { return slices.Clone(f.From) }

// Gradient implements [Problem].
func (f Function) Gradient(w, g []float64) float64 { return f.Evaluate(w, g) }

// RegisterFunction adds a kind in float64 from its start and gradient alone; call it from init. Trials
// may call gradient at the same time. For parameters, [Register] a constructor that returns a [Function].
func RegisterFunction(name, help string, start []float64, gradient func(w, g []float64) float64) {
	Register(name, help, nil, func(struct{}, Env) (Problem[float64], error) { return Function{start, gradient}, nil })
}
