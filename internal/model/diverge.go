package model

import (
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/syntax"
)

// applyInDoubles is Apply with NaN for a fault. A power is rounded correctly, as Java's nearly
// always is, while math.Pow collects the errors of its products.
func applyInDoubles(op Op, t Type, a, b float64) float64 {
	r, fault := Apply(op, t, a, b)
	switch {
	case fault != NoFault:
		return math.NaN()
	case op == OpPow && t == Double && finite(r) && r != 0:
		return real.FromFloat(a).Pow(real.FromFloat(b)).Float()
	}
	return r
}

// Divergence is a place that plain doubles, and so PRISM, may decide otherwise than the reals.
type Divergence struct {
	Pos syntax.Pos
	// Where is a plain Boolean expression that holds in the states where they do. It may have a fault
	// where only the doubles have one.
	Where *Expr
}

// Divergences examines the ranges, initial states, guards, updates, labels and reward guards of a model,
// and the step bounds and plain discrete parts of some properties. Most models have none.
func Divergences(m *Model, properties ...*Expr) []Divergence {
	d := &divergences{Analysis: NewAnalysis(m.Vars), seen: map[[2]*Expr]bool{}}
	d.inDoubles = Rewriter(d.replace)
	for _, pos := range m.drifting {
		d.everywhere(pos)
	}
	d.examine(m.Init, nil)
	for _, event := range m.Events {
		for _, part := range event.Parts {
			for _, c := range part.Commands {
				d.command(c)
			}
		}
	}
	for _, l := range m.Labels {
		d.examine(l.Holds, nil)
	}
	for _, r := range m.Rewards {
		for _, item := range slices.Concat(r.States, r.Transitions) {
			d.examine(item.Guard, nil)
		}
	}
	parts := Rewriter(func(e *Expr) *Expr {
		if e.Bound != nil && e.Bound.drifts {
			d.everywhere(e.Pos)
		}
		if !e.Plain {
			return nil
		}
		d.examine(e, nil)
		return e
	})
	for _, p := range properties {
		parts(p)
	}
	return d.found
}

type divergences struct {
	*Analysis
	inDoubles func(*Expr) *Expr // the same expression as doubles compute it, or itself if they are sure to agree
	seen      map[[2]*Expr]bool
	found     []Divergence
}

func (d *divergences) everywhere(pos syntax.Pos) {
	d.found = append(d.found, Divergence{pos, NewBool(true, pos)})
}

func (d *divergences) command(c *Command) {
	d.examine(c.Guard, nil)
	for _, b := range c.Branches {
		for _, a := range b.Assigns {
			d.examine(a.Value, c.Guard)
		}
	}
}

// examine adds the divergence of e, if that is discrete, in the states where guard holds. guard may be nil.
func (d *divergences) examine(e, guard *Expr) {
	if e == nil || !e.inexact || e.Type == Double || d.seen[[2]*Expr{e, guard}] {
		return
	}
	d.seen[[2]*Expr{e, guard}] = true
	other := d.inDoubles(e)
	if other == e {
		return
	}
	where := NewBool(true, e.Pos)
	if e.Op != OpConst {
		where = NewExpr(OpNe, Bool, e.Pos, e, other)
	}
	if guard != nil {
		where = Conjunction(guard, where)
	}
	d.found = append(d.found, Divergence{e.Pos, where})
}

func (d *divergences) replace(e *Expr) *Expr {
	switch {
	case !e.inexact, e.Op == OpConst && !e.drifts && e.Value.enclosure().IsPoint():
		return e
	case e.Op == OpConst && e.Type != Double && math.IsNaN(e.Value.InDoubles): // any other value will do
		return NewConst(e.Type, ValueOf(realTruth(e.Value.Float == 0)), e.Pos)
	case e.Op == OpConst:
		return NewConst(e.Type, ValueOf(real.FromFloat(e.Value.InDoubles)), e.Pos)
	case !e.drifts && d.agrees(e):
		return e
	case e.Type != Double || e.Op < OpAdd || e.Op > OpLog:
		return nil
	}
	rounding := e.WithArgs(d.inDoubles(e.Args[0]), d.inDoubles(e.Args[1]))
	rounding.Noise = unperturbed
	return rounding
}

// agrees reports whether e is exact in doubles, with all that is below it.
func (d *divergences) agrees(e *Expr) bool {
	return !d.of(e).realsBelow && d.Roundings(e) == 0
}
