package check

import (
	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/internal/syntax"
)

// automaton answers a request whose path formula has more than one temporal operator, or a reward
// bound. It becomes an unbounded reachability query about a product.
func (ev *evaluation) automaton(r *request, path *model.Expr) (dd.DD, error) {
	if r.Kind == quantity.Reach {
		return ev.rewardUntilShown(r, path)
	}
	p, err := ev.poseRewardBound(r, path)
	if err != nil {
		return r.focus, err
	} else if p != nil {
		return ev.measureProduct(p, r)
	}

	f, err := ev.readPath(path, false)
	if err != nil {
		return r.focus, err
	}
	// A co-safe formula needs no end components. With them, only a maximum is a reachability probability.
	if negation := f.Not(f.formula); !f.formula.CoSafe() && (negation.CoSafe() || r.Aim == graph.Min) {
		f.formula = negation
		r.negate()
	}
	if r.capture != nil && !f.formula.CoSafe() {
		return r.focus, syntax.Errorf(path.Pos, "the strategy of an LTL formula can be exported only if the formula or its negation is co-safe")
	}
	w, err := ev.watch(f, r.focus)
	if err != nil {
		return r.focus, err
	}
	r.Safe, r.Goal = w.Reach.Diff(w.lost), w.won
	if !f.formula.CoSafe() {
		if r.Goal, err = ev.accepting(w, r.Aim != graph.Chain && !ev.options.Fair); err != nil {
			return r.focus, err
		}
	}
	return ev.measureProduct(w.Product, r)
}

// rewardUntilShown answers a request for the reward until the path so far shows a co-safe formula.
func (ev *evaluation) rewardUntilShown(r *request, path *model.Expr) (dd.DD, error) {
	f, err := ev.readPath(path, true)
	if err != nil {
		return r.focus, err
	}
	if !f.formula.CoSafe() {
		return r.focus, syntax.Errorf(path.Pos, "R needs a co-safe formula: one with only X, F and U once its negations are pushed inwards")
	}
	w, err := ev.watch(f, r.focus)
	if err != nil {
		return r.focus, err
	}
	r.Safe, r.Goal = w.Reach, w.won
	r.rewards, r.moveRewards = w.LiftRewards(r.rewards, r.moveRewards)
	return ev.measureProduct(w.Product, r)
}

// negate makes a request ask for the same value by way of the opposite event.
func (r *request) negate() { r.Complement, r.Aim = !r.Complement, r.Aim.Opposite() }

// measureProduct answers a request whose sets are those of a product, for the states of the model that it starts in.
func (ev *evaluation) measureProduct(p *symbolic.Product, r *request) (dd.DD, error) {
	r.sys, r.focus = p.System, p.Init
	if r.capture != nil {
		return r.focus, r.capture(r)
	}
	answer := ev.measure
	if ev.options.Fair && r.Aim != graph.Chain {
		answer = ev.fair
	}
	values, err := answer(r)
	if err != nil {
		return values, err
	}
	return p.Project(values), nil
}
