package pta

import (
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// Delay is the action of the event in which time passes. No model can spell it.
const Delay = "(delay)"

// Digital is a PTA and a property, as an MDP and a property. A deadlock of the MDP is a timelock of the PTA.
type Digital struct {
	Model        *model.Model
	Property     *model.Property // nil if none was given
	Requirements []Requirement
	Unit         int64 // the time that one delay takes; clocks count in these units
}

// Requirement is a property that the MDP of a well-formed PTA has.
type Requirement struct {
	*model.Property
	Otherwise error
}

// Translate returns the MDP on which a property of a PTA is checked. The property may be nil.
func Translate(m *model.Model, property *model.Property) (d *Digital, err error) {
	defer syntax.Catch(&err)
	g := newGrid(m)
	g.model()
	if property != nil {
		property = g.property(property)
	}
	t := &translation{grid: g, mdp: &model.Model{Kind: model.MDP, Constants: m.Constants, Settings: m.Settings}, timer: -1, delayed: -1}
	t.unit = max(t.unit, 1)
	t.rewrite = model.Rewriter(t.scaled)
	t.mdp.Modules, t.mdp.Actions = append(slices.Clone(m.Modules), "(time)"), append(slices.Clone(m.Actions), Delay)
	t.variables()
	d = &Digital{Model: t.mdp, Unit: t.unit}
	if property != nil {
		d.Property = t.translateProperty(property)
	}
	t.events()
	for _, invariant := range m.Invariants {
		d.require(t.rewrite(invariant), syntax.Errorf(invariant.Pos, "%v", errInvariant))
	}
	if t.needsDivergence {
		pos := property.Expr.Pos
		d.require(model.NewExpr(model.OpExists, model.Bool, pos, model.NewExpr(model.OpFinally, model.Path, pos, t.mayDelay())), ErrZeno)
	}
	return d, nil
}

// require asks that a condition holds in every state.
func (d *Digital) require(condition *model.Expr, otherwise error) {
	everywhere := model.NewExpr(model.OpFilter, model.Bool, condition.Pos, condition, model.NewBool(true, condition.Pos))
	everywhere.Filter = model.FilterForAll
	d.Requirements = append(d.Requirements, Requirement{&model.Property{Expr: everywhere}, otherwise})
}

type translation struct {
	*grid
	mdp     *model.Model
	rewrite func(*model.Expr) *model.Expr // puts clock constraints into units
	timer   int                           // the variable that measures the property's time bounds, or -1
	watches []model.Assign                // what each delay notes for the property
	delayed int                           // the variable which says that the latest step was a delay, or -1

	needsDivergence bool // a query is about the strategies under which time diverges
}

func (t *translation) variables() {
	for i, v := range t.pta.Vars {
		if v.Clock {
			v = &model.Var{Name: v.Name, Type: model.Int, High: t.greatest[i]/t.unit + 1, Module: v.Module, Pos: v.Pos}
		}
		t.mdp.Vars = append(t.mdp.Vars, v)
	}
	t.mdp.Init = t.rewrite(t.pta.Init)
}

// inUnits divides a number, of which the unit is a divisor, by it.
func (t *translation) inUnits(e *model.Expr) *model.Expr {
	switch {
	case e.Op == model.OpConst:
		return model.NewInt(int64(e.Value.Float)/t.unit, e.Pos)
	case t.unit == 1 && e.Type == model.Int:
		return e
	}
	return model.NewExpr(model.OpRound, model.Int, e.Pos, model.NewExpr(model.OpDiv, model.Double, e.Pos, e, model.NewInt(t.unit, e.Pos)))
}

func (t *translation) scaled(e *model.Expr) *model.Expr {
	if c, ok := t.constraint(e); ok {
		return model.NewExpr(c.relation, model.Bool, e.Pos, c.clock, t.inUnits(c.limit))
	}
	return nil
}

// halfway rewrites a clock constraint to say that it holds half a unit from now. A closed
// condition that does, holds throughout the next unit.
func (t *translation) halfway(e *model.Expr) *model.Expr {
	c, ok := t.constraint(e)
	if !ok {
		return nil
	}
	switch c.relation {
	case model.OpLe, model.OpLt:
		return model.NewExpr(model.OpLt, model.Bool, e.Pos, c.clock, t.inUnits(c.limit))
	case model.OpGe, model.OpGt:
		return model.NewExpr(model.OpGe, model.Bool, e.Pos, c.clock, t.inUnits(c.limit))
	}
	return model.NewBool(c.relation == model.OpNe, e.Pos)
}

func (t *translation) mayDelay() *model.Expr {
	return model.Rewriter(t.halfway)(model.Conjunction(t.pta.Invariants...))
}

func (t *translation) events() {
	for _, e := range t.pta.Events {
		event := &model.Event{Action: e.Action}
		for i, p := range e.Parts {
			part := model.Part{Module: p.Module}
			for _, c := range p.Commands {
				part.Commands = append(part.Commands, t.command(c, i == 0))
			}
			event.Parts = append(event.Parts, part)
		}
		t.mdp.Events = append(t.mdp.Events, event)
	}
	var nowhere syntax.Pos
	one := model.NewInt(1, nowhere)
	tick := model.Branch{Weight: one, Assigns: t.watches}
	for i, v := range t.mdp.Vars {
		if i == t.timer || i < len(t.pta.Vars) && t.pta.Vars[i].Clock {
			later := model.NewExpr(model.OpAdd, model.Int, v.Pos, model.NewVar(i, model.Int, v.Pos), one)
			tick.Assigns = append(tick.Assigns, model.Assign{Var: i, Value: model.NewExpr(model.OpMin, model.Int, v.Pos, later, model.NewInt(v.High, v.Pos)), Pos: v.Pos})
		}
	}
	delay := &model.Command{Guard: t.mayDelay(), Branches: []model.Branch{tick}}
	t.mdp.Events = append(t.mdp.Events, &model.Event{Action: Delay, Parts: []model.Part{{Module: len(t.pta.Modules), Commands: []*model.Command{delay}}}})
}

func (t *translation) command(c *model.Command, leads bool) *model.Command {
	command := &model.Command{Guard: t.rewrite(c.Guard), Pos: c.Pos}
	for _, b := range c.Branches {
		b.Assigns = slices.Clone(b.Assigns)
		for i, a := range b.Assigns {
			if t.pta.Vars[a.Var].Clock {
				b.Assigns[i].Value = t.inUnits(a.Value)
			}
		}
		if leads && t.delayed >= 0 {
			b.Assigns = append(b.Assigns, model.Assign{Var: t.delayed, Value: model.NewBool(false, c.Pos), Pos: c.Pos})
		}
		command.Branches = append(command.Branches, b)
	}
	return command
}
