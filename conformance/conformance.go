// Package conformance tests that a problem or an optimizer keeps the promises on which the runner
// relies. Every bundled kind passes it, and a module of your own calls it in the same way:
//
//	func TestLion(t *testing.T)    { conformance.Optimizer(t, "lion", "lr = 0.01") }
//	func TestValleys(t *testing.T) { conformance.Problem(t, "valleys", "dim = 5") }
//
// The last argument holds parameters, as in a suite. Allocations are counted for the whole process, so
// these tests must not run in parallel with others.
package conformance

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"example.com/optbench/internal/stopwatch"
	"example.com/optbench/results"
	"example.com/optbench/suites"
)

// A Check names one promise. A kind that breaks one on purpose can waive it.
type Check string

// NoAllocation holds for both: no call of a problem allocates, and no step after the first.
const NoAllocation Check = "no allocation"

type check struct {
	name Check
	run  func() error
}

func runChecks(t testing.TB, kind string, checks []check, waived []Check) {
	t.Helper()
	for _, c := range checks {
		if slices.Contains(waived, c.name) {
			continue
		}
		if err := guarded(c.run); err != nil {
			t.Errorf("%s fails %q: %v", kind, c.name, err)
		}
	}
}

func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return work()
}

// A table is a [[problem]] or an [[optimizer]] of a suite.
type table struct{ kind, settings string }

const iterations = 2000

func trialOf(problem, optimizer table) (results.Trial, error) {
	const layout = "budget.iterations = %d\nrecord.points = 10\n[[problem]]\nkind = %q\n%s\n[[optimizer]]\nkind = %q\n%s\n"
	suite, err := suites.Parse("settings", fmt.Appendf(nil, layout, iterations, problem.kind, problem.settings, optimizer.kind, optimizer.settings))
	if err != nil {
		return results.Trial{}, err
	}
	if len(suite.Cells) > 1 || suite.Cells[0].Search != nil {
		return results.Trial{}, errors.New("the settings must be plain values, without grid or tune")
	}
	return suite.Cells[0].Trial, nil
}

// allocations counts the heap objects of the work that prepare returns. It takes the least of a few
// tries, since the runtime's own goroutines allocate now and then.
func allocations(prepare func() (work func())) int {
	least := math.MaxInt
	for try := 0; try < 5 && least > 0; try++ {
		least = min(least, stopwatch.Allocations(prepare()))
	}
	return least
}
