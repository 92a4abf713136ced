package verify

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"example.com/optbench/results"
)

// Tolerance is how far the first and last loss of a trial whose bits are not promised may move on another CPU, relative to
// the larger of them.
const Tolerance = 1e-6

// WorkTolerance is how far its work to a target may move: by two probes.
const WorkTolerance = 0.11

// judge compares a stored record with its rerun.
func judge(stored, again *results.Record) (Outcome, string) {
	cause := difference(stored, again)
	portable := stored.Traits.Portable || stored.Format > 1 && again.Traits.Portable
	switch {
	case cause == "":
		return Identical, ""
	case !portable && madeElsewhere(stored, again) && endsAlike(stored, again):
		if drift := workDrift(stored, again); drift != "" {
			return Mismatch, drift
		}
		return WithinTolerance, cause
	}
	return Mismatch, cause
}

func madeElsewhere(stored, again *results.Record) bool {
	a, b := stored.Machine, again.Machine
	return a.Arch != b.Arch || a.CPU != b.CPU || a.Device != b.Device
}

// difference names the first thing that a rerun contradicts, or returns "".
func difference(stored, again *results.Record) string {
	if stored.Trace.Len() > 0 && again.Trace.Len() > 0 {
		if i, j, column := results.FirstMismatch(stored.Trace, again.Trace); column != "" {
			return fmt.Sprintf("at iteration %.0f, %s is %v, and the rerun gives %v", stored.Trace[results.Iteration][i], column, stored.Trace[column][i], again.Trace[column][j])
		}
	}
	switch {
	case stored.Status != again.Status:
		return fmt.Sprintf("its status is %s, and the rerun's is %s (%s)", stored.Status, again.Status, again.Reason)
	case stored.Counters != again.Counters || stored.StateBytes != again.StateBytes:
		return fmt.Sprintf("it counts %+v and %d bytes, and the rerun %+v and %d", stored.Counters, stored.StateBytes, again.Counters, again.StateBytes)
	case stored.Digest != again.Digest:
		return "its digest is not the rerun's"
	case !maps.EqualFunc(stored.Reached, again.ProbedLike(stored).Reached, sameJSON[results.Crossing]):
		return "it does not meet or keep its target where the rerun does"
	case stored.Subset != again.Subset:
		return fmt.Sprintf("its subset has %d samples, and the rerun's %d", stored.Subset, again.Subset)
	case !maps.Equal(stored.Resolved, again.Resolved):
		return fmt.Sprintf("its rules came to %v, and the rerun's to %v", stored.Resolved, again.Resolved)
	case stored.Format > 1 && !sameJSON(stored.Traits, again.Traits):
		return "its traits are not those of its kinds"
	case !sameJSON(stored.Facts, again.Facts):
		return "its problem's constants are not the rerun's"
	case !sameJSON(stored.End, again.End):
		return "its description of the end point is not the rerun's"
	}
	return ""
}

// sameJSON compares as stored, where NaN equals NaN and empty equals absent.
func sameJSON[V results.Facts | results.Traits | results.End | results.Crossing](a, b V) bool {
	textA, errA := json.Marshal(a)
	textB, errB := json.Marshal(b)
	return errA == nil && errB == nil && slices.Equal(textA, textB)
}

// endsAlike looks at the ends alone: in between, a difference in rounding may grow and die out again.
func endsAlike(stored, again *results.Record) bool {
	a, b := stored.Trace[stored.Curve(results.Loss)], again.Trace[again.Curve(results.Loss)]
	if len(a) == 0 || len(b) == 0 || stored.Broke() != again.Broke() {
		return false
	}
	if stored.Broke() {
		a, b = a[:1], b[:1]
	}
	allowed := Tolerance * max(math.Abs(a[0]), math.Abs(a.Last()))
	return math.Abs(a[0]-b[0]) <= allowed && math.Abs(a.Last()-b.Last()) <= allowed
}

// workDrift says how the work to a target differs by more than rounding can explain, or returns "".
func workDrift(stored, again *results.Record) string {
	const fewSteps = 2 // which rounding may add to the shortest run
	for _, goal := range stored.Target.Goals() {
		steps := max(1, stored.ToTarget(goal, results.Iteration))
		for _, axis := range []string{results.Iteration, results.Epochs, results.Passes} {
			a, b := stored.ToTarget(goal, axis), again.ToTarget(goal, axis)
			if max(a, b) > min(a, b)*(1+max(WorkTolerance, fewSteps/steps)) {
				return fmt.Sprintf("its %s to the target %s is %g, and the rerun's is %g", axis, goal.Metric, a, b)
			}
		}
	}
	return ""
}
