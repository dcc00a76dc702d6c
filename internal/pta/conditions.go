package pta

import (
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/pta/zone"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/syntax"
)

// difference is a comparison written as "x - y relation limit". Either clock may be 0.
type difference struct {
	x, y  int
	limit *model.Expr
	value model.RealFunc
}

// conditions turns Boolean expressions into the sets of clock valuations that meet them in a location.
type conditions struct {
	*analysis
	clocks      []int // the variable of each clock, from clock 1 on
	all         *zone.Zone
	scale       int64 // zones count time in so many parts of a unit, which makes every limit whole
	differences map[*model.Expr]*difference
	constants   []constant // the limits that depend on no variable
	compiler    *model.Compiler
}

type constant struct {
	value real.Number
	pos   syntax.Pos
}

func newConditions(m *model.Model) *conditions {
	c := &conditions{scale: 1, differences: map[*model.Expr]*difference{}, compiler: model.NewCompiler(m.Vars)}
	c.analysis = newAnalysis(m, c)
	for i, v := range m.Vars {
		if v.Clock {
			if c.clocks = append(c.clocks, i); c.timer() > zone.MaxClocks {
				panic(syntax.Errorf(v.Pos, "zones take at most %d clocks", zone.MaxClocks-1))
			}
		}
	}
	c.all = zone.All(c.timer())
	return c
}

// timer returns the clock that the model does not have, and that measures time for a property.
func (c *conditions) timer() int { return len(c.clocks) + 1 }

// admit checks that a condition is a Boolean combination of differences.
func (c *conditions) admit(e *model.Expr) {
	model.Walk(func(e *model.Expr) {
		if !c.hasClock(e) || e.Type != model.Bool || e.Args[0].Type == model.Bool || c.differences[e] != nil {
			return
		}
		d := &difference{limit: model.NewInt(0, e.Pos)}
		if !c.collect(d, e.Args[0], true) || !c.collect(d, e.Args[1], false) {
			panic(syntax.Errorf(e.Pos, "a constraint must bound one clock or the difference of two, as in x<=5 or x-y<2"))
		}
		d.value, c.differences[e] = c.compiler.CompileReal(d.limit), d
		if len(variablesOf(d.limit)) == 0 {
			limit, _ := d.value(nil) // a fault gives 0, and is reported if it is reachable
			c.divide(limit, e.Pos)
			c.constants = append(c.constants, constant{limit, e.Pos})
		}
	}, e)
}

func (c *conditions) admitReset(model.Assign) {}

func (c *conditions) admitOperand(_, operand *model.Expr) { c.admit(operand) }

// collect adds a term to the left side of a difference, or subtracts it.
func (c *conditions) collect(d *difference, e *model.Expr, add bool) bool {
	clock, move := &d.x, model.OpSub
	if !add {
		clock, move = &d.y, model.OpAdd
	}
	switch {
	case !c.hasClock(e):
		d.limit = model.NewExpr(move, model.Double, e.Pos, d.limit, e)
		return e.Plain
	case c.isClock(e) && *clock == 0:
		*clock = 1 + slices.Index(c.clocks, e.Var)
		return true
	case e.Op == model.OpNeg:
		return c.collect(d, e.Args[0], !add)
	case e.Op == model.OpAdd, e.Op == model.OpSub:
		return c.collect(d, e.Args[0], add) && c.collect(d, e.Args[1], add == (e.Op == model.OpAdd))
	}
	return false
}

// divide makes the scale fine enough for a limit.
func (c *conditions) divide(limit real.Number, pos syntax.Pos) {
	r, ok := limit.Mul(real.Int(c.scale)).Rat()
	if !ok || r.Denom().Cmp(big.NewInt(zone.MaxConstant/c.scale)) > 0 {
		panic(syntax.Errorf(pos, "zones need fractions with a common denominator of at most 2^50, and cannot take %v", limit.Float()))
	}
	c.scale *= r.Denom().Int64()
}

// scaled returns a time in the unit of zones.
func (c *conditions) scaled(time real.Number, pos syntax.Pos) int64 {
	n, denominator, ok := time.Mul(real.Int(c.scale)).Fraction()
	if !ok || denominator != 1 || max(n, -n) > zone.MaxConstant {
		panic(syntax.Errorf(pos, "zones need a whole multiple of %s here, and at most 2^50 times that, but have %v", big.NewRat(1, c.scale).RatString(), time.Float()))
	}
	return n
}

// where returns the valuations that meet a condition in a state, and shows each constraint that this rests on to note.
func (c *conditions) where(e *model.Expr, s model.State, note func(zone.Constraint)) zone.Set {
	all := zone.Set{c.all}
	if !c.hasClock(e) {
		holds, fault := c.compiler.CompileExact(e)(s)
		if fault != model.NoFault {
			c.fault(e, s, fault)
		} else if holds == 0 {
			return nil
		}
		return all
	}
	if d := c.differences[e]; d != nil {
		return c.compare(e, d, s, note)
	}
	first := c.where(e.Args[0], s, note)
	// An argument is evaluated only if it is needed, since only then a fault in it counts.
	within := func(part zone.Set, arg int) zone.Set {
		if len(part) == 0 {
			return nil
		}
		return part.Intersect(c.where(e.Args[arg], s, note))
	}
	if e.Op == model.OpAnd {
		return within(first, 1)
	}
	rest := all.Minus(first)
	switch e.Op {
	case model.OpNot:
		return rest
	case model.OpOr:
		if len(rest) == 0 {
			return all
		}
		return first.Union(c.where(e.Args[1], s, note))
	case model.OpImplies:
		return rest.Union(within(first, 1))
	case model.OpIf:
		return within(first, 1).Union(within(rest, 2))
	}
	second := c.where(e.Args[1], s, note)
	differ := first.Minus(second).Union(rest.Intersect(second))
	if e.Op == model.OpNe {
		return differ
	}
	return all.Minus(differ)
}

func (c *conditions) compare(e *model.Expr, d *difference, s model.State, note func(zone.Constraint)) zone.Set {
	value, fault := d.value(s)
	if fault != model.NoFault {
		c.fault(d.limit, s, fault)
	}
	limit := c.scaled(value, e.Pos)
	part := func(z *zone.Zone, bound zone.Bound, holds bool) *zone.Zone {
		constraint := zone.Constraint{X: d.x, Y: d.y, Bound: bound}
		if note(constraint); !holds {
			constraint = constraint.Not()
		}
		return z.Where(constraint)
	}
	atMost, below := zone.AtMost(limit), zone.Below(limit)
	switch e.Op {
	case model.OpLt, model.OpGe:
		return zone.SetOf(part(c.all, below, e.Op == model.OpLt))
	case model.OpLe, model.OpGt:
		return zone.SetOf(part(c.all, atMost, e.Op == model.OpLe))
	case model.OpEq:
		return zone.SetOf(part(part(c.all, atMost, true), below, false))
	}
	return zone.SetOf(part(c.all, below, true)).With(part(c.all, atMost, false))
}

func (c *conditions) fault(e *model.Expr, s model.State, fault model.Fault) {
	panic(syntax.Errorf(e.Pos, "%v, in state %s", fault, c.format(s, nil)))
}
