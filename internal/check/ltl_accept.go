package check

import (
	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/ltl"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/mtbdd"
	"github.com/refract-mc/refract/sparse"
)

// acceptance asks for states in which a condition is met with probability 1, among them all those of
// the end components that meet it. Neither way to find them has to tell the components apart.
type acceptance struct {
	condition    *ltl.Condition
	steered      bool          // a strategy may shun choices for ever
	alternatives []ltl.Streett // of the condition, if steered
}

// accepting returns the goal whose greatest probability of being reached is that of a watched formula.
func (ev *evaluation) accepting(w *watched, steered bool) (goal dd.DD, err error) {
	defer ev.options.Log.Phase("accepting components")()
	a := acceptance{condition: w.condition, steered: steered}
	if steered {
		if a.alternatives, err = w.alternatives(); err != nil {
			return goal, err
		}
	}
	done, err := ev.within(ev.symbolicBudget(w.System), func() {
		goal = acceptingStates(mtbdd.NewAlgebra(w.System, w.Reach), a, w.marks)
	})
	if done || err != nil {
		return goal, err
	}
	return ev.acceptingOnMatrix(w, a)
}

// acceptingOnMatrix serves the models whose paths are too long for diagrams.
func (ev *evaluation) acceptingOnMatrix(w *watched, a acceptance) (goal dd.DD, err error) {
	x, err := ev.extractMarked(w.System, w.Reach, w.marks)
	if err != nil {
		return goal, err
	}
	return x.index.Set(acceptingStates(sparse.NewGraph(x.matrix), a, x.marks)), nil
}

// markedMatrix is a system with its marks, state by state.
type markedMatrix struct {
	index  *offset.Index
	matrix *sparse.Matrix
	marks  []sparse.Bits
}

// extractMarked numbers all states of a system, and gives rows to the active ones.
func (ev *evaluation) extractMarked(sys *symbolic.System, active dd.DD, marks []dd.DD) (x markedMatrix, err error) {
	if x.index, err = offset.NewIndex(sys, sys.Reach); err != nil {
		return x, err
	}
	for _, set := range marks {
		x.marks = append(x.marks, x.index.Bits(set))
	}
	x.matrix, err = x.index.Extract(ev.ctx, sys, active)
	return x, err
}

func acceptingStates[S, C any](g graph.Algebra[S, C], a acceptance, marks []S) S {
	all := g.Universe()
	none := g.Diff(all, all)
	if a.steered {
		goal := none
		for _, pairs := range a.alternatives {
			goal = g.Or(goal, meetingPairs(g, pairs, marks))
		}
		return goal
	}
	// A path ends in a bottom component, and marks infinitely often if it has a mark at all.
	by := g.Choices(all)
	return ltl.Logic[S]{True: all, False: none, And: g.And, Or: g.Or}.Evaluate(a.condition, func(v ltl.Verdict) S {
		calm := g.Diff(all, g.Backward(marks[v.Monitor], by))
		if v.Accepts {
			return calm
		}
		return g.Diff(all, g.Backward(calm, by))
	})
}

// meetingPairs returns the greatest set in which a strategy can stay, and reach a response from each
// request. Picking at random among the choices that stay then meets all pairs with probability 1.
func meetingPairs[S, C any](g graph.Algebra[S, C], pairs ltl.Streett, marks []S) S {
	all := g.Universe()
	alive, by := all, g.Choices(all)
	drop := func(failing S) {
		lost := g.Attract(g.Or(g.Diff(all, alive), failing), by)
		alive = g.Diff(all, lost)
		by = g.Staying(g.Without(by, g.Choices(lost)), alive)
	}
	if stuck := g.Diff(all, g.Owners(by)); !g.IsEmpty(stuck) {
		drop(stuck)
	}
	for stable, i := 0, 0; stable < len(pairs); i = (i + 1) % len(pairs) {
		failing := unanswered(pairs[i], alive, marks, g.And, g.Diff, func(to S) S { return g.Backward(to, by) })
		if stable++; !g.IsEmpty(failing) {
			drop(failing)
			stable = 0
		}
	}
	return alive
}

// unanswered returns the states among some that make a pair's request, and cannot reach its response among them.
func unanswered[S any](p ltl.Pair, among S, marks []S, and, diff func(a, b S) S, backward func(to S) S) S {
	requests := among
	if p.Request != ltl.NoMonitor {
		requests = and(among, marks[p.Request])
	}
	if p.Response == ltl.NoMonitor {
		return requests
	}
	return diff(requests, backward(and(among, marks[p.Response])))
}
