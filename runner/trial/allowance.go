package trial

import (
	"cmp"
	"math"

	"example.com/optbench/results"
)

// An allowance rations the work off the clock of a problem with subsets. It counts samples scored and never
// reads the clock, so a trial pauses at the same iterations on every machine.
//
// Work on the clock earns it. Points and probes have an account each, so that the work to a target does not
// depend on the points. Either may run into debt, and then waits until that is paid. The points of a
// trial that is sure to run to its budget spend their part in advance. Probes never wait before the target
// is met, whatever their debt, since a late crossing would be a wrong number.
type allowance struct {
	rate           float64 // samples scored for the time of each one that is scored on the clock
	reserve        float64 // for the final values, and for a last probe's debt
	points, probes account
	pointCost      float64
}

type account struct{ share, spent float64 }

const (
	usualOffClock = 1.0 / 3
	// gradientCost is in samples scored. It is 2 to 3 in a network, and the least keeps the promise.
	gradientCost = 2
	probeShare   = 0.75
)

// newAllowance returns nil, which allows everything, if the whole run may be off the clock.
func newAllowance(trial results.Trial, pointCost, reserve int) *allowance {
	share := cmp.Or(trial.Recording.OffClock, usualOffClock)
	if share == 1 {
		return nil
	}
	a := &allowance{rate: share / (1 - share), reserve: float64(reserve), pointCost: float64(pointCost), points: account{share: 1}}
	if trial.Target.Goals() != nil {
		a.points.share, a.probes = 1-probeShare, account{probeShare, a.pointCost} // a crossing adds a row
	}
	return a
}

// effort is the work on the clock, in samples scored.
func effort(done *results.Counters) float64 {
	return float64(work(done) + (gradientCost-1)*(done.SampleGradients+done.SampleHessians))
}

// left is what an account holds after some effort. Half of all that is earned goes to the reserve until
// that is full, so a run that is too short to fill it still has curves and probes.
func (a *allowance) left(c account, effort float64) float64 {
	earned := float64(a.rate * effort)
	return float64(c.share*(earned-min(0.5*earned, a.reserve))) - c.spent
}

// paidAt is the work at which an account will be out of debt.
func (a *allowance) paidAt(c account, done *results.Counters) int {
	owed := c.spent / c.share
	needed, effortPerWork := (owed+min(owed, a.reserve))/a.rate, float64(gradientCost)
	if work(done) > 0 {
		effortPerWork = effort(done) / float64(work(done))
	}
	return int(min(math.Ceil(needed/effortPerWork), math.MaxInt/2))
}

func (a *allowance) chargeProbe(samples int) {
	if a != nil {
		a.probes.spent += float64(samples)
	}
}

// looksAhead reports whether a trial that has stopped can pay for its steps up to the next probe. They are
// off the clock, so they cost as much as they would otherwise earn.
func (a *allowance) looksAhead(done *results.Counters, recordedEffort float64) bool {
	return a == nil || a.left(a.probes, recordedEffort) >= float64((1+results.ProbeSpacing)*effort(done))-recordedEffort
}

// affordablePoints counts those that the rest of the budget pays for, of which a share is used.
func (a *allowance) affordablePoints(done *results.Counters, progress float64) int {
	return int(min(a.left(a.points, effort(done)/progress)/a.pointCost, results.MaxPoints))
}
