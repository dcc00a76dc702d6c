package symbolic

import (
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
)

// Eval returns the values of a plain expression in some states, and zero elsewhere.
// Booleans are 0 and 1. A fault in one of those states is an error.
func (s *System) Eval(e *model.Expr, where dd.DD) (dd.DD, error) {
	scope := s.Manager.Scope()
	defer scope.Close()
	value, err := s.tabulate(e, where)
	if err != nil {
		return dd.DD{}, err
	}
	return scope.Keep(value.Times(where)), nil
}

// tabulate is Eval without the restriction to where.
func (s *System) tabulate(e *model.Expr, where dd.DD) (dd.DD, error) {
	return s.evaluate(where,
		func(t *translator) outcome { return t.table(e, false) },
		func(state model.State) error {
			_, err := s.explore().Evaluator(e)(state)
			return err
		})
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
	state, err = s.total(r.States, s.Reach, func(state model.State) error {
		_, err := s.explore().StateReward(r, state)
		return err
	})
	if err != nil {
		return dd.DD{}, nil, err
	}
	if len(r.Transitions) == 0 {
		return scope.Keep(state), nil, nil
	}
	byAction := map[string][]model.Reward{}
	for _, item := range r.Transitions {
		byAction[item.Action] = append(byAction[item.Action], item)
	}
	perMove = make([]dd.DD, len(s.Moves))
	for i, move := range s.Moves {
		perMove[i] = s.Manager.Zero()
		if items := byAction[move.Action]; len(items) > 0 && !move.Loop {
			perMove[i], err = s.total(items, s.Reach.And(move.Enabled), func(state model.State) error {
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

// total adds up some reward items in some states.
func (s *System) total(items []model.Reward, where dd.DD, describe func(model.State) error) (dd.DD, error) {
	sum, err := s.evaluate(where,
		func(t *translator) outcome {
			var values, faults []dd.DD
			for _, item := range items {
				guard, value := t.table(item.Guard, false), t.table(item.Value, false)
				values = append(values, guard.value.Times(value.value))
				faults = append(faults, guard.fault, guard.value.And(value.fault))
			}
			// Runs of items are added in their order, so that short lists round as in explore.
			var runs []dd.DD
			for run := range slices.Chunk(values, 64) {
				sum := t.zero
				for _, value := range run {
					sum = sum.Plus(value)
				}
				runs = append(runs, sum)
			}
			sum := sumOf(s.Manager, runs)
			return outcome{sum, unionOf(s.Manager, faults).Or(sum.Map(s.checks.sign).Below(0))}
		},
		describe)
	if err != nil {
		return dd.DD{}, err
	}
	return sum.Times(where), nil
}
