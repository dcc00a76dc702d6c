// Package cli is refract's command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// subcommands lists the commands other than checking a model, one a line.
func subcommands() []*cobra.Command {
	return []*cobra.Command{
		// In alphabetical order.
		newAuditCommand(),
		newBenchCommand(),
		newDDCommand(),
	}
}

// exitStatus is an error that has been reported already, and only sets the exit code.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the command line of this process and returns its exit code.
func Main() int {
	root := &cobra.Command{Use: "refract", SilenceErrors: true, SilenceUsage: true}
	root.AddCommand(subcommands()...)
	err := root.ExecuteContext(context.Background())
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err != nil {
		fmt.Fprintln(os.Stdout, "Error:", err)
		return 1
	}
	return 0
}
