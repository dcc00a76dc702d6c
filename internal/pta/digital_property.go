package pta

import (
	"fmt"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/syntax"
)

func (t *translation) translateProperty(property *model.Property) *model.Property {
	translated := *property
	translated.Expr = model.Rewriter(t.translateQuery)(property.Expr)
	return &translated
}

func (t *translation) translateQuery(e *model.Expr) *model.Expr {
	if e.Query == nil {
		return nil
	}
	path := e.Args[0]
	if e.Op == model.OpReward {
		query := *e.Query
		query.Rewards = t.rewards(query.Rewards)
		e = e.WithArgs(t.rewrite(path))
		e.Query = &query
		return e
	}
	left, right, bound, negated, _ := path.AsUntil()
	var alive []*model.Expr // once one of these is false, the formula has failed
	if t.hasClock(left) {
		alive = append(alive, t.heldInDelay(left))
	}
	if bound != nil {
		alive = append(alive, t.deadline(bound, path.Pos))
	}
	whileAlive := func(e *model.Expr) *model.Expr {
		return model.Conjunction(append(slices.Clone(alive), t.rewrite(e))...)
	}
	left, right = whileAlive(left), whileAlive(right)
	if avoids(e) {
		path, negated = t.failure(left, right, bound != nil, path.Pos), !negated
	} else {
		path = model.NewExpr(model.OpUntil, model.Path, path.Pos, left, right)
	}
	if negated {
		path = model.NewExpr(model.OpNot, model.Path, path.Pos, path)
	}
	return e.WithArgs(path)
}

// failure returns the paths on which an until fails, but not those that merely stop time before the goal.
// So a strategy that avoids the goal gains nothing by stopping time. Under a time bound, the left side is false once time is up.
func (t *translation) failure(left, right *model.Expr, bounded bool, pos syntax.Pos) *model.Expr {
	t.needsDivergence = true
	not := func(e *model.Expr) *model.Expr { return model.NewExpr(model.OpNot, e.Type, pos, e) }
	path := func(op model.Op, args ...*model.Expr) *model.Expr { return model.NewExpr(op, model.Path, pos, args...) }
	if bounded {
		return path(model.OpUntil, not(right), model.Conjunction(not(left), not(right)))
	}
	if t.delayed < 0 {
		t.delayed = len(t.mdp.Vars)
		t.mdp.Vars = append(t.mdp.Vars, &model.Var{Name: "(delayed)", Type: model.Bool, High: 1, Module: -1, Pos: pos})
		t.watches = append(t.watches, model.Assign{Var: t.delayed, Value: model.NewBool(true, pos), Pos: pos})
		t.mdp.Init = model.Conjunction(t.mdp.Init, model.NewVar(t.delayed, model.Bool, pos))
	}
	diverges := path(model.OpGlobally, path(model.OpFinally, model.NewVar(t.delayed, model.Bool, pos)))
	return path(model.OpAnd, not(path(model.OpUntil, left, right)), diverges)
}

// heldInDelay adds a variable which says that the left side of an until held throughout the latest
// delay, and not only at its ends: x<=4 U x>=5 fails at x=4.5. The goal need not be watched there,
// because a closed condition that holds inside a unit of time held at its start.
func (t *translation) heldInDelay(left *model.Expr) *model.Expr {
	index := len(t.mdp.Vars)
	t.mdp.Vars = append(t.mdp.Vars, &model.Var{
		Name: fmt.Sprintf("(held %d)", len(t.watches)+1), Type: model.Bool, High: 1, Module: len(t.pta.Modules), Pos: left.Pos,
	})
	t.watches = append(t.watches, model.Assign{Var: index, Value: model.Rewriter(t.halfway)(left), Pos: left.Pos})
	held := model.NewVar(index, model.Bool, left.Pos)
	t.mdp.Init = model.Conjunction(t.mdp.Init, held)
	return held
}

// deadline returns the condition that no more than the given time has passed. The bound need not be a
// multiple of the unit: a strategy that seeks the goal can round its instants down, and one that avoids it, up.
func (t *translation) deadline(bound *model.Bound, pos syntax.Pos) *model.Expr {
	if t.timer < 0 {
		t.timer = len(t.mdp.Vars)
		t.mdp.Vars = append(t.mdp.Vars, &model.Var{Name: "(time)", Type: model.Int, Module: len(t.pta.Modules), Pos: pos})
		t.mdp.Init = model.Conjunction(t.mdp.Init, t.timerAtMost(0, pos))
	}
	latest := bound.Most.Floor()
	if order, _ := latest.Cmp(bound.Most); order == 0 && bound.OpenHigh {
		latest = latest.Sub(real.Int(1))
	}
	units := int64(min(latest.Float(), model.MaxInt-1)) / t.unit
	t.mdp.Vars[t.timer].High = max(t.mdp.Vars[t.timer].High, units+1)
	return t.timerAtMost(units, pos)
}

func (t *translation) timerAtMost(units int64, pos syntax.Pos) *model.Expr {
	return model.NewExpr(model.OpLe, model.Bool, pos, model.NewVar(t.timer, model.Int, pos), model.NewInt(units, pos))
}

// rewards turns the state rewards, which are earned per unit of time, into rewards of the delay.
func (t *translation) rewards(r *model.Rewards) *model.Rewards {
	translated := &model.Rewards{Name: r.Name, Transitions: slices.Clone(r.Transitions)}
	for _, item := range r.States {
		item.Action, item.Value = Delay, model.NewExpr(model.OpMul, model.Double, item.Pos, item.Value, model.NewInt(t.unit, item.Pos))
		translated.Transitions = append(translated.Transitions, item)
	}
	t.mdp.Rewards = append(t.mdp.Rewards, translated)
	return translated
}
