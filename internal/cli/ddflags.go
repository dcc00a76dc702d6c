package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/run"
	"github.com/refract-mc/refract/internal/slurm"
)

// trackingSwitches are shared by the root command and the dd commands.
func trackingSwitches(o *dd.Options) []option {
	return []option{
		{"dddebug", "", "give each diagram handle an ID; report misuse, and leaks by source line", assign(&o.Debug, true)},
		{"dddebugwarnfatal", "", "the same, and make leaks and suspicious releases errors", func([]string) error {
			o.Debug, o.Warnings = true, dd.WarningsFatal
			return nil
		}},
		{"dddebugwarnoff", "", "do not warn of suspicious releases", assign(&o.Warnings, dd.WarningsOff)},
		{"ddtrace", "ID", "print each event of the handle with this ID (repeatable; implies -dddebug)", func(args []string) error {
			id, err := positiveInt(args[0])
			o.Trace = append(o.Trace, id)
			return err
		}},
		{"ddtraceall", "", "trace every handle", assign(&o.TraceAll, true)},
		{"ddtracefollowcopies", "", "trace the copies of a traced handle too", assign(&o.FollowCopies, true)},
		{"ddsanity", "", "check the arguments of diagram operations", assign(&o.Sanity, true)},
	}
}

func addTrackingFlags(flags *pflag.FlagSet, o *dd.Options) {
	for _, s := range trackingSwitches(o) {
		if s.arity() > 0 {
			flags.Func(s.name(), s.help, func(value string) error { return s.set([]string{value}) })
			continue
		}
		flags.BoolFunc(s.name(), s.help, func(value string) error {
			if on, err := strconv.ParseBool(value); !on {
				return err
			}
			return s.set(nil)
		})
	}
}

func ddSwitches(c *config) switchGroup {
	var dotFile string
	var info bool
	return switchGroup{
		title: "Debugging decision diagrams",
		switches: append(trackingSwitches(&c.Options.DD),
			option{"exportdot", "FILE", "draw the transition matrix's diagram for Graphviz", c.output(&dotFile)},
			option{"extraddinfo", "", "list the diagram variables, with node counts", assign(&info, true)},
			option{"extrareachinfo", "", "show the progress of reachability", assign(&c.Options.ReachInfo, true)},
		),
		finish: func() error {
			if info {
				c.OnBuilt = append(c.OnBuilt, run.WriteDiagramInfo)
			}
			if dotFile != "" {
				c.OnBuilt = append(c.OnBuilt, func(ctx context.Context, s *run.Session) error { return run.ExportDiagram(ctx, s, dotFile) })
			}
			return nil
		},
	}
}

// judgeLeaks takes the outcome of a leak check. It adds the command that narrows a leak down, and
// warns of that unless warnings are fatal. It returns what remains an error.
func judgeLeaks(err error, o dd.Options, warnf func(format string, args ...any)) error {
	leak, ok := errors.AsType[*dd.LeakError](err)
	if !ok {
		return err
	}
	switch command := slurm.Quote(os.Args...); {
	case len(o.Trace) > 0 || o.TraceAll:
	case len(leak.Sites) > 0:
		err = fmt.Errorf("%w\nTo trace the first: %s -ddtrace %d", err, command, leak.Sites[0].IDs[0])
	case !o.Debug:
		err = fmt.Errorf("%w\nTo see where they were made: %s -dddebug", err, command)
	}
	if o.Warnings == dd.WarningsFatal {
		return err
	}
	warnf("%v", err)
	return nil
}
