package symbolicspace

import (
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/ltl"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/mtbdd"
	"github.com/refract-mc/refract/sparse"
)

// Diagrams take a step for each state of the longest dead end, so beyond a budget these searches go to the matrix.

func (x *system) Accepting(s *space.Solver, a space.Acceptance, marks []dd.DD) (goal dd.DD, err error) {
	done, err := x.within(s, x.searchSteps(s), func() { goal = space.AcceptingStates(mtbdd.NewAlgebra(x.System, x.Reach), a, marks) })
	if done || err != nil {
		return goal, err
	}
	m, err := x.extractMarked(s, x.Reach, marks)
	if err != nil {
		return goal, err
	}
	return m.index.Set(space.AcceptingStates(sparse.NewGraph(m.matrix), a, m.marks)), nil
}

func (x *system) Regions(s *space.Solver, within dd.DD, alternatives []ltl.Streett, marks []dd.DD) (regions []dd.DD, err error) {
	done, err := x.within(s, x.searchSteps(s), func() {
		for _, pairs := range alternatives {
			regions = append(regions, x.region(within, pairs, marks))
		}
	})
	if done || err != nil {
		return regions, err
	}
	m, err := x.extractMarked(s, within, marks)
	if err != nil {
		return nil, err
	}
	regions = nil
	for _, region := range space.RegionsOnMatrix(*m.matrix, m.index.Bits(within), alternatives, m.marks) {
		regions = append(regions, m.index.Set(region))
	}
	return regions, nil
}

func (x *system) region(states dd.DD, pairs ltl.Streett, marks []dd.DD) dd.DD {
	scope := x.Manager.Scope()
	defer scope.Close()
	for previous := x.None(); !states.Equal(previous); scope.Prune(states, previous) {
		previous = states
		for _, p := range pairs {
			states = states.Diff(space.Unanswered(p, states, marks, dd.DD.And, dd.DD.Diff, func(to dd.DD) dd.DD { return x.Backward(to, states) }))
		}
		states = space.Repeat(x, states, math.Inf(1), func(set dd.DD) dd.DD { return set.And(x.Pre(set)) })
	}
	return scope.Keep(states)
}

// markedMatrix is a system with its marks, state by state.
type markedMatrix struct {
	index  *offset.Index
	matrix *sparse.Matrix
	marks  []sparse.Bits
}

// extractMarked numbers all states, and gives rows to the active ones.
func (x *system) extractMarked(s *space.Solver, active dd.DD, marks []dd.DD) (m markedMatrix, err error) {
	if m.index, err = offset.NewIndex(x.System, x.Reach); err != nil {
		return m, err
	}
	for _, set := range marks {
		m.marks = append(m.marks, m.index.Bits(set))
	}
	m.matrix, err = m.index.Extract(s.Context, x.System, active)
	return m, err
}
