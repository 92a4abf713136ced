package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/optbench/internal/analysis"
	"example.com/optbench/internal/table"
	"example.com/optbench/results"
)

// findings says who meets a goal in the fewest iterations and who in the least time, or why the records
// cannot tell.
func findings(cells []*results.Cell, goal results.Goal) []string {
	byCount := analysis.RunRace(cells, goal, results.Iteration)
	if byCount.Verdict == analysis.Unreached {
		return []string{"No optimizer reaches the target on more than half its seeds."}
	}
	byTime, timed := analysis.RunRace(cells, goal, results.Seconds), ""
	if clocks := analysis.Clocks(cells...); len(clocks) == 1 {
		timed = fmt.Sprintf(" Timed on %s.", clocks[0])
	}
	return []string{
		finding(byCount, goal, results.Iteration, "the fewest iterations"),
		finding(byTime, goal, results.Seconds, "the least time") + timed,
	}
}

func finding(race analysis.Race, goal results.Goal, axis, superlative string) string {
	median := func(cell *results.Cell) float64 { return analysis.Median(analysis.ToTarget(cell, goal, axis)) }
	// with names an optimizer together with its median.
	with := func(cell *results.Cell) string {
		if math.IsInf(median(cell), 1) {
			return fmt.Sprintf("%s (reached on %d of %s)", cell.Optimizer.Text, analysis.Reached(cell, goal),
				analysis.Count(len(analysis.Ran(cell)), "seed"))
		}
		return fmt.Sprintf("%s (%s)", cell.Optimizer.Text, axisWriter(axis)(median(cell)))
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
		if median(race.Leader) == median(race.RunnerUp) {
			return fmt.Sprintf("%s%s ties with %s.", undecided, with(race.Leader), with(race.RunnerUp))
		}
		return leads + fmt.Sprintf("by no more than %g%%, the resolution of “to target”.", 100*results.Resolution)
	case analysis.CutShort:
		return leads + fmt.Sprintf("the budget of %s ran out before it could lose.", race.Unbeaten.Optimizer.Text)
	case analysis.TooFewSeeds:
		return leads + fmt.Sprintf("a test needs %d seeds.", analysis.TestSeeds)
	case analysis.Uncertain:
		return leads + fmt.Sprintf("its lead over %s is not significant.", race.Unbeaten.Optimizer.Text)
	}
	sentence := fmt.Sprintf("%s needs %s", with(race.Leader), superlative)
	ratio := analysis.Ratio(race.RunnerUp, race.Leader, goal, axis)
	if !results.Finite(ratio.Median) {
		return fmt.Sprintf("%s, ahead of %s.", sentence, with(race.RunnerUp))
	}
	factor := estimateCell(ratio, threeDigits)
	sentence += fmt.Sprintf(", ahead of %s by a factor of %s", with(race.RunnerUp), factor.Text)
	if factor.Spread != "" {
		sentence += fmt.Sprintf(" (%s %s to %s)", factor.Number.Bounds, table.Round(ratio.Lo, 3), table.Round(ratio.Hi, 3))
	}
	return sentence + "."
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
	least := final(slices.MinFunc(cells, func(a, b *results.Cell) int { return cmp.Compare(final(a), final(b)) }))
	if math.IsInf(least, 1) {
		return "Every optimizer diverges or fails on half its seeds or more."
	}
	lowest := slices.DeleteFunc(slices.Clone(cells), func(c *results.Cell) bool { return final(c) != least })
	return fmt.Sprintf("The lowest median final %s, %s, is that of %s. No test was made.", analysis.MetricName(metric), threeDigits(least), names(lowest))
}
