package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/optbench/internal/params"
)

// formatFlag adds --format, whose default is the first choice, and refuses any other before the command runs.
func formatFlag(cmd *cobra.Command, format *string, choices ...string) {
	cmd.Flags().StringVar(format, "format", choices[0], "one of "+strings.Join(choices, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *format = strings.ToLower(*format); !slices.Contains(choices, *format) {
			return params.Unknown("format", *format, choices)
		}
		return nil
	}
}

func lowerAll(words []string) []string {
	return strings.Fields(strings.ToLower(strings.Join(words, " ")))
}
