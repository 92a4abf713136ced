package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/optbench/results"
	"example.com/optbench/runner"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Show the build, the CPU and the kernel level that records would name",
		Example: "  optbench version\n  OPTBENCH_KERNEL=portable optbench version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			build, err := runner.ThisBuild()
			if err != nil {
				return err
			}
			commit, machine := cmp.Or(build.Commit, "unknown"), runner.ThisMachine()
			if build.Dirty {
				commit += ", with changes"
			}
			fmt.Fprintf(cmd.OutOrStdout(), "commit  %s\nbuild   %s\nformat  %d\ngo      %s %s/%s\ncpu     %s\nkernel  %s\n",
				commit, build.ID, results.Format, build.Go, machine.OS, machine.Arch, machine.CPU, machine.Kernel)
			return nil
		},
	}
}
