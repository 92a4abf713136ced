package analysis

import (
	"strconv"
	"strings"

	"example.com/optbench/results"
)

// Distrust says what is wrong with a study's folder, or is empty.
func Distrust(study *results.Study) string {
	if len(study.Faults) == 0 {
		return ""
	}
	return "Do not trust these numbers: " + strings.Join(study.Faults, "; ") + "."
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

// OnValidation renames a test metric, since in tuning a validation split stands in for the test set.
func OnValidation(name string) string { return strings.Replace(name, "test", "validation", 1) }

// Relation is the sign between a goal's metric and its level, with its spaces.
func Relation(goal results.Goal) string {
	if goal.AtLeast {
		return " ≥ "
	}
	return " ≤ "
}

// GoalName writes a goal as "test accuracy ≥ 0.97".
func GoalName(goal results.Goal) string {
	return MetricName(goal.Metric) + Relation(goal) + strings.Replace(strconv.FormatFloat(goal.Level, 'g', -1, 64), "e-0", "e-", 1)
}
