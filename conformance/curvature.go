package conformance

import (
	"errors"
	"fmt"
	"slices"

	"example.com/optbench/problems"
	"example.com/optbench/random"
	"example.com/optbench/vec"
)

// The promises of a problem that is a [problems.Expander].
const (
	// Products: the Hessian's agree with finite differences, the Gauss–Newton matrix is symmetric and has no
	// negative curvature, and both are those of the last Expand.
	Products Check = "products"
	// Factors: a batch's are the means of its rows', and one row's give its Gauss–Newton matrix in each layer.
	Factors Check = "factors"
)

type product[T vec.Float] struct {
	name     string
	multiply func(v, hv []T)
}

func productsOf[T vec.Float](problem problems.Problem[T]) (products []product[T]) {
	if p, ok := problem.(problems.HessianProducts[T]); ok {
		products = append(products, product[T]{"HessianProduct", p.HessianProduct})
	}
	if p, ok := problem.(problems.GaussNewtonProducts[T]); ok {
		products = append(products, product[T]{"GaussNewtonProduct", p.GaussNewtonProduct})
	}
	return products
}

func (p product[T]) times(v []float64) []float64 {
	hv := spoilt[T](len(v))
	p.multiply(vec.Convert[T](v), hv)
	return vec.Convert[float64](hv)
}

// curvatureCalls are an expander's part of callsOf.
func curvatureCalls[T vec.Float](problem problems.Problem[T], w []T) (calls []call) {
	expander, ok := problem.(problems.Expander[T])
	if !ok {
		return nil
	}
	g := spoilt[T](len(w))
	for _, p := range productsOf(problem) {
		calls = append(calls, call{"Expand with " + p.name, func() float64 {
			loss := expander.Expand(w, nil, g)
			p.multiply(w, g)
			return loss + vec.Sum(g)
		}})
	}
	if factored, ok := problem.(problems.KroneckerFactors[T]); ok {
		a, s := spoiltFactors[T](factored.DenseLayers())
		start, labels := *random.New("conformance labels"), new(random.Stream)
		calls = append(calls, call{"Expand with UpdateFactors", func() float64 {
			*labels = start
			expander.Expand(w, nil, g)
			factored.UpdateFactors(a, s, 0, nil)
			factored.UpdateFactors(a, s, 0.5, labels)
			return a[0].Trace() + s[0].Trace()
		}})
	}
	return calls
}

// expand fixes w and the rows, and then does all that must leave them fixed.
func (p *subject) expand(expander problems.Expander[float64], w []float64, rows []int32) (loss float64, g []float64) {
	w, rows, g = slices.Clone(w), slices.Clone(rows), spoilt[float64](len(w))
	loss = expander.Expand(w, rows, g)
	copy(w, p.start)
	clear(rows)
	function(p.Gradient).at(w)
	return loss, g
}

func (p *subject) checkProducts(w []float64) error {
	expander, ok := p.Problem.(problems.Expander[float64])
	if !ok {
		return nil
	}
	if err := p.checkProductsOn(expander, w, nil, p.Gradient); err != nil {
		return err
	}
	if sum, ok := p.Problem.(problems.FiniteSum[float64]); ok {
		rows := someRows(sum.Samples())
		if err := errors.Join(p.checkProductsOn(expander, w, rows, batch(sum, rows...)), p.checkMeanProducts(expander, w, rows)); err != nil {
			return fmt.Errorf("on a batch: %w", err)
		}
	}
	return p.checkSingleProducts(expander, w)
}

func (p *subject) checkProductsOn(expander problems.Expander[float64], w []float64, rows []int32, f function) error {
	loss, g := p.expand(expander, w, rows)
	if want, gradient := f.at(w); loss != want || !slices.Equal(g, gradient) {
		return errors.New("the loss or the gradient from Expand is not that of the plain call")
	}
	all := directions(len(w))
	for _, product := range productsOf(p.Problem) {
		for i, v := range all {
			u := all[(i+1)%2]
			hv, hu := product.times(v), product.times(u)
			size := vec.Norm(hv) + vec.Norm(hu)
			if !near(vec.Dot(u, hv), vec.Dot(v, hu), rounding*size) {
				return fmt.Errorf("%s is not symmetric: u·Hv is %.10g, and v·Hu %.10g", product.name, vec.Dot(u, hv), vec.Dot(v, hu))
			}
			if product.name == "GaussNewtonProduct" {
				if vec.Dot(v, hv) < -rounding*size {
					return fmt.Errorf("%s has the negative curvature %.3g", product.name, vec.Dot(v, hv))
				}
				continue
			}
			if err := f.matchProduct(w, v, hv, size, u, v); err != nil {
				return fmt.Errorf("%s: %w", product.name, err)
			}
		}
	}
	return nil
}

func (p *subject) checkMeanProducts(expander problems.Expander[float64], w []float64, rows []int32) error {
	v := directions(len(w))[0]
	for _, product := range productsOf(p.Problem) {
		mean := make([]float64, len(w))
		for i := range rows {
			p.expand(expander, w, rows[i:i+1])
			vec.Axpy(mean, 1/float64(len(rows)), product.times(v))
		}
		if p.expand(expander, w, rows); !agree(product.times(v), mean, rounding) {
			return fmt.Errorf("%s is not the mean of those of its rows", product.name)
		}
	}
	return nil
}

func (p *subject) checkSingleProducts(expander problems.Expander[float64], w []float64) error {
	single, ok := p.single.(problems.Expander[float32])
	if !ok {
		return nil
	}
	p.expand(expander, w, nil)
	single.Expand(vec.Convert[float32](w), nil, make([]float32, len(w)))
	v, fine := directions(len(w))[0], productsOf(p.Problem)
	for i, rough := range productsOf(p.single) {
		if !agree(rough.times(v), fine[i].times(v), 1e-3) {
			return fmt.Errorf("%s differs between float32 and float64", rough.name)
		}
	}
	return nil
}

// agree reports whether two vectors differ by at most a share of their length, which is taken as 10⁻⁶ at least.
func agree(x, y []float64, share float64) bool {
	return vec.Norm(difference(x, y)) <= share*max(vec.Norm(y), 1e-6)
}

func spoiltFactors[T vec.Float](layers []problems.DenseLayer) (a, s []vec.Matrix[T]) {
	for _, layer := range layers {
		outputs, inputs := layer.Shape()
		a, s = append(a, vec.View(spoilt[T](inputs*inputs), inputs, inputs)), append(s, vec.View(spoilt[T](outputs*outputs), outputs, outputs))
	}
	return a, s
}

func (p *subject) checkFactors(w []float64) error {
	factored, ok := p.Problem.(problems.KroneckerFactors[float64])
	if !ok {
		return nil
	}
	if _, ok := p.Problem.(problems.FiniteSum[float64]); !ok {
		return errors.New("it has Kronecker factors, but is no finite sum")
	}
	layers, rows := factored.DenseLayers(), someRows(problems.SamplesOf(p.Problem))
	a, s := spoiltFactors[float64](layers)
	meanA, meanS := spoiltFactors[float64](layers)
	for i := range rows {
		p.expand(factored, w, rows[i:i+1])
		factored.UpdateFactors(meanA, meanS, float64(i)/float64(i+1), nil)
		factored.UpdateFactors(a, s, 0, nil)
		for l, layer := range layers {
			if !p.matchesGaussNewton(layer, a[l], s[l], factored.Penalty()) {
				return fmt.Errorf("on one row, A ⊗ S of layer %d is not its block of the Gauss–Newton matrix", l+1)
			}
		}
	}
	p.expand(factored, w, rows)
	factored.UpdateFactors(a, s, 0, nil)
	for l := range layers {
		if !agree(a[l].Flat(), meanA[l].Flat(), rounding) || !agree(s[l].Flat(), meanS[l].Flat(), rounding) {
			return fmt.Errorf("a batch's factors of layer %d are not the running means of those of its rows", l+1)
		}
	}
	return nil
}

// matchesGaussNewton compares SVA + λV with the product of a V that is zero outside the layer.
func (p *subject) matchesGaussNewton(layer problems.DenseLayer, a, s vec.Matrix[float64], penalty float64) bool {
	gaussNewton, ok := p.Problem.(problems.GaussNewtonProducts[float64])
	if !ok {
		return true
	}
	dim := len(p.start)
	v, gv := make([]float64, dim), spoilt[float64](dim)
	for _, t := range layer {
		copy(v[t.Offset:][:t.Size()], directions(dim)[0][t.Offset:])
	}
	gaussNewton.GaussNewtonProduct(v, gv)
	matrixOf := func(x []float64) vec.Matrix[float64] {
		m, column := vec.NewMatrix[float64](layer.Shape()), 0
		for _, t := range layer {
			part := problems.View(t, x)
			vec.Copy(m.Block(0, column, part.Rows(), part.Cols()), part)
			column += part.Cols()
		}
		return m
	}
	algebra, half, want := vec.NewAlgebra[float64](nil), vec.NewMatrix[float64](layer.Shape()), matrixOf(v)
	algebra.Mul(half, 1, s, want, 0)
	algebra.Mul(want, 1, half, a, penalty)
	return agree(matrixOf(gv).Flat(), want.Flat(), 1e-6)
}
