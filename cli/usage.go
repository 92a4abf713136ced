package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// explainUsage makes each command answer a bad flag or a wrong count of arguments with its usage line.
func explainUsage(root *cobra.Command) {
	root.SetFlagErrorFunc(withUsage)
	for _, cmd := range root.Commands() {
		check, places := cmd.Args, len(strings.Fields(cmd.Use))-1
		if check == nil {
			continue
		}
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			switch {
			case check(cmd, args) == nil:
				return nil
			case len(args) > places:
				return withUsage(cmd, fmt.Errorf("unexpected argument %q", args[places]))
			}
			return withUsage(cmd, errors.New("an argument is missing"))
		}
	}
}

// refuseUnknownTopics mends cobra's own commands, which would print their help and exit 0.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, topic []string) error {
				_, _, err := root.Find(topic)
				return err
			}
		case "completion":
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() } // so that its arguments are checked
		}
	}
}

func withUsage(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s (see --help)", err, cmd.UseLine())
}
