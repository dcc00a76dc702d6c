package mtbdd

import (
	"context"
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/symbolic"
)

// A System describes, by diagrams, the map that a Machine applies. The value of a state is the
// best of its rows, and the value of a row for a vector x is
//
//	its right-hand side + Scale * (the weights of its moves) x + Stay * x
//
// Weights that lead out of States do not count.
type System struct {
	Source *symbolic.System
	Aim    graph.Aim
	States dd.DD
	Layers []Layer
	Loops  bool  // the weights from a state to itself count
	Stay   dd.DD // zero, except for a Stepper; it belongs to the rows of the first layer
	// Groups numbers, from 1, the sets of states that share the best of all their rows, and is 0
	// elsewhere. Only a state in a group may have no row.
	Groups dd.DD
	Terms  int // bounds the number of weights in a row

	Stepping bool // the machine serves as a Stepper, to which the rest belongs
	Focus    dd.DD
	Rate     float64
}

// A Layer is at most one row for each state. A chain has one layer, with all moves. An MDP needs
// about as many as a state has choices: moves that are never enabled together share one.
type Layer struct {
	States dd.DD   // those that have a row
	Active []dd.DD // for each move, the states whose row it is part of
	Scale  dd.DD
}

// Widen moves a residual to one side, far enough to cover the rounding of a sum
// whose terms have absolute values that add up to size.
func (s *System) Widen(side float64) func(residual, size float64) float64 {
	relative, absolute := solve.Rounding(s.Terms+2), float64(s.Terms+4)*math.SmallestNonzeroFloat64
	return func(residual, size float64) float64 { return residual + side*(relative*size+absolute) }
}

// A Storage prepares a Machine with vectors W. The system's diagrams outlive the machine.
type Storage[W any] func(ctx context.Context, system *System) (Machine[W], error)

// A Machine stores a System and vectors over its states or rows.
type Machine[W any] interface {
	solve.Operator[W]
	// Stepper returns the machine as a Stepper. rewards, which may be nil, is over rows.
	Stepper(rewards *W) solve.Stepper[W]

	// States returns a new vector with the values of a diagram.
	States(f dd.DD) W
	// Rows returns a vector, not to be changed or freed, with the values of a diagram for each layer.
	Rows(layers []dd.DD) W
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

// system lays out a row for each choice. Its scales are still to be set.
func (g *Algebra) system(aim graph.Aim, states dd.DD, c Choices, loops bool) *System {
	zero := g.m.Zero()
	s := &System{Source: g.sys, Aim: aim, States: states, Loops: loops, Stay: zero, Groups: zero, Focus: zero}
	addLayer := func(states dd.DD) {
		active := make([]dd.DD, len(g.sys.Moves))
		for i := range active {
			active[i] = states
		}
		s.Layers = append(s.Layers, Layer{States: states, Active: active, Scale: zero})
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

// normalise sets the scales so that each row sums to 1, if the weights out of States are counted.
func (s *System) normalise() {
	one := s.Source.Manager.One()
	for k, total := range s.product(one, s.Loops) {
		s.Layers[k].Scale = s.Layers[k].States.Divide(total)
	}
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
