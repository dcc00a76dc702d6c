package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/run"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/tool/pinpoint"
	"github.com/refract-mc/refract/noise"
)

// exitFound is the exit code of a search that finds something.
const exitFound exitStatus = 1

// pinpointFlags are the switches of refract pinpoint.
type pinpointFlags struct {
	*pflag.FlagSet
	formula, run, compare, dir string
	constants, selection       []string
	commands, quickfix         bool
	tolerance                  float64
	backend, mode, mask        string
	precision, cancelled       int
	seed                       uint64
	search                     pinpoint.Options
}

// backendFlags choose the noise, in place of VFC_BACKENDS.
var backendFlags = []string{"backend", "mode", "mask", "precision", "cancelled-bits"}

func newPinpointCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pinpoint MODEL [PROPERTIES]",
		Short: "Find the operations that make a result unstable, or the commands that violate a bound",
		Long: `Add noise to subsets of a model's floating-point operations, and search for the smallest
subsets that spoil a result. The exit code is 1 if there are any, and 0 if the model is stable.`,
		Example: `  refract pinpoint model.pm model.props --tolerance 1e-6
  refract pinpoint --run ddRun --cmp ddCmp
  refract pinpoint --commands model.pm --pf 'P<=0.01 [ F "fail" ]'`,
	}
	f := &pinpointFlags{FlagSet: cmd.Flags()}
	f.StringVar(&f.formula, "pf", "", "check this `property`, in place of a file")
	f.StringSliceVar(&f.selection, "prop", nil, "check only these `properties`, by number or name")
	f.StringArrayVar(&f.constants, "const", nil, "define constants: `N=5,p=0.1`")
	f.Float64Var(&f.tolerance, "tolerance", 1e-6, "the relative `deviation` of a result that is still acceptable")
	f.StringVar(&f.run, "run", "", "search any program: `script` DIR writes its output into DIR")
	f.StringVar(&f.compare, "cmp", "", "with --run: `script` REFERENCE DIR exits with 0 if the output is acceptable")
	f.BoolVar(&f.commands, "commands", false, "find a minimal set of commands that violates an upper bound")
	f.StringVar(&f.backend, "backend", string(noise.MCA), "the `kind` of noise: mca, cancellation or bitmask")
	f.IntVar(&f.precision, "precision", noise.FullPrecision, "the virtual precision, in `bits`")
	f.StringVar(&f.mode, "mode", "", "perturb the operands (pb), the result (rr, the default for bitmask) or both (mca, the default)")
	f.StringVar(&f.mask, "mask", string(noise.Random), "what bitmask sets the low `bits` to: zero, one or rand")
	f.IntVar(&f.cancelled, "cancelled-bits", 0, "cancellation adds noise where more than this many `bits` cancel")
	f.Uint64Var(&f.seed, "seed", 1, "the seed of the noise")
	f.IntVar(&f.search.Runs, "runs", 5, "runs of each set; INTERFLOP_DD_NRUNS changes the default")
	f.IntVar(&f.search.Workers, "jobs", 0, "runs at a time (default INTERFLOP_DD_NUM_THREADS, or all cores)")
	f.StringVar(&f.dir, "out", "dd.line", "the `directory` for the findings")
	f.BoolVar(&f.quickfix, "quickfix", false, "print only file:line:column: message, for editors")
	cmd.MarkFlagsRequiredTogether("run", "cmp")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.settle(); err != nil {
			return err
		}
		out := pinpointPrinter{cmd.OutOrStdout(), f.quickfix}
		switch {
		case f.Changed("run"):
			return f.searchScripts(cmd.Context(), args, out)
		case f.commands:
			return f.searchCommands(cmd.Context(), args, out)
		}
		return f.searchModel(cmd.Context(), args, out)
	}
	return cmd
}

// settle takes defaults from the environment, and checks the counts.
func (f *pinpointFlags) settle() error {
	if !f.Changed("jobs") {
		f.search.Workers = runtime.GOMAXPROCS(0)
	}
	const most = 10000
	for _, c := range []struct {
		flag, variable string
		value          *int
	}{{"runs", "INTERFLOP_DD_NRUNS", &f.search.Runs}, {"jobs", "INTERFLOP_DD_NUM_THREADS", &f.search.Workers}} {
		source := "--" + c.flag
		if text := os.Getenv(c.variable); text != "" && !f.Changed(c.flag) {
			*c.value, _ = strconv.Atoi(text)
			source = c.variable
		}
		if *c.value < 1 || *c.value > most {
			return fmt.Errorf("%s must be a whole number from 1 to %d", source, most)
		}
	}
	if f.dir == "" {
		return errors.New("--out must name a directory")
	}
	return nil
}

// refuse reports the first of the named flags that is given although it means nothing with something else.
func (f *pinpointFlags) refuse(with string, names ...string) error {
	if i := slices.IndexFunc(names, f.Changed); i >= 0 {
		return fmt.Errorf("--%s cannot be used with %s", names[i], with)
	}
	return nil
}

// backends returns the noise as a value of VFC_BACKENDS: the environment's, unless a flag chooses it.
func (f *pinpointFlags) backends() (string, error) {
	if value, err := noise.Backends(); !slices.ContainsFunc(backendFlags, f.Changed) && (value != "" || err != nil) {
		return value, err
	}
	b := noise.New(noise.Kind(f.backend))
	b.Mode, b.Mask = cmp.Or(noise.Mode(f.mode), b.Mode), noise.Mask(f.mask)
	b.Precision, b.Cancelled = f.precision, f.cancelled
	if b.Kind == noise.Bitmask && b.Precision == noise.FullPrecision {
		return "", errors.New("bitmask changes nothing at 53 bits; give a lower --precision")
	}
	unused := map[noise.Kind][]string{
		noise.MCA: {"mask", "cancelled-bits"}, noise.Cancellation: {"mask", "mode"}, noise.Bitmask: {"cancelled-bits"},
	}
	return b.String(), cmp.Or(b.Validate(), f.refuse("the back end "+f.backend, unused[b.Kind]...))
}

// problem reads the model and its properties as the root command does.
func (f *pinpointFlags) problem(files []string, out pinpointPrinter) (p pinpoint.Problem, err error) {
	c := &config{files: files, Spec: run.Spec{Selection: f.selection}}
	if len(files) == 0 || len(files) > 2 || f.Changed("pf") == (len(files) == 2) {
		return p, errors.New("expected refract pinpoint MODEL PROPERTIES, MODEL --pf PROPERTY, or --run SCRIPT --cmp SCRIPT")
	}
	if f.Changed("pf") {
		c.formula = &f.formula
	}
	for _, text := range f.constants {
		if c.Constants, err = experiment.ParseAxes(c.Constants, text); err != nil {
			return p, fmt.Errorf("--const: %w", err)
		}
	}
	grid := experiment.Grid(c.Constants)
	if ranging := grid.Ranging(); len(ranging) > 0 {
		return p, fmt.Errorf("--const: %s must have one value, not a range", ranging[0])
	}
	j, err := loadJob(context.Background(), &observer{logger: &logger{out: io.Discard, phases: new(phaseTimes)}, config: c})
	if err != nil {
		return p, err
	}
	if !out.quickfix {
		warnOfUnknownConstants(j, &logger{out: out})
	}
	p = pinpoint.Problem{Model: j.Model, Properties: j.Properties, Constants: grid.At(0).Map()}
	p.MaxMemory = space.AvailableMemory() / int64(f.search.Workers)
	for _, q := range j.Questions {
		p.Selected = append(p.Selected, q.Index)
	}
	if len(p.Selected) == 0 {
		return p, errors.New("there is no property to check")
	}
	return p, nil
}
