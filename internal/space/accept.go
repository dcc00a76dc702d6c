package space

import (
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/ltl"
	"github.com/refract-mc/refract/sparse"
)

// Acceptance is a condition on the marks of some monitors.
type Acceptance struct {
	Condition    *ltl.Condition
	Steered      bool          // a strategy may shun choices for ever
	Alternatives []ltl.Streett // of the condition, if steered
}

// RegionsOnMatrix is System.Regions on a matrix. It makes each transition
// a choice of its own: what some path can do, a strategy then does surely.
func RegionsOnMatrix(m sparse.Matrix, within sparse.Bits, alternatives []ltl.Streett, marks []sparse.Bits) (regions []sparse.Bits) {
	if m.Choices != nil {
		m.MergeChoices()
	}
	split := &sparse.Matrix{Choices: m.Rows, Rows: make([]uint32, len(m.Cols)+1), Cols: m.Cols}
	for i := range split.Rows {
		split.Rows[i] = uint32(i)
	}
	g := sparse.NewGraph(split)
	for _, pairs := range alternatives {
		regions = append(regions, meetingPairs(g, within, pairs, marks))
	}
	return regions
}

// AcceptingStates is System.Accepting on an algebra. Neither way to find them has to tell the components apart.
func AcceptingStates[S, C any](g graph.Algebra[S, C], a Acceptance, marks []S) S {
	all := g.Universe()
	none := g.Diff(all, all)
	if a.Steered {
		goal := none
		for _, pairs := range a.Alternatives {
			goal = g.Or(goal, meetingPairs(g, all, pairs, marks))
		}
		return goal
	}
	// A path ends in a bottom component, and marks infinitely often if it has a mark at all.
	by := g.Choices(all)
	return ltl.Logic[S]{True: all, False: none, And: g.And, Or: g.Or}.Evaluate(a.Condition, func(v ltl.Verdict) S {
		calm := g.Diff(all, g.Backward(marks[v.Monitor], by))
		if v.Accepts {
			return calm
		}
		return g.Diff(all, g.Backward(calm, by))
	})
}

// meetingPairs returns the greatest set within another in which a strategy can stay, and reach a response from each
// request. Picking at random among the choices that stay then meets all pairs with probability 1.
func meetingPairs[S, C any](g graph.Algebra[S, C], within S, pairs ltl.Streett, marks []S) S {
	all := g.Universe()
	alive, by := within, g.Choices(within)
	drop := func(failing S) {
		lost := g.Attract(g.Or(g.Diff(all, alive), failing), by)
		alive = g.Diff(all, lost)
		by = g.Staying(g.Without(by, g.Choices(lost)), alive)
	}
	if stuck := g.Diff(all, g.Owners(by)); !g.IsEmpty(stuck) {
		drop(stuck)
	}
	for stable, i := 0, 0; stable < len(pairs); i = (i + 1) % len(pairs) {
		failing := Unanswered(pairs[i], alive, marks, g.And, g.Diff, func(to S) S { return g.Backward(to, by) })
		if stable++; !g.IsEmpty(failing) {
			drop(failing)
			stable = 0
		}
	}
	return alive
}

// Unanswered returns the states among some that make a pair's request, and cannot reach its response among them.
func Unanswered[S any](p ltl.Pair, among S, marks []S, and, diff func(a, b S) S, backward func(to S) S) S {
	requests := among
	if p.Request != ltl.NoMonitor {
		requests = and(among, marks[p.Request])
	}
	if p.Response == ltl.NoMonitor {
		return requests
	}
	return diff(requests, backward(and(among, marks[p.Response])))
}
