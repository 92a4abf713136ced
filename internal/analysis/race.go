package analysis

import (
	"cmp"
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
	Leader, RunnerUp *Work
	// Unbeaten is the best of those that the leader does not beat.
	Unbeaten *Work
}

// Rank orders the cells that ran by their median work. Ties keep the suite's order.
func Rank(works []*Work) []*Work {
	ranked := slices.DeleteFunc(slices.Clone(works), func(w *Work) bool { return w.N == 0 })
	slices.SortStableFunc(ranked, func(a, b *Work) int { return cmp.Compare(a.Median, b.Median) })
	return ranked
}

// RunRace looks for a cell that beats every other. Since it must win each of these tests, they need no
// correction for their number.
func RunRace(works []*Work) Race {
	ranked := Rank(works)
	if len(ranked) == 0 || ranked[0].Missed() {
		return Race{Verdict: Unreached}
	}
	leader, rivals := ranked[0], ranked[1:]
	if len(rivals) == 0 {
		return Race{Verdict: Unopposed, Leader: leader}
	}
	cells := make([]*results.Cell, len(ranked))
	for i, work := range ranked {
		cells[i] = work.Cell
	}
	if leader.Axis == results.Seconds && len(Clocks(cells...)) > 1 {
		return Race{MixedClocks, leader, rivals[0], rivals[0]}
	}
	for _, rival := range rivals {
		if verdict := duel(leader, rival); verdict != Won {
			return Race{verdict, leader, rivals[0], rival}
		}
	}
	return Race{Won, leader, rivals[0], nil}
}

func duel(leader, rival *Work) Verdict {
	ours, theirs, margin := leader.toTarget, rival.atLeast, leader.Median*(1+results.Resolution)
	switch {
	case !(rival.Median > margin):
		return TooClose
	case !(Median(theirs) > margin):
		return CutShort
	case leader.Axis != results.Seconds && Exact(leader.Cell) && Exact(rival.Cell):
		return Won
	case LeastP(len(ours), len(theirs)) > Alpha:
		return TooFewSeeds
	case Differ(ours, theirs) > Alpha || !MostlyBelow(ours, theirs):
		return Uncertain
	}
	return Won
}
