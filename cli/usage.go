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

func withUsage(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s (see --help)", err, cmd.UseLine())
}
