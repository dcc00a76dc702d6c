// Package build takes a model down one of the two roads to its space, and gives it a Checker.
//
// Diagrams win on regular models by orders of magnitude, and lose as badly on irregular ones. Nothing
// predicts which it will be. So unless the options decide, both builders run side by side (race.go).
package build

import (
	"context"
	"errors"
	"slices"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/format"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/space/explicitspace"
	"github.com/refract-mc/refract/internal/space/symbolicspace"
	"github.com/refract-mc/refract/internal/symbolic"
)

// Model computes the reachable part of a model.
func Model(ctx context.Context, m *model.Model, options space.Options) (*check.Checker, error) {
	source := &explicitspace.Source{Model: m, Options: new(options.WithDefaults())}
	var sys *symbolic.System
	var listed *explicitspace.Space
	var err error
	switch road(m, source.Options) {
	case plan.EitherRoad:
		sys, listed, err = race(ctx, source)
	case plan.SymbolicRoad:
		sys, err = symbolic.Build(ctx, m, diagramOptions(source.Options))
	}
	if err == nil && sys != nil && sys.Improper {
		// Only a listed model has room for the state that takes the missing probability.
		sys, err = nil, sys.Close()
	}
	switch {
	case err != nil:
		return nil, err
	case sys != nil:
		return check.New(ctx, symbolicspace.New(sys), source), nil
	case listed != nil:
		return check.New(ctx, listed, source), nil
	}
	return list(ctx, source)
}

// Import returns a Checker for a model that was read from explicit files. m holds its Declarations.
func Import(ctx context.Context, m *model.Model, x *format.Import, options space.Options) (*check.Checker, error) {
	return Listed(ctx, m, &x.Import, x.Exactly, options)
}

// Listed is Import for a model from any source. exactly returns it with fractions for weights.
func Listed(ctx context.Context, m *model.Model, x *explicit.Import, exactly func(context.Context) (*explicit.Import, error), options space.Options) (*check.Checker, error) {
	return list(ctx, &explicitspace.Source{Model: m, Options: new(options.WithDefaults()), Imported: x, Reread: exactly})
}

func list(ctx context.Context, source *explicitspace.Source) (*check.Checker, error) {
	listed, _, err := source.Whole(ctx, source.Options.MaxMemory, func(_ int64, states int) error {
		source.Options.Log.Progressf("%d states found", states)
		return nil
	}, nil)
	if err != nil {
		return nil, err
	}
	return check.New(ctx, listed, source), nil
}

// road returns the one that a model must take, or that the options ask for, if any.
func road(m *model.Model, o *space.Options) plan.Road {
	switch {
	case o.Exact || slices.ContainsFunc(m.Vars, func(v *model.Var) bool { return v.Unbounded }):
		return plan.ExplicitRoad
	case o.Road != plan.EitherRoad:
		return o.Road
	case o.Engine != plan.AutoEngine || o.NoPre || o.Image != "" || o.OrderBudget != 0 || o.PreBudget != 0 || diagramOptions(o).Observed():
		return plan.SymbolicRoad
	}
	return plan.EitherRoad
}

func diagramOptions(o *space.Options) symbolic.Options {
	options := symbolic.Options{
		DD: o.DD, Image: o.Image, OrderBudget: o.OrderBudget, Progress: o.Log.Progressf,
		KeepDeadlocks: o.KeepDeadlocks, NoProbChecks: o.NoProbChecks, SumRoundOff: o.SumRoundOff,
	}
	options.DD.MaxBytes = o.MaxMemory / 2
	if o.ReachInfo {
		options.Report = o.Log.Printf
	}
	return options
}

// WithDiagrams shows the diagrams of a Checker's model. If its states are listed, these are made for the occasion.
func WithDiagrams(ctx context.Context, c *check.Checker, options space.Options, use func(*symbolic.System) error) error {
	if x, ok := c.Space().(*symbolicspace.Space); ok {
		return use(x.System)
	}
	m, err := c.Explicit(ctx)
	if err != nil {
		return err
	}
	sys, err := symbolic.FromExplicit(ctx, m, diagramOptions(new(options.WithDefaults())))
	if err != nil {
		return err
	}
	return errors.Join(use(sys), sys.Close())
}
