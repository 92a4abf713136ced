package methods

import "example.com/optbench/problems"

func init() {
	problems.RegisterFunction("booth", "Booth's function, least at (1, 3)", []float64{-8, -8}, booth)
}

// C(w) = (w₀ + 2w₁ − 7)² + (2w₀ + w₁ − 5)²
func booth(w, g []float64) float64 {
	a, b := w[0]+2*w[1]-7, 2*w[0]+w[1]-5
	g[0], g[1] = 2*a+4*b, 4*a+2*b
	return float64(a*a) + float64(b*b) // the conversions keep every CPU's rounding alike
}
