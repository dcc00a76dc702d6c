package symbolicspace

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/ltl"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/symbolic"
)

// product wraps one that has been explored.
func (x *Space) product(p *symbolic.Product) space.Product[dd.DD, dd.DD] {
	rewards := func(r *model.Rewards) (state dd.DD, perMove []dd.DD, err error) {
		if state, perMove, err = x.Rewards(r); err == nil {
			state, perMove = p.LiftRewards(state, perMove)
		}
		return state, perMove, err
	}
	return space.Product[dd.DD, dd.DD]{System: &system{p.System, rewards}, Lift: p.Reach.And, Project: p.Project}
}

// Watch implements space.Space. What the monitors do on a state, such as marking,
// is a set of states, and a monitor with one state needs no bits.
func (x *Space) Watch(_ *space.Solver, automaton *ltl.Automaton, atoms []dd.DD, from dd.DD) (*space.Watched[dd.DD, dd.DD], error) {
	registers := make([]symbolic.Register, len(automaton.Monitors))
	for i, monitor := range automaton.Monitors {
		registers[i] = symbolic.Register{Name: fmt.Sprint("monitor#", i), Max: int64(len(monitor.Edges) - 1)}
	}
	p, m := x.Extend(registers), x.Manager
	overEdges := func(i int, leaf func(ltl.Transition) dd.DD) dd.DD {
		return p.Select(i, ltl.FoldEdges(automaton.Monitors[i], leaf, func(atom int, otherwise, then dd.DD) dd.DD {
			return atoms[atom].Ite(then, otherwise)
		}))
	}
	taking := func(i int, test func(ltl.Transition) bool) dd.DD {
		return overEdges(i, func(t ltl.Transition) dd.DD {
			if test(t) {
				return m.One()
			}
			return m.Zero()
		})
	}
	won, lost := ltl.Decide(automaton, ltl.Logic[dd.DD]{True: m.One(), False: m.Zero(), And: dd.DD.And, Or: dd.DD.Or}, func(i, state int) dd.DD {
		return taking(i, func(t ltl.Transition) bool { return t.Target == state })
	})
	update := m.One()
	for i := range slices.Backward(registers) {
		update = update.And(overEdges(i, func(t ltl.Transition) dd.DD { return p.Becomes(i, int64(t.Target)) }))
	}

	p.Explore(from, won.Or(lost), []dd.DD{update})
	w := &space.Watched[dd.DD, dd.DD]{Product: x.product(p), Won: won.And(p.Reach), Lost: lost.And(p.Reach)}
	for i := range registers {
		w.Marks = append(w.Marks, taking(i, func(t ltl.Transition) bool { return t.Marked }).And(p.Reach))
	}
	return w, nil
}

// Unfold implements space.Space.
func (x *Space) Unfold(_ *space.Solver, counter space.Counter, from dd.DD) (*space.Unfolded[dd.DD, dd.DD], error) {
	p := x.Extend([]symbolic.Register{{Name: "counter#", Max: counter.Top}})
	updates, err := x.counting(p, counter)
	if err != nil {
		return nil, err
	}
	stop := x.None()
	if counter.Stops {
		stop = p.AtLeast(0, counter.Top)
	}
	p.Explore(from, stop, updates)
	return &space.Unfolded[dd.DD, dd.DD]{Product: x.product(p), AtLeast: func(count int64) dd.DD { return p.AtLeast(0, count).And(p.Reach) }}, nil
}

// counting returns the steps of a counter: one set for every move alike, or one for each.
func (x *Space) counting(p *symbolic.Product, counter space.Counter) (updates []dd.DD, err error) {
	if counter.Rewards == nil {
		return []dd.DD{p.Adds(0, 1)}, nil
	}
	units := func(amount *big.Rat) float64 { return float64(counter.Units(amount)) }
	state, perMove, err := x.exactRewards(counter.Rewards, units, units)
	if err != nil {
		return nil, err
	} else if perMove == nil {
		return []dd.DD{collecting(p, state, x.Reach)}, nil
	}
	for i, move := range x.Moves {
		where := x.Reach.And(move.Enabled)
		updates = append(updates, collecting(p, state.Times(where).Plus(perMove[i]), where))
	}
	return updates, nil
}

// collecting returns the steps that add a whole reward to a product's register. They are right in the states where.
func collecting(p *symbolic.Product, reward, where dd.DD) dd.DD {
	scope := p.Manager.Scope()
	defer scope.Close()
	// One amount applies wherever no other does, so that a move with a constant reward stays local.
	var update dd.DD
	for _, amount := range slices.Backward(reward.Terminals()) {
		states := reward.EqualTo(amount).And(where)
		switch adds := p.Adds(0, int64(amount)); {
		case states.IsZero():
		case update.IsNil():
			update = adds
		default:
			update = states.Ite(adds, update)
		}
		scope.Prune(update)
	}
	if update.IsNil() {
		return p.Manager.Zero()
	}
	return scope.Keep(update)
}
