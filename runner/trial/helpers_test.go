package trial_test

import (
	"math"
	"testing"
	"time"

	"example.com/optbench/optimizers"
	"example.com/optbench/problems"
	"example.com/optbench/results"
	"example.com/optbench/runner"
	"example.com/optbench/runner/plan"
	"example.com/optbench/runner/trial"
	"example.com/optbench/suites"
)

type nanProblem struct{}

func (nanProblem) Start(int) []float64 { return []float64{1} }

func (nanProblem) Gradient(_, g []float64) float64 {
	g[0] = 0
	return math.NaN()
}

type halverParams struct {
	SleepMillis int `json:"sleep_millis"`
	PanicAt     int `json:"panic_at"`
}

func init() {
	problems.Register("test-nan", "", nil, func(struct{}, problems.Env) (problems.Problem[float64], error) { return nanProblem{}, nil })
	optimizers.Register("test-halver", "", nil, func(p halverParams, run *optimizers.Run[float64]) (optimizers.Step, error) {
		steps := 0
		return func() error {
			if steps++; steps == p.PanicAt {
				panic("planted")
			}
			time.Sleep(time.Duration(p.SleepMillis) * time.Millisecond)
			run.W[0] /= 2
			return nil
		}, nil
	})
}

func suiteOf(t testing.TB, text string) *suites.Suite {
	t.Helper()
	suite, err := suites.Parse("t.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return suite
}

func studyOf(t testing.TB, text string) *results.Study {
	t.Helper()
	study, err := runner.Run(t.Context(), suiteOf(t, text), runner.Options{Out: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return study
}

// trialOf makes seed 0 of one problem and one optimizer, each given as the keys of an inline table.
func trialOf(t testing.TB, header, problem, optimizer string) results.Trial {
	t.Helper()
	p, err := plan.New(suiteOf(t, header+"\nproblem = [{"+problem+"}]\noptimizer = [{"+optimizer+"}]"))
	if err != nil {
		t.Fatal(err)
	}
	_, tasks := p.Study()
	return tasks[0].Trial
}

func workerFor(t testing.TB) *trial.Worker {
	worker := trial.NewWorker(new(problems.Cache), 1, 1)
	t.Cleanup(worker.Close)
	return worker
}

func recordOf(t testing.TB, header, problem, optimizer string) *results.Record {
	t.Helper()
	record, err := workerFor(t).Run(t.Context(), trialOf(t, header, problem, optimizer))
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
