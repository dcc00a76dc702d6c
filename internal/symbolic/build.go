package symbolic

import (
	"context"
	"errors"
	"fmt"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// Options configure Build. The zero value of every field is its default.
type Options struct {
	DD            dd.Options
	Image         Image
	KeepDeadlocks bool    // a deadlock is an error
	NoProbChecks  bool    // the probabilities of a command need not sum to 1
	SumRoundOff   float64 // how far from 1 they may sum; 1e-5 if zero

	// OrderBudget scales the work that the first order of the variables may take alone; 1 if zero.
	OrderBudget float64
	// Progress, unless nil, is told what a long build is doing.
	Progress func(format string, args ...any)
	// Report, unless nil, is told of each stage of the search for the reachable states.
	Report func(format string, args ...any)
	// Outrun, unless nil, says whether a build should stop after so many steps. Goroutines share it.
	Outrun func(steps int64) bool
}

// ErrOutrun reports that Options.Outrun has stopped a build.
var ErrOutrun = errors.New("another builder needs less work")

// Build computes the reachable states and the moves of a model. A fault in a reachable state is
// a *syntax.Error that shows the state and a shortest path to it.
func Build(ctx context.Context, m *model.Model, options Options) (*System, error) {
	s, _, err := BuildCounting(ctx, m, options)
	return s, err
}

// BuildCounting is Build, and returns the steps that it took too.
func BuildCounting(ctx context.Context, m *model.Model, options Options) (_ *System, steps int64, err error) {
	options, err = options.complete(m)
	if err != nil {
		return nil, 0, err
	}
	untraced := options
	untraced.DD, untraced.Report = dd.Options{MaxBytes: options.DD.MaxBytes}, nil
	if options.Report != nil {
		untraced.Progress = options.Report
	}
	winner := race(ctx, m, untraced)
	if winner == nil {
		return nil, 0, ErrOutrun
	}
	s, err := winner.search, winner.err
	if options.Observed() {
		// Handle IDs must name one handle each, so only the winner runs under observation.
		s = newToolkit(m, options).newSearch(s.encoding.order)
		err = s.try(ctx, s.run)
	}
	if err == nil {
		finishing, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		err = s.try(pausing{finishing, func() {
			if options.Outrun(winner.work()) {
				cancel(ErrOutrun)
			}
		}}, s.finish)
	}
	s.scaffold.release()
	if err != nil {
		return nil, winner.work(), s.abandon(err)
	}
	return s.System, winner.work(), nil
}

// Observed reports whether the options ask to see the work on diagrams.
func (options Options) Observed() bool {
	o := options.DD
	return options.Report != nil || o.Debug || o.Sanity || o.TraceAll || o.CollectAlways || len(o.Trace) > 0
}

// toolkit holds a manager, and the tools that are made once for it.
type toolkit struct {
	manager  *dd.Manager
	model    *model.Model
	options  Options
	shapes   *shapes
	scalars  *scalars
	checks   weightChecks
	field    *field            // nil until needed
	explorer *explore.Explorer // likewise
}

// complete fills in the defaults, and refuses what cannot be built.
func (options Options) complete(m *model.Model) (Options, error) {
	for _, v := range m.Vars {
		if v.Unbounded {
			return options, syntax.Errorf(v.Pos, "variable %s needs a range to be part of a decision diagram", v.Name)
		}
	}
	switch options.Image {
	case "":
		options.Image = Saturation
	case Saturation, Early, Monolithic:
	default:
		return options, fmt.Errorf("unknown image method %q: use %s, %s or %s", options.Image, Saturation, Early, Monolithic)
	}
	if options.SumRoundOff == 0 {
		options.SumRoundOff = 1e-5
	}
	if options.Outrun == nil {
		options.Outrun = func(int64) bool { return false }
	}
	if options.Progress == nil {
		options.Progress = func(string, ...any) {}
	}
	return options, nil
}

func newToolkit(m *model.Model, options Options) *toolkit {
	manager := dd.New(options.DD)
	return &toolkit{
		manager: manager, model: m, options: options, shapes: newShapes(m.Vars),
		scalars: newScalars(manager), checks: newWeightChecks(manager, m.Kind, options),
	}
}

// try runs a step in a scope of its own, and returns its error or the reason why it was aborted.
func (w *toolkit) try(ctx context.Context, step func() error) (err error) {
	if abort := w.manager.Try(ctx, 0, func() {
		defer w.manager.Scope().Close()
		err = step()
	}); abort != nil {
		return abort
	}
	return err
}

// abandon closes a system that cannot be completed, and adds any leak to the reason.
func (s *System) abandon(err error) error {
	if leak := s.Close(); leak != nil {
		return errors.Join(err, leak)
	}
	return err
}

func (w *toolkit) explore() *explore.Explorer {
	if w.explorer == nil {
		w.explorer = explore.New(w.model, explore.Options{NoProbChecks: w.options.NoProbChecks, SumRoundOff: w.options.SumRoundOff})
	}
	return w.explorer
}

func (w *toolkit) newSystem(groups order) *System {
	e := newEncoding(w.manager, w.model.Vars, groups)
	w.manager.SetNames(e.levelName)
	return &System{Manager: w.manager, Model: w.model, Bits: len(e.digits), toolkit: w, encoding: e, WeightError: 0x1p-49}
}

func (s *System) holdRows() {
	s.Rows = s.held.hold(s.encoding.cube(s.encoding.allVars(), rowLevel))
}
