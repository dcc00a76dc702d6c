package symbolicspace

import (
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/mtbdd"
)

type outcome = space.Outcome[dd.DD, dd.DD]

// Measure does on diagrams what is cheap there, and leaves the rest to an engine.
func (x *system) Measure(s *space.Solver, r *space.Request[dd.DD]) (*outcome, error) {
	t := &task{system: x, solver: s, focus: r.Focus, qualitative: r.Qualitative, series: r.Series}
	defer t.release()
	t.Query = space.Convert[mtbdd.Choices](r.Query, func(set dd.DD) dd.DD { return set })
	algebra := mtbdd.NewAlgebra(x.System, x.Reach)
	if err := t.earn(r, algebra); err != nil {
		return nil, err
	}
	none := x.None()
	o := &outcome{Classes: quantity.Classes[dd.DD]{Unknown: none, One: none, Infinite: none}, Values: none}
	o.TinyWeights, o.TinyRewards, o.Lift = x.Underflowing(), t.tinyRewards(), t.lift
	switch {
	case r.Instant && r.High == 0:
		o.Unknown, o.Values, o.Accuracy.Rel = t.Goal.And(r.Focus), t.final.Times(r.Focus), t.inputError
		return o, nil
	case r.Qualitative && !r.Unbounded():
		o.Unknown = quantity.Positive(algebra, &t.Query).And(r.Focus)
		return o, nil
	}

	if err := t.classify(algebra); err != nil {
		return nil, err
	}
	t.active = quantity.Movers(algebra, &t.Query)
	if t.classes != nil {
		o.Classes = space.ConvertClasses(*t.classes, r.Focus.And)
		if t.active, t.focus = t.classes.Unknown, o.Unknown; r.Qualitative || t.focus.IsZero() {
			return o, nil
		}
	}
	if err := t.slice(); err != nil {
		return nil, err
	}
	solved, err := space.Execute(s, t)
	if solved != nil {
		solved.TinyWeights, solved.TinyRewards, solved.Lift = o.TinyWeights, o.TinyRewards, o.Lift
		if solved.Accuracy = space.WithInputError(solved.Accuracy, t.inputError); t.classes != nil {
			solved.Classes = o.Classes
		}
	}
	return solved, err
}

// earn gives the task the rewards of a request.
func (t *task) earn(r *space.Request[dd.DD], algebra *mtbdd.Algebra) (err error) {
	switch {
	case r.Rewards != nil:
		if t.earned, t.moveRewards, err = t.rewards(r.Rewards); err != nil {
			return err
		}
		t.inputError = solve.ValueError + solve.Ulp
	case r.Kind == quantity.Until:
		return nil
	default:
		t.earned = r.Counted
	}
	if r.Instant {
		t.final, t.Goal, t.earned, t.moveRewards = t.earned, t.earned.NonZero(), dd.DD{}, nil
		return nil
	}
	if t.moveRewards != nil && t.Aim == graph.Chain {
		t.findLifted()
		t.earned, t.moveRewards = t.earned.Plus(t.earnedByMoving(t.moveRewards)), nil
		// A sum over a diagram has its depth.
		t.inputError += solve.Rounding(2*t.Bits+len(t.Moves), t.WeightError)
	}
	t.Earning = algebra.Earning(t.earned, t.moveRewards)
	return nil
}

// earnedByMoving returns what a state of a chain earns by its moves in one step or in one unit of time.
func (x *system) earnedByMoving(moveRewards []dd.DD) dd.DD {
	m, continuous := x.Manager, x.Model.Kind == model.CTMC
	earned, total, earning := m.Zero(), m.Zero(), m.Zero()
	for i, move := range x.Moves {
		if continuous && moveRewards[i].IsZero() {
			continue
		}
		weight := m.One().Multiply(move.Weights, move.Relation.Writes)
		earned, earning = earned.Plus(weight.Times(moveRewards[i])), earning.Or(moveRewards[i].NonZero())
		if !continuous {
			total = total.Plus(weight.Times(x.Reach))
		}
	}
	if !continuous {
		earned = earned.Divide(total)
	}
	return earned.Max(x.Constant(model.LeastWeight, earning))
}

// suspects returns the states in which an amount is suspect.
func (x *system) suspects(amounts dd.DD) dd.DD {
	if amounts.IsNil() || amounts.IsZero() || x.Values(amounts)[0] >= model.SuspectWeight {
		return x.None()
	}
	return amounts.Below(model.SuspectWeight).And(amounts.NonZero())
}

// findLifted notes where the rates of a CTMC multiply a suspect reward, and by how much.
func (t *task) findLifted() {
	t.lifted = t.None()
	for i, move := range t.Moves {
		if states := t.suspects(t.moveRewards[i]); t.Model.Kind == model.CTMC && !states.IsZero() {
			rates := t.Values(t.Manager.One().Multiply(move.Weights, move.Relation.Writes).Times(states))
			t.lifted, t.lift = t.lifted.Or(states), t.lift+slices.Max(append(rates, 0))
		}
	}
}

// tinyRewards returns the states in which an amount that the task has is suspect, or comes from one.
func (t *task) tinyRewards() dd.DD {
	states := t.None()
	if !t.lifted.IsNil() {
		states = t.lifted
	}
	for _, amounts := range append([]dd.DD{t.earned, t.final}, t.moveRewards...) {
		states = states.Or(t.suspects(amounts))
	}
	return states
}

// classify tries the graph analysis on diagrams.
func (t *task) classify(algebra *mtbdd.Algebra) error {
	s := t.solver
	defer s.Log.Phase("graph analysis")()
	budget := t.searchSteps(s)
	if t.Kind == quantity.LongRun && t.Aim == graph.Chain {
		_, err := t.within(s, budget, func() {
			first, all := t.Singleton(t.First(t.focus)), t.Reach
			t.Irreducible = t.Backward(first, all).Equal(all) && (first.Equal(t.Init) || t.Forward(first, all).Equal(all))
		})
		if err != nil {
			return err
		}
	}
	if s.NoPre && budget != 0 {
		return nil
	}
	_, err := t.within(s, budget, func() { t.classes = new(quantity.Classify(algebra, &t.Query)) })
	return err
}

// slice keeps only the states that the focus depends on.
func (t *task) slice() error {
	defer t.solver.Log.Phase("slicing")()
	switch {
	case !t.Continuous && t.High == 1:
		t.active = t.active.And(t.focus)
	case t.active.Equal(t.Reach) && t.focus.Equal(t.Init):
		t.states = t.Reach
		return nil
	default:
		if _, err := t.within(t.solver, t.searchSteps(t.solver), func() { t.active = t.Forward(t.focus.And(t.active), t.active) }); err != nil {
			return err
		}
	}
	t.states = t.active.Or(t.Post(t.active)).Or(t.focus)
	if t.classes == nil {
		t.Safe = t.Safe.And(t.states)
	}
	return nil
}
