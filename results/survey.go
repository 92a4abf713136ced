package results

// A Survey holds what figures need to know of a problem beyond its trials.
type Survey struct {
	Landscape *Landscape `json:"landscape,omitempty"`
	Noise     *Noise     `json:"noise,omitempty"`
}

// A Landscape samples a problem in one or two dimensions, on a grid that covers the trials' paths.
// The value at (X[i], Y[j]) has the index j·len(X) + i. In one dimension Y is empty.
type Landscape struct {
	X    Column `json:"x"`
	Y    Column `json:"y,omitempty"`
	Loss Column `json:"loss"`
	// Inequality is the largest fᵢ, so the inequalities hold where it is at most 0.
	Inequality Column   `json:"inequality,omitempty"`
	Equalities []Column `json:"equalities,omitempty"`
}

// Noise compares mini-batch gradients at the start with the full one. Each column has a number for
// each batch size, from Draws batches.
type Noise struct {
	Samples int `json:"samples"`
	Draws   int `json:"draws"`
	// SampleVariance is σ², the mean of ‖∇ℓᵢ − ∇C‖² over all terms.
	SampleVariance float64    `json:"sample_variance"`
	Batch          Column     `json:"batch"`
	Independent    NoiseCurve `json:"independent"` // rows drawn with replacement
	Shuffled       NoiseCurve `json:"shuffled"`    // and without
}

// A NoiseCurve holds ‖mean g − ∇C‖² and the mean of ‖g − ∇C‖². Without a bias, the first is about
// the second over the number of draws.
type NoiseCurve struct {
	SquaredBias Column `json:"squared_bias"`
	Variance    Column `json:"variance"`
}
