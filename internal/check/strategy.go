package check

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/space/explicitspace"
	"github.com/refract-mc/refract/internal/strategy"
	"github.com/refract-mc/refract/sparse"
)

// Strategy is an optimal strategy, with the MDP whose rows it picks: Explicit or, where the
// property needs memory other than a count of steps, its product with that memory.
type Strategy struct {
	*strategy.Strategy
	Model   *explicit.Model
	Product bool
}

// Strategy returns an optimal strategy for a property of an MDP.
// For a threshold it is the one that comes nearest to breaking it.
func (c *Checker) Strategy(ctx context.Context, p *model.Property) (*Strategy, error) {
	if kind := c.source.Model.Kind; !kind.Nondeterministic() {
		return nil, fmt.Errorf("a %s has no strategies", kind)
	}
	x, err := c.listed(ctx)
	if err != nil {
		return nil, err
	}
	type (
		set      = sparse.Bits
		function = explicitspace.Function
	)
	return attempt(ctx, &over[set, function]{c.common, x}, p, func(ev *evaluation[set, function], e *model.Expr) (*Strategy, error) {
		r, simple, err := ev.objective(e, "strategy")
		if err != nil {
			return nil, err
		}
		defer clear(ev.printed)
		s := &Strategy{Product: !simple}
		r.capture = func(r *request[set, function]) (err error) {
			if c.options.Fair && math.IsInf(r.High, 1) {
				return errors.New("a fair strategy needs memory or chance, and cannot be exported")
			}
			solver := ev.solver()
			solver.Within = c.options.Epsilon
			if s.Strategy, s.Model, err = explicitspace.Strategy(solver, r.system, &r.Request); err != nil {
				return finalError{err}
			}
			return nil
		}
		if simple {
			return s, r.capture(r)
		}
		_, err = ev.automaton(r, r.operator.Args[0])
		return s, err
	})
}
