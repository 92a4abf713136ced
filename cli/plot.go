package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"example.com/optbench/internal/files"
	"example.com/optbench/plots"
	"example.com/optbench/results"
)

func plotCommand() *cobra.Command {
	var out, suiteFile string
	var formats []string
	cmd := &cobra.Command{
		Use:   "plot DIR",
		Short: "Draw the figures of stored results",
		Long: `Draw figures from the records in DIR, with each one's points as CSV, and print their paths.
The suite's [[figure]] tables choose them; without any, every kind that suits the records is drawn.
To change a figure, pass the edited suite, or a file of such tables alone, as --suite. Nothing is rerun.
Files from an earlier drawing of the same study are redrawn or removed, unless you have changed them.
No other file is touched.

Kinds of figure:` + kindsHelp(),
		Example: `  optbench plot results
  optbench plot results --format pdf --out paper/figures
  optbench plot results --suite edited.toml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			formats = lowerAll(formats)
			if err := plots.CheckFormats(formats); err != nil {
				return err
			}
			study, err := results.Load(args[0])
			if err != nil {
				return err
			}
			if suiteFile != "" {
				if err := adoptFigures(study, suiteFile); err != nil {
					return err
				}
			}
			figures, undrawn := plots.Figures(study)
			if len(figures) == 0 && undrawn == nil {
				return fmt.Errorf("nothing to draw: no chosen trial in %s has a trace; optbench table says why", args[0])
			}
			folder, err := files.Open(cmp.Or(out, filepath.Join(args[0], figuresFolder)))
			if err != nil {
				return err
			}
			defer folder.Close()
			owner := ownerOf(study, args[0], suiteFile, folder.Path(""))
			outcome, err := drawing{folder, owner, study.Name, cmd.ErrOrStderr()}.replace(figures, formats)
			for _, path := range outcome.Written {
				fmt.Fprintln(cmd.OutOrStdout(), path)
			}
			if notice := plots.Notice(study); notice != "" {
				fmt.Fprintln(cmd.ErrOrStderr(), notice)
			}
			return errors.Join(undrawn, err, outcome.Err())
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the folder for the figures (default DIR/figures)")
	cmd.Flags().StringSliceVar(&formats, "format", plots.Formats, "the formats to draw")
	cmd.Flags().StringVar(&suiteFile, "suite", "", "use this file's [[figure]] and [[claim]] tables, not the stored ones")
	return cmd
}

// adoptFigures gives a study the figures and claims of an edited suite. A file without problems replaces
// only the sort of table that it has.
func adoptFigures(study *results.Study, suiteFile string) error {
	suite, err := loadClaims(suiteFile)
	if err != nil {
		return err
	}
	whole := len(suite.Cells) > 0
	if !whole && len(suite.Figures)+len(suite.Claims) == 0 {
		return fmt.Errorf("%s has no [[figure]] or [[claim]] table", suiteFile)
	}
	if whole || len(suite.Figures) > 0 {
		study.Figures = suite.Figures
	}
	if whole || len(suite.Claims) > 0 {
		err = suite.Restate(study)
	}
	if whole && err == nil {
		err = foreseeFigures(suite, suite.Sketches())
	}
	return err
}

func kindsHelp() (help string) {
	kinds := plots.Kinds()
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		help += fmt.Sprintf("\n  %-10s %s", name, kinds[name])
	}
	return help
}
