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
	TooClose                   // the lead is within the spacing of the probes
	Disturbed                  // too few times are left, once the disturbed ones are out
	TooFewSeeds                // no lead could be significant
	Uncertain                  // the lead is not significant
	CutShort                   // the rival's budget or tolerance stopped it too early to tell
	Unsteady                   // the lead rests on a target that was met and then lost again
	MixedBuilds                // the two were timed by different builds, whose shared code may differ
	Transported                // the lead is only the rival's time for transport between processes
	Mistuned                   // the rival's tuning passed over a faster setting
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

// duel decides by the sign test whether the leader beats a rival: the 95% interval of the rival's work
// divided by the leader's, seed by seed, must lie above 1. The test must also hold with every doubt
// counted against the leader.
func duel(leader, rival *Work) Verdict {
	const margin = 1 + results.ProbeSpacing
	pairs := rival.pair(leader)
	exact := leader.Axis != results.Seconds && Exact(leader.Cell) && Exact(rival.Cell)
	beats := func(ours, theirs []float64, scale float64) bool {
		ratio := pairs.ratio(theirs, ours)
		return scale*ratio.Median > margin && (exact || scale*ratio.Lo > 1)
	}
	switch lead := pairs.ratio(rival.toTarget, leader.toTarget); {
	case !(rival.Median > margin*leader.Median) || lead.Lo > 1 && lead.Median <= margin:
		return TooClose
	case !exact && len(pairs) < IntervalSeeds && min(leader.N, rival.N) >= IntervalSeeds && DisturbedTrials(leader.Cell, rival.Cell) > 0:
		return Disturbed
	case !exact && len(pairs) < IntervalSeeds:
		return TooFewSeeds
	case !beats(leader.toTarget, rival.toTarget, 1):
		return Uncertain
	case !beats(leader.toTarget, rival.atLeast, 1):
		return CutShort
	case !beats(leader.toHold, rival.atLeast, 1):
		return Unsteady
	}
	if leader.Axis != results.Seconds {
		return Won
	}
	switch shortcut, found := ShortcutOf(rival.Cell); {
	case slices.ContainsFunc(pairs, func(p [2]int) bool { return rival.ran[p[0]].Build.ID != leader.ran[p[1]].Build.ID }):
		return MixedBuilds
	case !beats(leader.toHold, rival.atLeast, rival.ownShare()):
		return Transported
	case found && (shortcut.Proven || !beats(leader.toHold, rival.atLeast, shortcut.Share)):
		return Mistuned
	}
	return Won
}
