package jani

import (
	"maps"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// accumulation says when a reward is earned.
type accumulation struct {
	states bool // for each unit of time in a state, which in a model without time is a step
	exits  bool // on leaving a state of a model with time
	steps  bool
	given  bool // on the steps that assign one of its transient variables
}

// reward is an expression that can be evaluated in any view.
type reward func(context) *model.Expr

// structure makes the reward structure that accumulates an expression.
func (b *builder) structure(name string, r reward, when accumulation, pos syntax.Pos) *model.Rewards {
	rewards := &model.Rewards{Name: name}
	add := func(items *[]model.Reward, action string, e *model.Expr) {
		if e != nil && (e.Op != model.OpConst || e.Value.Exact == nil || e.Value.Exact.Sign() != 0) {
			*items = append(*items, model.Reward{Action: action, Guard: model.NewBool(true, pos), Value: e, Pos: pos})
		}
	}
	inState := r(b.context(nil, b.ofState))
	if when.states {
		add(&rewards.States, "", inState)
	}
	for _, s := range b.steps {
		if when.exits {
			add(&rewards.Transitions, s.action, inState)
		}
		if when.steps || when.given {
			earned, averaged := b.onStep(r, s, when, pos)
			add(&rewards.Transitions, s.action, earned)
			rewards.Averaged = rewards.Averaged || averaged
		}
	}
	return rewards
}

// onStep returns the mean of a reward over the outcomes of a step, or nil if it earns none.
func (b *builder) onStep(r reward, s step, when accumulation, pos syntax.Pos) (earned *model.Expr, averaged bool) {
	a, reads, assigned := arithmetic{b, pos}, map[int]int{}, false
	var mean func(classes []*class, sofar store) *model.Expr
	mean = func(classes []*class, sofar store) *model.Expr {
		if len(classes) == 0 {
			own := map[int]int{}
			e := r(b.context(nil, b.after(sofar, own, 0)))
			for slot := range own {
				_, written := sofar[slot]
				assigned = assigned || written
			}
			maps.Copy(reads, own)
			return e
		}
		var values, terms, weights []*model.Expr
		for _, o := range classes[0].outcomes {
			b.spend(1+len(sofar), pos)
			next := maps.Clone(sofar)
			for slot, assign := range o.store {
				if slot < 0 {
					next[slot] = assign
				}
			}
			values, weights = append(values, mean(classes[1:], next)), append(weights, o.weight)
		}
		if !slices.ContainsFunc(values[1:], func(e *model.Expr) bool { return b.shapes.of(e) != b.shapes.of(values[0]) }) {
			return values[0]
		}
		averaged = true
		for i, e := range values {
			// The mean must not hide a negative reward, nor see one that is never earned.
			e = a.do(model.OpIf, a.do(model.OpLt, e, a.int(0)), model.NewFailure(model.Double, e.Pos, "the reward is negative"), a.do(model.OpMul, weights[i], e))
			terms = append(terms, a.do(model.OpIf, a.do(model.OpEq, weights[i], a.int(0)), a.int(0), e))
		}
		total := b.reduced(model.OpAdd, weights)
		return a.do(model.OpIf, a.do(model.OpEq, total, a.int(0)), a.int(0), a.do(model.OpDiv, b.reduced(model.OpAdd, terms), total))
	}
	earned = mean(s.classes, store{})
	if !when.steps && !assigned {
		return nil, false
	}
	for _, slot := range slices.Sorted(maps.Keys(reads)) {
		if slot >= 0 {
			panic(syntax.Errorf(pos, "a reward for steps that reads the state variable %s is not supported; "+
				`assign a transient variable on the edges, or give an "accumulate" without "steps"`, b.slotName(slot)))
		}
	}
	return earned, averaged
}

// nameTransients makes a label of each Boolean global transient variable, and a reward structure of each other.
func (b *builder) nameTransients() {
	for i, t := range b.transients {
		pos := t.variable.declaration.pos()
		inState := b.readInState(^i, pos)
		switch {
		case t.variable.owner != nil:
		case t.variable.typ.base != model.Bool:
			read := func(c context) *model.Expr { return c.view.read(^i, pos) }
			b.model.Rewards = append(b.model.Rewards, b.structure(t.name, read, accumulation{states: true, given: true}, pos))
		case t.name != "init" && t.name != "deadlock":
			b.model.Labels = append(b.model.Labels, &model.Label{Name: t.name, Holds: inState})
		}
	}
}
