//go:build integration

package integration

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"example.com/optbench/optimizers"
	"example.com/optbench/problems"
	"example.com/optbench/random"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// The cases are small, since they also run under an emulator. A kind without one runs with its defaults.
var (
	bitsProblems = []string{
		`{ kind = "quadratic", dim = 37, grid.precision = ["float32", "float64"] }`,
		`{ kind = "rosenbrock", dim = 21 }`,
		`{ kind = "rosenbrock", name = "long", dim = 65_600 }`, // for the compact form of L-BFGS
		`{ kind = "least-squares", samples = 90, features = 11, l2 = 0.01 }`,
		`{ kind = "logistic", samples = 300, features = 11, l2 = 0.01, intercept = true, standardize = true }`,
		`{ kind = "logistic", name = "sparse logistic", data = "two", l2 = 0.01 }`,
		`{ kind = "softmax", data = "three", test_fraction = 0.2, l2 = 0.01, intercept = true }`,
		`{ kind = "mlp", name = "sparse mlp", data = "three", hidden = [70], l2 = 0.001 }`,
		`{ kind = "mlp", samples = 300, features = 11, hidden = [19, 5], grid.activation = ["relu", "tanh", "sigmoid"], grid.precision = ["float32", "float64"] }`,
	}
	// bitsShared names the problems on which every optimizer runs. The others get three, which between
	// them use values, gradients and Hessians.
	bitsShared  = []string{"quadratic", "rosenbrock", "least-squares", "logistic", "sparse logistic", "softmax", "sparse mlp", "mlp"}
	bitsOptions = map[string]string{
		"gd": "lr = 0.001\nschedule = 'cosine'\nwarmup = 2", "heavy-ball": "lr = 0.001\nschedule = 'step'", "nesterov": "lr = 0.001",
		"sgd": "batch = 17\nlr = 0.001\nmomentum = 0.9\naverage = true\nsampling = 'independent'", "svrg": "batch = 17\nlr = 0.001",
		"adam": "batch = 150\ntune.lr = { log = [0.001, 0.1] }", "mb-lbfgs": "batch = 60\nadmission = 'powell'\nline_search = 'armijo'",
		"kfac": "batch = 50\nfrequency = 7\nkappa = 1e-4", "newton-cg": "cg_iterations = 3", "hessian-free": "batch = 80\ncg_iterations = 2",
		"pb-lbfgs": "batch = 20", "gb-lbfgs": "batch = 40\nscaling = 'diagonal'\nlr = 0.1",
		"shampoo": "frequency = 5\nmax_dim = 40",
	}
	bitsFiles = map[string]string{"two": sparseRows("two", 2), "three": sparseRows("three", 3)}
)

func sparseRows(seed string, classes int) (text string) {
	stream := random.New(seed)
	for range 300 {
		text += fmt.Sprint(stream.Below(classes))
		for j := 1 + stream.Below(10); j <= 90; j += 1 + stream.Below(20) {
			text += fmt.Sprintf(" %d:%.3f", j, stream.Normal())
		}
		text += "\n"
	}
	return text
}

// bitsSuite holds every kind whose bits are promised.
func bitsSuite() string {
	text := fmt.Sprintf("seeds = 1\nbudget.iterations = 12\ntarget.loss = 0.6\nrecord.points = 5\nproblem = [\n%s,\n", strings.Join(bitsProblems, ",\n"))
	for _, kind := range problems.Kinds() {
		if kind.Traits.Portable && !strings.Contains(text, `kind = "`+kind.Name+`"`) {
			text += fmt.Sprintf("{ kind = %q },\n", kind.Name)
		}
	}
	text += "]\n"
	for _, kind := range optimizers.Kinds() {
		if kind.Traits.Portable {
			text += fmt.Sprintf("[[optimizer]]\nkind = %q\n%s\n", kind.Name, bitsOptions[kind.Name])
			if !slices.Contains([]string{"newton", "lbfgs", "adamw"}, kind.Name) {
				text += "on = ['" + strings.Join(bitsShared, "', '") + "']\n"
			}
		}
	}
	return text + "[[optimizer]]\nkind = 'gd'\nname = 'rule'\nlr = '2/(L+c)'\n[tuning]\ntrials = 2\nseeds = 2\n"
}

// bits runs the suite with a command, and returns the records by their names.
func (u *user) bits(command, out string) map[string]*results.Record {
	u.Helper()
	u.run(command + " " + out)
	all := map[string]*results.Record{}
	for _, records := range u.load(out) {
		for _, r := range records {
			all[r.Problem.Name+", "+r.Optimizer.Name] = r
		}
	}
	return all
}

// Each other CPU takes a cold build of all libraries, which is quicker without debugging information.
const withoutDWARF = "GOFLAGS+=' -gcflags=all=-dwarf=false'"

func TestSameBitsEverywhere(t *testing.T) {
	// This changes the level of the whole process, and so must precede the parallel part.
	supported, initial := map[string]error{}, vec.Level()
	for _, level := range []string{"avx512", "avx2", "portable"} {
		supported[level] = vec.Use(level)
	}
	check(t, vec.Use(initial))

	u := newUser(t)
	u.compileMeanwhile(`here=$PWD && cd "$CHECKOUT" && export CGO_ENABLED=0 GOGC=400
		go build -o "$here/native" ./integration/testdata/bits
		go build -o "$here/simulate" ./scripts/simulate
		` + withoutDWARF + `
		GOAMD64=v3 go build -o "$here/v3" ./integration/testdata/bits
		GOARCH=arm64 go build -o "$here/arm64" ./integration/testdata/bits
		GOARCH=arm64 go test -vet=off -c -o "$here/" ./vec ./vec/kernel
		GOARCH=arm64 go vet -asmdecl ./vec/kernel`)
	for name, text := range bitsFiles {
		u.write(name, text)
	}
	u.write("s.toml", bitsSuite())
	want := u.bits("optbench run s.toml --out", "want")
	requireEveryKindRan(t, want)

	subtest := func(name string, test func(u *user)) {
		t.Run(name, func(t *testing.T) { test(&user{t, u.dir, u.checkout, u.env}) })
	}
	// A rerun runs each trial just once, where a run repeats it for its time.
	rerun := func(u *user, command string) string {
		verdict := u.run(yielding + command)
		if !strings.Contains(verdict, fmt.Sprint(len(want), " identical")) {
			u.Error(verdict)
		}
		return verdict
	}
	for _, threads := range []string{"2", "3"} {
		subtest("threads="+threads, func(u *user) { rerun(u, "./native threads want "+threads) })
	}
	for level, err := range supported {
		subtest(level, func(u *user) {
			if err != nil {
				u.Skip(err)
			}
			if verdict := rerun(u, "OPTBENCH_KERNEL="+level+" ./native verify want"); !strings.Contains(verdict, "kernels: "+level) {
				u.Error(verdict)
			}
		})
	}
	subtest("GOAMD64=v3", func(u *user) {
		// A whole run also draws the settings to tune, and chooses among them.
		got := u.bits("./v3 run s.toml", "got")
		for trial, r := range want {
			if got[trial] == nil || got[trial].Digest != r.Digest {
				u.Errorf("%s differs", trial)
			}
		}
		rerun(u, "OPTBENCH_KERNEL=portable ./v3 verify want")
	})
	for level, choice := range map[string]string{"neon": "", "portable": "portable"} { // neon is the default
		subtest(level+" on arm64", func(u *user) {
			u.Parallel()
			if verdict := rerun(u, "OPTBENCH_KERNEL="+choice+" qemu-aarch64 arm64 verify want"); !strings.Contains(verdict, "kernels: "+level) {
				u.Error(verdict)
			}
		})
	}
	subtest("tolerance on arm64", func(u *user) {
		u.write("classic.toml", "seeds = 1\nbudget.iterations = 500\nproblem = [{ kind = 'brown-dennis' }, { kind = 'wood' }]\noptimizer = [{ kind = 'lbfgs' }, { kind = 'gonum-lbfgs' }]")
		if verdict := u.run("optbench run classic.toml --out classic >&2; qemu-aarch64 arm64 verify classic"); !strings.Contains(verdict, "Within tolerance") {
			u.Error(verdict)
		}
	})
	// On arm64 the compiler fuses any product that the code forgets to round. Both packages hold their digests,
	// and the kernels' operands lie between guard pages.
	for folder, name := range map[string]string{"vec": "TestAlgebraHasTheSameBitsEverywhere", "vec/kernel": "Test"} {
		subtest(folder+" on arm64", func(u *user) {
			u.Parallel()
			output := u.run(fmt.Sprintf(`%scd "$CHECKOUT/%s" && qemu-aarch64 "$OLDPWD/%s.test" -test.v -test.run %s`, yielding, folder, path.Base(folder), name))
			if !strings.Contains(output, "--- PASS: "+name) {
				u.Error(output)
			}
		})
	}
	subtest("simulated speed on arm64", func(u *user) {
		u.Log(u.run(yielding + withoutDWARF + `; cd "$CHECKOUT" && CGO_ENABLED=0 "$OLDPWD/simulate"`))
	})
}

// requireEveryKindRan fails for a portable kind that was skipped in every pair.
func requireEveryKindRan(t *testing.T, records map[string]*results.Record) {
	ran := map[string]bool{}
	for _, r := range records {
		if r.HasVerdict() {
			ran["problem "+r.Problem.Kind], ran["optimizer "+r.Optimizer.Kind] = true, true
		} else if r.Status == results.Skipped && strings.Contains(r.Reason, "constraint") {
			ran["problem "+r.Problem.Kind] = true // the one method for general constraints is not portable
		}
	}
	require := func(name string, traits results.Traits) {
		if traits.Portable && !ran[name] {
			t.Errorf("the %s never ran, so it needs a case of its own", name)
		}
	}
	for _, kind := range problems.Kinds() {
		require("problem "+kind.Name, kind.Traits)
	}
	for _, kind := range optimizers.Kinds() {
		require("optimizer "+kind.Name, kind.Traits)
	}
}
