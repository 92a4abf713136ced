package optimizers

import "example.com/optbench/vec"

type averageParam struct {
	Average bool `json:"average" help:"report the mean of all iterates so far, the start included"`
}

// averaged leaves a method's own iterates alone, and reports their running mean.
func averaged[T vec.Float](method Method[T]) Method[T] {
	return func(run *Run[T]) (Step, error) {
		mean, count := run.Vector(), 1.0
		copy(mean, run.W)
		run.reported = mean
		step, err := method(run)
		return func() error {
			// Once the iterates have stopped their mean still moves towards them, so the trial goes on.
			if err := step(); err != nil && (err != ErrConverged || count == 1) { //nolint:errorlint // never wrapped
				return err
			}
			count++
			vec.Combine(mean, 1-1/count, mean, 1/count, run.W)
			return nil
		}, err
	}
}
