package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/tool/regress"
)

type testFlags struct {
	engines         []string
	junit, timeout  string
	update, verbose bool
	jobs            int
}

func newTestCommand() *cobra.Command {
	var f testFlags
	command := &cobra.Command{
		Use:   "test [PATH...] [-- SWITCHES]",
		Short: "Check models against the // RESULT: comments of their properties",
		Long: `Check models against the // RESULT: comments of their properties.

Each PATH is a model, a properties file, or a directory that is searched with those below it.
The properties of NAME.pm are in the files whose names start with NAME.pm, such as NAME.pm.props,
or else in NAME.props. Each line of FILE.args holds the switches of one run.`,
		Example: "  refract test models/\n  refract test --engines sparse,hybrid,mtbdd --junit report.xml .\n  refract test queue.sm -- -bisim",
		RunE:    f.run,
	}
	flags := command.Flags()
	flags.StringSliceVar(&f.engines, "engines", nil, "run each case on each of these: auto, sparse, hybrid, mtbdd, exact")
	flags.StringVar(&f.junit, "junit", "", "write a JUnit report to this `FILE`")
	flags.BoolVar(&f.update, "update", false, "record the results that are missing or differ as // RESULT: comments")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "list the passes too")
	flags.IntVarP(&f.jobs, "jobs", "j", runtime.GOMAXPROCS(0), "run this many cases at once")
	flags.StringVar(&f.timeout, "timeout", "0", "fail a case that takes longer than this `TIME`, such as 90 or 5m")
	return command
}

func (f *testFlags) run(cmd *cobra.Command, args []string) error {
	cases, err := f.cases(args, cmd.ArgsLenAtDash())
	if err != nil {
		return err
	}
	runner, err := f.runner(cases)
	if err != nil {
		return err
	}
	ctx, out, began := cmd.Context(), cmd.OutOrStdout(), time.Now()
	var runs []regress.Run
	unfinished := 0
	// The runner watches ctx itself, so that each case gets a run even after an interruption.
	experiment.InOrder(context.Background(), len(cases), min(f.jobs, len(cases)),
		func(_ context.Context, i int) regress.Run { return runner.Run(ctx, cases[i]) },
		func(r regress.Run) bool {
			runs = append(runs, r)
			if r.Stopped {
				unfinished++
			}
			if !f.update {
				r.Describe(out, f.verbose)
			}
			return true
		})
	var errUpdate error
	if f.update { // only now is it known which failures remain
		if unfinished == 0 { // or else a missing run might have disagreed
			errUpdate = regress.Update(runs)
		}
		for _, r := range runs {
			r.Describe(out, f.verbose)
		}
	}
	total := regress.Count(runs)
	fmt.Fprintf(out, "%s (%d runs, %.1f s)\n", total, len(runs), time.Since(began).Seconds())
	if unfinished > 0 {
		fmt.Fprintf(out, "%d of the runs did not finish\n", unfinished)
	}
	if f.junit != "" {
		if err := outfile.Write(f.junit, out, func(w *bufio.Writer) error { return regress.WriteJUnit(w, runs) }); err != nil {
			return err
		}
	}
	if unfinished > 0 {
		return context.Cause(ctx)
	}
	if errUpdate == nil && total.Failed > 0 {
		return exitStatus(exitFailed)
	}
	return errUpdate
}

// cases finds the cases under the paths before the dash, and gives them the switches after it.
func (f *testFlags) cases(args []string, dash int) ([]regress.Case, error) {
	paths, extra := args, []string(nil)
	if dash >= 0 {
		paths, extra = args[:dash], args[dash:]
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	if _, err := parseSwitches(extra); err != nil {
		return nil, err
	}
	found, err := regress.Find(paths)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("there is no model with properties in %s; refract test --help gives the names", strings.Join(paths, ", "))
	}
	if len(f.engines) == 0 {
		f.engines = []string{"auto"}
	}
	var cases []regress.Case
	for _, c := range found {
		for _, engine := range f.engines {
			if _, err := oneOf("auto", "sparse", "hybrid", "mtbdd", "exact")(engine); err != nil {
				return nil, fmt.Errorf("--engines: %w", err)
			}
			variant := c
			if variant.Switches = slices.Concat(c.Switches, extra); engine != "auto" {
				variant.Switches = append(variant.Switches, "-"+engine)
			}
			cases = append(cases, variant)
		}
	}
	return cases, nil
}

// runner also checks the remaining flags, before any case is run.
func (f *testFlags) runner(cases []regress.Case) (regress.Runner, error) {
	limit, errLimit := parseTime(f.timeout)
	program, errProgram := os.Executable()
	if err := cmp.Or(errLimit, errProgram); err != nil {
		return regress.Runner{}, err
	}
	if f.jobs < 1 {
		return regress.Runner{}, errors.New("--jobs must be at least 1")
	}
	if f.junit != "" {
		var inputs []string
		for _, c := range cases {
			inputs = append(inputs, c.Inputs()...)
		}
		if err := outfile.Check(f.junit, inputs...); err != nil {
			return regress.Runner{}, err
		}
	}
	return regress.Runner{Program: program, Timeout: limit, Outputs: outputArguments}, nil
}

// outputArguments returns the indices of the words that name a file for an export.
func outputArguments(words []string) (indices []int) {
	index := indexSwitches(switchGroups(new(config)))
	for i := 0; i < len(words); i++ {
		name, isSwitch := switchName(words[i])
		o, known := index[name]
		if !isSwitch || !known || o.arity() == 0 {
			continue
		}
		for arg := range strings.FieldsSeq(o.args) {
			if i++; i < len(words) && strings.Contains(arg, "FILE") && strings.HasPrefix(o.name(), "export") {
				indices = append(indices, i)
			}
		}
	}
	return indices
}
