package check

import (
	"context"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/sparse"
)

// Vector is the value of a property in each of the States.
type Vector struct {
	kind      model.Type
	terminals []float64
	table     *table
}

// Len returns the number of states.
func (v *Vector) Len() int { return len(v.terminals) }

// At returns the value in a state.
func (v *Vector) At(state uint32) Value {
	value := point(v.terminals[state])
	if v.kind != model.Bool {
		value = v.table.at(value.Float)
	}
	value.Type = v.kind
	return value
}

// Text spells the value in a state, without its error.
func (v *Vector) Text(state uint32) string { return v.At(state).plain() }

// Vector returns the value of a property in every state, each as accurate as a result.
func (c *Checker) Vector(ctx context.Context, p *model.Property) (*Vector, error) {
	return prove(ctx, c, p, func(ev *evaluation, e *model.Expr) (*Vector, error) {
		if err := ev.relateLike(c); err != nil {
			return nil, err
		}
		if e.Op == model.OpFilter && e.Filter == model.FilterRange {
			e = e.Args[0]
		}
		values, err := ev.evaluate(e, ev.sys.Reach)
		if ev.printed = nil; err != nil {
			return nil, err
		}
		if e.Type != model.Bool {
			for _, v := range ev.table.distinct(values) {
				if err := ev.accept(v); err != nil {
					return nil, err
				}
			}
		}
		return &Vector{e.Type, ev.listing.renumber(ev.listing.index.Vector(values)), ev.table}, nil
	})
}

// Satisfying returns those of the States in which a Boolean property holds.
func (c *Checker) Satisfying(ctx context.Context, p *model.Property) (sparse.Bits, error) {
	return prove(ctx, c, p, func(ev *evaluation, e *model.Expr) (sparse.Bits, error) {
		if err := ev.relateLike(c); err != nil {
			return nil, err
		}
		set, err := ev.holds(e)
		if err != nil {
			return nil, err
		}
		return ev.listing.bits(set), nil
	})
}
