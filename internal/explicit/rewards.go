package explicit

import (
	"context"
	"math/big"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/sparse"
)

// Rewards is a reward structure of a Model.
type Rewards struct {
	Name         string
	States, Rows Numbers
}

// Evaluate computes a reward structure of the source from which m was explored. The error is as for Visit.
func (m *Model) Evaluate(ctx context.Context, source *model.Model, structure *model.Rewards, exact bool) (Rewards, error) {
	r := Rewards{Name: structure.Name}
	if len(structure.States) > 0 {
		r.States = NewNumbers(m.Len(), exact)
	}
	if len(structure.Transitions) > 0 {
		r.Rows = NewNumbers(len(m.Moves), exact)
	}
	return r, m.Visit(ctx, sparse.FullBits(m.Len()), func() Visitor {
		if exact {
			return earner(m, explore.NewExact(source, explore.Options{}), structure, r, func(x *big.Rat) Number { return Exactly(x) })
		}
		return earner(m, explore.New(source, explore.Options{}), structure, r, func(x float64) Number { return Number{Float: x} })
	})
}

func earner[W any](m *Model, x *explore.Of[W], structure *model.Rewards, into Rewards, number func(W) Number) Visitor {
	inState := x.Earner(structure.StateTotal(), structure.States, "")
	byAction := make([]func(model.State) (W, error), len(m.Names))
	return func(s uint32, state model.State) error {
		if !into.States.IsZero() {
			reward, err := inState(state)
			if err != nil {
				return err
			}
			into.States.Set(s, number(reward))
		}
		for r, end := m.RowsOf(s); r < end && !into.Rows.IsZero() && !m.Deadlocks.Has(s); r++ {
			earn := &byAction[m.Moves[r]]
			if *earn == nil {
				*earn = x.Earner(structure.ActionTotal(m.Action(r)), structure.Transitions, m.Action(r))
			}
			reward, err := (*earn)(state)
			if err != nil {
				return err
			}
			into.Rows.Set(r, number(reward))
		}
		return nil
	}
}

// Earnings returns what each row of ForSolving earns in one step or one unit of time, and the relative error of that.
func (m *Model) Earnings(r Rewards) (earnings Numbers, relative float64) {
	choices := m.Kind.Nondeterministic()
	if earnings = NewNumbers(m.Len(), m.Exact()); choices {
		earnings = NewNumbers(len(m.Moves), m.Exact())
	}
	longest := kernel.Reduce(m.Len(), kernel.Grain, func(lo, hi int) (longest uint32) {
		for s := uint32(lo); s < uint32(hi); s++ {
			base := r.States.At(s)
			if choices {
				for row, end := m.RowsOf(s); row < end; row++ {
					earnings.Set(row, base.Add(r.Rows.At(row)))
				}
				continue
			}
			if !r.Rows.IsZero() {
				from, to := m.Entries(s)
				base, longest = base.Add(m.earnedByMoving(s, r.Rows)), max(longest, to-from)
			}
			earnings.Set(s, base)
		}
		return longest
	}, func(a, b uint32) uint32 { return max(a, b) })
	if relative = solve.ValueError + solve.Ulp; longest > 0 {
		relative += solve.Rounding(int(longest), m.WeightError)
	}
	return earnings, relative
}

// earnedByMoving returns what a state of a chain earns by its rows in one step or one unit of time.
func (m *Model) earnedByMoving(s uint32, rewards Numbers) Number {
	var earned, total Number
	first, end := m.RowsOf(s)
	if end == first+1 && m.Kind != model.CTMC {
		return rewards.At(first)
	}
	for row := first; row < end; row++ {
		weight := m.Sum(m.Rows[row], m.Rows[row+1])
		earned, total = earned.Add(weight.Mul(rewards.At(row))), total.Add(weight)
	}
	if m.Kind == model.CTMC {
		return earned
	}
	return earned.Div(total)
}

// Sum adds up a range of entries.
func (m *Model) Sum(from, to uint32) (total Number) {
	for entry := from; entry < to; entry++ {
		total = total.Add(m.Number(entry))
	}
	return total
}
