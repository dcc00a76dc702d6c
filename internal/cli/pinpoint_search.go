package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/internal/tool/pinpoint"
	"github.com/refract-mc/refract/noise"
)

// pinpointPrinter prints for people or, with quickfix, only the lines that an editor jumps to.
type pinpointPrinter struct {
	io.Writer
	quickfix bool
}

func (p pinpointPrinter) say(format string, args ...any) {
	if !p.quickfix {
		fmt.Fprintf(p, format+"\n", args...)
	}
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func excerptLines(pos syntax.Pos) []string {
	return strings.Split((&syntax.Error{Pos: pos}).Excerpt(), "\n")
}

func (f *pinpointFlags) searchModel(ctx context.Context, files []string, out pinpointPrinter) error {
	if !(f.tolerance >= pinpoint.MinTolerance && f.tolerance < 1) {
		return fmt.Errorf("--tolerance must be at least %v and below 1", pinpoint.MinTolerance)
	}
	backends, err := f.backends()
	if err != nil {
		return err
	}
	backend, seed, err := noise.ParseBackends(backends)
	if err != nil {
		return err
	} else if backend.Kind == "" {
		return fmt.Errorf("%s names no back end that adds noise", noise.BackendsVariable)
	}
	if seed == nil || f.Changed("seed") {
		seed = &f.seed
	}
	problem, err := f.problem(files, out)
	if err != nil {
		return err
	}
	subject, err := pinpoint.NewModel(ctx, problem, backend, *seed, f.tolerance)
	if err != nil {
		return err
	}
	for _, line := range subject.Reference() {
		out.say("Reference: %s", line)
	}
	out.say("Noise: %s at %d bits, with a tolerance of %v.", backend.Kind, backend.Precision, f.tolerance)
	return f.searchSites(ctx, subject, out, func(s noise.Site) []string { return excerptLines(subject.Position(s)) })
}

func (f *pinpointFlags) searchScripts(ctx context.Context, files []string, out pinpointPrinter) error {
	if len(files) > 0 {
		return errors.New("--run takes no model: the script starts the program")
	}
	backends, err := f.backends()
	if err := cmp.Or(f.refuse("--run", "commands", "pf", "prop", "const", "tolerance"), err); err != nil {
		return err
	}
	subject, err := pinpoint.NewScripts(ctx, f.run, f.compare, backends, f.seed, pinpoint.Directory(f.dir))
	if err != nil {
		return err
	}
	out.say("Noise: %s", backends)
	return f.searchSites(ctx, subject, out, func(noise.Site) []string { return nil })
}

func (f *pinpointFlags) searchSites(ctx context.Context, subject pinpoint.Subject, out pinpointPrinter, source func(noise.Site) []string) error {
	out.say("Searching %s, with %s of each set.", counted(len(subject.Sites()), "site"), counted(f.search.Runs, "run"))
	summary, err := pinpoint.Search(ctx, subject, f.search, pinpoint.Directory(f.dir), func(found pinpoint.Finding) {
		size := counted(len(found.Sites), "site")
		out.say("\n%s, %s: %s", found.Name, size, found.Effect)
		for _, s := range found.Sites {
			place := fmt.Sprintf("%s:%d:%d", cmp.Or(s.File, "??"), s.Line, max(s.Column, 1))
			if out.quickfix {
				fmt.Fprintf(out, "%s: %s is unstable (%s, %s): %s\n", place, s.Where, found.Name, size, found.Effect)
			}
			out.say("  %s: %s", place, s.Where)
			for _, line := range source(s) {
				out.say("  | %s", line)
			}
		}
	})
	switch {
	case err != nil:
		return err
	case len(subject.Sites()) == 0:
		out.say("\nStable: there is no floating-point operation to perturb.")
		return nil
	case len(summary.Findings) == 0:
		out.say("\nStable: with noise at every site, %s.", summary.Rest)
		return nil
	}
	out.say("\nUnstable: %s, listed in %s. Sets tested: %d.", counted(len(summary.Findings), "minimal set"), f.dir, summary.Tested)
	if summary.Rest != "" {
		out.say("With noise at all the other sites, %s.", summary.Rest)
	}
	return exitFound
}

func (f *pinpointFlags) searchCommands(ctx context.Context, files []string, out pinpointPrinter) error {
	if err := f.refuse("--commands", slices.Concat(backendFlags, []string{"tolerance", "seed", "runs", "out"})...); err != nil {
		return err
	}
	problem, err := f.problem(files, out)
	if err != nil {
		return err
	}
	found, err := pinpoint.FindCommands(ctx, problem, f.search.Workers)
	if err != nil {
		return err
	}
	property := problem.Properties.Properties[problem.Selected[0]]
	switch {
	case found == nil:
		out.say("%s holds, so there is no counterexample.", property)
		return nil
	case len(found.Commands) == 0:
		fmt.Fprintf(out, "%v: %s is violated before any command is taken\n", property.Pos, property)
		return exitFound
	}
	out.say("%s is violated by %d of the %d commands alone, with the probability %s:", property, len(found.Commands), found.Total, found.Probability)
	for _, pos := range found.Commands {
		if out.quickfix {
			fmt.Fprintf(out, "%v: this command is needed to violate %s\n", pos, property)
		}
		out.say("  %v: %s", pos, strings.TrimSpace(excerptLines(pos)[0]))
	}
	out.say("Without any one of them the bound holds. Sets tested: %d.", found.Tested)
	return exitFound
}
