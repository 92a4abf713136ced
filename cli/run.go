package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"example.com/optbench/internal/report"
	"example.com/optbench/internal/theory"
	"example.com/optbench/plots"
	"example.com/optbench/results"
	"example.com/optbench/runner"
	"example.com/optbench/suites"
)

func runCommand() *cobra.Command {
	var options runner.Options
	var printOut bool
	cmd := &cobra.Command{
		Use:   "run SUITE",
		Short: "Run a suite, and leave its records, table and figures",
		Long: `Run a suite file, or a bundled suite by name. Each record is stored as its trial ends, and the
same command later runs only what is missing. It ends with the table, the theorems' verdicts and
the figures, and exits 1 if a bound is violated or a trial failed.`,
		Example: `  optbench run quick
  optbench run study.toml --out results`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(suites.Bundled(), cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			suite, err := suites.Load(args[0])
			if err != nil {
				return err
			}
			if options.Jobs < 0 {
				return errors.New("--jobs must be positive")
			}
			if options.Out == "" {
				if options.Out, err = runner.DefaultOut(suite.Name); err != nil {
					return err
				}
			}
			if printOut {
				fmt.Fprintln(cmd.OutOrStdout(), options.Out)
				return nil
			}
			progress := newProgress()
			options.Progress = progress
			study, err := runner.Run(cmd.Context(), suite, options)
			progress.Close()
			if err != nil {
				return err
			}
			return conclude(cmd.OutOrStdout(), cmd.ErrOrStderr(), study, options.Out)
		},
	}
	cmd.Flags().StringVar(&options.Out, "out", "", "the results folder (default out/SUITE/BUILD)")
	cmd.Flags().BoolVar(&printOut, "print-out", false, "print the results folder's path, and run nothing")
	cmd.Flags().IntVar(&options.Jobs, "jobs", 0, "trials at once (default 1, and every core for tuning)")
	return cmd
}

// conclude prints a finished run's table and verdicts, and draws its figures.
func conclude(stdout, stderr io.Writer, study *results.Study, dir string) error {
	if err := report.WriteTables(stdout, study, "text"); err != nil {
		return err
	}
	verdicts := theory.Check(study)
	fmt.Fprintln(stdout)
	verdicts.WriteSummary(stdout)

	figures, undrawn := plots.Figures(study)
	figureDir := filepath.Join(dir, figuresFolder)
	if _, err := plots.Write(figures, figureDir, plots.DefaultFormats); err != nil {
		return err
	}
	if notice := plots.Notice(study); notice != "" {
		fmt.Fprintln(stderr, notice)
	}
	fmt.Fprintf(stdout, "\nresults  %s\nrecords  %s\nfigures  %s\n", dir, filepath.Join(dir, results.TrialsFolder), figureDir)
	failed := slices.ContainsFunc(study.Records(), func(r *results.Record) bool { return r.Status == results.Failed })
	if undrawn == nil && (failed || verdicts.Failed()) {
		return errVerdict
	}
	return undrawn
}
