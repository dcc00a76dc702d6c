package check

import (
	"context"
	"errors"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/exact"
	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/symbolic"
)

// Import returns a Checker for a model that was read from explicit files. m holds its Declarations.
// The arithmetic is exact if the model's numbers are.
func Import(ctx context.Context, m *model.Model, x *explicit.Import, options Options) (*Checker, error) {
	options.setDefaults()
	return buildImport(ctx, m, x, options, exact.Limits{Bytes: options.MaxMemory})
}

func buildImport(ctx context.Context, m *model.Model, x *explicit.Import, options Options, limits exact.Limits) (c *Checker, err error) {
	rows, moves := x.Symbolic()
	if x.Numbers != nil {
		var space *exact.Space
		if space, err = exact.FromRows(ctx, m, rows, x.Numbers.Rational, options.Symbolic()); err == nil {
			c, err = newExact(ctx, space, options, limits)
		}
	} else {
		var sys *symbolic.System
		if sys, err = symbolic.FromRows(ctx, m, rows, options.Symbolic()); err == nil {
			c, err = New(ctx, sys, options)
		}
	}
	if err != nil {
		return nil, err
	}
	c.listing = listing{states: x.States, rows: x.Model, imported: x, moves: moves}
	if err := c.relate(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// buildTwin builds the model again with rational semantics, from its commands or from its files.
func (c *Checker) buildTwin(ctx context.Context, m *model.Model, options Options, limits exact.Limits) (*Checker, error) {
	if c.listing.imported == nil {
		return buildExact(ctx, m, options, limits)
	}
	x, err := c.listing.imported.Exactly(ctx)
	if err != nil {
		return nil, err
	}
	return buildImport(ctx, m, x, options, limits)
}

// importedLabel returns those of some states that have a label.
func (c *Checker) importedLabel(index int, where dd.DD) dd.DD {
	states := c.listing.imported.Labels[index].States
	return c.listing.diagram(where, func(s uint32) float64 { return truth(states.Has(s)).Float })
}

// importedRewards is Checker.rewards for an imported model.
func (c *Checker) importedRewards(structure *model.Rewards) (state dd.DD, perMove []dd.DD) {
	l, x := &c.listing, c.listing.imported
	rewards := x.Rewards[slices.Index(c.sys.Model.Rewards, structure)]
	terminal := func(reward float64) float64 {
		if c.exact != nil {
			return c.exact.Name(x.Numbers.Rational(reward))
		}
		return reward
	}
	if state = c.sys.Manager.Zero(); rewards.States != nil {
		state = l.diagram(c.sys.Reach, func(s uint32) float64 { return terminal(rewards.States[s]) })
	}
	if rewards.Rows == nil {
		return state, nil
	}
	for i, move := range c.sys.Moves {
		perMove = append(perMove, l.diagram(move.Enabled, func(s uint32) float64 {
			if move.Loop {
				return 0
			}
			return terminal(rewards.Rows[int(x.Choices[s])+slices.Index(l.moves[x.Choices[s]:x.Choices[s+1]], uint32(i))])
		}))
	}
	return state, perMove
}
