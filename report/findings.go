package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"example.com/optbench/analysis"
	"example.com/optbench/internal/plural"
	"example.com/optbench/internal/table"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// A contest holds the work of one problem's optimizers to one goal along an axis, and their race.
type contest struct {
	analysis.Race
	works []*analysis.Work // in the order of the cells
	unit  table.Unit       // of times
}

func contestOf(cells []*results.Cell, goal results.Goal, axis string) contest {
	works := analysis.Works(cells, goal, axis)
	return contest{analysis.RunRace(works), works, timeUnit(estimatesOf(works, workToTarget))}
}

// of returns a cell's work.
func (c contest) of(cell *results.Cell) *analysis.Work {
	return c.works[slices.IndexFunc(c.works, func(w *analysis.Work) bool { return w.Cell == cell })]
}

// findings says who meets a goal in the fewest iterations and who in the least time, or why the records
// cannot tell.
func findings(cells []*results.Cell, byCount, byTime contest) []string {
	return tabulator{}.findings(cells, byCount, byTime)
}

var fewSeedsNote = fmt.Sprintf("Not every leader could be tested: a test needs %d seeds.", analysis.IntervalSeeds)

func (tb tabulator) findings(cells []*results.Cell, byCount, byTime contest) []string {
	if byCount.Verdict == analysis.Unreached {
		return []string{"No optimizer reaches the target on more than half its seeds."}
	}
	sentences := lo.Uniq([]string{tb.finding(byCount, "the fewest iterations"), tb.finding(byTime, "the least time")})
	return slices.Concat(sentences, tradeOff(byCount, byTime), timedOn(cells))
}

// timedOn names the clock of the cells, if they share one.
func timedOn(cells []*results.Cell) []string {
	if clocks := analysis.Clocks(cells...); len(clocks) == 1 {
		return []string{fmt.Sprintf("Timed on %s.", clocks[0])}
	}
	return nil
}

// tradeOff sets the two leaders against each other, where they differ. Each race alone tells only of
// its runner-up. It says nothing unless both factors lie above 1 with their whole spread.
func tradeOff(byCount, byTime contest) []string {
	frugal, fast := byCount.Leader.Cell, byTime.Leader.Cell
	if frugal == fast || byTime.Verdict == analysis.MixedClocks {
		return nil
	}
	// Where each is the other's runner-up and both have won, the findings have given these factors.
	if byCount.Verdict == analysis.Won && byTime.Verdict == analysis.Won && byCount.RunnerUp.Cell == fast && byTime.RunnerUp.Cell == frugal {
		return nil
	}
	steps, time := byCount.of(fast).Over(byCount.Leader), byTime.of(frugal).Over(byTime.Leader)
	if least := min(steps.Median, time.Median); !vec.Finite(steps.Median+time.Median) || least <= 1+results.ProbeSpacing || min(steps.Lo, time.Lo) <= 1 {
		return nil
	}
	return []string{fmt.Sprintf("Seed by seed, %[1]s takes more iterations than %[2]s by a factor of %[3]s, and %[2]s more time by a factor of %[4]s.",
		fast.Optimizer.Text, frugal.Optimizer.Text, factor(steps), factor(time))}
}

// factor writes a ratio with its spread.
func factor(ratio analysis.Estimate) string {
	cell := estimateCell(ratio, threeDigits)
	if cell.Spread == "" {
		return cell.Text
	}
	return fmt.Sprintf("%s (%s %s to %s)", cell.Text, cell.Number.Bounds, threeDigits(ratio.Lo), threeDigits(ratio.Hi))
}

func (tb tabulator) finding(race contest, superlative string) string {
	if tb.brief && race.Verdict == analysis.TooFewSeeds {
		return fewSeedsNote
	}
	write := lo.Ternary(race.Leader.Axis == results.Seconds, race.unit.Write, table.Whole)
	// with names an optimizer together with its median.
	with := func(w *analysis.Work) string {
		if w.Missed() {
			return fmt.Sprintf("%s (reached on %d of %s)", w.Cell.Optimizer.Text, w.Reached, plural.Count(w.N, "seed"))
		}
		return fmt.Sprintf("%s (%s)", w.Cell.Optimizer.Text, write(w.Median))
	}
	if race.Verdict == analysis.Unopposed {
		return fmt.Sprintf("%s has no rival for %s.", with(race.Leader), superlative)
	}
	undecided := "The data cannot tell who needs " + superlative + ": "
	leads := fmt.Sprintf("%s%s leads %s, but ", undecided, with(race.Leader), with(race.RunnerUp))
	switch race.Verdict {
	case analysis.MixedClocks:
		return undecided + "the trials were timed under different conditions."
	case analysis.TooClose:
		if race.Leader.Median == race.RunnerUp.Median {
			return fmt.Sprintf("%s%s ties with %s.", undecided, with(race.Leader), with(race.RunnerUp))
		}
		return leads + fmt.Sprintf("its lead over %s is within the spacing of the probes (%.0f%%).", race.Unbeaten.Cell.Optimizer.Text, 100*results.ProbeSpacing)
	case analysis.CutShort:
		if slices.ContainsFunc(race.Unbeaten.Cell.Records, func(r *results.Record) bool { return r.Status == results.Converged }) {
			return leads + fmt.Sprintf("%s stopped at its own tolerance before it could lose.", race.Unbeaten.Cell.Optimizer.Text)
		}
		return leads + fmt.Sprintf("the budget of %s ran out before it could lose.", race.Unbeaten.Cell.Optimizer.Text)
	case analysis.MixedBuilds:
		return leads + "different builds timed them."
	case analysis.Transported:
		return leads + fmt.Sprintf("its lead over %s may all be transport between processes.", race.Unbeaten.Cell.Optimizer.Text)
	case analysis.TooFewSeeds:
		return leads + fmt.Sprintf("a test needs %d seeds.", analysis.IntervalSeeds)
	case analysis.Disturbed:
		return leads + "other work on the machine disturbed the times."
	case analysis.Unsteady:
		return leads + "it met the target and then lost it again."
	case analysis.Mistuned:
		shortcut, _ := analysis.ShortcutOf(race.Unbeaten.Cell)
		was := map[bool]string{true: "was", false: "may be"}[shortcut.Proven]
		return leads + fmt.Sprintf(`the tuning of %s passed over %s, which %s faster; tuning.by = "seconds" tunes for time.`,
			race.Unbeaten.Cell.Optimizer.Text, settings(shortcut.Values), was)
	case analysis.Uncertain:
		return leads + fmt.Sprintf("its lead over %s is not significant.", race.Unbeaten.Cell.Optimizer.Text)
	}
	sentence := fmt.Sprintf("%s needs %s", with(race.Leader), superlative)
	ratio := race.RunnerUp.Over(race.Leader)
	if !vec.Finite(ratio.Median) {
		return fmt.Sprintf("%s, ahead of %s.", sentence, with(race.RunnerUp))
	}
	return fmt.Sprintf("%s, ahead of %s by a factor of %s.", sentence, with(race.RunnerUp), factor(ratio))
}

// lowestFinal describes a problem with no target to race to.
func lowestFinal(cells []*results.Cell) string {
	metric := results.Loss
	for _, cell := range cells {
		if r := analysis.Ran(cell)[0]; r.Trace.Len() > 0 {
			metric = analysis.Progress(r)
		}
	}
	final := func(c *results.Cell) float64 { return analysis.Median(analysis.Final(c, metric)) }
	best := slices.MinFunc(cells, func(a, b *results.Cell) int { return cmp.Compare(final(a), final(b)) })
	least := final(best)
	if math.IsInf(least, 1) {
		return "Every optimizer diverges or fails on half its seeds or more."
	}
	floor := analysis.Median(analysis.Each(best, func(r *results.Record) float64 {
		if r.Broke() {
			return 0
		}
		return analysis.RoundingFloor(r, metric)
	}))
	lowest := slices.DeleteFunc(slices.Clone(cells), func(c *results.Cell) bool { return final(c) > least+floor })
	if len(lowest) > 1 {
		value := threeDigits(least)
		if math.Abs(least) <= floor {
			value = "0"
		}
		return fmt.Sprintf("%s tie for the lowest median final %s, which is %s to within rounding. No test was made.", names(lowest), analysis.MetricName(metric), value)
	}
	return fmt.Sprintf("The lowest median final %s, %s, is that of %s. No test was made.", analysis.MetricName(metric), threeDigits(least), names(lowest))
}
