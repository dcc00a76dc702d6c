package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/pflag"

	"github.com/refract-mc/refract/dd"
)

// ddFlags are the switches that debug decision diagrams.
type ddFlags struct {
	debug, warnFatal, warnOff bool
	traceAll, followCopies    bool
	sanity                    bool
	trace                     []uint
}

func (f *ddFlags) register(flags *pflag.FlagSet) {
	flags.BoolVar(&f.debug, "dddebug", false, "give each diagram handle an ID; report misuse, and leaks by source line")
	flags.BoolVar(&f.warnFatal, "dddebugwarnfatal", false, "make leaks and suspicious releases errors (implies -dddebug)")
	flags.BoolVar(&f.warnOff, "dddebugwarnoff", false, "do not warn of suspicious releases")
	flags.UintSliceVar(&f.trace, "ddtrace", nil, "print each event of the handle with this `ID` (repeatable; implies -dddebug)")
	flags.BoolVar(&f.traceAll, "ddtraceall", false, "trace every handle")
	flags.BoolVar(&f.followCopies, "ddtracefollowcopies", false, "trace the copies of a traced handle too")
	flags.BoolVar(&f.sanity, "ddsanity", false, "check the arguments of diagram operations")
}

func (f *ddFlags) options(log io.Writer) dd.Options {
	options := dd.Options{
		Debug: f.debug || f.warnFatal, TraceAll: f.traceAll, FollowCopies: f.followCopies, Sanity: f.sanity, Log: log,
	}
	for _, id := range f.trace {
		options.Trace = append(options.Trace, int(id))
	}
	switch {
	case f.warnFatal:
		options.Warnings = dd.WarningsFatal
	case f.warnOff:
		options.Warnings = dd.WarningsOff
	}
	return options
}

// report takes the outcome of a leak check. It adds the command that narrows a leak down, and
// prints that as a warning unless warnings are fatal. It returns what remains an error.
func (f *ddFlags) report(log io.Writer, err error) error {
	leak, ok := errors.AsType[*dd.LeakError](err)
	if !ok {
		return err
	}
	switch {
	case len(leak.Sites) == 0:
		err = fmt.Errorf("%w\nTo see where they were made: %s -dddebug", leak, thisCommand())
	case len(f.trace) == 0 && !f.traceAll:
		err = fmt.Errorf("%w\nTo trace the first: %s -ddtrace %d", leak, thisCommand(), leak.Sites[0].IDs[0])
	}
	if f.warnFatal {
		return err
	}
	fmt.Fprintln(log, "Warning:", err)
	return nil
}

// thisCommand returns the command line of this process, quoted for a POSIX shell.
func thisCommand() string {
	plain := regexp.MustCompile(`^[\w./:=,+-]+$`)
	words := make([]string, len(os.Args))
	for i, word := range os.Args {
		if !plain.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}
