package analysis

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/optbench/results"
)

// Count writes a number with its noun, such as "1 seed" or "5 seeds".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// EditWarning says that records of a study were edited, or is empty.
func EditWarning(study *results.Study) string {
	edited := slices.DeleteFunc(study.Records(), func(r *results.Record) bool { return !r.Edited })
	if len(edited) == 0 {
		return ""
	}
	return fmt.Sprintf("Do not trust these numbers: %s changed after the run, such as %s. See optbench verify.",
		Count(len(edited), "record"), results.Path("", results.TrialsFolder, edited[0].ID))
}

// MetricName writes a trace column's name in words.
func MetricName(metric string) string {
	switch metric {
	case results.GradNorm:
		return "gradient norm"
	case results.KKTResidual:
		return "KKT residual"
	}
	return strings.ReplaceAll(metric, "_", " ")
}

// Relation is the sign between a goal's metric and its level, with its spaces.
func Relation(goal results.Goal) string {
	if results.HigherIsBetter(goal.Metric) {
		return " ≥ "
	}
	return " ≤ "
}

// GoalName writes a goal as "test accuracy ≥ 0.97".
func GoalName(goal results.Goal) string {
	return MetricName(goal.Metric) + Relation(goal) + strings.Replace(strconv.FormatFloat(goal.Level, 'g', -1, 64), "e-0", "e-", 1)
}
