package trial

import (
	"fmt"
	"slices"

	"example.com/optbench/problems"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

func (in *instance[T]) countNonzeros() {
	isNonzeros := func(m results.Metric) bool { return m.Name == results.Nonzeros }
	if _, measures := in.problem.(problems.Measurer[T]); measures && slices.ContainsFunc(in.own, isNonzeros) {
		return
	}
	in.own = slices.DeleteFunc(slices.Clone(in.own), isNonzeros)
	if in.countsNonzeros = !in.prox.IsZero(); in.countsNonzeros {
		in.own = append(in.own, results.Metric{Name: results.Nonzeros})
	}
	if len(in.own) == 0 {
		in.own = nil
	}
}

func nonzeros[T vec.Float](w []T) (count float64) {
	for _, x := range w {
		if x != 0 {
			count++
		}
	}
	return count
}

// checkWithinBox fails a trial whose point would have a loss that no feasible one has. With constraints,
// the bounds are among them, and the trace has their violation.
func (in *instance[T]) checkWithinBox(w []T) {
	if j := in.prox.Outside(w); j >= 0 && len(problems.ConstraintsOf(in.problem)) == 0 {
		lower, upper := in.prox.Interval(j)
		problems.Fail(fmt.Errorf("the optimizer has left the box: coordinate %d is %g, outside [%g, %g]", j+1, w[j], lower, upper))
	}
}
