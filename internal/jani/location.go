package jani

import (
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// transient is one scalar of a transient variable.
type transient struct {
	name     string
	variable *symbol
	initial  *model.Expr
	inState  *model.Expr // once the variable is resolved; nil if no location gives it a value
}

// locationValue is an item of a location's "transient-values".
type locationValue struct {
	owner    *automaton
	location int
	item     node
}

// at returns the condition that a is in a location.
func (a *automaton) at(location int, pos syntax.Pos) *model.Expr {
	if a.location < 0 {
		return model.NewBool(true, pos)
	}
	return model.NewExpr(model.OpEq, model.Bool, pos, model.NewVar(a.location, model.Int, pos), model.NewInt(int64(location), pos))
}

// initialStates makes the model's initial condition and its invariants.
func (b *builder) initialStates() {
	b.noteLocationValues()
	var terms []*model.Expr
	for _, s := range b.variables {
		if s.transient || !s.declaration.get("initial-value").exists() {
			continue
		}
		b.zipped(s.value, s.initial, s.declaration.pos(), func(slot, initial *model.Expr) *model.Expr {
			switch {
			case isTrue(initial):
				terms = append(terms, slot)
			case isFalse(initial):
				terms = append(terms, b.apply(model.OpNot, slot.Pos, slot))
			default:
				terms = append(terms, b.apply(model.OpEq, slot.Pos, slot, initial))
			}
			return slot
		})
	}
	restrict := func(parent node, owner *automaton) {
		if n := parent.wrapped("restrict-initial"); n.exists() {
			terms = append(terms, b.context(owner, b.ofState).typed(n, model.Bool, "a restriction of the initial states"))
		}
	}
	for _, a := range b.automata {
		var choices []*model.Expr
		for _, name := range a.declaration.need("initial-locations").items() {
			choices = append(choices, a.at(lookUp(a.locations, name, "location"), name.pos()))
		}
		if len(choices) == 0 {
			panic(a.declaration.need("initial-locations").errorf("an automaton needs an initial location"))
		}
		terms = append(terms, b.reduced(model.OpOr, choices))
		restrict(a.declaration, a)
		b.invariants(a)
	}
	restrict(b.root, nil)
	var needed []*model.Expr
	for _, term := range terms {
		if !isTrue(term) {
			needed = append(needed, term)
		}
	}
	b.model.Init = model.Conjunction(needed...)
}

func (b *builder) invariants(a *automaton) {
	var terms []*model.Expr
	for i, location := range a.declaration.need("locations").items() {
		n := location.wrapped("time-progress")
		if !n.exists() {
			continue
		}
		if b.model.Kind != model.PTA {
			panic(n.errorf("only a PTA can have conditions on the progress of time"))
		}
		terms = append(terms, b.apply(model.OpImplies, n.pos(), a.at(i, n.pos()), b.context(a, b.ofState).typed(n, model.Bool, "a condition on the progress of time")))
	}
	b.model.Invariants = append(b.model.Invariants, terms...)
}

func (b *builder) noteLocationValues() {
	for _, a := range b.automata {
		for i, location := range a.declaration.need("locations").items() {
			for _, item := range location.get("transient-values").items() {
				b.spend(1, item.pos())
				s := b.context(a, b.ofState).assigned(item.only("ref", "value").need("ref"))
				if !s.transient {
					panic(item.errorf("%s is not transient, so a location cannot give it a value", s.name))
				}
				s.inLocations = append(s.inLocations, locationValue{a, i, item})
			}
		}
	}
}

// readInState reads a slot between steps, where a transient variable has the value that a location gives it.
func (b *builder) readInState(slot int, pos syntax.Pos) *model.Expr {
	if slot >= 0 {
		return b.references[slot]
	}
	t := b.transients[^slot]
	if s := t.variable; !s.resolved {
		defer s.enter(pos)()
		writes := map[int]write{}
		for _, given := range s.inLocations {
			c := b.context(given.owner, b.ofState)
			c.assign(writes, given.item.need("ref"), c.loaded(given.item.need("value")), given.owner.at(given.location, given.item.pos()), given.item.pos())
		}
		for slot, w := range writes {
			b.transients[^slot].inState = b.over(w, b.transients[^slot].initial)
		}
		s.resolved = true
	}
	if t.inState == nil {
		return t.initial
	}
	return t.inState
}

// allowUrgency turns conditions on the progress of time into invariants. A state may break such a
// condition, and must then be left at once. So each gains an alternative: that no time has passed since the latest step.
func (b *builder) allowUrgency() {
	m := b.model
	if len(m.Invariants) == 0 {
		return
	}
	a, module := arithmetic{b, m.Invariants[0].Pos}, len(m.Modules)
	modules := map[string]bool{}
	for _, name := range m.Modules {
		modules[name] = true
	}
	m.Modules = append(m.Modules, fresh(modules, "urgency"))
	index := b.addVar(&model.Var{Name: fresh(b.names, "since_step"), Type: model.Int, High: model.MaxInt, Unbounded: true, Clock: true, Module: module, Pos: a.pos})
	clock := model.NewVar(index, model.Int, a.pos)
	m.Init = model.Conjunction(m.Init, a.do(model.OpEq, clock, a.int(0)))
	m.Invariants = []*model.Expr{a.do(model.OpOr, model.Conjunction(m.Invariants...), a.do(model.OpLe, clock, a.int(0)))}
	reset := model.Branch{Weight: a.int(1), Assigns: []model.Assign{{Var: index, Value: a.int(0), Pos: a.pos}}}
	part := model.Part{Module: module, Commands: []*model.Command{{Guard: model.NewBool(true, a.pos), Branches: []model.Branch{reset}, Pos: a.pos}}}
	for _, e := range m.Events {
		e.Parts = append(e.Parts, part)
	}
}
