package trial

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"example.com/optbench/optimizers"
	"example.com/optbench/problems"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// An instance is a problem with what the runner measures on it, all of it off the clock.
type instance[T vec.Float] struct {
	problem problems.Problem[T]
	prox    problems.Prox[T]
	facts   results.Facts
	subsets *problems.Subsets[T] // nil unless its kind has that trait
	// metrics lists the columns that the problem gives a trace.
	metrics        []string
	own            []results.Metric // those of them that it declares
	minimizer      []T
	scratch        []T
	values         map[string]float64 // the last that were measured
	warm           map[string]bool    // optimizer kinds that have taken a step here
	countsNonzeros bool               // that metric is among own, but the runner measures it
	slowMetrics    bool               // they gain from the idle cores
}

// instanceKey is equal for trials that can share an instance.
func instanceKey(trial results.Trial) string {
	subset := results.Recording{Subset: trial.Recording.Subset}
	return results.Trial{Problem: trial.Problem, Data: trial.Data, Validation: trial.Validation, Target: trial.Target, Recording: subset}.Hash()
}

func newInstance[T vec.Float](trial results.Trial, env problems.Env) (_ *instance[T], err error) {
	env.Validation = trial.Validation
	problem, err := problems.New[T](trial.Problem, env)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			closeProblem(problem)
		}
	}()
	start, err := problems.Start(problem, trial.Problem, trial.Seed)
	if err != nil {
		return nil, err
	}
	in := &instance[T]{problem: problem, scratch: start, values: map[string]float64{}, warm: map[string]bool{}}
	if err := problems.CheckTensors(problems.TensorsOf(problem, len(start)), len(start)); err != nil {
		return nil, err
	}
	if in.prox, err = problems.ProxOf(problem, trial.Problem, len(start)); err != nil {
		return nil, err
	}
	in.own = traitsOf(trial).Metrics
	if declarer, ok := problem.(problems.Declarer); ok {
		in.own = declarer.Metrics()
	}
	in.countNonzeros()
	for _, metric := range in.own {
		if _, measures := problem.(problems.Measurer[T]); !measures && metric.Name != results.Nonzeros && !problems.Scores(trial.Problem, metric.Name) {
			return nil, fmt.Errorf("its kind declares the metric %s, and it has no method Measure", metric.Name)
		}
	}
	type factsKey string
	in.facts, err = problems.Shared(env, factsKey(instanceKey(trial)), func() (results.Facts, error) {
		return establishFacts(problem, in.prox, len(start), trial, env)
	})
	if err != nil {
		return nil, err
	}
	if in.minimizer, _ = any(in.facts.Minimizer).([]T); in.minimizer == nil {
		in.minimizer = vec.Convert[T](in.facts.Minimizer)
	}
	in.listMetrics(trial.Target)
	if err := in.useSubsets(trial); err != nil {
		return nil, err
	}
	for _, goal := range trial.Target.Goals() {
		if err := in.canMeasure(goal.Metric); err != nil {
			return nil, err
		}
	}
	return in, checkGapResolved(trial.Target, in.facts)
}

// newRun readies a trial's run, with w for its iterate.
func (in *instance[T]) newRun(w []T, trial results.Trial) optimizers.Driver[T] {
	return optimizers.NewRun(in.problem, w, in.facts, trial.Seed, trial.Budget).Impose(in.prox)
}

func (in *instance[T]) close() { closeProblem(in.problem) }

func closeProblem[T vec.Float](problem problems.Problem[T]) {
	if closer, ok := problem.(io.Closer); ok {
		_ = closer.Close() // its numbers are in, and a problem that doubts one calls Fail
	}
}

func (in *instance[T]) listMetrics(target results.Target) {
	in.metrics = []string{results.Loss}
	if in.facts.Optimum != nil {
		in.metrics = append(in.metrics, results.Gap)
	}
	if _, costly := in.problem.(problems.CostlyGradient); !costly || target.GradNorm != nil {
		in.metrics = append(in.metrics, results.GradNorm)
	}
	if len(in.minimizer) > 0 {
		in.metrics = append(in.metrics, results.Distance)
	}
	if scorer, ok := in.problem.(problems.Scorer[T]); ok {
		in.metrics = append(in.metrics, scorer.TestMetrics()...)
	}
	for _, metric := range in.own {
		in.metrics = append(in.metrics, metric.Name)
	}
	if dim := in.facts.Dim; dim <= 2 {
		in.metrics = append(in.metrics, []string{results.W1, results.W2}[:dim]...)
	}
}

func (in *instance[T]) canMeasure(metric string) error {
	if slices.Contains(in.metrics, metric) {
		return nil
	}
	cause := "it has no test set to score in this way"
	switch {
	case (metric == results.TestLoss || metric == results.TestAccuracy) && in.lacksTestSet():
		cause = "it has no test set; give it test or test_fraction"
	case metric == results.Nonzeros:
		cause = "it has neither l1 nor bounds"
	case metric == results.Gap && in.facts.Composite():
		cause = "its minimum with these bounds or l1 is not known, and only that of a convex problem without constraints can be certified"
	case metric == results.Gap:
		cause = "its minimum is not known, and only that of a strongly convex problem can be certified"
	}
	return fmt.Errorf("the problem cannot measure %s: %s (it has %s)", metric, cause, strings.Join(in.metrics, ", "))
}

// lacksTestSet reports whether the problem would score a test set, if its data had one.
func (in *instance[T]) lacksTestSet() bool {
	scorer, ok := in.problem.(problems.Scorer[T])
	return ok && len(scorer.TestMetrics()) == 0
}

// measure returns the named metrics at w, and evaluates no more than they need. The map is valid until
// the next call.
func (in *instance[T]) measure(w []T, metrics ...string) map[string]float64 {
	values := in.values
	clear(values)
	in.checkWithinBox(w)
	wants := func(metric string) bool { return slices.Contains(metrics, metric) }
	if wants(results.Loss) || wants(results.Gap) || wants(results.GradNorm) {
		if valuer, ok := in.problem.(problems.Valuer[T]); ok && !wants(results.GradNorm) {
			values[results.Loss] = recallOrCompute(valuer, w)
		} else {
			values[results.Loss] = in.problem.Gradient(w, in.scratch)
			in.prox.Subgradient(in.scratch, w, in.scratch)
			values[results.GradNorm] = vec.Norm(in.scratch)
		}
		if in.prox.L1 > 0 {
			values[results.Loss] += in.prox.Value(w)
		}
	}
	if wants(results.Gap) {
		values[results.Gap] = values[results.Loss] - *in.facts.Optimum
	}
	if wants(results.Distance) {
		vec.Sub(in.scratch, w, in.minimizer)
		values[results.Distance] = vec.Norm(in.scratch)
	}
	if wants(results.TestLoss) || wants(results.TestAccuracy) {
		values[results.TestLoss], values[results.TestAccuracy] = in.problem.(problems.Scorer[T]).Score(w)
	}
	for _, metric := range in.own {
		switch {
		case !wants(metric.Name):
		case metric.Name == results.Nonzeros && in.countsNonzeros:
			values[metric.Name] = nonzeros(w)
		default:
			values[metric.Name] = in.problem.(problems.Measurer[T]).Measure(w, metric.Name)
		}
	}
	if wants(results.W1) {
		values[results.W1], values[results.W2] = float64(w[0]), float64(w[len(w)-1])
	}
	return values
}

func recallOrCompute[T vec.Float](problem problems.Valuer[T], w []T) float64 {
	if recaller, ok := problem.(problems.Recaller[T]); ok {
		if loss, known := recaller.Recall(w); known {
			return loss
		}
	}
	return problem.Value(w)
}

// meets probes one goal alone. If that is likely to be met, a search for a miss would only double the work.
func (in *instance[T]) meets(w []T, goal results.Goal, likely bool) bool {
	if prober, ok := in.problem.(problems.Prober[T]); ok && !likely && prober.Misses(w, goal) {
		return false
	}
	return goal.Met(in.measure(w, goal.Metric)[goal.Metric])
}

// divergence says why measured values show a divergence, or returns "".
func divergence(values map[string]float64) string {
	switch loss := values[results.Loss]; {
	case !vec.Finite(loss):
		return fmt.Sprintf("the loss is %v", loss)
	case math.IsNaN(values[results.GradNorm]):
		return "the gradient is NaN"
	}
	return ""
}
