// Package cli is refract's command line.
//
// The root command checks a model, and takes PRISM's switches. These follow rules of their own, so
// they are parsed from one table (switches.go), which also yields the help, the completions and the
// man page. The subcommands are ordinary cobra commands, each in the file of its name.
//
// Switches fill in a config, around the run.Spec that package run carries out. An observer words that
// run's events for the log, and judges its answers for -test and -assert.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/run"
)

// subcommands lists the commands other than checking a model, one a line.
func subcommands() []*cobra.Command {
	return []*cobra.Command{
		// In alphabetical order.
		newAuditCommand(),
		newBenchCommand(),
		newDDCommand(),
		newExampleCommand(),
		newManCommand(),
		newPinpointCommand(),
		newTestCommand(),
	}
}

// Main runs the command line of this process and returns its exit code.
func Main() int { return supervise(runProcess) }

func runProcess() int {
	tuneCollector()
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)

	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // makes a closed pipe a failed write
	stopOnSignal(cancel)
	defer outfile.Abandon() // of work that was left behind

	stdout := &watchedWriter{to: os.Stdout, failed: cancel}
	code := execute(ctx, os.Args[1:], stdout, os.Stderr)
	if broken, ok := errors.AsType[*outputError](context.Cause(ctx)); ok {
		fmt.Fprintln(os.Stderr, "Error:", broken)
		return exitError
	}
	return code
}

// execute runs a command line. Errors go to stdout, where scripts written for PRISM look for them.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetOut(stdout)
	root.SetErr(stderr)
	commands := subcommands()
	isCommand := func(c *cobra.Command) bool { return c.Name() == args[0] || c.HasAlias(args[0]) }
	protect := run.Guard // a check of a model stops its own work, and then exports what it has
	// Only the first word can name a command: in "refract -prop test m.pm" it is a property.
	if len(args) > 0 && (slices.ContainsFunc(commands, isCommand) || slices.Contains(builtinCommands, args[0])) {
		root.AddCommand(commands...)
		protect = func(work func() error) error { return abandonIfStopped(ctx, work) }
		if command, _, err := root.Find(args); err == nil && command != root {
			args = doubleDashes(command, args)
		}
	} else {
		root.CompletionOptions.DisableDefaultCmd = true
	}
	root.SetArgs(append([]string{}, args...)) // never nil, for which cobra reads os.Args

	err := protect(func() error { return root.ExecuteContext(ctx) })
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if _, reported := errors.AsType[exitStatus](err); !reported {
		fmt.Fprint(errorStream(args, stdout, stderr), describe(err))
	}
	return exitCode(err)
}

// errorStream keeps errors out of JSON, even if the switches could not be read.
func errorStream(args []string, stdout, stderr io.Writer) io.Writer {
	if slices.Contains(args, "-json") || slices.Contains(args, "--json") {
		return stderr
	}
	return stdout
}

var builtinCommands = []string{"help", "completion", cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:                "refract MODEL [PROPERTIES] [switches]",
		Short:              "A probabilistic model checker for the PRISM language",
		Args:               cobra.ArbitraryArgs,
		DisableFlagParsing: true,
		SilenceErrors:      true,
		SilenceUsage:       true,
		ValidArgsFunction:  completeSwitches,
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := parseSwitches(args)
			switch {
			case err != nil:
				return err
			case c.help || len(args) == 0:
				return writeHelp(cmd.OutOrStdout(), c.helpTopic)
			case c.version:
				fmt.Fprintln(cmd.OutOrStdout(), "refract version", version())
				return nil
			}
			return runRoot(cmd.Context(), c, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	usual := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if cmd == root {
			_ = writeHelp(cmd.OutOrStdout(), "") // only a topic can be unknown
		} else {
			usual(cmd, args)
		}
	})
	root.SetFlagErrorFunc(suggestFlag)
	return root
}

// doubleDashes lets a subcommand's long flags be given with one dash, like the switches.
func doubleDashes(command *cobra.Command, args []string) []string {
	if command.DisableFlagParsing {
		return args
	}
	command.InitDefaultHelpFlag()
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, _, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		if flag := command.Flag(name); flag != nil && args[i][0] == '-' {
			args[i] = "--" + strings.TrimLeft(args[i], "-")
			if !joined && flag.NoOptDefVal == "" {
				i++ // its value may itself look like a flag
			}
		}
	}
	return args
}
