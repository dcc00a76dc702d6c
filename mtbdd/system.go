package mtbdd

import (
	"cmp"
	"context"
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/symbolic"
)

// A System describes, by diagrams, the map that a Machine applies. The value of a state is the best
// of its rows, and that of a row is its right-hand side plus its scaled weights times the vector.
// The scale makes a row's weights sum to 1; those that lead out of States are then dropped.
//
// A machine works the scales out itself: as a diagram, they can be as large as the state space.
type System struct {
	Source *symbolic.System
	Aim    graph.Aim
	Method solve.Method // how the user wants it swept
	States dd.DD
	Layers []Layer
	Loops  bool // the weights from a state to itself count
	Closed bool // no weight leads out of States
	// Groups numbers, from 1, the sets of states that share the best of all their rows, and is 0
	// elsewhere. Only a state in a group may have no row.
	Groups dd.DD
	Terms  float64 // bounds the number of weights in a row

	// Stepping says that the machine serves as a Stepper. A bare row then keeps its state's value.
	Stepping bool
	Focus    dd.DD
	Time     float64 // for which it may run
	// Uniform says that a chain's rows are all scaled by its UniformRate instead,
	// and stay where they are with the probability that is left.
	Uniform bool
}

// A Layer is at most one row for each state. A chain has one layer, with all moves. An MDP needs
// about as many as a state has choices: moves that are never enabled together share one.
type Layer struct {
	States dd.DD   // those that have a row
	Active []dd.DD // for each move, the states whose row it is part of
	Bare   dd.DD   // the states whose row has no move; its scale is 1
}

// UniformRate returns the rate of uniformisation, given the greatest rate of leaving a state.
func UniformRate(fastest float64) float64 {
	return cmp.Or(fastest*solve.RateMargin, 0x1p-30)
}

// Exits returns, for each layer, the weight that leads out of States.
func (s *System) Exits() []dd.DD {
	if s.Closed {
		return s.product(s.Source.Manager.Zero(), true)
	}
	return s.product(s.States.Not(), true)
}

// Rounding implements solve.Operator and solve.Stepper, for a machine that adds a row's terms one by one.
func (s *System) Rounding() float64 {
	return solve.Rounding(int(min(s.Terms, 1<<53))+2, s.Source.WeightError)
}

// Underflow bounds the absolute error that underflow causes in a residual.
func (s *System) Underflow() float64 { return (s.Terms + 4) * math.SmallestNonzeroFloat64 }

// A Storage prepares a Machine with vectors W. The system's diagrams outlive the machine.
type Storage[W any] func(ctx context.Context, system *System) (Machine[W], error)

// A Machine stores a System and vectors over its states or rows.
type Machine[W any] interface {
	solve.Operator[W]
	// Stepper returns the machine as a Stepper. rewards, which may be nil, is over rows.
	Stepper(rewards *W) solve.Stepper[W]

	// States returns a new vector with the values of a diagram.
	States(f dd.DD) W
	// Rows returns a new vector with the values of a diagram for each layer.
	Rows(layers []dd.DD) W
	// Scaled is Rows, with each row multiplied by its scale.
	Scaled(layers []dd.DD) W
	// Save gives a vector over states up, as a patch that outlives the machine.
	Save(x W) Patch
	// Restore copies some states' values from a patch that the same Storage has made.
	Restore(x W, from Patch, states dd.DD)
	// Close frees all vectors.
	Close()
}

// A Patch holds the values of some states in the form that a Storage computes with.
type Patch interface {
	// Diagram returns the values of some of those states, and 0 elsewhere.
	Diagram(states dd.DD) dd.DD
	Release()
}

// The functions below leave their temporaries in the caller's scope.

// system lays out a row for each choice.
func (g *Algebra) system(aim graph.Aim, states dd.DD, c Choices, loops bool) *System {
	zero := g.m.Zero()
	s := &System{Source: g.sys, Aim: aim, States: states, Loops: loops, Groups: zero, Focus: zero}
	addLayer := func(states dd.DD) {
		active := make([]dd.DD, len(g.sys.Moves))
		for i := range active {
			active[i] = states
		}
		s.Layers = append(s.Layers, Layer{States: states, Active: active, Bare: zero})
	}
	if g.chain {
		addLayer(c.states)
	} else {
		addLayer(zero)
	}
	for i := range g.sys.Moves {
		move := &g.sys.Moves[i]
		terms := longestRow(move)
		if g.chain {
			s.Terms += terms
			continue
		}
		s.Terms = max(s.Terms, terms)
		takers, k := g.takers(c.states, c, i), 0
		for k < len(s.Layers) && !s.Layers[k].States.And(takers).IsZero() {
			k++
		}
		if k == len(s.Layers) {
			addLayer(zero)
		}
		s.Layers[k].Active[i], s.Layers[k].States = takers, s.Layers[k].States.Or(takers)
	}
	return s
}

// perRow returns, for each layer, the sum of a function of the moves in each row.
func (s *System) perRow(f func(i int, move *symbolic.Move) dd.DD) []dd.DD {
	m := s.Source.Manager
	sums := make([]dd.DD, len(s.Layers))
	for k, layer := range s.Layers {
		scope := m.Scope()
		var terms []dd.DD
		for i, active := range layer.Active {
			if !active.IsZero() {
				terms = append(terms, f(i, &s.Source.Moves[i]).Times(active))
			}
		}
		sums[k] = scope.Keep(sum(m, terms))
		scope.Close()
	}
	return sums
}

// product returns, for each layer, the weights times a diagram over all states.
func (s *System) product(x dd.DD, loops bool) []dd.DD {
	return s.perRow(func(_ int, move *symbolic.Move) dd.DD {
		weights := move.Weights
		if !loops {
			weights = withoutLoops(move)
		}
		return x.Multiply(weights, move.Relation.Writes)
	})
}

// sum adds in pairs, which keeps the operands of most additions small.
func sum(m *dd.Manager, terms []dd.DD) dd.DD {
	switch len(terms) {
	case 0:
		return m.Zero()
	case 1:
		return terms[0]
	}
	scope := m.Scope()
	defer scope.Close()
	return scope.Keep(sum(m, terms[:len(terms)/2]).Plus(sum(m, terms[len(terms)/2:])))
}

func greatest(f dd.DD) float64 {
	values := f.Terminals()
	return values[len(values)-1]
}
