package report

import (
	"encoding/csv"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/optbench/internal/table"
	"example.com/optbench/results"
	"example.com/optbench/results/fixture"
)

func written(t *testing.T, study *results.Study, options Options, format string) string {
	t.Helper()
	var out strings.Builder
	if err := table.Write(&out, options.Tables(study, study.ByProblem()), format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

var summaryAlone = Options{Kinds: []string{"summary"}}

// plainWork reads a record's work to its first goal from the trace, with none of package analysis.
func plainWork(r *results.Record, axis string) float64 {
	crossing, met := r.Reached[r.Target.Goals()[0].Metric]
	if !met || r.Status == results.Diverged || r.Status == results.Failed || r.Status == results.Skipped {
		return math.Inf(1)
	}
	row := slices.Index(r.Trace[results.Iteration], float64(crossing.Iteration))
	if r.Budget.Seconds > 0 && r.Trace[results.Seconds][row] > r.Budget.Seconds {
		return math.Inf(1)
	}
	return r.Trace[axis][row]
}

// plainScores follows AlgoPerf's own definition: the area under the performance profile from 1 to 4, over 3.
func plainScores(study *results.Study, axis string) map[string]float64 {
	medians, best := map[string]map[string]float64{}, map[string]float64{}
	for _, cell := range study.Cells {
		if len(cell.Records[0].Target.Goals()) == 0 {
			continue
		}
		var work []float64
		for _, r := range cell.Records {
			work = append(work, plainWork(r, axis))
		}
		slices.Sort(work)
		median, problem, optimizer := (work[len(work)/2]+work[(len(work)-1)/2])/2, cell.Problem.Text, cell.Optimizer.Text
		if medians[optimizer] == nil {
			medians[optimizer] = map[string]float64{}
		}
		if least, seen := best[problem]; !seen || median < least {
			best[problem] = median
		}
		medians[optimizer][problem] = median
	}
	const steps = 3000
	scores := map[string]float64{}
	for optimizer, own := range medians {
		solved := 0
		for problem, median := range own {
			for step := range steps {
				if tau := 1 + 3*(float64(step)+0.5)/steps; !math.IsInf(median, 1) && median <= tau*best[problem] {
					solved++
				}
			}
		}
		scores[optimizer] = float64(solved) / steps / float64(len(best))
	}
	return scores
}

func TestScoresAgreeWithAnIndependentCalculation(t *testing.T) {
	studies := map[string]*results.Study{"made up": fixture.Deep()}
	dirs, _ := filepath.Glob("../results/paper/*")
	for _, dir := range dirs {
		var err error
		if studies[filepath.Base(dir)], err = results.Load(dir); err != nil {
			t.Fatal(err)
		}
	}
	if studies["classic"] == nil {
		t.Fatal("the committed studies are not there")
	}
	for name, study := range studies {
		lines, err := csv.NewReader(strings.NewReader(written(t, study, summaryAlone, "csv"))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for quantity, axis := range map[string]string{"iterations score": results.Iteration, "seconds score": results.Seconds} {
			want := plainScores(study, axis)
			for _, line := range slices.DeleteFunc(slices.Clone(lines), func(line []string) bool { return line[3] != quantity }) {
				number := func(i int) float64 { x, _ := strconv.ParseFloat(line[i], 64); return x }
				score, known := want[line[2]]
				if !known || math.Abs(number(5)-score) > 2e-4 || number(6) > number(5) || number(5) > number(7) || number(7) > 1 {
					t.Errorf("%s: got %q, want %v", name, line, score)
				}
				delete(want, line[2])
			}
			if len(want) > 0 {
				t.Errorf("%s has no %s for %v", name, quantity, want)
			}
		}
	}
}

func six(problem, optimizer string, iterations float64) *results.Cell {
	return fixture.Cell(problem, optimizer, slices.Repeat([]float64{iterations}, 6)...)
}

func TestWhatAProblemDoesToTheScore(t *testing.T) {
	both := func(change func(*results.Record)) []*results.Cell {
		return []*results.Cell{fixture.With(six("q", "a", 200), change), fixture.With(six("q", "b", 200), change)}
	}
	second := func(change func(*results.Record)) []*results.Cell {
		return []*results.Cell{six("q", "a", 200), fixture.With(six("q", "b", 200), change)}
	}
	skip := func(r *results.Record) { r.Status, r.Trace = results.Skipped, nil }
	unstarted, partial := six("q", "b", 200), fixture.Cell("q", "b", 200, 200)
	unstarted.Records, partial.Trials = nil, unstarted.Trials
	// On p alone, a scores 1 and b 0.5.
	for name, c := range map[string]struct {
		cells []*results.Cell
		wants []string
	}{
		"skipped":     {second(skip), []string{"| a | 1.000 | **100** | 200 |", "| b | 0.250 | 250 | – |", "scores 0 there"}},
		"not paired":  {[]*results.Cell{six("q", "a", 200)}, []string{"| b | 0.250 | 250 | – |", "scores 0 there"}},
		"all skipped": {both(skip), []string{"| b | 0.500 | 250 |", "as every optimizer was skipped: q."}},
		"unsolved": {
			[]*results.Cell{six("q", "a", fixture.Miss), six("q", "b", fixture.Miss)},
			[]string{"| a | 0.500 | **100** | ∞ at 0.500 |", "| b | 0.250 |"},
		},
		"no target": {both(func(r *results.Record) { r.Target = results.Target{} }), []string{"| b | 0.500 | 250 |", "for want of a target: q."}},
		"a second goal that nobody meets": {
			both(func(r *results.Record) { r.Target.Gap = new(0.0) }),
			[]string{"| b | 0.750 | 250 | 200 |", "The target is loss ≤ 0.1."},
		},
		"not begun":  {[]*results.Cell{six("q", "a", 200), unstarted}, []string{"| b | 0.500 | 250 |", "has yet to run: q.", "The run is incomplete"}},
		"some seeds": {[]*results.Cell{six("q", "a", 200), partial}, []string{"| b | 0.750 | 250 | 200 |", "Its range takes in", "The run is incomplete"}},
		"unlike clocks on one problem": {
			second(func(r *results.Record) { r.Machine.CPU = "other" }),
			[]string{"| b | 0.750 | 250 | 200 |", "| b | 0.500 | 0.250 |", "under different conditions: q."},
		},
		"a clock of its own": {both(func(r *results.Record) { r.Machine.CPU = "other" }), []string{"| b | 0.750 | 0.250 | 0.200 |"}},
		"disturbed":          {second(func(r *results.Record) { r.Timing.Lost = 0.5 }), []string{"counts in the median: b on q."}},
		"a short budget": {
			[]*results.Cell{six("q", "a", 300), six("q", "b", fixture.Miss)},
			[]string{"| b | 0.250 |", "a longer run might score: b on q."},
		},
	} {
		t.Run(name, func(t *testing.T) {
			study := fixture.Study(append([]*results.Cell{six("p", "a", 100), six("p", "b", 250)}, c.cells...)...)
			expect(t, oneLine(written(t, study, summaryAlone, "markdown")), c.wants...)
		})
	}
}

func TestNoTargetGivesNoScore(t *testing.T) {
	aimless := fixture.With(adam(), func(r *results.Record) { r.Target = results.Target{} })
	expect(t, written(t, fixture.Study(aimless), summaryAlone, "text"), "A score needs a target")
}

func TestAMissShowsHowFarItGot(t *testing.T) {
	nearly := fixture.With(fixture.Cell("p", "nearly", fixture.Miss), func(r *results.Record) { r.Trace[results.Loss][2] = 0.100004 })
	study := fixture.Study(fixture.Cell("p", "sgd", 10, 20, fixture.Miss), nearly, fixture.Cell("p", "adam", 5))
	study.Baseline = ""
	expect(t, shown(t, study, "markdown"), "| loss if missed |", "(10.0, ∞) | 0.500 |", "| nearly | 0/1 | ∞ | ∞ | ∞ | 0.100004 |", "| 5.00 | – |")
}

func TestLaTeXHasOneUnitAndUniqueLabels(t *testing.T) {
	study := fixture.Study(fixture.Cell("quick", "a", 1), fixture.Cell("quick", "b", 2), fixture.Cell("slow", "a", 500), fixture.Cell("slow", "b", 900))
	units := func(oneUnit bool) []string {
		tex := written(t, study, Options{Kinds: []string{"summary", "target", "final"}, OneUnit: oneUnit}, "latex")
		found := regexp.MustCompile(`\w*seconds[ &]|\d m?s\)`).FindAllString(tex, -1)
		for i, unit := range found {
			found[i] = strings.Trim(unit, "0123456789 &)")
		}
		return slices.Compact(slices.Sorted(slices.Values(found)))
	}
	if one, own := units(true), units(false); !slices.Equal(one, []string{"milliseconds", "ms"}) || len(own) != 4 {
		t.Errorf("one unit gives %q, and each table's own %q", one, own)
	}
	expect(t, written(t, study, Options{Kinds: Kinds}, "latex"),
		`\label{tab:test:summary:iterations}`, `\label{tab:test:summary:seconds}`, `\label{tab:test:slow:target}`, `\label{tab:test:quick:cost}`)
}

func briefed(t *testing.T, study *results.Study) string {
	t.Helper()
	var out strings.Builder
	if err := WriteSummary(&out, study, map[string]string{"logistic": "a regression"}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestARunEndsWithTheSummaryFirstAndEachNoteOnce(t *testing.T) {
	study := fixture.Deep()
	for _, cell := range study.Cells {
		cell.Records, cell.Trials = cell.Records[:3], cell.Trials[:3]
		fixture.With(cell, func(r *results.Record) { r.Problem.Params = results.Params{"data": []byte(`"mnist"`)} })
	}
	t.Setenv("COLUMNS", "1000")
	text := briefed(t, study)
	if !strings.HasPrefix(text, "Scores and iterations to target") {
		t.Errorf("it starts with %.40q", text)
	}
	expect(t, oneLine(text), "Transformer a regression; 2 variables, 100 samples of MNIST 1000 iterations",
		"On Fashion CNN, Transformer: K-FAC, Hessian-free skipped")
	for _, note := range []string{"a test needs", "Timed on", "The score is", "Values are medians", "∞: the trial", "skipped: it needs", "Ratios are to"} {
		if n := strings.Count(text, note); n != 1 {
			t.Errorf("%q stands %d times in\n%s", note, n, text)
		}
	}
}

func TestARunFitsTheTerminalAndCutsNoNumber(t *testing.T) {
	numbers := func(text string) map[string]bool {
		found := map[string]bool{}
		for _, number := range regexp.MustCompile(`\[[^a\]\n]+\]|[\d.]+`).FindAllString(text, -1) {
			found[number] = true
		}
		return found
	}
	study := fixture.Deep()
	t.Setenv("COLUMNS", "1000")
	want := numbers(briefed(t, study))
	for _, width := range []int{40, 60, 80, 100} {
		t.Setenv("COLUMNS", strconv.Itoa(width))
		text := briefed(t, study)
		for line := range strings.Lines(text) {
			if utf8.RuneCountInString(line) > width+1 {
				t.Errorf("wider than %d: %s", width, line)
			}
		}
		got := numbers(text)
		for number := range want {
			if !got[number] {
				t.Errorf("%s is cut at a width of %d", number, width)
			}
		}
	}
}

func TestARunOfManyProblemsGivesTheScoresAlone(t *testing.T) {
	text := oneLine(briefed(t, largeStudy([3]int{maxBriefed + 1, 2, 1})))
	if expect(t, text, "o0 1.000 o1 0.933", "There are 101 problems"); strings.Contains(text, "p17") {
		t.Error(text)
	}
}
