package results

import (
	"math"
	"slices"
)

// ProbeSpacing is the share by which the iterations or the work grow from one probe of a goal to the
// next. The start and the end of a trial are probed too. Rows of the trace play no part.
// Where probes are dear, those after the first crossing may lie further apart.
const ProbeSpacing = 0.05

// A Crossing says where the probes found a goal met.
type Crossing struct {
	// Iteration is that of the first probe that met it. The trace has a row there.
	Iteration int `json:"iteration"`
	// Held is the iteration from which every probe met it, or nil if the last one did not.
	Held *int `json:"held"`
	// Unconfirmed says that the trial stopped here, and that the allowance ran out before enough further
	// probes had shown whether the goal stays met.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

// Steady reports whether the goal was never lost again.
func (c Crossing) Steady() bool { return c.Held != nil && *c.Held == c.Iteration }

// Crossings holds those of the goals that were met, by metric.
type Crossings map[string]Crossing

// Probe takes note of a probe, and reports whether it is the first to meet the goal.
func (c Crossings) Probe(goal Goal, iteration int, met bool) (first bool) {
	crossing, seen := c[goal.Metric]
	switch {
	case !met && !seen:
		return false
	case !met:
		crossing.Held = nil
	case !seen:
		crossing = Crossing{Iteration: iteration, Held: new(iteration)}
	case crossing.Held == nil:
		crossing.Held = new(iteration)
	}
	c[goal.Metric] = crossing
	return !seen
}

// Crossings takes every row of the trace for a probe.
func (t Trace) Crossings(target Target) Crossings {
	crossings := Crossings{}
	for _, goal := range target.Goals() {
		for row, value := range t[goal.Metric] {
			crossings.Probe(goal, int(t[Iteration][row]), goal.Met(value))
		}
	}
	return crossings
}

// ToTarget returns the value of an axis, such as Seconds, at the first probe that met one of the
// trial's goals, or +Inf if none did. A goal met after the time budget is missed, and so is every goal
// of a trial that diverged or failed.
func (r *Record) ToTarget(goal Goal, axis string) float64 {
	crossing, met := r.Reached[goal.Metric]
	if !met || r.Broke() || r.Budget.Seconds > 0 && r.Trace.at(crossing.Iteration, Seconds) > r.Budget.Seconds {
		return math.Inf(1)
	}
	return r.Trace.at(crossing.Iteration, axis)
}

// ToHold is like [Record.ToTarget], for the probe from which the goal stayed met.
func (r *Record) ToHold(goal Goal, axis string) float64 {
	held := r.Reached[goal.Metric].Held
	if held == nil || math.IsInf(r.ToTarget(goal, axis), 1) {
		return math.Inf(1)
	}
	return r.Trace.at(*held, axis)
}

// at gives an axis at an iteration. It interpolates between rows, and past the last at the mean pace.
func (t Trace) at(iteration int, axis string) float64 {
	iterations, values, k := t[Iteration], t[axis], float64(iteration)
	row, exact := slices.BinarySearch(iterations, k)
	switch {
	case len(values) == 0 || row == 0 && !exact || k > 0 && iterations.Last() == 0:
		return math.Inf(1)
	case exact:
		return values[row]
	case row == len(values):
		return values.Last() * k / iterations.Last()
	}
	share := (k - iterations[row-1]) / (iterations[row] - iterations[row-1])
	return values[row-1] + float64(share*(values[row]-values[row-1]))
}
