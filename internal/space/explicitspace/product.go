package explicitspace

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/ltl"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/sparse"
)

type product = space.Product[sparse.Bits, Function]

func (x *Space) with(s *space.Solver, memory explicit.Memory, from sparse.Bits) (*explicit.Product, product, error) {
	bytes := s.MaxMemory
	if left := x.attempt.left; left > 0 {
		bytes = min(bytes, plan.ProductBytes(left))
	}
	p, err := x.With(s.Context, memory, from, bytes)
	if err != nil {
		return nil, product{}, err
	}
	sys := newSystem(p.Model, x.attempt, func() *explore.States { return p.Valuations(x.States) })
	sys.work = x.work
	sys.rewards = func(structure *model.Rewards) (explicit.Rewards, error) {
		rewards, err := x.Rewards(structure)
		return p.Lift(rewards), err
	}
	return p, product{
		System: sys,
		Lift:   func(set sparse.Bits) sparse.Bits { return explicit.Renumber(set, p.BaseStates) },
		Project: func(n Function) Function {
			at, start := n.reader(), uint32(0)
			return tabulate(from, func(uint32) float64 {
				start++
				return at(start - 1)
			})
		},
	}, nil
}

// Watch implements space.Space.
func (x *Space) Watch(s *space.Solver, automaton *ltl.Automaton, atoms []sparse.Bits, from sparse.Bits) (*space.Watched[sparse.Bits, Function], error) {
	read := func(monitor int, register int64, state uint32) ltl.Transition {
		edge := automaton.Monitors[monitor].Edges[register]
		for edge.Then != nil {
			if atoms[edge.Atom].Has(state) {
				edge = edge.Then
			} else {
				edge = edge.Else
			}
		}
		return edge.Transition
	}
	var memory explicit.Memory
	for i, monitor := range automaton.Monitors {
		memory.Registers = append(memory.Registers, &model.Var{Name: fmt.Sprint("monitor#", i), Type: model.Int, High: int64(len(monitor.Edges) - 1)})
	}
	truth := ltl.Logic[bool]{True: true, And: func(a, b bool) bool { return a && b }, Or: func(a, b bool) bool { return a || b }}
	memory.Step = func(state, _ uint32, registers []int64) bool {
		settled := false
		for i, monitor := range automaton.Monitors {
			target := read(i, registers[i], state).Target
			registers[i], settled = int64(target), settled || target == monitor.Accepted || target == monitor.Rejected
		}
		if !settled {
			return true
		}
		won, lost := ltl.Decide(automaton, truth, func(i, target int) bool { return registers[i] == int64(target) })
		return !won && !lost
	}
	p, wrapped, err := x.with(s, memory, from)
	if err != nil {
		return nil, err
	}
	w := &space.Watched[sparse.Bits, Function]{Product: wrapped}
	taking := func(i int, test func(ltl.Transition) bool) sparse.Bits {
		return sparse.Filter(w.All(), func(state uint32) bool { return test(read(i, p.Register(state, i), p.BaseStates[state])) })
	}
	w.Won, w.Lost = ltl.Decide(automaton, ltl.Logic[sparse.Bits]{True: w.All(), False: w.None(), And: w.And, Or: w.Or}, func(i, target int) sparse.Bits {
		return taking(i, func(t ltl.Transition) bool { return t.Target == target })
	})
	for i := range automaton.Monitors {
		w.Marks = append(w.Marks, taking(i, func(t ltl.Transition) bool { return t.Marked }))
	}
	return w, nil
}

// Unfold implements space.Space.
func (x *Space) Unfold(s *space.Solver, counter space.Counter, from sparse.Bits) (*space.Unfolded[sparse.Bits, Function], error) {
	units, err := x.units(s, counter)
	if err != nil {
		return nil, err
	}
	p, wrapped, err := x.with(s, explicit.Memory{
		Registers: []*model.Var{{Name: "counter#", Type: model.Int, High: counter.Top}},
		Step: func(_, row uint32, count []int64) bool {
			stops := counter.Stops && count[0] == counter.Top
			count[0] = min(count[0]+units[row], counter.Top)
			return !stops
		},
	}, from)
	if err != nil {
		return nil, err
	}
	return &space.Unfolded[sparse.Bits, Function]{Product: wrapped, AtLeast: func(count int64) sparse.Bits {
		return sparse.Filter(wrapped.All(), func(state uint32) bool { return p.Register(state, 0) >= count })
	}}, nil
}

// units returns what each row adds to a counter.
func (x *Space) units(s *space.Solver, counter space.Counter) ([]int64, error) {
	if counter.Rewards == nil {
		return slices.Repeat([]int64{1}, len(x.Moves)), nil
	}
	rewards, err := x.exactRewards(s, counter.Rewards)
	if err != nil {
		return nil, err
	}
	known := map[*big.Rat]int64{nil: 0}
	of := func(amount explicit.Number) int64 {
		count, ok := known[amount.Fraction]
		if !ok {
			count = counter.Units(amount.Fraction)
			known[amount.Fraction] = count
		}
		return count
	}
	units := make([]int64, len(x.Moves))
	for state := range uint32(x.Len()) {
		for row, end := x.RowsOf(state); row < end; row++ {
			units[row] = of(rewards.States.At(state)) + of(rewards.Rows.At(row))
		}
	}
	return units, nil
}

// exactRewards evaluates a reward structure in fractions, whatever the weights are.
func (x *Space) exactRewards(s *space.Solver, structure *model.Rewards) (explicit.Rewards, error) {
	i := slices.Index(x.source.Model.Rewards, structure)
	if x.imported == nil || i < 0 {
		rewards, err := x.Evaluate(s.Context, x.source.Model, structure, true)
		return rewards, x.explain(err)
	}
	imported, err := x.source.exactImport(s.Context)
	if err != nil {
		return explicit.Rewards{}, err
	} else if !slices.Equal(imported.Rows, x.Rows) {
		return explicit.Rewards{}, errors.New("some transition rewards differ by less than floating point can tell; -exact can")
	}
	return imported.Rewards[i], nil
}

// Amounts implements space.Space.
func (x *Space) Amounts(s *space.Solver, structure *model.Rewards) (states, moves []*big.Rat, err error) {
	rewards, err := x.exactRewards(s, structure)
	distinct := func(amounts explicit.Numbers) (list []*big.Rat) {
		seen := map[*big.Rat]bool{nil: true}
		for _, amount := range amounts.Fractions {
			if !seen[amount] {
				seen[amount], list = true, append(list, amount)
			}
		}
		return list
	}
	return distinct(rewards.States), distinct(rewards.Rows), err
}
