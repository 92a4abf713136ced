package external

import (
	"context"
)

// BeginUntimed is [Begin] for one of very many short trials of an optimizer, on a problem in Go. It reads
// no clocks, and [Visit.Leave] does not ask what code was loaded: both would take longer than the trial.
func BeginUntimed(ctx context.Context, job *Job, dim int) (*Visit, []float64, error) {
	return enter[float64](ctx, job, dim)
}

// Leave ends an untimed visit. It reports whether the program is one that must be started for each trial.
func (v *Visit) Leave() (restarts bool) {
	v.exit()
	s := v.optimizer
	if s == nil {
		return false
	}
	if s.staying && s.paused {
		_, s.paused = s.send(stop), false // the next trial will fail too
	} else if !s.staying || s.header.kind() < endConverged {
		s.kill() // nobody needs its manifest
		s.closeWithin(grace)
	}
	return !s.staying
}
