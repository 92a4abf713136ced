// Command peers times optbench and its peers in alternation on the same cores, and prints a table of
// the ratios. It needs Linux, and a Python with PyTorch, JAX, optax, scikit-learn and SciPy.
// Two rows are tables of their own, and need only SciPy: solvers counts evaluations on badly scaled
// problems, and matrices times the products and factorizations of package vec.
// From the top of the repository:
//
//	PYTHON=… LIBSVM=… go run ./scripts/peers [flags] [ROW...]
//
// OPTBENCH_KERNEL=avx2 holds both sides to AVX2.
package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/optbench/dataset"
	"example.com/optbench/internal/table"
	"example.com/optbench/vec"
)

var (
	fashion  = flag.String("fashion", cmp.Or(os.Getenv("FASHION"), "/usr/share/datasets/fashion-mnist"), "the folder of Fashion-MNIST's IDX files")
	libsvm   = flag.String("libsvm", os.Getenv("LIBSVM"), "the folder that holds LIBSVM's w8a and a9a")
	cpus     = flag.String("cpus", "0,1", "the cores to use; rows with one thread take the first")
	rounds   = flag.Int("rounds", 2, "turns for each side")
	runs     = flag.Int("runs", 3, "timed runs in a turn")
	gonum    = flag.Int("gonum", 0, "only time gonum's L-BFGS in this many dimensions, and print JSON")
	stepping = flag.Bool("stepped", false, "with -gonum, drive the method without Minimize")
	matrices = flag.Bool("matrices", false, "only time optbench's side of the row matrices, and print JSON")
	seed     = flag.Int("seed", 1, "draws the problems of the row solvers")
	features = flag.Int("features", 12, "the most features of those problems")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal("peers: ", err)
	}
}

func run() error {
	if err := vec.UseEnvironment(); err != nil {
		return err
	}
	if *gonum > 0 {
		return printTimings(timeGonum(*gonum, *stepping))
	}
	if *matrices {
		return printTimings(timeMatrices())
	}
	if *rounds < 1 || *runs < 1 {
		return fmt.Errorf("-rounds is %d and -runs is %d, but both must be at least 1", *rounds, *runs)
	}
	rows, err := selectRows(flag.Args())
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "optbench-peers")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }() // it is only scratch
	b := bench{filepath.Join(folder, "optbench"), cmp.Or(os.Getenv("PYTHON"), "python3"), folder, strings.Split(*cpus, ","), *runs}
	wanted := func(name string) bool { return flag.NArg() == 0 || slices.Contains(flag.Args(), name) }
	if wanted(solversRow) {
		if err := reportSolvers(b.python, folder); err != nil {
			return err
		}
		fmt.Println()
	}
	if wanted(matricesRow) {
		if err := b.reportMatrices(); err != nil {
			return err
		}
		fmt.Println()
	}
	if len(rows) == 0 {
		return nil
	}
	if out, err := exec.Command("go", "build", "-o", b.optbench, "./cmd/optbench").CombinedOutput(); err != nil {
		return fmt.Errorf("building optbench: %w\n%s", err, out)
	}
	if _, err := dataset.Load(dataset.Source{Data: "mnist"}); err != nil { // fills the cache
		return err
	}
	return b.report(rows)
}

func printTimings(times timings, err error) error {
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(turn{Seconds: times})
}

// selectRows returns the named rows, or all of them.
func selectRows(names []string) ([]row, error) {
	in := folders{dataset.CacheDir("mnist"), *fashion, *libsvm}
	for _, path := range []*string{&in.mnist, &in.fashion, &in.libsvm} {
		var err error
		if *path, err = filepath.Abs(*path); err != nil { // a suite's paths are relative to its own folder
			return nil, err
		}
	}
	rows := append(allRows(in), sparseRows(in.libsvm)...)
	known := []string{solversRow, matricesRow}
	for _, r := range rows {
		known = append(known, r.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no row %q: the rows are %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(rows, func(r row) bool { return len(names) > 0 && !slices.Contains(names, r.name) }), nil
}

func (b bench) report(rows []row) error {
	t := table.Table{Title: "Against the peers, with " + vec.Level(), Columns: table.Headers("Row", "Work", "Fastest peer", "optbench", "Their loss, ours", "Ratio", "Target")}
	for _, r := range rows {
		cells, err := b.line(r)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		t.Rows = append(t.Rows, table.Words(append([]string{r.name, r.work}, cells...)...))
	}
	return table.Write(os.Stdout, []table.Table{t}, "markdown")
}

// line measures a row, or says why it cannot be run here.
func (b bench) line(r row) ([]string, error) {
	if _, err := os.Stat(r.data); r.data != "" && err != nil {
		return []string{"not run: no " + r.data + " (see -help)", "", "", "", ""}, nil
	}
	if r.threads > len(b.cpus) {
		return []string{"not run: too few -cpus", "", "", "", ""}, nil
	}
	our, their, err := b.compare(r, *rounds)
	if err != nil {
		return nil, err
	}
	ratio, losses := their.seconds/our.seconds, ""
	if their.loss != 0 {
		losses = fmt.Sprintf("%.3f, %.3f", their.loss, our.loss)
	}
	return []string{their.String(), our.String(), losses, fmt.Sprintf("%.2f×", ratio), verdict(r.target, our, their)}, nil
}

// lossFactor is the most by which two sides that do the same work may differ in loss. Their seeds differ.
const lossFactor = 1.5

func verdict(ratio float64, our, their contender) string {
	if ratio == 0 {
		return "none"
	}
	target := fmt.Sprintf("%g×", ratio)
	if their.loss != 0 && !(max(our.loss/their.loss, their.loss/our.loss) <= lossFactor) {
		return target + ", not judged: the losses differ"
	}
	return withVerdict(target, their.seconds >= ratio*our.seconds)
}

func withVerdict(target string, met bool) string {
	if met {
		return target + ", met"
	}
	return target + ", missed"
}
