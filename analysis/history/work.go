package history

import (
	"maps"
	"slices"

	"github.com/samber/lo"

	"example.com/optbench/analysis"
	"example.com/optbench/analysis/compare"
)

// judgeWork looks at each build whose work differs from its predecessor's. It makes up to two tests of
// each, and all those share analysis.Alpha equally.
func (h *History) judgeWork() {
	var all []*Series
	tests := 0
	for _, g := range h.Groups {
		for _, s := range g.Series {
			if !g.Timed() {
				all = append(all, s)
				tests += 2 * lo.CountBy(s.moves(), func(move [2]Point) bool { return !move[1].repeatable || !move[0].repeatable })
			}
		}
	}
	for _, s := range all {
		s.judgeWork(analysis.Alpha / float64(max(1, tests)))
	}
}

// moves lists the neighbours whose work differs. Where a clock ended a trial early, the work is not known.
func (s *Series) moves() (moves [][2]Point) {
	known := lo.Reject(s.Points, func(p Point, _ int) bool { return p.censored })
	for i := 1; i < len(known); i++ {
		if !maps.Equal(known[i-1].bySeed, known[i].bySeed) {
			moves = append(moves, [2]Point{known[i-1], known[i]})
		}
	}
	return moves
}

// judgeWork holds each build against its predecessor, for a step, and against the level after the last
// change, for a drift.
func (s *Series) judgeWork(level float64) {
	if lo.CountBy(s.Points, func(p Point) bool { return !p.censored }) < 2 {
		s.Unjudged = "too few builds"
	}
	moves := s.moves()
	if len(moves) == 0 {
		return
	}
	anchor, start := moves[0][0], moves[0][0] // start is where the last change began
	for _, move := range moves {
		from, to := move[0], move[1]
		if maps.Equal(anchor.bySeed, from.bySeed) {
			anchor = from
		}
		c, changed := workChange(from, to, level)
		if !changed {
			from = anchor
			if c, changed = workChange(from, to, level); !changed && !s.drifting(anchor, to) {
				continue
			}
			c.Drift = true
		}
		if last := len(s.Changes) - 1; c.Drift && s.drifting(anchor, to) {
			if longer, stands := workChange(start, to, level); stands {
				longer.Drift, s.Changes = true, s.Changes[:last]
				c, from, changed = longer, start, true
			}
		}
		if changed {
			s.add(from, to, c)
			anchor, start = to, from
		}
	}
	s.forgive(func(from, to float64) bool {
		return compare.WorkRose(from, to, s.Points[len(s.Points)-1].repeatable)
	})
}

// drifting reports whether a build carries on the drift that led to the anchor.
func (s *Series) drifting(anchor, next Point) bool {
	if len(s.Changes) == 0 {
		return false
	}
	last := s.Changes[len(s.Changes)-1]
	return last.Drift && next.Median != anchor.Median && (next.Median > anchor.Median) == (last.After > last.Before)
}

// workChange compares two builds on the seeds that both have, by the rules of package compare.
func workChange(from, to Point, level float64) (c Change, changed bool) {
	var before, after []float64
	for _, seed := range slices.Sorted(maps.Keys(from.bySeed)) {
		if work, shared := to.bySeed[seed]; shared {
			before, after = append(before, from.bySeed[seed]), append(after, work)
		}
	}
	c.Before, c.After = analysis.Median(before), analysis.Median(after)
	exceeds := func(wide bool) bool {
		return compare.WorkRose(c.Before, c.After, wide) || compare.WorkRose(c.After, c.Before, wide)
	}
	switch {
	case len(before) == 0:
		return c, false
	case from.repeatable && to.repeatable:
		return c, exceeds(true)
	case analysis.LeastP(len(before), len(after)) > level:
		c.Answer = TooFewSeeds
		return c, exceeds(true)
	}
	c.P = analysis.Differ(before, after)
	return c, c.P <= level && exceeds(false) && analysis.MostlyBelow(before, after) == (c.Before < c.After)
}
