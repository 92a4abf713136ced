package optimizers

import (
	"unsafe"

	"example.com/optbench/results"
	"example.com/optbench/vec"
)

func init() {
	Register("saga", "SAGA, for l1 and bounds: one sample a step, corrected by a table of each sample's last gradient", newSAGA[float32], newSAGA[float64], Portable)
}

type sagaParams struct {
	LR Rate `json:"lr" default:"1/(3*L)" range:"(0, inf)" tune:"log [1e-4, 10]" help:"step size"`
	ScheduleParams
}

func newSAGA[T vec.Float](p sagaParams, run *Run[T]) (Step, error) {
	stream, n := run.Random("batches"), run.Samples()
	return sagaOn(func() int32 { return int32(stream.Below(n)) }, p, run)
}

// The first step fills a table with φᵢ = ∇fᵢ(w₀), whose mean is φ̄. Then, for each sample i that is drawn,
//
//	w ← prox(w − η(∇fᵢ(w) − φᵢ + φ̄))
//	φᵢ ← ∇fᵢ at the old w
func sagaOn[T vec.Float](draw func() int32, p sagaParams, run *Run[T]) (Step, error) {
	n := run.Samples()
	lr, err := run.Rate(p.LR, n > 1)
	if err != nil {
		return nil, err
	}
	w, prox, clip, mean, g := run.W, run.Prox(), run.Clipper(p.ClipParam), run.Vector(), run.Vector()
	var table sagaTable[T]
	rows := NewRows(run)
	if rows != nil {
		table = newSlopeTable(run, rows, mean)
	} else {
		table = &gradientTable[T]{run: run, last: run.Vectors(n), mean: mean, change: run.Vector()}
	}
	schedule, err := NewSchedule(p.ScheduleParams, lr, sagaHorizon(run.Budget, n, rows != nil))
	step := func(i int32) {
		table.estimate(g, w, i)
		clip(g)
		prox.Step(w, w, g, schedule.Next())
	}
	steady := p.Schedule == "constant" && p.Warmup == 0 && p.Clip == 0
	if slopes, ok := table.(*slopeTable[T]); ok && steady && IsWorthDeferring(run, rows, lr) {
		step = slopes.sparseStep(NewDeferred(run, mean, lr, rows.Penalty()), w, g)
	}
	filled := false
	return func() error {
		if !filled {
			if table.fill(g, w); prox.Stationary(w, g) {
				return ErrConverged
			}
			filled = true
		}
		step(draw())
		return nil
	}, err
}

// sagaHorizon is [Horizon] for what the budget leaves once the table is filled.
func sagaHorizon(budget results.Budget, n int, atOnce bool) float64 {
	filling := n
	if atOnce {
		filling = 1
	}
	if budget.Evaluations > 0 {
		budget.Evaluations = max(1, budget.Evaluations-filling)
	}
	if budget.Epochs > 0 {
		budget.Epochs = max(1/float64(n), budget.Epochs-1)
	}
	return Horizon(budget, float64(n))
}

// A sagaTable holds each sample's last gradient, and keeps their mean.
type sagaTable[T vec.Float] interface {
	// fill takes every gradient at w, and sets g = ∇f(w).
	fill(g, w []T)
	// estimate sets g = ∇fᵢ(w) − φᵢ + φ̄, and then renews φᵢ.
	estimate(g, w []T, i int32)
}

// A gradientTable suits any problem, and takes a vector for each sample.
type gradientTable[T vec.Float] struct {
	run          *Run[T]
	last         [][]T
	mean, change []T
	row          [1]int32
}

func (t *gradientTable[T]) fill(g, w []T) {
	clear(g)
	for i, last := range t.last {
		t.row[0] = int32(i)
		t.run.BatchGradient(w, t.row[:], last)
		vec.Axpy(g, 1/float64(len(t.last)), last)
	}
	copy(t.mean, g)
}

func (t *gradientTable[T]) estimate(g, w []T, i int32) {
	t.row[0] = i
	t.run.BatchGradient(w, t.row[:], g)
	vec.Sub(t.change, g, t.last[i])
	copy(t.last[i], g)
	vec.AddScaled(g, t.mean, 1, t.change)
	vec.Axpy(t.mean, 1/float64(len(t.last)), t.change)
}

// A slopeTable takes one number for each row of a linear model. The penalty's gradient needs no table.
type slopeTable[T vec.Float] struct {
	rows       *Rows[T]
	last, mean []T
}

func newSlopeTable[T vec.Float](run *Run[T], rows *Rows[T], mean []T) *slopeTable[T] {
	run.Reserve(run.Samples() * int(unsafe.Sizeof(T(0))))
	return &slopeTable[T]{rows, vec.New[T](run.Samples()), mean}
}

func (t *slopeTable[T]) fill(g, w []T) {
	t.rows.Slopes(w, t.last, t.mean)
	vec.AddScaled(g, t.mean, t.rows.Penalty(), w)
}

func (t *slopeTable[T]) estimate(g, w []T, i int32) {
	vec.AddScaled(g, t.mean, t.rows.Penalty(), w)
	t.renew(g, w, i)
}

// renew adds ∇fᵢ(w) − φᵢ to g.
func (t *slopeTable[T]) renew(g, w []T, i int32) {
	slope := T(t.rows.Slope(w, i))
	change := float64(slope - t.last[i])
	t.last[i] = slope
	t.rows.Add(g, i, change)
	t.rows.Add(t.mean, i, change/float64(len(t.last)))
}

// sparseStep touches only the coordinates of a sample's row. The others' steps are the same from one
// iteration to the next, and wait.
func (t *slopeTable[T]) sparseStep(deferred *Deferred[T], w, g []T) func(i int32) {
	penalty := T(t.rows.Penalty())
	return func(i int32) {
		support := t.rows.Support(i)
		deferred.CatchUp(support)
		for _, j := range support {
			g[j] = t.mean[j] + T(penalty*w[j])
		}
		t.renew(g, w, i)
		deferred.Step(support, g)
	}
}
