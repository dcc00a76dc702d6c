package pta

import (
	"fmt"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/syntax"
)

// property checks the part of a property that is outside any P or R operator.
func (a *analysis) property(e *model.Expr) {
	model.Rewriter(func(e *model.Expr) *model.Expr {
		switch {
		case e.Op == model.OpProb, e.Op == model.OpReward:
			a.query(e)
		case e.Op == model.OpFilter && e.Args[1].Op == model.OpInit:
			return nil
		case e.Op > model.OpDeadlock:
			panic(syntax.Errorf(e.Pos, `on a PTA only P and R can be checked, and only in the initial states`))
		case a.isClock(e):
			panic(syntax.Errorf(e.Pos, "a clock can be used only inside P or R"))
		default:
			return nil
		}
		return e
	})(e)
}

func (a *analysis) query(e *model.Expr) {
	path := e.Args[0]
	model.Walk(func(inner *model.Expr) {
		if inner.Op >= model.OpProb && inner.Op <= model.OpFilter {
			panic(syntax.Errorf(inner.Pos, "digital clocks are not exact for nested operators"))
		}
	}, path)
	left, right, bound, negated, ok := path.AsUntil()
	seeks := (e.Query.Optimum == model.Maximum) != negated // the strategy wants to reach the goal
	switch {
	case e.Op == model.OpReward:
		if path.Op != model.OpFinally || !ok || bound != nil {
			panic(syntax.Errorf(path.Pos, "on a PTA the only reward that can be checked is that until a goal: R [ F goal ]"))
		}
		seeks = !seeks
		for _, item := range slices.Concat(e.Query.Rewards.States, e.Query.Rewards.Transitions) {
			a.forbidClocks(item.Guard, "a reward")
			a.forbidClocks(item.Value, "a reward")
		}
	case !ok:
		panic(syntax.Errorf(path.Pos, "on a PTA a path formula must be one of F, G, U, W and R"))
	case bound != nil && (bound.Low > 0 || bound.Rewards != nil || bound.High > model.MaxInt/2):
		panic(syntax.Errorf(path.Pos, "on a PTA the only bound is an upper one on time, below 2^52"))
	}
	for _, operand := range []*model.Expr{left, right} {
		a.closed(operand, true)
		// A strategy that avoids the goal may do so by acting between two whole instants.
		if !seeks && a.hasClock(operand) {
			panic(syntax.Errorf(operand.Pos, "digital clocks are not exact for a clock in a formula whose goal the strategy avoids, as in Pmin=? [ F x>=1 ]; use a time bound"))
		}
	}
}

// spellOutInit replaces the label "init" inside P and R by its condition, which constrains the clocks.
// Left as a label it would hold for a whole unit of time, and only before the first.
func spellOutInit(m *model.Model, e *model.Expr) *model.Expr {
	return model.Rewriter(func(query *model.Expr) *model.Expr {
		if query.Query == nil {
			return nil
		}
		return model.Rewriter(func(e *model.Expr) *model.Expr {
			if e.Op != model.OpInit {
				return nil
			}
			return relocated(m.Init, query.Pos) // the label has no place of its own
		})(query)
	})(e)
}

// relocated returns a copy of e whose faults are reported at another place.
func relocated(e *model.Expr, pos syntax.Pos) *model.Expr {
	var move func(*model.Expr) *model.Expr
	move = model.Rewriter(func(e *model.Expr) *model.Expr {
		args := make([]*model.Expr, len(e.Args))
		for i, arg := range e.Args {
			args[i] = move(arg)
		}
		e = e.WithArgs(args...)
		e.Pos = pos
		return e
	})
	return move(e)
}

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
	if path = model.NewExpr(model.OpUntil, model.Path, path.Pos, left, right); negated {
		path = model.NewExpr(model.OpNot, model.Path, path.Pos, path)
	}
	return e.WithArgs(path)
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
