package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"example.com/optbench/internal/table"
	"example.com/optbench/results"
	"example.com/optbench/results/fixture"
)

func adam() *results.Cell  { return fixture.Cell("p", "adam", 400, 410, 420, 430, 440, 450) }
func lbfgs() *results.Cell { return fixture.Cell("p", "lbfgs", 100, 100, 105, 105, 110, 125) }

// shown returns the tables with all runs of white space as one space.
func shown(t *testing.T, study *results.Study, format string) string {
	t.Helper()
	var out strings.Builder
	if err := table.Write(&out, Tables(study, study.ByProblem(), Kinds), format); err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(out.String()), " ")
}

func expect(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%.3000s", want, got)
		}
	}
}

func TestFewestIterationsNeedNotBeLeastTime(t *testing.T) {
	slowSteps := fixture.With(lbfgs(), func(r *results.Record) {
		for i := range r.Trace[results.Seconds] {
			r.Trace[results.Seconds][i] *= 8
		}
	})
	expect(t, shown(t, fixture.Study(adam(), slowSteps), "markdown"),
		"| adam | 6/6 | 425 [400, 450] | 42.5 [40, 45] | **0.425** [0.400, 0.450] | 1.00 | 1.00 |",
		"| lbfgs | 6/6 | **105** [100, 125] | **10.5** [10, 12.5] | 0.840 [0.800, 1.00] | 0.250 [0.244, 0.278] | 2.00 [1.95, 2.22] |",
		"lbfgs (105) needs the fewest iterations, ahead of adam (425) by a factor of 4.00 (95% interval 3.60 to 4.10).",
		"adam (0.425 s) needs the least time, ahead of lbfgs (0.840 s) by a factor of 2.00",
		"Timed on Test CPU, avx2 kernels")
	twin := fixture.Cell("p", "sgd", 401, 411, 421, 431, 441, 451)
	expect(t, shown(t, fixture.Study(adam(), twin, slowSteps), "text"),
		"adam takes more iterations than lbfgs by a factor of 4.00 (95% interval 3.60 to 4.10), and lbfgs more time by a factor of 2.00")

	slowSteps.Records[0] = fixture.Cell("p", "lbfgs", 900).Records[0]
	if text := shown(t, fixture.Study(adam(), twin, slowSteps), "text"); strings.Contains(text, "Seed by seed") {
		t.Errorf("a factor whose interval holds 1 is stated as a finding:\n%s", text)
	}
}

func TestTwoOfFiveSeedsDiverge(t *testing.T) {
	study := fixture.Study(fixture.Cell("p", "sgd", 10, fixture.Diverge, 30, fixture.Diverge, 20))
	expect(t, shown(t, study, "text"), "sgd 3/5 30 (10, ∞)", "budget 3, diverged 2", "0.01000 (0.01000, ∞)", "too few seeds for a 95% interval")
}

func TestTimeToTargetIsTheEarlyTime(t *testing.T) {
	expect(t, shown(t, fixture.Study(fixture.Cell("p", "sgd", 200)), "markdown"), "| sgd | 1/1 | 200 | 20 | 0.200 |", "| sgd | budget | 1000 | 1.00 |")
}

func TestTargetMetAfterTheTimeBudgetDoesNotCount(t *testing.T) {
	late := fixture.With(fixture.Cell("p", "sgd", 200), func(r *results.Record) { r.Budget.Seconds = 0.15 })
	expect(t, shown(t, fixture.Study(late), "markdown"), "| sgd | 0/1 | ∞ | ∞ | ∞ |", "No optimizer reaches the target")
}

func TestUndecidedFindingsNameTheRunnerUp(t *testing.T) {
	erratic := fixture.Cell("p", "sgd", 10, 20, 30, 700, 800, 900, 950)
	expect(t, shown(t, fixture.Study(erratic, adam(), lbfgs()), "text"), "lbfgs (105) leads adam (425), but its lead over sgd is not significant.")
}

// The U-test tells these two apart (p = 0.004), and the interval of their paired ratios does not.
func TestAStarAndItsIntervalAgree(t *testing.T) {
	quick, slow := fixture.Cell("p", "quick", 100, 101, 102, 103, 104, 205), fixture.Cell("p", "slow", 250, 210, 220, 230, 240, 200)
	text := shown(t, fixture.Study(quick, slow), "text")
	if expect(t, text, "[0.976, 2.50]", "its lead over slow is not significant"); strings.Contains(text, "*") {
		t.Errorf("there is a star in:\n%s", text)
	}
}

func TestFinalValuesAtTheRoundingFloorTie(t *testing.T) {
	ending := func(name string, gap float64) *results.Cell {
		return fixture.With(fixture.Cell("p", name, 10), func(r *results.Record) {
			r.Trace[results.Loss], r.Trace[results.Gap] = results.Column{0.7, 0.4, 0.3 + gap}, results.Column{0.4, 0.1, gap}
		})
	}
	expect(t, lowestFinal([]*results.Cell{ending("gd", -5.55e-17), ending("newton", 0), ending("sgd", 1e-13)}),
		"gd, newton tie for the lowest median final gap, which is 0 to within rounding")
	expect(t, lowestFinal([]*results.Cell{ending("gd", 1e-14), ending("sgd", 1e-13)}), "is that of gd.")
}

func TestSentencesSayNoMoreThanTheRecords(t *testing.T) {
	twin := fixture.With(fixture.Cell("p", "Adam, batch 8", 400, 410, 420, 430, 440, 450), func(r *results.Record) { r.Budget.Epochs = 30 })
	twin.Tuning = &results.Tuning{Metric: results.Loss, Candidates: []results.Candidate{{Final: results.Column{fixture.Diverge}}, {}}}
	expect(t, shown(t, fixture.Study(adam(), twin), "text"),
		"adam (425) ties with Adam, batch 8 (425).", "30 epochs for “Adam, batch 8”.", "arbitrarily: all 2 diverged or failed")
	expect(t, shown(t, fixture.Study(fixture.Cell("p", "sgd", 200)), "text"), "sgd (200) has no rival", "from a single seed")
}

func TestStoppingShortOfTheTargetIsNamed(t *testing.T) {
	converged := func(r *results.Record) { r.Status = results.Converged }
	study := fixture.Study(fixture.With(adam(), converged), fixture.With(fixture.Cell("p", "lbfgs", fixture.Miss), converged))
	expect(t, shown(t, study, "text"), "at a loose tolerance or another stationary point: lbfgs.")
}

func TestSummaryShowsFinalValuesOnlyWhereTargetsSayNothing(t *testing.T) {
	aimless := fixture.With(fixture.Cell("aimless", "adam", 1), func(r *results.Record) { r.Target = results.Target{} })
	var out strings.Builder
	if err := WriteSummary(&out, fixture.Study(adam(), aimless, fixture.Cell("hard", "adam", fixture.Miss)), nil); err != nil {
		t.Fatal(err)
	}
	if expect(t, out.String(), "p: work to reach", "aimless: final values", "hard: final values"); strings.Contains(out.String(), "p: final") {
		t.Error(&out)
	}
}

func TestOnlyGeneratedDataAreCalledSo(t *testing.T) {
	for _, c := range []struct {
		params    results.Params
		elsewhere bool
		want      string
	}{
		{results.Params{"samples": []byte("100")}, false, " of generated data"},
		{results.Params{"samples": []byte("100")}, true, ""},
		{results.Params{"file": []byte(`"rows.bin"`)}, false, ""},
	} {
		r := fixture.Record("p", "adam", 0, 1)
		if r.Problem.Params, r.Traits.ProblemElsewhere = c.params, c.elsewhere; ofData(r) != c.want {
			t.Errorf("%s: %q", c.params, ofData(r))
		}
	}
}

func TestFailuresThatDifferInTheirStacksAreCountedTogether(t *testing.T) {
	hung := fixture.With(fixture.Cell("p", "mine", 1, 1), func(r *results.Record) {
		r.Status, r.Reason, r.Trace = results.Failed, "it hung\nin "+r.ID, nil
	})
	expect(t, shown(t, fixture.Study(hung), "text"), "- mine failed on 2 of 2 seeds: it hung.")
}

func TestCostTable(t *testing.T) {
	expect(t, shown(t, fixture.Study(adam()), "markdown"),
		"| optimizer | milliseconds | gradient (ms) | update (ms) | state (kB) |", "| adam | 1.00 | 0.750 | 0.250 | 2.05 |")
}

func TestWarningsTravelWithEveryFormat(t *testing.T) {
	changed := func(change func(*results.Record)) *results.Cell { return fixture.With(lbfgs(), change) }
	ended := func(status results.Status, reason string) *results.Cell {
		return changed(func(r *results.Record) { r.Status, r.Reason, r.Trace = status, reason, nil })
	}
	incomplete, unstarted, tuned := lbfgs(), lbfgs(), lbfgs()
	incomplete.Records, unstarted.Records = incomplete.Records[:4], nil
	tuned.Tuning = &results.Tuning{By: results.Passes, Metric: results.TestAccuracy, Winner: 1, AtEdge: []string{"lr"}, Candidates: []results.Candidate{
		{}, {Values: map[string]json.RawMessage{"lr": []byte("0.25")}, Work: results.Column{3}},
	}}
	for _, c := range []struct {
		cell  *results.Cell
		wants []string
	}{
		{ended(results.Skipped, "it needs a Hessian"), []string{"lbfgs skipped: it needs a Hessian."}},
		{ended(results.Failed, "it panicked\ngoroutine 1"), []string{"lbfgs failed on 6 of 6 seeds: it panicked."}},
		{incomplete, []string{"it lacks 2 of 12 trials", "Trials are missing for lbfgs"}},
		{unstarted, []string{"it lacks 6 of 12 trials", "Trials are missing for lbfgs"}},
		{tuned, []string{"lr = 0.25", "of 2, by passes to target", "The tuned lr of lbfgs lies at the edge"}},
		{changed(func(r *results.Record) { r.Budget = results.Budget{Epochs: 30} }), []string{"1000 iterations for adam; 30 epochs for lbfgs"}},
		{changed(func(r *results.Record) { r.Timing.Lost = 0.06 }), []string{"In 6 trials of lbfgs, over 5", "other work on the machine disturbed the times"}},
		{changed(func(r *results.Record) { r.Timing.Cores = 1.7 }), []string{"1 thread asked for but up to 2 cores used", "cannot tell who needs the least time"}},
		{changed(func(r *results.Record) { r.Build.ID = "fedc" }), []string{"Builds are mixed", "6 trials from build fedc of commit c0ffee"}},
		{changed(func(r *results.Record) { r.Timing.Jobs = 2 }), []string{"do not compare", "2 jobs", "cannot tell who needs the least time"}},
	} {
		for _, format := range []string{"text", "markdown", "csv", "latex"} {
			study := fixture.Study(adam(), c.cell)
			study.Faults = []string{"a record was edited"}
			expect(t, shown(t, study, format), append(c.wants, "Do not trust these numbers: a record was edited.")...)
		}
	}
}

func TestProblemThatNothingRanOn(t *testing.T) {
	skipped := fixture.With(adam(), func(r *results.Record) { r.Status, r.Reason, r.Trace = results.Skipped, "constraints", nil })
	expect(t, shown(t, fixture.Study(skipped), "text"), "p: nothing to show - adam skipped: constraints.")
}

// shapes are the problems, optimizers and seeds into which a large study may divide its trials.
var shapes = [][3]int{{1, 20_000, 1}, {10_000, 2, 1}, {1, 2, 10_000}, {400, 2, 25}, {20, 100, 10}}

func largeStudy(shape [3]int) *results.Study {
	var cells []*results.Cell
	for i := range shape[0] * shape[1] {
		iterations := make([]float64, shape[2])
		for seed := range iterations {
			iterations[seed] = float64(100 + 20*(i%shape[1]%40) + 7*seed%13*3)
		}
		cells = append(cells, fixture.Cell(fmt.Sprint("p", i/shape[1]), fmt.Sprint("o", i%shape[1]), iterations...))
	}
	return fixture.Study(cells...)
}

func BenchmarkWrite(b *testing.B) {
	for name, write := range map[string]func(*results.Study) error{
		"tables": func(s *results.Study) error { return table.Write(io.Discard, Tables(s, s.ByProblem(), Kinds), "text") },
		"page":   func(s *results.Study) error { return WritePage(io.Discard, s, "out") },
	} {
		for _, shape := range shapes {
			b.Run(fmt.Sprintf("%s/problems=%d/optimizers=%d/seeds=%d", name, shape[0], shape[1], shape[2]), func(b *testing.B) {
				study := largeStudy(shape)
				for b.Loop() {
					if err := write(study); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
