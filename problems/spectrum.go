package problems

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// A spectrum holds proved bounds on a design X with N rows. Step rules such as 1/L use them, so
// they are rounded outward, far more coarsely than the eigenvalue solver varies between CPUs.
type spectrum struct {
	smallest, largest float64 // enclose the eigenvalues of XᵀX/N
	rowSquare         float64 // at least every ‖xᵢ‖²
}

const (
	maxEigenDim  = 1024 // eigenvalues take about a second here
	constantBits = 33
)

// spectrumOf bounds the training rows.
func spectrumOf(env Env, data *Data, intercept bool) spectrum {
	s, _ := Shared(env, designKey{data.Train, intercept}, func() (spectrum, error) { // cannot fail
		return newSpectrum(wideDesign(env, data.Train, intercept)), nil
	})
	return s
}

// facts returns the constants of the mean of f(xᵢ·w) + (l2/2)‖w‖², where 0 ≤ f″ ≤ curvature.
func (s spectrum) facts(curvature, l2 float64) results.Facts {
	facts := results.Facts{Convex: true, StrongConvexity: l2, SampleStrongConvexity: l2}
	if !math.IsInf(s.largest+s.rowSquare, 1) {
		facts.Smoothness = roundUp(float64(curvature*s.largest) + l2)
		facts.SampleSmoothness = roundUp(float64(curvature*s.rowSquare) + l2)
	}
	return facts
}

// newSpectrum may overwrite x.
func newSpectrum(x *design[float64]) spectrum {
	n := len(x.all)
	trace := vec.Sum(x.squares) / float64(n)
	if trace > math.MaxFloat32*math.MaxFloat32 {
		return spectrum{0, math.Inf(1), math.Inf(1)}
	}
	// Summing the Gram matrix moves an eigenvalue by at most about (n + dim)·ε·trace, and the solver,
	// which is backward stable, by a small multiple of dim·ε·trace.
	slack := float64(float64(n+16*x.dim) * 0x1p-52 * trace)
	s := spectrum{rowSquare: roundUp(slices.Max(x.squares) * (1 + float64(float64(x.dim)*0x1p-52)))}
	var eigen mat.EigenSym
	if min(n, x.dim) > maxEigenDim || !eigen.Factorize(smallerGram(x), false) {
		s.largest = roundUp(min(trace, perronBound(x)) + slack)
		return s
	}
	values := eigen.Values(nil)
	s.largest = roundUp(slices.Max(values)/float64(n) + slack)
	if n >= x.dim && s.largest > 0 {
		// The solver's error is relative to the largest eigenvalue, so both share its grid.
		unit := gridUnit(s.largest)
		s.smallest = max(0, math.Floor((slices.Min(values)/float64(n)-slack)/unit)*unit)
	}
	return s
}

// smallerGram returns XᵀX or XXᵀ, which have the same nonzero eigenvalues.
func smallerGram(x *design[float64]) *mat.SymDense {
	n := len(x.all)
	size := min(n, x.dim)
	gram, ones := mat.NewSymDense(size, nil), slices.Repeat([]float64{1}, blockRows)
	if x.dim <= n {
		var space outerSpace
		for rows := range slices.Chunk(x.all, blockRows) {
			x.addOuters(gram.RawSymmetric(), rows, ones, &space)
		}
		return gram
	}
	if dense, ok := x.rowMatrix.(*denseRows[float64]); ok {
		dense.addRowProducts(vec.View(gram.RawSymmetric().Data, n, n))
		return gram
	}
	row := vec.New[float64](x.dim)
	for k := range n {
		x.addRows(row, x.all[k:k+1], ones)
		x.multiply(gram.RawSymmetric().Data[k*size+k:], x.all[k:], row)
		x.addRows(row, x.all[k:k+1], []float64{-1}) // clears it without a pass over every column
	}
	return gram
}

// perronBound bounds the eigenvalues of XᵀX/N by those of A = |X|ᵀ|X|/N, which are at most
// maxⱼ (Av)ⱼ/vⱼ for any positive v (Collatz–Wielandt). Power iteration finds a good v, and makes
// the bound nearly exact where no feature is negative, as in text. It overwrites x with |X|.
func perronBound(x *design[float64]) float64 {
	const iterations = 30
	x.dropSigns()
	v, av := slices.Repeat([]float64{1}, x.dim), make([]float64, x.dim)
	z := make([]float64, len(x.all))
	bound := math.Inf(1)
	for range iterations {
		clear(av)
		x.multiply(z, x.all, v)
		x.addRows(av, x.all, z)
		ratio, top := 0.0, max(slices.Max(av), 0x1p-500)
		for j := range v {
			ratio = max(ratio, av[j]/v[j])
			v[j] = max(av[j]/top, 0x1p-100)
		}
		bound = min(bound, ratio/float64(len(z)))
	}
	return bound
}

// gridUnit is the spacing near x of the numbers with constantBits bits.
func gridUnit(x float64) float64 {
	_, exponent := math.Frexp(x)
	return math.Ldexp(1, max(exponent-constantBits, -1022))
}

func roundUp(x float64) float64 { return float64(math.Ceil(x/gridUnit(x)) * gridUnit(x)) }
