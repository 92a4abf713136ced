package trial

import (
	"time"

	"example.com/optbench/internal/order"
	"example.com/optbench/internal/stopwatch"
	"example.com/optbench/vec/team"
)

// A governor takes a trial's short steps on one thread while that is faster than on all. Between distant
// cores, moving the weights can cost more than sharing the work saves. No result depends on its choice.
//
// It times a few steps, then a few on the other number of threads, and rests with the faster.
type governor struct {
	team           *team.Team
	threads        int
	alone, retired bool

	total, long time.Duration // of all steps, and of the long ones
	rest        time.Duration // that is left
	unsettled   int           // steps that still refill the caches
	times       []float64     // of the steps since
	before      float64       // their median on the other number of threads, or 0
}

const (
	settlingSteps, timedSteps, restingSteps = 2, 5, 256
	// A brief step shares no work, and would feel the clock. A long one repays its threads.
	briefStep, longStep = 5 * time.Microsecond, 2 * time.Millisecond
	// threadsWithin is the share of one thread's median that all must beat, since they have more slow steps.
	threadsWithin = 0.95
)

// use also precedes the first step after a pause.
func (g *governor) use(alone bool) {
	if g.alone, g.unsettled = alone, settlingSteps; alone {
		g.team.Limit(1)
	} else {
		g.team.Limit(g.threads)
	}
}

func (g *governor) take(step func() error) error {
	if g.retired {
		return step()
	}
	start := stopwatch.Now()
	err := step()
	took := stopwatch.Now() - start
	if g.total += took; took >= longStep {
		g.long += took
	}
	switch {
	case g.long > g.total/4: // as with SVRG's full gradients, which a median of steps would miss
		g.choose(false, 0)
	case g.rest > 0:
		g.rest -= took
	case g.unsettled > 0:
		g.unsettled--
	default:
		if g.times = append(g.times, took.Seconds()); len(g.times) == timedSteps {
			g.judge(order.Quantile(g.times, 0.5))
		}
	}
	return err
}

func (g *governor) judge(median float64) {
	one, all := median, g.before
	if !g.alone {
		one, all = all, one
	}
	switch {
	case median < briefStep.Seconds() && !g.alone:
		g.retired = true
	case g.before == 0:
		g.before, g.times = median, g.times[:0]
		g.use(!g.alone)
	default:
		g.choose(all > threadsWithin*one, restingSteps*min(one, all))
	}
}

func (g *governor) choose(alone bool, seconds float64) {
	g.use(alone)
	g.rest, g.before, g.times = time.Duration(seconds*float64(time.Second)), 0, g.times[:0]
}
