package check

import (
	"math"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/space"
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
func (ev *evaluation[S, N]) poseRewardBound(r *request[S, N], path *model.Expr) (*space.Product[S, N], error) {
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

	states, moves, err := ev.Amounts(ev.solver(), bound.Rewards)
	if err != nil {
		return nil, err
	}
	if r.Continuous && slices.ContainsFunc(states, func(amount *big.Rat) bool { return amount.Sign() > 0 }) {
		return nil, syntax.Errorf(path.Pos, "in a CTMC, a reward bound is supported only for transition rewards")
	}
	scale, err := newRewardScale(append(states, moves...), bound)
	if err != nil {
		return nil, syntax.Errorf(path.Pos, "%v", err)
	}
	p, err := ev.count(r, scale.window, space.Counter{Rewards: bound.Rewards, Units: scale.units})
	if err != nil {
		return nil, err
	}
	return &p.Product, nil
}

// countSteps is count for a request's own step bounds. No step is taken from the last one.
func (ev *evaluation[S, N]) countSteps(r *request[S, N]) (*space.Product[S, N], error) {
	steps := window{int64(r.Low), unlimited}
	if !math.IsInf(r.High, 1) {
		steps.high = int64(r.High)
	}
	p, err := ev.count(r, steps, space.Counter{})
	if err != nil {
		return nil, err
	}
	if steps.high != unlimited {
		r.Safe = p.Diff(r.Safe, p.AtLeast(steps.high))
	}
	return &p.Product, nil
}

// count makes a request's goal count only while a counter lies in a window. The request's sets become
// those of the product with that counter, in which it has no bounds.
func (ev *evaluation[S, N]) count(r *request[S, N], w window, counter space.Counter) (*space.Unfolded[S, N], error) {
	defer ev.options.Log.Phase("counter product")()
	counter.Top, counter.Stops = w.top(), w.high != unlimited
	p, err := ev.Unfold(ev.solver(), counter, r.Focus)
	if err != nil {
		return nil, err
	}
	open := p.Diff(p.All(), p.Deadlocks())
	r.Safe, r.Goal = p.And(p.Lift(r.Safe), open), p.And(p.Lift(r.Goal), p.And(open, p.AtLeast(min(w.low, w.top()))))
	r.Low, r.High = 0, math.Inf(1)
	return p, nil
}
