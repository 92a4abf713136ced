package conformance

import (
	"fmt"
	"math"
	"slices"

	"example.com/optbench/random"
	"example.com/optbench/vec"
)

// rounding is the relative error allowed between two float64 computations of one quantity.
const rounding = 1e-9

// near reports whether a and b differ by at most slack, which NaN never does.
func near(a, b, slack float64) bool { return math.Abs(a-b) <= slack }

func difference(x, y []float64) []float64 { return along(x, -1, y) }

func along(w []float64, t float64, v []float64) []float64 {
	moved := make([]float64, len(w))
	vec.AddScaled(moved, w, t, v)
	return moved
}

func unit(v []float64) []float64 {
	vec.Scale(v, 1/vec.Norm(v), v)
	return v
}

// spoilt returns an output buffer that shows any entry which is added to, or not written.
func spoilt[T vec.Float](n int) []T { return slices.Repeat([]T{T(math.NaN())}, n) }

// directions returns random unit vectors, which involve every coordinate, and some axes, on which a
// small coordinate's error is not drowned.
func directions(dim int) [][]float64 {
	const axes = 12
	stream := random.New("conformance directions", dim)
	all := [][]float64{unit(stream.Normals(dim, 1)), unit(stream.Normals(dim, 1))}
	for k := range min(dim, axes) {
		axis := make([]float64, dim)
		axis[k*(dim-1)/max(1, min(dim, axes)-1)] = 1
		all = append(all, axis)
	}
	return all
}

// matchSlope compares f′(0) with central differences. No one width suits every function, and a wide
// one may straddle a kink, so any of several may agree. size is that of the whole derivative.
func matchSlope(f func(t float64) float64, slope, size float64) error {
	closest := math.NaN()
	for _, h := range []float64{1e-5, 1e-4, 1e-6, 1e-3, 1e-7} {
		ahead, behind := f(h), f(-h)
		estimate, noise := (ahead-behind)/(2*h), 0x1p-49*(math.Abs(ahead)+math.Abs(behind))/h
		if near(estimate, slope, 1e-6*math.Abs(slope)+1e-8*size+noise) {
			return nil
		}
		if math.IsNaN(closest) || math.Abs(estimate-slope) < math.Abs(closest-slope) {
			closest = estimate
		}
	}
	return fmt.Errorf("a directional derivative is %.10g, and finite differences give %.10g", slope, closest)
}

// A function returns a value and sets its gradient.
type function func(w, g []float64) float64

func (f function) at(w []float64) (value float64, g []float64) {
	g = spoilt[float64](len(w))
	return f(w, g), g
}

func (f function) matchGradient(w []float64) error {
	_, g := f.at(w)
	scratch := make([]float64, len(w))
	for _, v := range directions(len(w)) {
		if err := matchSlope(func(t float64) float64 { return f(along(w, t, v), scratch) }, vec.Dot(g, v), vec.Norm(g)); err != nil {
			return err
		}
	}
	return nil
}

// matchProduct compares hv, the Hessian at w times v, with the change of the gradient along v, in some directions.
func (f function) matchProduct(w, v, hv []float64, size float64, directions ...[]float64) error {
	for _, u := range directions {
		slope := func(t float64) float64 {
			_, g := f.at(along(w, t, v))
			return vec.Dot(g, u)
		}
		if err := matchSlope(slope, vec.Dot(hv, u), size); err != nil {
			return err
		}
	}
	return nil
}

// curvature returns the least and the greatest curvature that it finds at w, and their rounding error.
// Random directions would show only the average, so it seeks each end by power iteration.
func (f function) curvature(w []float64) (least, greatest, slack float64) {
	const h, steps = 1e-3, 40
	_, g := f.at(w)
	least, greatest = math.Inf(1), math.Inf(-1)
	shift := 0.0
	for range 2 {
		v, quotient := directions(len(w))[0], 0.0
		for range steps {
			_, ahead := f.at(along(w, h, v))
			change := difference(ahead, g)
			quotient = vec.Dot(change, v) / h
			least, greatest = min(least, quotient), max(greatest, quotient)
			if v = along(change, -shift*h, v); !(vec.Norm(v) > 0) {
				break
			}
			v = unit(v)
		}
		shift = quotient
	}
	return least, greatest, rounding * (vec.Norm(g) + max(-least, greatest)*(1+vec.Norm(w)))
}
