package check

import (
	"errors"
	"fmt"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/ltl"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/internal/syntax"
)

// watched is the model with the monitors of a formula. In a state of the product, the monitors are
// about to read the model's state. So what they do on it, such as marking, is a set of states, and a
// monitor with one state needs no register.
type watched struct {
	*symbolic.Product
	condition *ltl.Condition
	pos       syntax.Pos
	marks     []dd.DD // by monitor
	won, lost dd.DD   // the states in which the path so far decides the formula; they absorb
}

// watch builds the product with a formula's monitors, as far as some states reach it.
func (ev *evaluation) watch(f *pathFormula, from dd.DD) (*watched, error) {
	defer ev.options.Log.Phase("automaton product")()
	automaton, err := f.Translate(ev.ctx, f.formula)
	if err != nil {
		return nil, positioned(err, f.pos)
	}
	registers := make([]symbolic.Register, len(automaton.Monitors))
	for i, monitor := range automaton.Monitors {
		registers[i] = symbolic.Register{Name: fmt.Sprint("monitor#", i), Max: int64(len(monitor.Edges) - 1)}
	}
	w := &watched{Product: ev.sys.Extend(registers), condition: automaton.Condition, pos: f.pos}

	m := ev.sys.Manager
	overEdges := func(i int, leaf func(ltl.Transition) dd.DD) dd.DD {
		return w.Select(i, ltl.FoldEdges(automaton.Monitors[i], leaf, func(atom int, otherwise, then dd.DD) dd.DD {
			return f.atoms[atom].Ite(then, otherwise)
		}))
	}
	taking := func(i int, test func(ltl.Transition) bool) dd.DD {
		return overEdges(i, func(t ltl.Transition) dd.DD { return m.Constant(truth(test(t)).Float) })
	}
	settled := func(i int, accepts bool) dd.DD {
		sink := automaton.Monitors[i].Rejected
		if accepts {
			sink = automaton.Monitors[i].Accepted
		}
		return taking(i, func(t ltl.Transition) bool { return t.Target == sink })
	}
	logic := ltl.Logic[dd.DD]{True: m.One(), False: m.Zero(), And: dd.DD.And, Or: dd.DD.Or}
	won := logic.Evaluate(w.condition, func(v ltl.Verdict) dd.DD { return settled(v.Monitor, v.Accepts) })
	lost := logic.Dual().Evaluate(w.condition, func(v ltl.Verdict) dd.DD { return settled(v.Monitor, !v.Accepts) })
	update := m.One()
	for i := range slices.Backward(registers) {
		update = update.And(overEdges(i, func(t ltl.Transition) dd.DD { return w.Becomes(i, int64(t.Target)) }))
	}

	w.Explore(from, won.Or(lost), []dd.DD{update})
	w.won, w.lost = won.And(w.Reach), lost.And(w.Reach)
	for i := range registers {
		w.marks = append(w.marks, taking(i, func(t ltl.Transition) bool { return t.Marked }).And(w.Reach))
	}
	ev.options.Log.Printf("LTL: %d monitor(s); the product has %s states", len(registers), w.Count(w.Reach))
	return w, nil
}

// alternatives returns the formula's condition as a disjunction.
func (w *watched) alternatives() ([]ltl.Streett, error) {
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
