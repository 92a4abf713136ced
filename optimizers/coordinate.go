package optimizers

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/optbench/problems"
	"example.com/optbench/random"
	"example.com/optbench/vec"
)

func init() {
	Register("coordinate-descent", "coordinate descent on Newton's model, as in glmnet, for l1 and bounds; an iteration is one model",
		newCoordinateDescent[float32], newCoordinateDescent[float64], Portable, NeedsNoTuning)
}

type coordinateParams struct {
	Updates string   `json:"updates" default:"auto" choices:"auto,covariance,naive" help:"form the Hessian, or work on the columns of the data; auto forms it for up to 500 variables"`
	Order   string   `json:"order" default:"shuffled" choices:"shuffled,cyclic" help:"the order of the coordinates in a sweep"`
	Sweeps  int      `json:"sweeps" default:"1000" range:"[1, 1e6]" help:"the most sweeps on one model"`
	Forcing *float64 `json:"forcing" range:"[0, 1)" help:"a model is solved until its residual is this share of the problem's; by default 0.01 with a formed Hessian, or else 0.1"`
	Faces   bool     `json:"faces" default:"true" help:"with a formed Hessian, solve for all free coordinates at once whenever the sweeps have cost as much"`
	Refresh int      `json:"refresh" default:"5" range:"[1, 1e6]" help:"the most iterations for which a formed Hessian serves, with BFGS updates between them"`
	ToleranceParam
}

// maxCovarianceDim is where glmnet changes from one form of the updates to the other.
const maxCovarianceDim = 500

// z ≈ argmin g·(z − w) + (z − w)ᵀH(z − w)/2 + h(z), by sweeps that minimize it in one coordinate at a time
// w ← w + t(z − w)
//
// For least squares the model is exact. For other losses this is the proximal Newton method of Friedman,
// Hastie and Tibshirani, with the line search and the shrinking of Yuan, Ho and Lin.
func newCoordinateDescent[T vec.Float](p coordinateParams, run *Run[T]) (Step, error) {
	if !run.Facts.Convex {
		return nil, Skip("the problem is not known to be convex")
	}
	w, descent := run.W, NewProximalDescent(run, p.Tolerance)
	s := &sweeper[T]{coordinateParams: p, prox: run.Prox(), w: w, z: run.Vector(), diagonal: run.Vector(), order: random.Indices(len(w)), quadratic: run.Facts.Quadratic}
	run.Reserve(4 * len(w))
	if p.Order == "shuffled" {
		s.stream = run.Random("coordinates")
	}
	path := func(point []T, t float64) {
		vec.Sub(point, w, s.z)
		vec.AddScaled(point, s.z, 1-t, point) // at t = 1 this is z itself, with its zeros and bounds
		s.prox.Project(point)
	}
	var advance Step
	if p.Updates == "naive" || p.Updates == "auto" && len(w) > maxCovarianceDim && HasColumns(run) {
		columns, err := NewColumns(run)
		if err != nil {
			return nil, err
		}
		s.hessian, s.Forcing, descent.Evaluate = columns, cmp.Or(p.Forcing, new(0.1)), columns.Expand
		advance = func() error {
			columns.Sweep(s.solve)
			return descent.Along(path, nil, nil)
		}
	} else {
		dense, err := newCovariance(run)
		if err != nil {
			return nil, err
		}
		s.hessian, s.Forcing = dense, cmp.Or(p.Forcing, new(0.01)) // its sweeps cost little beside a new model
		if p.Faces {
			s.face = newFace(run, dense)
		}
		search := func(trials int) error {
			s.solve()
			descent.Trials = trials
			return descent.Along(path, dense.s, dense.y)
		}
		advance = func() error {
			// An updated Hessian whose whole step fails is too wrong to keep, and so is any after a shortened step.
			if descent.Step() == 1 && dense.age < p.Refresh && dense.update() && search(1) == nil {
				return nil
			}
			dense.form()
			return search(Armijo.Trials)
		}
	}
	run.Trace("sweeps", func() float64 { return float64(s.done) })
	return func() (err error) {
		if s.g, err = descent.Gradient(); err != nil {
			return err
		}
		s.residual = descent.Residual()
		return advance()
	}, nil
}

// A coordinateHessian keeps the product of H with a step d whose coordinates change one at a time.
type coordinateHessian interface {
	Diagonal(j int) float64
	Product(j int, dj float64) float64
	Move(j int, a float64)
}

// A sweeper minimizes the model at w.
type sweeper[T vec.Float] struct {
	coordinateParams
	prox      problems.Prox[T]
	hessian   coordinateHessian
	face      *face[T]       // nil if there are only sweeps
	stream    *random.Stream // nil for a cyclic order
	order     []int32        // the active coordinates come first
	w, g, z   []T
	diagonal  []T  // 0 until it is needed
	quadratic bool // so the diagonal never changes
	residual  float64
	done      int // sweeps
}

// solve sets z. A coordinate that rests firmly at 0 or at a bound leaves the active ones, and is looked at
// again once those are solved.
func (s *sweeper[T]) solve() {
	if copy(s.z, s.w); !s.quadratic {
		clear(s.diagonal)
	}
	// The gradient is at hand, so the first choice of the active ones reads no column.
	active := s.keep(len(s.order), func(j int) bool {
		left, right := s.prox.Slopes(j, float64(s.w[j]), float64(s.g[j]))
		return min(-left, right) <= 0
	})
	worst, checking, sinceFace := s.residual, false, 0
	for range s.Sweeps {
		if s.done++; s.stream != nil {
			s.stream.Choose(s.order[:active], active)
		}
		firm := worst
		worst = 0
		active = s.keep(active, func(j int) bool {
			margin := s.update(j)
			worst = max(worst, -margin)
			return margin <= firm
		})
		solved := !(worst > *s.Forcing*s.residual)
		if solved && checking {
			return
		}
		if checking = solved; checking {
			active = len(s.order)
		} else if sinceFace++; s.face != nil && sinceFace >= s.face.cost(active) {
			for range maxFaceSteps {
				if blocked := s.face.descend(s, s.order[:active]); !blocked {
					break
				}
			}
			sinceFace = 0
		}
	}
}

// keep moves those of the first n coordinates that pass a test to the front, in their order, and counts them.
func (s *sweeper[T]) keep(n int, passes func(j int) bool) (kept int) {
	for k, j := range s.order[:n] {
		if passes(int(j)) {
			s.order[kept], s.order[k] = j, s.order[kept]
			kept++
		}
	}
	return kept
}

// update minimizes the model in the coordinate j. It returns how far the slope was from moving it, which
// is minus its residual if it did move.
func (s *sweeper[T]) update(j int) (margin float64) {
	z := float64(s.z[j])
	slope := float64(s.g[j]) + s.hessian.Product(j, z-float64(s.w[j]))
	left, right := s.prox.Slopes(j, z, slope)
	if margin = min(-left, right); !(margin < 0) {
		return margin
	}
	if s.diagonal[j] == 0 {
		s.diagonal[j] = T(s.hessian.Diagonal(j))
	}
	const longestMove = 1e6 // times |z|, where the loss has no curvature left
	lr := min(1/float64(s.diagonal[j]), longestMove*max(1, math.Abs(z))/-margin)
	if s.z[j] = T(s.prox.At(j, z-float64(lr*slope), lr)); float64(s.z[j]) == z {
		return 0 // rounding leaves nothing to gain
	}
	s.hessian.Move(j, float64(s.z[j])-z)
	return margin
}

// A covariance holds the whole Hessian, so that sweeps read no data. That of a quadratic is formed once.
type covariance[T vec.Float] struct {
	run     *Run[T]
	h       *mat.SymDense
	entries []float64 // of both triangles
	product []float64
	s, y    []T // the last move, and the gradient's change
	wide    []float64
	age     int // the models that it has served since it was formed
}

func newCovariance[T vec.Float](run *Run[T]) (*covariance[T], error) {
	n := len(run.W)
	if !run.HasHessian() {
		return nil, Skip("the problem has no Hessian")
	}
	if err := CheckDense(n); err != nil {
		return nil, err
	}
	run.Reserve(8 * (n*n + 2*n))
	entries := vec.New[float64](n * n)
	return &covariance[T]{
		run: run, h: mat.NewSymDense(n, entries), entries: entries, product: vec.New[float64](n),
		s: run.Vector(), y: run.Vector(), wide: vec.New[float64](n),
	}, nil
}

// form takes H at W, and sets d = 0.
func (c *covariance[T]) form() {
	if clear(c.product); c.age > 0 && c.run.Facts.Quadratic {
		return
	}
	c.run.Hessian(c.run.W, c.h)
	c.age = 1
	for i, n := 1, len(c.product); i < n; i++ {
		for j := range i {
			c.entries[i*n+j] = c.entries[j*n+i]
		}
	}
}

// update sets d = 0 too. It is BFGS, scaled down where the curvature has fallen (Al-Baali), as a logistic loss's does:
//
//	H ← τ(H − HssᵀH/sᵀHs) + yyᵀ/s·y, with τ = min(1, s·y/sᵀHs)
func (c *covariance[T]) update() (ok bool) {
	if c.run.Facts.Quadratic {
		return false
	}
	n, hs, sy, shs := len(c.s), c.product, vec.Dot(c.s, c.y), 0.0
	defer clear(hs)
	clear(hs)
	for j, s := range c.s {
		if c.wide[j] = float64(c.y[j]); s != 0 {
			c.Move(j, float64(s))
		}
	}
	for j, s := range c.s {
		shs += float64(float64(s) * hs[j])
	}
	if !UsablePair[T](sy, shs) {
		return false
	}
	c.age++
	tau := min(1, sy/shs)
	for i := range n {
		row := c.entries[i*n:][:n]
		vec.Combine(row, tau, row, -tau*hs[i]/shs, hs)
		vec.Axpy(row, c.wide[i]/sy, c.wide)
	}
	return true
}

func (c *covariance[T]) Diagonal(j int) float64           { return c.entries[j*len(c.product)+j] }
func (c *covariance[T]) Product(j int, _ float64) float64 { return c.product[j] }

func (c *covariance[T]) Move(j int, a float64) {
	n := len(c.product)
	vec.Axpy(c.product, a, c.entries[j*n:][:n])
}

// A face holds the coordinates that are neither at a bound nor at a kink, in which the model is a plain
// quadratic. Where columns depend on each other, as one-hot codes do, it has flat valleys along which
// sweeps only creep: on a9a the lasso with l1 = 10⁻⁴ takes 4,000 of them without these steps.
type face[T vec.Float] struct {
	hessian             *covariance[T]
	algebra             *vec.Algebra[float64]
	free                []int
	matrix, scale, step []float64
}

const (
	maxFace = 1000 // limits the factorization's memory
	// maxFaceSteps go on in a row while each ends at an edge. A sweep between them would only free that coordinate again.
	maxFaceSteps = 8
)

func newFace[T vec.Float](run *Run[T], hessian *covariance[T]) *face[T] {
	n := min(len(run.W), maxFace)
	f := &face[T]{hessian: hessian, algebra: vec.NewAlgebra[float64](nil), free: make([]int, 0, n), matrix: vec.New[float64](n * n), scale: vec.New[float64](n), step: vec.New[float64](n)}
	f.algebra.ReserveSolve(n, 1)
	run.Reserve(8*(n*n+3*n) + f.algebra.Bytes())
	return f
}

// cost is about the number of sweeps over so many coordinates that take as long as a factorization.
func (*face[T]) cost(active int) int { return 2 + active/16 }

// descend takes a Newton step in the free coordinates, as far as the first that reaches 0 or a bound. A
// little damping sends it down the valleys, where the Hessian is singular.
func (f *face[T]) descend(s *sweeper[T], active []int32) (blocked bool) {
	f.free = f.free[:0]
	for _, coordinate := range active[:min(len(active), maxFace)] {
		j := int(coordinate)
		left, right := s.prox.Slopes(j, float64(s.z[j]), float64(s.g[j])+f.hessian.product[j])
		if k := len(f.free); left == right && f.hessian.Diagonal(j) > 0 {
			f.free, f.scale[k] = append(f.free, j), 1/math.Sqrt(f.hessian.Diagonal(j))
			f.step[k] = -left * f.scale[k]
		}
	}
	n := len(f.free)
	if n == 0 {
		return false
	}
	for a, i := range f.free {
		row := f.hessian.entries[i*len(s.z):]
		for b := a; b < n; b++ {
			f.matrix[a*n+b] = f.scale[a] * row[f.free[b]] * f.scale[b]
		}
	}
	step, damping := f.step[:n], min(1e5*vec.Epsilon[T](), 1e-4)
	if x := vec.View(step, n, 1); f.algebra.Solve(x, vec.View(f.matrix[:n*n], n, n), damping, x) != nil {
		return false
	}
	vec.Mul(step, step, f.scale[:n])
	t, first, edge := 1.0, -1, 0.0
	for k, j := range f.free {
		if reach := (s.edge(j, step[k]) - float64(s.z[j])) / step[k]; step[k] != 0 && reach < t {
			t, first, edge = reach, k, s.edge(j, step[k])
		}
	}
	for k, j := range f.free {
		z := float64(s.z[j])
		if s.z[j] = T(s.prox.At(j, z+float64(t*step[k]), 0)); k == first {
			s.z[j] = T(edge)
		}
		f.hessian.Move(j, float64(s.z[j])-z)
	}
	return first >= 0
}

// edge is where the coordinate j would leave its face, if it moved in some direction.
func (s *sweeper[T]) edge(j int, direction float64) float64 {
	lower, upper := s.prox.Interval(j)
	switch {
	case s.prox.L1 == 0:
	case s.z[j] > 0:
		lower = max(lower, 0)
	default:
		upper = min(upper, 0)
	}
	if direction < 0 {
		return lower
	}
	return upper
}
