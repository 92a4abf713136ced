package trial

import (
	"testing"
	"time"

	"example.com/optbench/internal/stopwatch"
	"example.com/optbench/vec/team"
)

func TestTheGovernorFindsTheFasterNumberOfThreads(t *testing.T) {
	const steps, us = 4000, time.Microsecond
	steady := func(one, two time.Duration) func(int) [2]time.Duration {
		return func(int) [2]time.Duration { return [2]time.Duration{one, two} }
	}
	for name, c := range map[string]struct {
		cost   func(step int) [2]time.Duration // on one thread and on two
		within float64                         // of the time with the best choice for every step
	}{
		"near cores":    {steady(100*us, 60*us), 1.02},
		"distant cores": {steady(40*us, 70*us), 1.03},
		"long steps":    {steady(9000*us, 5000*us), 1},
		"cores that move apart": {func(step int) [2]time.Duration {
			return [2]time.Duration{100 * us, time.Duration(60+step/2000*90) * us}
		}, 1.06},
		"a long step among short ones": {func(step int) [2]time.Duration {
			if step%500 == 0 {
				return [2]time.Duration{40000 * us, 20000 * us}
			}
			return [2]time.Duration{20 * us, 21 * us}
		}, 1.02},
		"a growing batch": {func(step int) [2]time.Duration {
			work := time.Duration(20+step) * us
			return [2]time.Duration{work, work/2 + 40*us}
		}, 1.03},
	} {
		var wall, best time.Duration
		restore := stopwatch.Use(stopwatch.Source{Wall: func() time.Duration { return wall }})
		g := governor{team: team.New(2), threads: 2}
		for step := range steps {
			cost := c.cost(step)
			best += min(cost[0], cost[1])
			_ = g.take(func() error { wall += cost[g.team.Active()-1]; return nil })
		}
		restore()
		if g.team.Close(); float64(wall) > c.within*float64(best) {
			t.Errorf("%s: took %v, where the best is %v", name, wall, best)
		}
	}
}
