package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/optbench/internal/dataset"
)

func dataCommand() *cobra.Command {
	var source dataset.Source
	cmd := &cobra.Command{
		Use:   "data [NAME|PATH]",
		Short: "Fetch or read a data set, and describe it",
		Long: `Describe a data set as a problem would see it: a known name, which is fetched if need be,
a LIBSVM or CSV file, or a folder of IDX files. Files may be compressed with gzip or bzip2.
With no argument, list the known names and where each is cached (OPTBENCH_CACHE moves the cache).`,
		Example: `  optbench data mnist     # fetch it now, to work offline later
  optbench data a9a --test a9a.t
  optbench data plants.csv --label species`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(dataset.Known(), cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				source.Data = args[0]
				return describeData(cmd.OutOrStdout(), source)
			}
			if source != (dataset.Source{}) {
				return withUsage(cmd, errors.New("--test and --label need a data set"))
			}
			for _, name := range dataset.Known() {
				fmt.Fprintf(cmd.OutOrStdout(), "%-10s%s\n", name, dataset.CacheDir(name))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&source.Test, "test", "", "a separate test file")
	cmd.Flags().StringVar(&source.Label, "label", "", `the label column of a CSV file (default "label")`)
	return cmd
}

// listedItems is how many columns or classes a description names.
const listedItems = 20

func describeData(out io.Writer, source dataset.Source) error {
	set, err := dataset.Load(source)
	if err != nil {
		return err
	}
	sums, err := dataset.Checksums(source)
	if err != nil {
		return err
	}
	line := func(key, format string, values ...any) {
		fmt.Fprintf(out, "%-10s%s\n", key, fmt.Sprintf(format, values...))
	}
	if set.Test == nil {
		line("rows", "%d training, no test set", set.Train.Rows())
	} else {
		line("rows", "%d training, %d test", set.Train.Rows(), set.Test.Rows())
	}
	line("features", "%d", set.Train.Width())
	if set.Columns != nil {
		line("columns", "%s", abridged(set.Columns, strconv.Quote))
	}
	line("density", "%.3g%% (%d nonzeros in the training rows)", 100*set.Train.Density(), set.Train.Nonzeros())
	if labels := set.Classes(); dataset.AreQuantities(labels) {
		line("labels", "%d values from %g to %g", len(labels), labels[0], labels[len(labels)-1])
	} else {
		rows := map[float64]int{}
		for i := range set.Train.Rows() {
			rows[set.Train.Label(i)]++
		}
		line("classes", "%d: %s", len(labels), abridged(labels, func(label float64) string {
			return fmt.Sprintf("%s (%d)", set.ClassName(label), rows[label])
		}))
	}
	for _, role := range slices.Sorted(maps.Keys(sums)) {
		line("sha256", "%s  %s", sums[role], role)
	}
	if dataset.IsKnown(source.Data) {
		line("cache", "%s", dataset.CacheDir(source.Data))
	}
	return nil
}

func abridged[T any](items []T, show func(T) string) string {
	var shown []string
	for _, item := range items[:min(len(items), listedItems)] {
		shown = append(shown, show(item))
	}
	if len(items) > listedItems {
		shown = append(shown, "…")
	}
	return strings.Join(shown, ", ")
}
