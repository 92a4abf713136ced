package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/optbench/internal/files"
	"example.com/optbench/report"
	"example.com/optbench/results"
)

const reportFile = "report.html"

func reportCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "report DIR",
		Short: "Write one HTML page with the findings, figures and tables",
		Long: `Write a report that works offline, and print its path. It opens with the summary, violated bounds and
diverged runs. It goes on to the findings in words, figures and tables to explore and save, the
theorems' verdicts, provenance, and the commands that reproduce it. It replaces only a file that
optbench wrote and you have not changed.`,
		Example: `  optbench report results
  optbench report results --out site/index.html`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			study, err := results.Load(args[0])
			if err != nil {
				return err
			}
			vouch(cmd.ErrOrStderr(), study)
			out = cmp.Or(out, args[0])
			if info, err := os.Stat(out); err == nil && info.IsDir() || strings.HasSuffix(out, "/") {
				out = filepath.Join(out, reportFile)
			}
			if isStdout(out) {
				return report.WritePage(cmd.OutOrStdout(), study, args[0])
			}
			var page bytes.Buffer
			if err := report.WritePage(&page, study, args[0]); err != nil {
				return err
			}
			if err := files.Save(out, files.Owner{Source: "report"}, page.Bytes()); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), out)
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the file to write, or its folder (default DIR/report.html)")
	return cmd
}

// isStdout reports whether a path such as /dev/stdout leads to standard output, be that a pipe or a file.
func isStdout(path string) bool {
	info, _ := os.Stat(path) // a missing file is the same as no other
	stdout, _ := os.Stdout.Stat()
	return os.SameFile(info, stdout)
}
