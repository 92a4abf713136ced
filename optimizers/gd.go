package optimizers

import "example.com/optbench/vec"

func init() { Register("gd", "gradient descent", newGD[float32], newGD[float64]) }

type gdParams struct {
	LR Rate `json:"lr" default:"1/L" range:"(0, inf)" help:"step size"`
	ScheduleParams
}

func newGD[T vec.Float](p gdParams, run *Run[T]) (Step, error) {
	source, err := NewFirstOrder(run, p.LR, FullBatch, p.ScheduleParams)
	return descend(run.W, source), err
}

// w ← w − ηg
func descend[T vec.Float](w []T, source *FirstOrder[T]) Step {
	return func() error {
		g, lr := source.Next(w)
		if source.AtRest(nil) {
			return ErrConverged
		}
		vec.Descend(w, g, lr)
		return nil
	}
}
