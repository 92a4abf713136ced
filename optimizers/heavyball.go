package optimizers

import (
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

func init() {
	Register("heavy-ball", "Polyak's momentum method", newHeavyBall[float32], newHeavyBall[float64])
}

type heavyBallParams struct {
	LR       Rate     `json:"lr" default:"0.1/L" range:"(0, inf)" help:"step size"`
	Momentum Momentum `json:"momentum" default:"0.9" range:"[0, 1)" help:"the share of the last step that is repeated"`
	ScheduleParams
}

func newHeavyBall[T vec.Float](p heavyBallParams, run *Run[T]) (Step, error) {
	source, err := NewFirstOrder(run, p.LR, FullBatch, p.ScheduleParams)
	if err != nil {
		return nil, err
	}
	beta, err := run.Momentum(p.Momentum, false)
	return roll(run, source, beta), err
}

// v ← βv + g
// w ← w − ηv
func roll[T vec.Float](run *Run[T], source *FirstOrder[T], beta float64) Step {
	w, v, lastLR := run.W, run.Vector(), 0.0
	run.Trace(results.StepNorm, func() float64 { return lastLR * vec.Norm(v) })
	return func() error {
		g, lr := source.Next(w)
		if source.AtRest(v) {
			return ErrConverged
		}
		vec.Momentum(w, v, g, lr, beta)
		lastLR = lr
		return nil
	}
}
