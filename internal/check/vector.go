package check

import (
	"context"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/sparse"
)

// Vector is the value of a property in each of the States.
type Vector struct {
	*common
	ids   []float64 // 0 and 1 for a Boolean
	table table     // nil for a Boolean
}

// Len returns the number of states.
func (v *Vector) Len() int { return len(v.ids) }

// At returns the value in a state.
func (v *Vector) At(state uint32) Value {
	if v.table == nil {
		return point(v.ids[state])
	}
	return v.table.at(v.ids[state])
}

// Text spells the value in a state, without its error.
func (v *Vector) Text(state uint32) string { return v.spell(v.At(state)) }

// Vector returns the value of a property in every state, each as accurate as a result.
func (c *Checker) Vector(ctx context.Context, p *model.Property) (*Vector, error) {
	if _, err := c.States(); err != nil {
		return nil, err
	}
	v, err := c.vector(ctx, p)
	if err != nil {
		return nil, err
	}
	v.ids = c.listing.reorder(v.ids)
	return v, nil
}

func (o *over[S, N]) vector(ctx context.Context, p *model.Property) (*Vector, error) {
	return attempt(ctx, o, p, func(ev *evaluation[S, N], e *model.Expr) (*Vector, error) {
		defer clear(ev.printed)
		if e.Op == model.OpFilter && e.Filter == model.FilterRange {
			e = e.Args[0]
		}
		if e.Type == model.Bool {
			holds, err := ev.holds(e, ev.All())
			if err != nil {
				return nil, err
			}
			return &Vector{common: o.common, ids: ev.Flatten(ev.Constant(1, holds))}, nil
		}
		n, err := ev.numbers(e, ev.All())
		if err != nil {
			return nil, err
		}
		for _, id := range ev.Values(n) {
			if err := ev.accept(&ev.table[int(id)-1], e.Type); err != nil {
				return nil, err
			}
		}
		return &Vector{o.common, ev.Flatten(n), ev.table}, nil
	})
}

// Satisfying returns those of the States in which a Boolean property holds.
func (c *Checker) Satisfying(ctx context.Context, p *model.Property) (sparse.Bits, error) {
	v, err := c.Vector(ctx, p)
	if err != nil {
		return nil, err
	}
	return sparse.Positive(v.ids), nil
}

// Target returns those of the States that a property is about reaching.
func (c *Checker) Target(ctx context.Context, p *model.Property) (sparse.Bits, error) {
	if _, err := c.States(); err != nil {
		return nil, err
	}
	goal, err := c.target(ctx, p)
	if err != nil {
		return nil, err
	}
	return sparse.Positive(c.listing.reorder(goal)), nil
}

func (o *over[S, N]) target(ctx context.Context, p *model.Property) ([]float64, error) {
	return attempt(ctx, o, p, func(ev *evaluation[S, N], e *model.Expr) ([]float64, error) {
		r, simple, err := ev.objective(e, "target")
		switch {
		case err != nil:
			return nil, err
		case !simple:
			return nil, syntax.Errorf(r.operator.Pos, "the target of an LTL formula or a reward bound lies in a product with the model, and cannot be exported")
		case r.operator.Op != model.OpProb && r.Kind != quantity.Reach:
			return nil, syntax.Errorf(r.operator.Pos, "only a path formula has a target")
		}
		return ev.Flatten(ev.Constant(1, r.Goal)), nil
	})
}

// objective reads the P, R or S operator that a property is, or that its filter applies to.
func (ev *evaluation[S, N]) objective(e *model.Expr, purpose string) (r *request[S, N], simple bool, err error) {
	defer clear(ev.printed)
	for e.Op == model.OpFilter {
		e = e.Args[0]
	}
	if e.Op == model.OpGiven {
		return nil, false, syntax.Errorf(e.Pos, "an operator with a condition has no %s", purpose)
	}
	if e.Op != model.OpProb && e.Op != model.OpReward && e.Op != model.OpSteady {
		return nil, false, syntax.Errorf(e.Pos, "only a P, R or S operator has a %s", purpose)
	}
	return ev.request(e, ev.Initial(), false)
}
