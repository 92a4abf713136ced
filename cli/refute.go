package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"example.com/optbench/internal/files"
	"example.com/optbench/refute"
	"example.com/optbench/results"
)

type refuteFlags struct {
	refute.Options
	out, format string
}

func refuteCommand() *cobra.Command {
	var f refuteFlags
	cmd := &cobra.Command{
		Use:   "refute SUITE",
		Short: "Search for a counterexample to each of a suite's claims",
		Long: `Refute runs each claim's optimizers on many functions of the claim's class, with L = 1 and up to
budget.iterations, and looks for the greatest observed/bound. It does the same for the theorems
under expect. The suite's problems are ignored, and may be absent.

It draws each worst case. A refuted claim leaves DIR/counterexample-*.toml, a suite on which
optbench run shows the violation. Finding no counterexample is no proof.

The exit status is 1 if a claim is refuted. Otherwise it is 2 if an optimizer failed, or if nothing
could be searched: a bound on an expectation, a stochastic method, or hypotheses that never hold.`,
		Example: `  optbench refute claims.toml --out hunt
  optbench refute claims.toml --format csv --runs 200000 --seed 1
  optbench refute claims.toml --program mine='python3 mine.py'`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.out, "out", "", "the folder for figures and counterexamples (default out/SUITE-refute)")
	formatFlag(cmd, &f.format, "text", "csv")
	flags.IntVar(&f.Runs, "runs", 0, "the most runs for one claim on one optimizer (default 50000, and fewer where they are slow)")
	flags.IntVar(&f.Seed, "seed", 0, "the seed of the search")
	return cmd
}

func (f *refuteFlags) run(cmd *cobra.Command, argument string) error {
	suite, err := loadClaims(argument)
	if err != nil {
		return err
	}
	if info, err := os.Stat(f.out); err == nil && !info.IsDir() {
		return fmt.Errorf("--out %s is a file, and findings need a folder", f.out)
	}
	stdout, stderr := cmd.OutOrStdout(), cmd.ErrOrStderr()
	f.Note = func(text string) { fmt.Fprintln(stderr, text) }
	ctx, release := untilSignal(cmd.Context())
	findings, err := refute.Search(ctx, suite, f.Options)
	if release(); err != nil {
		return err
	}
	dir := cmp.Or(f.out, filepath.Join(results.DefaultRoot, filepath.Base(suite.Name)+"-refute"))
	paths, unsaved := saveFindings(dir, files.Owner{Source: "refute " + suite.Name}, findings)
	if f.format == "csv" {
		err, stdout = refute.WriteCSV(stdout, findings), stderr // the words go beside the table
	}
	found := func(verdict refute.Verdict) bool {
		return slices.ContainsFunc(findings, func(f refute.Finding) bool { return f.Verdict == verdict })
	}
	for i, finding := range findings {
		writeFinding(stdout, finding, paths[i])
	}
	if found(refute.NoneFound) {
		fmt.Fprintln(stdout, "Finding no counterexample is no proof.")
	}
	switch err = errors.Join(err, unsaved); {
	case err != nil:
		return err
	case found(refute.Refuted):
		return errVerdict
	case found(refute.Failed):
		return errors.New("a search could not be finished")
	case !found(refute.NoneFound):
		return errors.New("nothing could be searched")
	}
	return nil
}

func writeFinding(w io.Writer, finding refute.Finding, paths []string) {
	finding.WriteText(w)
	for _, path := range paths {
		if label := map[string]string{".toml": "suite ", ".pdf": "figure"}[filepath.Ext(path)]; label != "" {
			fmt.Fprintf(w, "  %s  %s\n", label, path)
		}
	}
	fmt.Fprintln(w)
}

// saveFindings returns the paths of each finding's files. It removes those of the owner's earlier searches,
// so that a claim which has been mended leaves no counterexample.
func saveFindings(dir string, owner files.Owner, findings []refute.Finding) (paths [][]string, err error) {
	paths = make([][]string, len(findings))
	all, err := refute.Files(findings)
	if _, absent := os.Stat(dir); err != nil || absent != nil && len(slices.Concat(all...)) == 0 {
		return paths, err
	}
	folder, err := files.Open(dir)
	if err != nil {
		return paths, err
	}
	defer folder.Close()
	stale := folder.Ours()
	for i, some := range all {
		outcome, unwritten := folder.Write(owner, some...)
		paths[i], err = outcome.Written, errors.Join(err, unwritten, outcome.Err())
		for _, file := range some {
			delete(stale, file.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(stale)) {
		if stale[name] == owner {
			err = errors.Join(err, folder.Remove(name))
		}
	}
	return paths, err
}
