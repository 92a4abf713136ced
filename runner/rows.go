package runner

import (
	"fmt"
	"slices"

	"example.com/optbench/optimizers"
	"example.com/optbench/results"
)

func (t *trial[T]) checkColumns() error {
	taken := append([]string{results.Iteration, results.Seconds, results.Epochs, results.Passes, results.NetSeconds}, t.metrics...)
	for _, column := range t.pass.run.Columns() {
		if slices.Contains(taken, column.Name) {
			return fmt.Errorf("the optimizer traces a column %q, and the trace has one already", column.Name)
		}
		taken = append(taken, column.Name)
	}
	return nil
}

// usualRows has room for the default points, and for a row at each target.
const usualRows = 56

// addRow records the last accepted iterate, and returns a Stop if it has diverged. A second call for
// one iteration refreshes all but the time.
func (t *trial[T]) addRow(seconds float64) error {
	done, trace, samples := &t.pass.done, t.record.Trace, float64(t.pass.run.Samples())
	row := trace.Len()
	if row > 0 && trace[results.Iteration].Last() == float64(done.Iterations) {
		row--
		seconds = trace[results.Seconds][row]
	}
	if row > results.MaxPoints {
		return fmt.Errorf("the trace has reached the limit of %d points; raise record.every", results.MaxPoints)
	}
	values := t.measure(t.pass.run.Reported(), t.metrics...)
	set := func(name string, value float64) {
		column := trace[name]
		if column == nil {
			column = make(results.Column, 0, usualRows)
		}
		trace[name] = append(column[:row], value)
	}
	for _, column := range t.pass.run.Columns() {
		set(column.Name, column.Value())
	}
	if t.host != nil && len(trace[results.NetSeconds]) == row {
		set(results.NetSeconds, seconds-t.host.Transport.Seconds())
	}
	set(results.Iteration, float64(done.Iterations))
	set(results.Seconds, seconds)
	set(results.Epochs, float64(done.SampleGradients)/samples)
	set(results.Passes, float64(work(done))/samples)
	for _, name := range t.metrics {
		set(name, values[name])
	}
	t.unmet = slices.DeleteFunc(t.unmet, func(goal results.Goal) bool { return goal.Met(values[goal.Metric]) })
	if cause := divergence(values); cause != "" {
		return &optimizers.Stop{Status: results.Diverged, Reason: fmt.Sprintf("%s at iteration %d", cause, done.Iterations)}
	}
	return nil
}
