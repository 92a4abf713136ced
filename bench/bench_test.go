package bench

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"

	"example.com/optbench/internal/export"
	"example.com/optbench/runner"
	"example.com/optbench/suites"
)

// measurements lists each benchmark's name with each of its units, and the value where that is exact.
func measurements(t *testing.T, text string) map[string]float64 {
	all := map[string]float64{}
	for reader := benchfmt.NewReader(strings.NewReader(text), "text"); reader.Scan(); {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			t.Fatal(record)
		case *benchfmt.Result:
			for _, v := range record.Values {
				if slices.Contains([]string{"sec/op", "sec/iter", "allocs/op"}, v.Unit) {
					v.Value = 0
				}
				all[record.Name.String()+" "+v.Unit] = v.Value
			}
		}
	}
	return all
}

func TestBenchmarksAndExportAgreeOnNamesUnitsAndCounts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.toml")
	text := `seeds = 2
budget.iterations = 50
target.gap = 1e-3
problem = [{ kind = "quadratic", name = "a bowl-32", dim = 3, condition = 5 }]
optimizer = [{ kind = "gd", tune.lr = [0.5, 1] }, { kind = "lbfgs" }]`
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$", "-test.bench=Trial", "-test.benchtime=2x", "-test.cpu=1", "-suite", path).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	suite, err := suites.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	study, err := runner.Run(t.Context(), suite, runner.Options{Out: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	var exported strings.Builder
	if err := export.WriteBenchfmt(&exported, study.Records()); err != nil {
		t.Fatal(err)
	}
	benchmarked, want := measurements(t, string(output)), measurements(t, exported.String())
	for key, value := range want {
		// testing.B prints four significant digits.
		if got, ok := benchmarked[key]; !ok || math.Abs(got-value) > 1e-3*math.Abs(value) {
			t.Errorf("%s is %v in the benchmark (present: %v), and %v in the export", key, got, ok, value)
		}
	}
	if want["Trial/problem=a_bowl-32/optimizer=lbfgs/seed=1 iters-to-target"] == 0 {
		t.Errorf("the export holds %v", want)
	}
}
