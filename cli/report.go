package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/optbench/internal/report"
	"example.com/optbench/results"
)

const reportFile = "report.html"

func reportCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "report DIR",
		Short: "Write one HTML page with the findings, figures and tables",
		Long: `Write a report that works offline, and print its path. It opens with the findings in words, and goes
on to figures, sortable tables, the theorems' verdicts, failed runs, provenance, and the commands
that reproduce it.`,
		Example: `  optbench report results
  optbench report results --out site/index.html`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			study, err := results.Load(args[0])
			if err != nil {
				return err
			}
			out = cmp.Or(out, args[0])
			if info, err := os.Stat(out); err == nil && info.IsDir() || strings.HasSuffix(out, "/") {
				out = filepath.Join(out, reportFile)
			}
			if err := os.MkdirAll(filepath.Dir(out), 0o777); err != nil {
				return err
			}
			file, err := os.Create(out)
			if err != nil {
				return err
			}
			page := bufio.NewWriter(file)
			if err := errors.Join(report.WritePage(page, study, args[0]), page.Flush(), file.Close()); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), out)
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the file to write, or its folder (default DIR/report.html)")
	return cmd
}
