package symbolic

import (
	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
)

// Eval returns the values of a plain expression in some states, and zero elsewhere.
// They are as a model.Func gives them. A fault in one of those states is an error.
func (s *System) Eval(e *model.Expr, where dd.DD) (dd.DD, error) {
	scope := s.Manager.Scope()
	defer scope.Close()
	value, err := s.tabulate(e, where)
	if err != nil {
		return dd.DD{}, err
	}
	return scope.Keep(value.Times(where)), nil
}

// EvalReal is Eval without rounding. Its terminals stand for real numbers, and are 0 only outside
// those states. meaning, which says for which, stays valid as long as the system does.
func (s *System) EvalReal(e *model.Expr, where dd.DD) (ids dd.DD, meaning func(id float64) real.Number, err error) {
	scope := s.Manager.Scope()
	defer scope.Close()
	names, err := s.evaluate(where,
		func(t *translator) outcome {
			names := t.names(e, false)
			return outcome{names.value, names.fault.Or(t.scalars.round.apply(names, outcome{t.zero, t.zero}).fault)}
		},
		s.faultOf(e))
	if err != nil {
		return dd.DD{}, nil, err
	}
	return scope.Keep(names.NonZero().Ite(names, s.Manager.Constant(otherZero)).Times(where)), s.scalars.number, nil
}

// tabulate is Eval without the restriction to where.
func (s *System) tabulate(e *model.Expr, where dd.DD) (dd.DD, error) {
	return s.evaluate(where, func(t *translator) outcome { return t.table(e, false) }, s.faultOf(e))
}

func (s *System) faultOf(e *model.Expr) func(model.State) error {
	return func(state model.State) error {
		_, err := s.explore().Evaluator(e)(state)
		return err
	}
}

// evaluate translates something with domains that grow until they suffice for some states.
// The result is right in those states, and is not restricted to them.
func (s *System) evaluate(where dd.DD, translate func(*translator) outcome, describe func(model.State) error) (dd.DD, error) {
	d := newDomains(s.Manager)
	for {
		result := translate(s.newTranslator(d))
		faulty := where.And(result.fault)
		if faulty.IsZero() {
			return result.value, nil
		}
		_, grown, err := d.cover(s.encoding, faulty)
		if err != nil {
			return dd.DD{}, err
		}
		if !grown {
			return dd.DD{}, s.explain(faulty, describe)
		}
	}
}

// Rewards returns what a reward structure gives each reachable state, and what it gives each move in
// the reachable states that enable it. Both are zero elsewhere; perMove is nil without transition
// rewards. A reward there that is negative or not finite is an error.
func (s *System) Rewards(r *model.Rewards) (state dd.DD, perMove []dd.DD, err error) {
	scope := s.Manager.Scope()
	defer scope.Close()
	state, err = s.reward(r.StateTotal(), s.Reach, func(state model.State) error {
		_, err := s.explore().StateReward(r, state)
		return err
	})
	if err != nil {
		return dd.DD{}, nil, err
	}
	if len(r.Transitions) == 0 {
		return scope.Keep(state), nil, nil
	}
	perMove = make([]dd.DD, len(s.Moves))
	for i, move := range s.Moves {
		perMove[i] = s.Manager.Zero()
		if total := r.ActionTotal(move.Action); total != nil && !move.Loop {
			perMove[i], err = s.reward(total, s.Reach.And(move.Enabled), func(state model.State) error {
				_, err := s.explore().TransitionReward(r, state, move.Action)
				return err
			})
			if err != nil {
				return dd.DD{}, nil, err
			}
		}
	}
	for _, reward := range perMove {
		scope.Keep(reward)
	}
	return scope.Keep(state), perMove, nil
}

// reward evaluates the total of some reward items, which is nil if there are none, in some states.
func (s *System) reward(total *model.Expr, where dd.DD, describe func(model.State) error) (dd.DD, error) {
	if total == nil {
		return s.Manager.Zero(), nil
	}
	sum, err := s.evaluate(where,
		func(t *translator) outcome {
			sum := t.table(total, false)
			return outcome{sum.value, sum.fault.Or(sum.value.Map(s.checks.sign).Below(0))}
		},
		describe)
	if err != nil {
		return dd.DD{}, err
	}
	return sum.Times(where), nil
}
