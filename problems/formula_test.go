package problems

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/optbench/random"
	"example.com/optbench/vec"
)

func TestPublishedValuesAtTheStart(t *testing.T) {
	for kind, want := range map[string]float64{
		"mgh-rosenbrock": 24.2, "freudenstein-roth": 400.5, "powell-badly-scaled": 1.13526171735, "brown-badly-scaled": 9.99998000003e11,
		"beale": 14.203125, "jennrich-sampson": 4171.30616196, "helical-valley": 2500, "bard": 41.6816958617,
		"box-3d": 1031.15381061, "powell-singular": 215, "wood": 19192, "brown-dennis": 7926693.337,
		"hs6": 4.84, "hs7": -0.3905620876, "hs13": 20, "hs14": 1, "hs21": -98.99, "hs35": 2.25, "hs43": 0, "hs71": 16, "hs76": -1.25,
	} {
		problem := instanceOf(t, kind, "{}")
		if got := problem.(Valuer[float64]).Value(problem.Start(0)); !(math.Abs(got-want) <= 1e-9*math.Abs(want)) {
			t.Errorf("%s: %.12g, want %.12g", kind, got, want)
		}
	}
}

func TestHelicalValleyInEveryQuadrant(t *testing.T) {
	for _, w := range [][]float64{{2, 1, 1}, {1, 2, 1}, {0, 1, 1}, {-1, 2, 1}, {-2, 1, 1}, {-2, -1, 1}, {-1, -2, 1}, {0, -1, 1}, {1, -2, 1}} {
		turns := math.Atan(w[1]/w[0]) / (2 * math.Pi)
		if w[0] < 0 {
			turns += 0.5
		}
		height, radius := w[2]-10*turns, math.Hypot(w[0], w[1])-1
		want := 100*(height*height+radius*radius) + 1
		if got := instanceOf(t, "helical-valley", "{}").Gradient(w, make([]float64, 3)); !(math.Abs(got-want) < 1e-10) {
			t.Errorf("at %v: %g, want %g", w, got, want)
		}
	}
}

// The checks of the theorems are only as good as these constants.
func TestProvedConstantsHold(t *testing.T) {
	for _, c := range [][2]string{
		{"huber", "{}"}, {"sawtooth", "{}"}, {"lessard", "{}"}, {"cubic", "{}"}, {"saddle", "{}"}, {"double-well", "{}"},
		{"plateau", "{}"}, {"plateau", `{"slope": 0.7}`}, {"quartic", "{}"}, {"quartic", `{"l2": 0.3}`},
		{"nesterov-convex", `{"dim": 7}`}, {"nesterov-strong", `{"dim": 7, "condition": 30}`},
		{"log-sum-exp", `{"dim": 2, "terms": 1}`}, {"log-sum-exp", `{"dim": 3, "terms": 5, "l2": 0.1}`}, {"bowls", `{"dim": 3, "noise": 2}`},
	} {
		problem := instanceOf(t, c[0], c[1])
		facts, dim, stream := problem.(Known).Facts(), len(problem.Start(0)), random.New(c[0])
		gx, gy, move := make([]float64, dim), make([]float64, dim), make([]float64, dim)
		hx, hy := mat.NewSymDense(dim, nil), mat.NewSymDense(dim, nil)
		const slack = 1e-11
		if w := facts.Minimizer; w != nil && (math.Abs(problem.Gradient(w, gx)-*facts.Optimum) > slack || vec.Norm(gx) > slack) {
			t.Errorf("%v: the minimizer has the gradient %v", c, gx)
		}
		for range 2000 {
			x := stream.Normals(dim, 3)
			y := stream.Normals(dim, math.Pow(10, -3*stream.Uniform()))
			vec.Axpy(y, 1, x)
			vec.Sub(move, y, x)
			fx, fy, length := problem.Gradient(x, gx), problem.Gradient(y, gy), vec.Norm(move)
			excess := fy - fx - vec.Dot(gx, move) // over the tangent
			vec.Sub(gy, gy, gx)
			problem.(Curved[float64]).Hessian(x, hx)
			problem.(Curved[float64]).Hessian(y, hy)
			var change mat.Dense
			change.Sub(hx, hy)
			for property, broken := range map[string]bool{
				"C*": fx < *facts.Optimum-slack,
				"L":  facts.Smoothness > 0 && (vec.Norm(gy) > facts.Smoothness*length+slack || math.Abs(excess) > facts.Smoothness/2*length*length+slack),
				"c":  facts.Convex && excess < facts.StrongConvexity/2*length*length-slack,
				"L₂": (facts.Quadratic || facts.HessianLipschitz > 0) && mat.Norm(&change, 2) > math.Sqrt(float64(dim))*facts.HessianLipschitz*length+slack,
			} {
				if broken {
					t.Fatalf("%v: %s fails between %v and %v", c, property, x, y)
				}
			}
		}
	}
}
