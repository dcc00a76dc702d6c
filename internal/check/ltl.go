package check

import (
	"errors"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/ltl"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/syntax"
)

// automaton answers a request whose path formula has more than one temporal operator, or a reward
// bound. It becomes an unbounded reachability query about a product.
func (ev *evaluation[S, N]) automaton(r *request[S, N], path *model.Expr) (n N, err error) {
	var p *space.Product[S, N]
	if r.Kind != quantity.Reach {
		p, err = ev.poseRewardBound(r, path)
	}
	switch {
	case err != nil:
		return n, err
	case p != nil:
		return ev.measureProduct(p, r)
	case ev.Leaks(ev.solver()):
		return n, syntax.Errorf(path.Pos, "LTL has no meaning in a model that loses probability")
	case r.Kind == quantity.Reach:
		return ev.rewardUntilShown(r, path)
	}

	f, err := ev.readPath(path, false)
	if err != nil {
		return n, err
	}
	// A co-safe formula needs no end components. With them, only a maximum is a reachability probability.
	if negation := f.Not(f.formula); !f.formula.CoSafe() && (negation.CoSafe() || r.Aim == graph.Min) {
		f.formula = negation
		r.negate()
	}
	if r.capture != nil && !f.formula.CoSafe() {
		return n, syntax.Errorf(path.Pos, "the strategy of an LTL formula can be exported only if the formula or its negation is co-safe")
	}
	w, err := ev.watch(f, r.Focus)
	if err != nil {
		return n, err
	}
	r.Safe, r.Goal = w.Diff(w.All(), w.Lost), w.Won
	if !f.formula.CoSafe() {
		if r.Goal, err = ev.accepting(w, r.Aim != graph.Chain && !ev.options.Fair); err != nil {
			return n, err
		}
	}
	return ev.measureProduct(&w.Product, r)
}

// rewardUntilShown answers a request for the reward until the path so far shows a co-safe formula.
func (ev *evaluation[S, N]) rewardUntilShown(r *request[S, N], path *model.Expr) (n N, err error) {
	f, err := ev.readPath(path, true)
	if err != nil {
		return n, err
	}
	if !f.formula.CoSafe() {
		return n, syntax.Errorf(path.Pos, "R needs a co-safe formula: one with only X, F and U once its negations are pushed inwards")
	}
	w, err := ev.watch(f, r.Focus)
	if err != nil {
		return n, err
	}
	r.Safe, r.Goal = w.All(), w.Won
	return ev.measureProduct(&w.Product, r)
}

// measureProduct answers a request whose sets are those of a product, for the states of the model that it starts in.
func (ev *evaluation[S, N]) measureProduct(p *space.Product[S, N], r *request[S, N]) (n N, err error) {
	r.system, r.Focus = p.System, p.Initial()
	if r.capture != nil {
		return n, r.capture(r)
	}
	answer := ev.measure
	if ev.options.Fair && r.Aim != graph.Chain {
		answer = ev.fair
	}
	if n, err = answer(r); err != nil {
		return n, err
	}
	return p.Project(n), nil
}

// watched is the product with the monitors of a formula.
type watched[S, N any] struct {
	*space.Watched[S, N]
	condition *ltl.Condition
	pos       syntax.Pos
}

// watch builds that product, as far as some states reach it.
func (ev *evaluation[S, N]) watch(f *pathFormula[S], from S) (*watched[S, N], error) {
	defer ev.options.Log.Phase("automaton product")()
	automaton, err := f.Translate(ev.ctx, f.formula)
	if err != nil {
		return nil, positioned(err, f.pos)
	}
	w, err := ev.Watch(ev.solver(), automaton, f.atoms, from)
	if err != nil {
		return nil, err
	}
	ev.options.Log.Printf("LTL: %d monitor(s); the product has %s states", len(automaton.Monitors), w.Count(w.All()))
	return &watched[S, N]{w, automaton.Condition, f.pos}, nil
}

// accepting returns the goal whose greatest probability of being reached is that of a watched formula.
func (ev *evaluation[S, N]) accepting(w *watched[S, N], steered bool) (goal S, err error) {
	defer ev.options.Log.Phase("accepting components")()
	a := space.Acceptance{Condition: w.condition, Steered: steered}
	if steered {
		if a.Alternatives, err = w.alternatives(); err != nil {
			return goal, err
		}
	}
	return w.Accepting(ev.solver(), a, w.Marks)
}

// alternatives returns the formula's condition as a disjunction.
func (w *watched[S, N]) alternatives() ([]ltl.Streett, error) {
	alternatives, err := w.condition.Alternatives()
	return alternatives, positioned(err, w.pos)
}

// positioned blames a formula that is too large.
func positioned(err error, pos syntax.Pos) error {
	if errors.Is(err, ltl.ErrTooLarge) {
		return syntax.Errorf(pos, "%v", err)
	}
	return err
}
