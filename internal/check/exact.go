package check

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/exact"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/mtbdd"
)

// What exact arithmetic may cost where it has not been asked for. Each is some tens of seconds at most.
const (
	twinBytes = 2 << 30
	twinWork  = 20e9
)

// exactModel is what a Checker needs beside its diagrams to compute with rationals.
type exactModel struct {
	*exact.Space
	limits exact.Limits
}

func buildExact(ctx context.Context, m *model.Model, options Options, limits exact.Limits) (*Checker, error) {
	space, err := exact.Build(ctx, m, options.Symbolic(), limits)
	if err != nil {
		return nil, err
	}
	return newExact(ctx, space, options, limits)
}

func newExact(ctx context.Context, space *exact.Space, options Options, limits exact.Limits) (*Checker, error) {
	// What is left to the other engines is graph analysis.
	options.Engine, options.Bisimulation = AutoEngine, Never
	c, err := New(ctx, space.System, options)
	if err != nil {
		return nil, err
	}
	c.exact = &exactModel{space, limits}
	return c, nil
}

// exactTwin returns a Checker and a property with rational semantics, or the reason why there are none.
// The twin serves later properties too, and is closed with c.
func (c *Checker) exactTwin(ctx context.Context, p *model.Property) (*Checker, *model.Property, error) {
	if p.Exact == nil || c.sys.Model.File == nil && c.sys.Model.Events == nil && c.listing.imported == nil {
		return nil, nil, errors.New("the model has no exact form")
	}
	limits := exact.Limits{Bytes: min(twinBytes, c.options.MaxMemory/2), Work: twinWork}
	if !limits.Fits(approximate(c.stats.States), float64(len(c.sys.Model.Vars)), approximate(c.stats.Transitions)) {
		return nil, nil, fmt.Errorf("%w for a model of %s states", exact.ErrTooCostly, c.stats.States)
	}
	m, p, err := p.Exact()
	if err != nil || c.twin != nil {
		return c.twin, p, err
	}
	defer c.options.Log.Phase("exact exploration")()
	options := c.options
	options.Exact, options.Log, options.DD = true, silent{}, dd.Options{}
	if c.twin, err = c.buildTwin(ctx, m, options, limits); err == nil {
		c.twin.options.Log = c.options.Log
	}
	return c.twin, p, err
}

// rewards evaluates a reward structure.
func (c *Checker) rewards(structure *model.Rewards) (state dd.DD, perMove []dd.DD, err error) {
	if c.listing.imported != nil && slices.Contains(c.sys.Model.Rewards, structure) {
		state, perMove = c.importedRewards(structure)
		return state, perMove, nil
	}
	if c.exact != nil {
		return c.exact.Rewards(structure)
	}
	return c.sys.Rewards(structure)
}

// evaluate is evaluation.evaluate for a plain expression.
func (x *exactModel) evaluate(ev *evaluation, e *model.Expr, where dd.DD) (dd.DD, error) {
	switch {
	case e.Op == model.OpConst && e.Type == model.Bool:
		return where.Times(ev.sys.Manager.Constant(e.Value.Float)), nil
	case e.Type == model.Bool:
		return x.Holds(e, where)
	case e.Op == model.OpConst && e.Value.Exact != nil:
		return ev.table.constant(rational(e.Value.Exact), where), nil
	case e.Op == model.OpConst && (math.IsInf(e.Value.Float, 0) || math.IsNaN(e.Value.Float)):
		return ev.table.constant(point(e.Value.Float), where), nil
	}
	return x.Eval(e, where, ev.table.rational)
}

func (t *table) rational(r *big.Rat) float64 { return t.id(rational(r)) }

// exactBridge is the bridge to the exact engine. Its diagrams hold numbers of a table.
type exactBridge struct {
	*exact.Engine
	table *table
}

func (b exactBridge) Diagram(x []*exact.Number, where dd.DD) dd.DD {
	return b.Tabulate(x, where, b.table.rational)
}

// measure is evaluation.measure for a request that is not qualitative.
func (x *exactModel) measure(ev *evaluation, r *request) (dd.DD, error) {
	if !r.final.IsNil() && r.High == 0 {
		return ev.table.from(r.final, r.focus, func(name float64) Value { return rational(x.Rational(name)) }), nil
	}
	t := &task{request: *r, active: quantity.Movers(mtbdd.NewAlgebra(r.sys, r.sys.Reach), &r.Query)}
	if err := ev.slice(t); err != nil {
		return r.focus, err
	}
	engine, err := x.Extract(ev.ctx, t.sys, t.states, t.active, x.limits)
	if err != nil {
		return r.focus, err
	}
	ev.announce("exact", float64(engine.States()), "rational arithmetic")
	o, err := runOn(ev, exactBridge{engine, ev.table}, t, ev.newRun())
	if errors.Is(err, exact.ErrTimed) {
		return r.focus, syntax.Errorf(r.source.Pos, "%v", err)
	} else if err != nil {
		return r.focus, err
	}
	c := o.classes
	return o.values.Plus(ev.table.constant(point(0), r.focus.Diff(c.Unknown).Diff(c.One).Diff(c.Infinite))).
		Plus(ev.table.constant(point(1), c.One)).
		Plus(ev.table.constant(point(math.Inf(1)), c.Infinite)), nil
}
