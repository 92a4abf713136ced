package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/optbench/internal/plural"
	"example.com/optbench/internal/table"
	"example.com/optbench/runner"
	"example.com/optbench/suites"
)

// dryRun lists the cells that a run is asked for, with their trials and how many of those are done.
func dryRun(cmd *cobra.Command, suite *suites.Suite, options runner.Options) error {
	options.Progress = &logProgress{out: cmd.ErrOrStderr()}
	outlooks, err := runner.Preview(cmd.Context(), suite, options)
	if err != nil {
		return err
	}
	matrix := table.Table{
		Subject: suite.Name, Title: "how many trials " + options.Out + " already holds",
		Columns: []table.Column{{Header: "problem"}, {Header: "optimizer"}, {Header: "tuning", Numeric: true}, {Header: "trials", Numeric: true}},
	}
	var tuning, trials runner.Tally
	show := func(sum *runner.Tally, t runner.Tally) string {
		if sum.Done, sum.All = sum.Done+t.Done, sum.All+t.All; t.All == 0 {
			return ""
		}
		return fmt.Sprintf("%d/%d", t.Done, t.All)
	}
	for _, o := range outlooks {
		matrix.Rows = append(matrix.Rows, table.Words(o.Problem.Text, o.Optimizer.Text, show(&tuning, o.Tuning), show(&trials, o.Trials)))
	}
	left := fmt.Sprintf("To run: %d of %s", trials.All-trials.Done, plural.Count(trials.All, "trial"))
	if tuning.All > 0 {
		left += fmt.Sprintf(", and %d of %s", tuning.All-tuning.Done, plural.Count(tuning.All, "tuning trial"))
	}
	if matrix.Notes = []string{left + "."}; tuning.Done < tuning.All {
		matrix.Notes = append(matrix.Notes, "Tuning is a race, so its count is an estimate.")
	}
	return table.Write(cmd.OutOrStdout(), []table.Table{matrix}, "text")
}
