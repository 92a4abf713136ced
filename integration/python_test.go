//go:build integration

package integration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"example.com/optbench/results"
)

const withPrograms = " --program torch='python3 torch_optim.py' --program scipy='python3 scipy_lbfgsb.py'"

func runPython(t *testing.T, suite string) map[string][]*results.Record {
	u := newUser(t)
	u.write("test.toml", "seeds = 1\n"+suite)
	u.run("optbench init --python && optbench run test.toml --out results" + withPrograms)
	return u.load("results")
}

func TestPythonManualAndItsScripts(t *testing.T) {
	u := newUser(t)
	u.follow("protocol.md")
	for _, r := range u.load("py/signs")["sign descent"] {
		if gap := r.Trace[results.Gap]; r.Counters.Iterations != 50 || gap.Last() > gap[0]/4 {
			t.Errorf("sign descent took the gap from %g to %g in %d iterations", gap[0], gap.Last(), r.Counters.Iterations)
		}
	}
	// Reading the types of all PyTorch would take most of a minute, and SciPy ships none.
	u.write("py/mypy.ini", "[mypy]\n[mypy-torch.*,scipy.*]\nfollow_imports = skip\nignore_missing_imports = true\n")
	u.run("cd py && python3 -m ruff check . && python3 -m ruff format --line-length 110 --diff . && python3 -m mypy --strict .")
}

func TestPyTorchFollowsOurAdam(t *testing.T) {
	records := runPython(t, `
budget.iterations = 1000
record.every = 1
problem = [{ kind = "rosenbrock" }]
optimizer = [
	{ kind = "adam", lr = 0.02 },
	{ kind = "external", program = "torch", method = "Adam", lr = 0.02, name = "torch" },
]`)
	ours, theirs, apart := records["adam"][0].Trace, records["torch"][0].Trace, 0.0
	for row := range 1001 {
		apart = max(apart, math.Hypot(ours[results.W1][row]-theirs[results.W1][row], ours[results.W2][row]-theirs[results.W2][row]))
	}
	if t.Logf("the paths are at most %.2g apart", apart); !(apart <= 1e-9) {
		t.Fail()
	}
}

func TestPythonTrainsANetworkInFloat32(t *testing.T) {
	for name, records := range runPython(t, `
budget.iterations = 40
problem = [{ kind = "mlp", hidden = [16] }]
optimizer = [
	{ kind = "external", program = "torch", method = "LBFGS", max_iter = 2, batch = 1000, line_search_fn = "strong_wolfe", name = "closure" },
	{ kind = "external", program = "scipy", name = "scipy" },
]`) {
		if loss := records[0].Trace[results.Loss]; !(loss.Last() < loss[0]/2) {
			t.Errorf("%s took the loss from %g to %g", name, loss[0], loss.Last())
		}
	}
}

// The file comes with Debian's liblinear-tools.
func TestSciPyReachesTheOptimumOfHeartScale(t *testing.T) {
	data := cmp.Or(os.Getenv("HEART_SCALE"), "/usr/share/doc/liblinear-tools/examples/heart_scale")
	text, err := os.ReadFile("../problems/testdata/reference.json")
	check(t, err)
	type solution struct {
		Data        string
		L2, Optimum float64
	}
	var reference struct{ Logistic []solution }
	check(t, json.Unmarshal(text, &reference))
	want := reference.Logistic[slices.IndexFunc(reference.Logistic, func(s solution) bool { return s.Data == "heart_scale" })]
	r := runPython(t, fmt.Sprintf(`
budget.iterations = 500
problem = [{ kind = "logistic", data = %q, l2 = %g }]
optimizer = [{ kind = "external", program = "scipy" }]`, data, want.L2))["external"][0]
	gap := r.Trace[results.Loss].Last() - want.Optimum
	if t.Logf("%s after %d iterations, %.2g from the reference", r.Status, r.Counters.Iterations, gap); r.Status != results.Converged || !(math.Abs(gap) <= 1e-12) {
		t.Fail()
	}
}
