package vec_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/optbench/vec"
)

var inf, nan = math.Inf(1), math.NaN()

// near reports whether got is within a relative tolerance of want, or is the same special value.
func near(got, want, tolerance float64) bool {
	return got == want || math.IsNaN(got) && math.IsNaN(want) ||
		!math.IsInf(want, 0) && math.Abs(got-want) <= tolerance*math.Abs(want)
}

func TestOperations(t *testing.T) {
	x, y := []float64{1, -2, 0}, []float64{4, 5, -6}
	for name, c := range map[string]struct {
		run  func(z []float64)
		want []float64
	}{
		"Scale":     {func(z []float64) { vec.Scale(z, 2, x) }, []float64{2, -4, 0}},
		"Sub":       {func(z []float64) { vec.Sub(z, x, y) }, []float64{-3, -7, 6}},
		"Mul":       {func(z []float64) { vec.Mul(z, x, y) }, []float64{4, -10, 0}},
		"Sign":      {func(z []float64) { vec.Sign(z, x) }, []float64{1, -1, 0}},
		"Axpy":      {func(z []float64) { vec.Axpy(z, 2, x) }, []float64{3, -3, 1}},
		"AddScaled": {func(z []float64) { vec.AddScaled(z, x, 2, y) }, []float64{9, 8, -12}},
		"Combine":   {func(z []float64) { vec.Combine(z, 3, x, 2, z) }, []float64{5, -4, 2}},
		"Descend":   {func(z []float64) { vec.Descend(z, x, 0.5) }, []float64{0.5, 2, 1}},
		"Momentum":  {func(z []float64) { vec.Momentum(z, []float64{2, 2, 2}, x, 2, 0.5) }, []float64{-3, 3, -1}},
		"Adaptive": {func(z []float64) {
			vec.Adaptive(z, []float64{0, 6, 16}, x, vec.AdaptiveStep{Rate: 6, Keep: 0.5, Gain: 1, Eps: 1, Penalty: 1})
		}, []float64{-3, 3, -0.5}},
		"AxpyDot":         {func(z []float64) { z[2] = vec.AxpyDot(z, 2, x, y) }, []float64{3, -3, -9}},
		"AxpyDot aliased": {func(z []float64) { z[2] = vec.AxpyDot(z, 2, x, z) }, []float64{3, -3, 19}},
		"AddDots": {func(z []float64) {
			sums := [7]float64{5: 10, 6: 20}
			vec.AddDots(sums[:], x, [][]float64{x, x, x, x, y, x})
			copy(z, sums[4:])
		}, []float64{-6, 15, 20}},
		"AddMultiples": {func(z []float64) {
			vec.AddMultiples(z, []float64{1, 2, 4, 8, 16, -1, 99}, [][]float64{x, x, x, x, x, y})
		}, []float64{28, -66, 7}},
		"sums": {func(z []float64) { z[0], z[1] = vec.Dot(x, y), vec.Sum(y) }, []float64{-6, 3, 1}},
	} {
		z := []float64{1, 1, 1}
		if c.run(z); !slices.Equal(z, c.want) {
			t.Errorf("%s gives %v, want %v", name, z, c.want)
		}
		if allocations := testing.AllocsPerRun(1, func() { c.run(z) }); allocations > 0 {
			t.Errorf("%s allocates", name)
		}
	}
}

func TestAdamFollowsKnownIterates(t *testing.T) {
	w, m, v := []float64{1, -2}, make([]float64, 2), make([]float64, 2)
	for k := 1.0; k <= 10; k++ {
		vec.Adam(w, m, v, []float64{w[0], 10 * w[1]}, vec.AdamStep{Rate: 0.1, Beta1: 0.9, Beta2: 0.999, Eps: 1e-8,
			Correction1: 1 - vec.Pow(0.9, k), Correction2: 1 - vec.Pow(0.999, k), Shrink: 1})
	}
	if !near(w[0], 0.076249160620, 1e-10) || !near(w[1], -1.024586835707, 1e-10) {
		t.Errorf("the tenth iterate is %v", w)
	}
}

func TestDecayingStateSkipsSubnormals(t *testing.T) {
	w, v, g := []float32{1}, []float32{1}, []float32{0}
	for v[0] != 0 {
		if vec.Momentum(w, v, g, 0.1, 0.9); v[0] != 0 && v[0] < 0x1p-126 {
			t.Fatalf("the velocity is %g", v[0])
		}
	}
}

func TestNormAtExtremeScales(t *testing.T) {
	for _, scale := range []float64{0, 1, 1e-160, 1e-200, 1e200, inf, nan} {
		if got := vec.Norm([]float64{3 * scale, -4 * scale}); !near(got, 5*scale, 1e-15) {
			t.Errorf("the norm is %g, want %g", got, 5*scale)
		}
	}
	for _, scale := range []float32{1e-30, 1e-21, 1e30} {
		if got := vec.Norm([]float32{3 * scale, -4 * scale}); !near(got, float64(5*scale), 1e-6) {
			t.Errorf("the float32 norm is %g, want %g", got, 5*scale)
		}
	}
}

func TestWithin(t *testing.T) {
	if !vec.Within([]float64{1, -1}, 1) || vec.Within([]float64{0, -2}, 1) || vec.Within([]float64{0, nan}, inf) {
		t.Error("Within misjudges a bound or a NaN")
	}
}

func TestDifferentLengthsPanic(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	vec.Dot(make([]float32, 3), make([]float32, 4))
}

func TestUseRefusesUnknownLevel(t *testing.T) {
	before := vec.Level()
	if err := vec.Use("sse"); err == nil || vec.Level() != before {
		t.Errorf("error %v, level %s", err, vec.Level())
	}
}

func TestScalarFunctions(t *testing.T) {
	check := func(name string, got, want, tolerance float64, args ...float64) {
		t.Helper()
		if !near(got, want, tolerance) {
			t.Fatalf("%s%v = %v, want %v", name, args, got, want)
		}
	}
	special := []float64{0, 1, -1, 2, -2, 3, -3, 0.5, 1e300, -1e300, inf, -inf, nan}
	for _, x := range special {
		check("Exp", vec.Exp(x), math.Exp(x), 5e-16, x)
		check("Log", vec.Log(x), math.Log(x), 5e-16, x)
		for _, y := range special {
			check("Pow", vec.Pow(x, y), math.Pow(x, y), 1e-15, x, y)
		}
	}
	check("Exp", vec.Exp(709.78), 1.7928227943945155e308, 5e-16)
	check("Exp", vec.Exp(-745), 5e-324, 0)
	check("Log", vec.Log(5e-324), -744.4400719213812, 5e-16)
	check("Pow", vec.Pow(10, 300), 1e300, 1e-15)
	check("Cos", vec.Cos(0), 1, 0)
	check("Cos", vec.Cos(math.Pi/2), 6.123233995736766e-17, 5e-16)
	check("Cos", vec.Cos(inf), nan, 0)
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		x, y := 1400*random.Float64()-700, 4*random.Float64()
		check("Exp", vec.Exp(x), math.Exp(x), 7e-16, x)
		check("Log", vec.Log(y), math.Log(y), 5e-16, y)
		check("Cos", 2+vec.Cos(x), 2+math.Cos(x), 5e-16, x)
		check("Pow", vec.Pow(y, x/100), math.Pow(y, x/100), 3e-15, y, x/100)
	}
}

func TestExpsAndLogistic(t *testing.T) {
	t.Run("float32", func(t *testing.T) { testExpsAndLogistic[float32](t, 5e-7) })
	t.Run("float64", func(t *testing.T) { testExpsAndLogistic[float64](t, 1e-15) })
}

func testExpsAndLogistic[T vec.Float](t *testing.T, tolerance float64) {
	x := []T{1000, -1000, 0, T(inf), T(-inf), T(nan)}
	for m := -45.0; m < 45; m += 0.0137 {
		x = append(x, T(m))
	}
	exp, loss, slope := vec.New[T](len(x)), vec.New[T](len(x)), vec.New[T](len(x))
	vec.Exps(exp, x)
	vec.Logistic(loss, slope, x)
	for i := range x {
		m := float64(x[i])
		if !near(float64(exp[i]), math.Exp(m), tolerance) ||
			!near(float64(loss[i]), math.Log1p(math.Exp(-math.Abs(m)))+max(0, -m), tolerance) ||
			!near(float64(slope[i]), 1/(1+math.Exp(m)), tolerance) {
			t.Fatalf("at %v: exp %v, loss %v, slope %v", m, exp[i], loss[i], slope[i])
		}
	}
}
