package analysis

import (
	"cmp"
	"math"

	"example.com/optbench/results"
)

// Work is the iterations, epochs or seconds that a cell's seeds needed to meet a goal. Gathering it reads
// every trace, so races, ratios and tables share it.
type Work struct {
	Estimate
	Cell    *results.Cell
	Axis    string
	Reached int // the seeds that met the goal
	Lost    int // those of them that lost it again

	// These have one entry for each seed. toTarget is the work until the goal was first met, and toHold
	// until it was met for good. Both are +Inf for a miss. atLeast is like toTarget, but a seed that was
	// cut short counts the work that it did, since its next step might have met the goal.
	ran                       []*results.Record
	toTarget, toHold, atLeast []float64
}

// WorkOf gathers a cell's work.
func WorkOf(cell *results.Cell, goal results.Goal, axis string) *Work {
	w := &Work{Cell: cell, Axis: axis, ran: Ran(cell)}
	n := len(w.ran)
	w.toTarget, w.toHold, w.atLeast = make([]float64, n), make([]float64, n), make([]float64, n)
	for i, r := range w.ran {
		work := r.ToTarget(goal, axis)
		least, held := work, work
		if !math.IsInf(work, 1) {
			if w.Reached++; !r.Reached[goal.Metric].Steady() {
				w.Lost, held = w.Lost+1, r.ToHold(goal, axis)
			}
		} else if cutShort(r, goal) {
			least = r.Trace[axis].Last()
		}
		w.toTarget[i], w.toHold[i], w.atLeast[i] = work, held, least
	}
	w.Estimate = Summarize(w.toTarget)
	return w
}

// cutShort reports whether a trial might still have met the goal when its budget or its own tolerance
// stopped it. A trial that converged on a nonconvex problem may instead have found another minimum.
func cutShort(r *results.Record, goal results.Goal) bool {
	return r.Status == results.OutOfBudget ||
		r.Status == results.Converged && (goal.Metric == results.GradNorm || goal.Metric == results.Gap && r.Facts.Convex)
}

// ownShare is the median share of a seed's seconds that was not transport between two processes.
func (w *Work) ownShare() float64 {
	return Median(each(w.ran, func(r *results.Record) float64 { return 1 - r.Timing.Transport/cmp.Or(r.Timing.Seconds, 1) }))
}

// Works gathers the work of each cell.
func Works(cells []*results.Cell, goal results.Goal, axis string) []*Work {
	works := make([]*Work, len(cells))
	for i, cell := range cells {
		works[i] = WorkOf(cell, goal, axis)
	}
	return works
}

// AtLeast is the median work if each seed that was cut short had met the goal with its next step.
func (w *Work) AtLeast() float64 { return Median(w.atLeast) }

// FinalOfMisses is the median final value of a metric over the seeds that missed the goal, or NaN if none did.
func (w *Work) FinalOfMisses(metric string) float64 {
	var finals []float64
	for i, r := range w.ran {
		if math.IsInf(w.toTarget[i], 1) {
			finals = append(finals, FinalValue(r, metric))
		}
	}
	return Median(finals)
}

// Missed reports whether half the seeds or more did not meet the goal.
func (w *Work) Missed() bool { return math.IsInf(w.Median, 1) }
