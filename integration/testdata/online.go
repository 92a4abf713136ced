package methods

import (
	"example.com/optbench/optimizers"
	"example.com/optbench/vec"
)

func init() {
	optimizers.Register("online", "L-BFGS on mini-batches, with a step that shrinks with their noise", newOnline[float32], newOnline[float64])
}

type onlineParams struct {
	LR float64 `json:"lr" default:"0.5" range:"(0, inf)" help:"the first step tried, without noise"`
	optimizers.BatchParams
	optimizers.MemoryParam
	optimizers.AdmissionParams
}

func newOnline[T vec.Float](p onlineParams, run *optimizers.Run[T]) (optimizers.Step, error) {
	variances, err := optimizers.NewVariances(run)
	if err != nil {
		return nil, err
	}
	sampler, memory := optimizers.NewSampler(run, p.BatchParams), optimizers.NewMemory(run, p.Memory)
	if sampler == nil {
		return nil, optimizers.Skip("the batch covers all samples")
	}
	w, g, direction, trial, noise := run.W, run.Vector(), run.Vector(), run.Vector(), 0.0
	run.Trace("noise", func() float64 { return noise })
	return func() error {
		rows := sampler.Next()
		variances.Reset()
		loss := variances.BatchGradient(rows, g)
		noise = variances.Total(g, g) / (float64(len(rows)) * vec.Dot(g, g))
		memory.Apply(direction, -1, g)
		t, _, ok := optimizers.BatchArmijo.Find(func(t float64) (float64, float64) {
			vec.AddScaled(trial, w, t, direction)
			return run.BatchValue(trial, rows), 0
		}, loss, vec.Dot(g, direction), p.LR/(1+noise))
		if !ok {
			return nil
		}
		s, y := memory.Spare()
		vec.Sub(s, trial, w)
		copy(w, trial)
		run.BatchGradient(w, rows, y)
		vec.Sub(y, y, g)
		vec.Scale(g, -t, g)
		memory.Admit(p.AdmissionParams, g)
		return nil
	}, nil
}
