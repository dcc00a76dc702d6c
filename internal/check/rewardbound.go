package check

import (
	"math"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/internal/syntax"
)

// unlimited is the upper end of a window that has none.
const unlimited = -1

// window is an interval of whole numbers. It is empty if high is less than low.
type window struct{ low, high int64 }

// top returns the count from which all greater ones are alike.
func (w window) top() int64 {
	if w.high == unlimited {
		return w.low
	}
	return w.high + 1
}

// poseRewardBound fills a request in for a path formula whose one temporal operator has a reward
// bound, and returns the product that its sets are about. It returns nil for any other formula.
func (ev *evaluation) poseRewardBound(r *request, path *model.Expr) (*symbolic.Product, error) {
	negated := false
	for ; path.Op == model.OpNot; path = path.Args[0] {
		negated = !negated
	}
	bound := path.Bound
	if bound == nil || bound.Rewards == nil {
		return nil, nil
	}
	if simple, err := ev.posePath(r, model.NewExpr(path.Op, model.Path, path.Pos, path.Args...)); !simple || err != nil {
		return nil, err
	}
	if negated {
		r.negate()
	}

	sys := ev.sys
	state, perMove, err := ev.rewards(bound.Rewards)
	if err != nil {
		return nil, err
	}
	if sys.Model.Kind == model.CTMC && !state.IsZero() {
		return nil, syntax.Errorf(path.Pos, "in a CTMC, a reward bound is supported only for transition rewards")
	}
	amounts := state.Terminals()
	for _, f := range perMove {
		amounts = append(amounts, f.Terminals()...)
	}
	fraction := fractionOf
	if ev.exact != nil {
		fraction = ev.exact.Rational
	}
	scale, err := newRewardScale(amounts, bound, fraction)
	if err != nil {
		return nil, syntax.Errorf(path.Pos, "%v", err)
	}
	inUnits := sys.Manager.Unary(func(amount float64) float64 { return float64(scale.units[amount]) })
	state = state.Map(inUnits)
	return ev.count(r, scale.window, func(p *symbolic.Product) (updates []dd.DD) {
		if perMove == nil {
			return []dd.DD{collecting(p, state, sys.Reach)}
		}
		for i, move := range sys.Moves {
			where := sys.Reach.And(move.Enabled)
			updates = append(updates, collecting(p, state.Times(where).Plus(perMove[i].Map(inUnits)), where))
		}
		return updates
	}), nil
}

// collecting returns the steps that add a whole reward to a product's register. They are right in the states where.
func collecting(p *symbolic.Product, reward, where dd.DD) dd.DD {
	scope := p.Manager.Scope()
	defer scope.Close()
	// One amount applies wherever no other does, so that a move with a constant reward stays local.
	var update dd.DD
	for _, amount := range slices.Backward(reward.Terminals()) {
		states := reward.EqualTo(amount).And(where)
		switch adds := p.Adds(0, int64(amount)); {
		case states.IsZero():
		case update.IsNil():
			update = adds
		default:
			update = states.Ite(adds, update)
		}
		scope.Prune(update)
	}
	if update.IsNil() {
		return p.Manager.Zero()
	}
	return scope.Keep(update)
}

// countSteps is count for a request's own step bounds. No step is taken from the last one.
func (ev *evaluation) countSteps(r *request) *symbolic.Product {
	steps := window{int64(r.Low), unlimited}
	if !math.IsInf(r.High, 1) {
		steps.high = int64(r.High)
	}
	p := ev.count(r, steps, func(p *symbolic.Product) []dd.DD { return []dd.DD{p.Adds(0, 1)} })
	if steps.high != unlimited {
		r.Safe = r.Safe.Diff(p.AtLeast(0, steps.high))
	}
	return p
}

// count makes a request's goal count only while a counter lies in a window. The request's sets become
// those of the product with that counter, in which it has no bounds.
func (ev *evaluation) count(r *request, w window, updates func(*symbolic.Product) []dd.DD) *symbolic.Product {
	defer ev.options.Log.Phase("counter product")()
	p := r.sys.Extend([]symbolic.Register{{Name: "counter#", Max: w.top()}})
	passed := p.Manager.Zero()
	if w.high != unlimited {
		passed = p.AtLeast(0, w.top())
	}
	p.Explore(r.focus, passed, updates(p))
	open := p.Reach.Diff(passed)
	r.Safe, r.Goal = r.Safe.And(open), r.Goal.And(open).And(p.AtLeast(0, min(w.low, w.top())))
	r.Low, r.High = 0, math.Inf(1)
	return p
}
