//go:build integration

package integration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
	t.Parallel()
	u := newUser(t)
	u.follow("protocol.md")
	for _, r := range u.load("py/signs")["sign descent"] {
		if gap := r.Trace[results.Gap]; r.Counters.Iterations != 50 || gap.Last() > gap[0]/4 {
			t.Errorf("sign descent took the gap from %g to %g in %d iterations", gap[0], gap.Last(), r.Counters.Iterations)
		}
	}
	// Reading the types of all PyTorch would take most of a minute, and SciPy ships none.
	u.write("py/mypy.ini", "[mypy]\n[mypy-torch.*,scipy.*,jax.*,optax.*]\nfollow_imports = skip\nignore_missing_imports = true\n")
	u.run("cd py && python3 -m ruff check . && python3 -m ruff format --line-length 110 --diff . && python3 -m mypy --strict .")
}

func TestTheUsualSlipsInPythonFailWithTheirCure(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("test.toml", `
seeds = 1
budget.iterations = 5
problem = [{ kind = "quadratic" }]
optimizer = [{ kind = "external", program = "mine" }]`)
	u.write("mine.py", "import optbench\nrun = optbench.connect()\nrun.w = run.w - run.gradient(run.w)[1]\nrun.report()\n")
	u.run(`run() { optbench run test.toml --out "$1" --program mine='python3 mine.py' || true; }
		run alone; optbench client; run rebound`)
	for folder, cure := range map[string]string{"alone": "run optbench client", "rebound": "run.w[:] ="} {
		if r := u.load(folder)["external"][0]; r.Status != results.Failed || !strings.Contains(r.Reason, cure) {
			t.Errorf("%s: %s (%s)", folder, r.Status, r.Reason)
		}
	}
}

func TestPyTorchFollowsOurAdam(t *testing.T) {
	t.Parallel()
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
	t.Parallel()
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

func TestPyTorchsLBFGSTiesWithOurs(t *testing.T) {
	t.Parallel()
	records := runPython(t, `
budget.iterations = 30
record.every = 1
target.gap = 1e-8
problem = [{ kind = "logistic", l2 = 0.01 }]
optimizer = [
	{ kind = "lbfgs" },
	{ kind = "external", program = "torch", method = "LBFGS", line_search_fn = "strong_wolfe", name = "torch" },
]`)
	ours, theirs := records["lbfgs"][0], records["torch"][0]
	for _, work := range []string{results.Iteration, results.Epochs} {
		goal := ours.Target.Goals()[0]
		if a, b := ours.ToTarget(goal, work), theirs.ToTarget(goal, work); !(math.Abs(a-b) <= 1) {
			t.Errorf("%s to the target: ours %g, PyTorch's %g", work, a, b)
		}
	}
	if c := theirs.Counters; c.SampleGradients != c.Evaluations*theirs.Facts.Samples || c.Evaluations != c.Iterations+1 {
		t.Errorf("PyTorch should evaluate the full batch once for each iteration: %+v", c)
	}
}

func TestPyTorchGetsFloatsBehindMicromamba(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("test.toml", `
seeds = 1
budget.iterations = 5
problem = [{ kind = "rosenbrock" }]
optimizer = [{ kind = "external", program = "e", method = "Adam", betas = [0.0, 0.999] }]`)
	u.run(`optbench init --python
		optbench run test.toml --out results --program e="micromamba run -p $(python3 -c 'import sys; print(sys.prefix)') python torch_optim.py"`)
	if r := u.load("results")["external"][0]; r.Status != results.OutOfBudget || r.Loaded.Libraries["torch"] == "" || r.Loaded.Libraries["python"] == "" {
		t.Errorf("%s (%s), with %v", r.Status, r.Reason, r.Loaded.Libraries)
	}
}

// Each script gets its step size from a module called steps, in a way of its own.
func TestAChangedPythonModuleIsNeverReused(t *testing.T) {
	t.Parallel()
	const (
		connect = "import optbench\nrun = optbench.connect()\n"
		descend = `
w = run.start
for k in range(9):
    w -= (%s if k > 2 else 0.01) * run.gradient(w)[1]
    run.report(w)
`
		suite = `
seeds = 1
budget.iterations = 6
problem = [{ kind = "quadratic", dim = 3 }]
optimizer = [{ kind = "external", program = "mine" }]`
		before, after = "echo 'LR = 0.01' >", "echo 'LR = 0.002' >"
	)
	early := "import steps\n" + connect + fmt.Sprintf(descend, "steps.LR")
	late := func(lr string) string { return connect + fmt.Sprintf(descend, lr) }
	lateImport := late("__import__('steps').LR")
	for name, c := range map[string]struct{ script, command, setUp, change string }{
		"beside a script without .py": {"\uFEFFimport os; \\\n" + early, "python3 main", before + "steps.py", after + "steps.py"},
		"through a symbolic link":     {early, "python3 lib/link.py", "ln -s ../main lib/link.py;" + before + "steps.py", after + "steps.py"},
		"from a shell wrapper":        {early, "sh go.sh", "echo 'PYTHONPATH=lib:$PYTHONPATH python3 main' >go.sh;" + before + "lib/steps.py", after + "lib/steps.py"},
		"the script behind a wrapper": {late("0.01"), "sh go.sh", "echo 'python3 main' >go.sh", "sed -i 's/(0.01/(0.002/' main"},
		"on another PYTHONPATH":       {early, "python3 main", "export PYTHONPATH=lib;" + before + "lib/steps.py", after + "other/steps.py; PYTHONPATH=other"},
		"installed":                   {early, "python3 main", "export PYTHONPATH=site-packages;" + before + "site-packages/steps.py", after + "site-packages/steps.py"},
		"late":                        {lateImport, "python3 main", before + "steps.py", after + "steps.py"},
		"twice within a second":       {early, "python3 main", "now=$(date -d '1 hour'); " + before + `steps.py; touch -d "$now" steps.py`, `echo 'LR = 0.02' >steps.py; touch -d "$now" steps.py`},
		"late, and shadowed":          {lateImport, "python3 main", "export PYTHONPATH=lib;" + before + "lib/steps.py", after + "steps.py"},
		"late, in a package":          {late("__import__('lib.steps').steps.LR"), "python3 main", before + "lib/steps.py", after + "lib/steps.py"},
		"late, and at first missing":  {"import importlib.util as u\n" + late("(__import__('steps').LR if u.find_spec('steps') else 0.01)"), "python3 main", ":", after + "steps.py"},
		"from a path added late":      {"import sys\n" + late("(sys.path.append('lib') or __import__('steps').LR)"), "python3 main", before + "lib/steps.py", after + "lib/steps.py"},
		"by runpy": {"import runpy\n" + connect + "lr = runpy.run_path('lib/steps.py')['lr']" + fmt.Sprintf(descend, "lr()"), "python3 main",
			"echo 'def lr(): return 0.01' >lib/steps.py", "echo 'def lr(): return 0.002' >lib/steps.py"},
		"from a zip archive": {lateImport, "python3 main", "pack() { python3 -m zipfile -c all.zip lib/steps.py; }; export PYTHONPATH=all.zip;" + before + "lib/steps.py; pack", after + "lib/steps.py; pack"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			u.env = append(u.env, "HOME="+filepath.Dir(u.dir), "COMMAND="+c.command)
			u.write("main", c.script)
			u.write("test.toml", suite)
			u.run(`optbench client; mkdir lib other site-packages
				run() { optbench run test.toml --out "$1" --program mine="$COMMAND"; }
				` + c.setUp + `
				run out; cp -r out first
				run out; diff -r out/trials first/trials
				if grep -r "$HOME" out/trials; then exit 1; fi
				` + c.change + `
				run out; run fresh`)
			first, reused, fresh := u.load("first")["external"][0], u.load("out")["external"][0], u.load("fresh")["external"][0]
			if fresh.Status != results.OutOfBudget || first.Digest == fresh.Digest || reused.Digest != fresh.Digest {
				t.Errorf("%s (%s); the digests are %.8s, then %.8s, and %.8s in a new folder", fresh.Status, fresh.Reason, first.Digest, reused.Digest, fresh.Digest)
			}
		})
	}
}

// The file comes with Debian's liblinear-tools.
func TestSciPyReachesTheOptimumOfHeartScale(t *testing.T) {
	t.Parallel()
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
