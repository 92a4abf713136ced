package results

import (
	"math"
	"slices"
)

// Target holds the levels to which a trial is timed.
type Target struct {
	TestAccuracy *float64 `json:"test_accuracy,omitempty" range:"(0, 1]" help:"the share of test samples classified rightly"`
	TestLoss     *float64 `json:"test_loss,omitempty" help:"the mean loss on the test samples, without the penalty"`
	Loss         *float64 `json:"loss,omitempty" help:"the full objective"`
	Gap          *float64 `json:"gap,omitempty" range:"[0, inf)" help:"the objective above its known or certified minimum"`
	GradNorm     *float64 `json:"grad_norm,omitempty" range:"[0, inf)" help:"the Euclidean norm of the full gradient"`
	Stop         bool     `json:"stop,omitempty" help:"end the trial once every target is met"`
}

// A Goal is one level of one metric.
type Goal struct {
	Metric string
	Level  float64
}

// goalMetrics follows the order of levels.
var goalMetrics = []string{TestAccuracy, TestLoss, Loss, Gap, GradNorm}

func (t *Target) levels() []**float64 {
	return []**float64{&t.TestAccuracy, &t.TestLoss, &t.Loss, &t.Gap, &t.GradNorm}
}

// Goals lists the levels that are set. The first is the main one.
func (t Target) Goals() []Goal {
	var goals []Goal
	for i, level := range t.levels() {
		if *level != nil {
			goals = append(goals, Goal{goalMetrics[i], **level})
		}
	}
	return goals
}

// Only returns the target without the levels of other metrics.
func (t Target) Only(metric string) Target {
	for i, level := range t.levels() {
		if goalMetrics[i] != metric {
			*level = nil
		}
	}
	return t
}

// HigherIsBetter reports whether a metric should rise.
func HigherIsBetter(metric string) bool { return metric == TestAccuracy }

// Met reports whether a value of the metric meets the goal. NaN never does.
func (g Goal) Met(value float64) bool { return g.firstMet(Column{value}) == 0 }

// firstMet returns the first row that meets the goal, or −1.
func (g Goal) firstMet(values Column) int {
	if HigherIsBetter(g.Metric) {
		return slices.IndexFunc(values, func(value float64) bool { return value >= g.Level })
	}
	return slices.IndexFunc(values, func(value float64) bool { return value <= g.Level })
}

// Resolution is how finely "to target" is resolved: a goal is probed whenever the iterations or the
// work have grown by this share.
const Resolution = 0.05

// ToTarget returns the value of an axis, such as Seconds, in the first row that meets the goal, or
// +Inf if the goal was missed. A goal met after the time budget is missed, and so is every goal of a
// trial that diverged or failed.
func (r *Record) ToTarget(goal Goal, axis string) float64 {
	if r.Broke() {
		return math.Inf(1)
	}
	row := goal.firstMet(r.Trace[goal.Metric])
	if row < 0 || r.Budget.Seconds > 0 && r.Trace[Seconds][row] > r.Budget.Seconds {
		return math.Inf(1)
	}
	return r.Trace[axis][row]
}
