package symbolic

import (
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// hugeRate is so far below overflow that no row of smaller rates can add up to it.
const hugeRate = 1e150

// checkTotalRates reports a reachable state of a CTMC whose rates are finite one by one, but not multiplied or added up.
func (s *System) checkTotalRates() error {
	huge := false
	for _, move := range s.Moves {
		huge = huge || s.Model.Kind == model.CTMC && !move.Weights.Above(hugeRate).IsZero()
	}
	if !huge {
		return nil
	}
	totals := make([]dd.DD, len(s.Moves))
	for i, move := range s.Moves {
		totals[i] = s.Manager.One().Multiply(move.Weights, move.Relation.Writes)
	}
	faulty := fold(totals, dd.DD.Plus).Above(math.MaxFloat64).And(s.Reach)
	if faulty.IsZero() {
		return nil
	}
	return s.explain(faulty, func(state model.State) error {
		return syntax.Errorf(firstEnabled(state, s.Model.Events...), "the total rate is infinite in state %s", s.Model.Format(state))
	})
}

// firstEnabled returns the position of a command of some events whose guard holds in a state.
func firstEnabled(state model.State, events ...*model.Event) (none syntax.Pos) {
	for _, event := range events {
		for _, c := range event.Parts[0].Commands {
			if holds, _ := model.Eval(c.Guard, state); holds != 0 {
				return c.Pos
			}
		}
	}
	return none
}
