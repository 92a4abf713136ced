package analysis

import (
	"cmp"
	"math"
	"slices"

	"example.com/optbench/results"
)

// A Verdict says whether a race has a winner, and if not, why.
type Verdict int

// The verdicts.
const (
	Unreached   Verdict = iota // no optimizer met the goal on more than half its seeds
	Unopposed                  // only one optimizer ran
	MixedClocks                // the times do not compare
	CutShort                   // the rival's budget ended before it could have lost
	TooClose                   // the lead is within the resolution of "to target"
	TooFewSeeds                // no lead could be significant
	Uncertain                  // the lead is not significant
	Won
)

// A Race compares one problem's optimizers by their work to a goal.
type Race struct {
	Verdict Verdict
	// Leader has the least median, and RunnerUp the next.
	Leader, RunnerUp *results.Cell
	// Unbeaten is the best of those that the leader does not beat.
	Unbeaten *results.Cell
}

// Winner returns the cell that beats every other, or nil.
func (r Race) Winner() *results.Cell {
	if r.Verdict != Won {
		return nil
	}
	return r.Leader
}

// Rank orders the cells that ran by their median work to the goal. Ties keep the suite's order.
func Rank(cells []*results.Cell, goal results.Goal, axis string) []*results.Cell {
	var ranked []*results.Cell
	medians := map[*results.Cell]float64{}
	for _, cell := range cells {
		if work := ToTarget(cell, goal, axis); len(work) > 0 {
			ranked, medians[cell] = append(ranked, cell), Median(work)
		}
	}
	slices.SortStableFunc(ranked, func(a, b *results.Cell) int { return cmp.Compare(medians[a], medians[b]) })
	return ranked
}

// RunRace looks for a cell that beats every other. Since it must win each of these tests, they need no
// correction for their number.
func RunRace(cells []*results.Cell, goal results.Goal, axis string) Race {
	ranked := Rank(cells, goal, axis)
	if len(ranked) == 0 || math.IsInf(Median(ToTarget(ranked[0], goal, axis)), 1) {
		return Race{Verdict: Unreached}
	}
	leader, rivals := ranked[0], ranked[1:]
	if len(rivals) == 0 {
		return Race{Verdict: Unopposed, Leader: leader}
	}
	if axis == results.Seconds && len(Clocks(ranked...)) > 1 {
		return Race{MixedClocks, leader, rivals[0], rivals[0]}
	}
	for _, rival := range rivals {
		if verdict := duel(leader, rival, goal, axis); verdict != Won {
			return Race{verdict, leader, rivals[0], rival}
		}
	}
	return Race{Won, leader, rivals[0], nil}
}

func duel(leader, rival *results.Cell, goal results.Goal, axis string) Verdict {
	ours, theirs := ToTarget(leader, goal, axis), AtLeast(rival, goal, axis)
	clears := func(work []float64) bool { return Median(work) > Median(ours)*(1+results.Resolution) }
	switch {
	case !clears(ToTarget(rival, goal, axis)):
		return TooClose
	case !clears(theirs):
		return CutShort
	case axis != results.Seconds && Exact(leader) && Exact(rival):
		return Won
	case LeastP(len(ours), len(theirs)) > Alpha:
		return TooFewSeeds
	case Differ(ours, theirs) > Alpha || !MostlyBelow(ours, theirs):
		return Uncertain
	}
	return Won
}

// AtLeast is like [ToTarget], but a seed whose budget ran out counts only the work that it was allowed:
// it might have met the goal with the next step.
func AtLeast(cell *results.Cell, goal results.Goal, axis string) []float64 {
	return Each(cell, func(r *results.Record) float64 {
		work := r.ToTarget(goal, axis)
		if math.IsInf(work, 1) && r.Status == results.OutOfBudget {
			return r.Trace[axis].Last()
		}
		return work
	})
}
