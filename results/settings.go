package results

import "math"

// Budget limits a trial: the first limit reached ends it. Zero means no limit.
type Budget struct {
	Iterations  int     `json:"iterations,omitempty" range:"[1, 1e12]" help:"steps of the optimizer"`
	Epochs      float64 `json:"epochs,omitempty" range:"(0, 1e12]" help:"sample gradients and Hessian-vector products, over the number of samples"`
	Evaluations int     `json:"evaluations,omitempty" range:"[1, 1e12]" help:"calls for a value, a gradient, a product or a Hessian"`
	Seconds     float64 `json:"seconds,omitempty" range:"(0, 1e8]" help:"time on the trial's clock"`
}

// Limits returns the counts that use up a share of the budget, on a problem of so many samples. A count
// without a limit is math.MaxInt.
func (b Budget) Limits(share float64, samples int) (iterations, sampleGradients, evaluations int) {
	count := func(limit float64) int {
		if limit == 0 || share*limit >= math.MaxInt/2 {
			return math.MaxInt
		}
		// The slack keeps 0.07 epochs of 100 samples at 7, not 8.
		return int(math.Ceil(share * limit * (1 - 1e-15)))
	}
	return count(float64(b.Iterations)), count(b.Epochs * float64(samples)), count(float64(b.Evaluations))
}

// MaxPoints limits the rows of a trace.
const MaxPoints = 1_000_000

// Recording says which iterations enter the trace.
type Recording struct {
	Points int  `json:"points" default:"50" range:"[2, 1e6]" help:"trace points, placed by work done, dense early"`
	Every  int  `json:"every,omitempty" range:"[1, 1e12]" help:"record every so many iterations instead"`
	Noise  bool `json:"noise,omitempty" help:"measure the mini-batch gradient's bias and variance at the start"`
	// These two concern only a problem whose curves are on subsets.
	OffClock float64 `json:"off_clock,omitempty" range:"[0.01, 1]" help:"for cnn, autoencoder and transformer: the share of a run that points and probes may take, by default a third; 1 is no limit. No probe up to the crossing is left out"`
	Subset   int     `json:"subset,omitempty" range:"[1, 1e9]" help:"for the same kinds: the samples on which subset_ metrics are measured, by default 16 to 512"`
}
