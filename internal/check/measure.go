package check

import (
	"errors"
	"math"
	"math/big"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/mtbdd"
)

// request is a query about some states of a system: the model, or its product with an automaton.
type request struct {
	quantity.Query[dd.DD, mtbdd.Choices] // measure fills in Earning and Irreducible
	sys                                  *symbolic.System
	source                               *model.Expr // the operator
	focus                                dd.DD
	qualitative                          bool    // the answer is the set of states whose value is not zero
	ceiling                              float64 // no value exceeds it

	rewards     dd.DD   // of each state; nil for quantity.Until
	moveRewards []dd.DD // nil without transition rewards
	final       dd.DD   // see quantity.Inputs; may be nil

	// capture, if not nil, receives the request once it is about a product, instead of its being answered.
	capture func(*request) error
}

// task is what is left of a request for an engine.
type task struct {
	request
	classes *quantity.Classes[dd.DD] // nil if the engine has to find them
	active  dd.DD                    // the states whose transitions are needed
	states  dd.DD                    // these and their successors
	series  *solve.Series            // may be nil
}

// outcome is an engine's answer for the focus of a task.
type outcome struct {
	classes  quantity.Classes[dd.DD]
	values   dd.DD // in the unknown states; zero for a qualitative task
	accuracy solve.Accuracy
	// Where nothing else is proved, the unknown values lie at least so far above 0 and below the ceiling.
	above, below float64
}

// measure answers a request, in its focus.
func (ev *evaluation) measure(r *request) (dd.DD, error) {
	if ev.exact != nil && !r.qualitative {
		return ev.exact.measure(ev, r)
	}
	if !r.final.IsNil() && r.High == 0 {
		if r.qualitative {
			return r.Goal.And(r.focus), nil
		}
		return ev.table.from(r.final, r.focus, written), nil
	}
	t := &task{request: *r}
	algebra := mtbdd.NewAlgebra(r.sys, r.sys.Reach)
	if !t.rewards.IsNil() {
		t.foldMoveRewards()
		t.Earning = algebra.Earning(t.rewards, t.moveRewards)
	}
	if r.qualitative && !r.Unbounded() {
		return quantity.Positive(algebra, &t.Query).And(r.focus), nil
	}

	o, err := ev.solve(t, algebra)
	if o == nil {
		return r.focus, err
	}
	unknown, one, infinite := o.classes.Unknown.And(r.focus), o.classes.One.And(r.focus), o.classes.Infinite.And(r.focus)
	if r.qualitative {
		return unknown.Or(one).Or(infinite), err
	}
	// Under a time bound, only the graph can tell a zero from an underflow.
	if err == nil && !r.Unbounded() && !unknown.Diff(o.values.NonZero()).IsZero() {
		t.Low, t.High = r.Low, r.High
		unknown = unknown.And(quantity.Positive(algebra, &t.Query))
	}
	if o.accuracy != solve.Unproved {
		o.accuracy = o.accuracy.Then(solve.Accuracy{Rel: solve.ValueError + r.sys.WeightError})
	}
	ev.achieved = max(ev.achieved, o.accuracy.Rel)
	interval := func(x float64) Value { return estimate(x, o.accuracy, r.ceiling) }
	if o.accuracy == solve.Unproved {
		interval = func(float64) Value {
			return Value{Float: o.above, Low: o.above, High: min(r.ceiling, r.ceiling-o.below+solve.Ulp)}
		}
	}
	numbers := ev.table.from(o.values, unknown, interval).
		Plus(ev.table.constant(point(0), r.focus.Diff(unknown).Diff(one).Diff(infinite))).
		Plus(ev.table.constant(point(1), one)).
		Plus(ev.table.constant(point(math.Inf(1)), infinite))
	if err != nil {
		err = &UnprovedError{Low: ev.table.extreme(numbers, model.OpMin).Low, High: ev.table.extreme(numbers, model.OpMax).High, Cause: err}
	}
	return numbers, err
}

// foldMoveRewards turns the transition rewards of a chain into what a state
// earns by them in one step or in one unit of time.
func (r *request) foldMoveRewards() {
	if r.moveRewards == nil || r.Aim != graph.Chain {
		return
	}
	m := r.sys.Manager
	earned, total := m.Zero(), m.Zero()
	for i, move := range r.sys.Moves {
		if r.Continuous && r.moveRewards[i].IsZero() {
			continue
		}
		weight := m.One().Multiply(move.Weights, move.Relation.Writes)
		earned = earned.Plus(weight.Times(r.moveRewards[i]))
		if !r.Continuous {
			total = total.Plus(weight.Times(r.sys.Reach))
		}
	}
	if !r.Continuous {
		earned = earned.Divide(total)
	}
	r.rewards, r.moveRewards = r.rewards.Plus(earned), nil
}

// solve does on diagrams what is cheap there, and leaves the rest to an engine.
// With an error there may still be an outcome, whose bounds are too wide.
func (ev *evaluation) solve(t *task, algebra *mtbdd.Algebra) (*outcome, error) {
	if err := ev.classify(t, algebra); err != nil {
		return nil, err
	}
	t.active = quantity.Movers(algebra, &t.Query)
	if t.classes != nil {
		t.active, t.focus = t.classes.Unknown, t.focus.And(t.classes.Unknown)
		if t.qualitative || t.focus.IsZero() {
			return &outcome{classes: *t.classes, values: t.sys.Manager.Zero()}, nil
		}
	}
	siblings := ev.sweep.join(ev, t) // first, since it may extend the horizon that slice relies on
	if err := ev.slice(t); err != nil {
		return nil, err
	}
	o, err := ev.reduceAndRun(t)
	if o != nil && t.classes != nil {
		o.classes = *t.classes
	}
	if err == nil && t.series != nil {
		ev.sweep.remember(siblings, t, o)
	}
	return o, err
}

// classify tries the graph analysis on diagrams.
func (ev *evaluation) classify(t *task, algebra *mtbdd.Algebra) error {
	defer ev.options.Log.Phase("graph analysis")()
	budget := ev.symbolicBudget(t.sys)
	if t.Kind == quantity.LongRun && t.Aim == graph.Chain {
		_, err := ev.within(budget, func() {
			home, all := t.sys.Singleton(t.sys.First(t.focus)), t.sys.Reach
			t.Irreducible = t.sys.Backward(home, all).Equal(all) && (home.Equal(t.sys.Init) || t.sys.Forward(home, all).Equal(all))
		})
		if err != nil {
			return err
		}
	}
	if ev.options.NoPre && budget != 0 {
		return nil
	}
	_, err := ev.within(budget, func() {
		classes := quantity.Classify(algebra, &t.Query)
		t.classes = &classes
	})
	return err
}

// slice keeps only the states that the focus depends on.
func (ev *evaluation) slice(t *task) error {
	defer ev.options.Log.Phase("slicing")()
	sys := t.sys
	switch {
	case !t.Continuous && t.High == 1:
		t.active = t.active.And(t.focus)
	case t.active.Equal(sys.Reach) && t.focus.Equal(sys.Init):
		t.states = sys.Reach
		return nil
	default:
		if _, err := ev.within(ev.symbolicBudget(sys), func() { t.active = sys.Forward(t.focus.And(t.active), t.active) }); err != nil {
			return err
		}
	}
	t.states = t.active.Or(sys.Post(t.active)).Or(t.focus)
	if t.classes == nil {
		t.Safe = t.Safe.And(t.states)
	}
	return nil
}

// within runs work on diagrams, and reports whether it ended within a budget, and within memory.
func (ev *evaluation) within(budget int64, work func()) (bool, error) {
	err := ev.sys.Manager.Try(ev.ctx, budget, work)
	if _, full := errors.AsType[*dd.MemoryError](err); budget != 0 && (full || errors.Is(err, dd.ErrBudget)) {
		return false, nil
	}
	return err == nil, err
}

func approximate(n *big.Int) float64 {
	x, _ := n.Float64()
	return x
}
