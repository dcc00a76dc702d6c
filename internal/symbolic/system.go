// Package symbolic turns a model into decision diagrams.
//
// A variable is encoded in binary, most significant bit first, as its distance from its lower
// bound. State bit i has the row level 2i and the column level 2i+1. The order of the variables is
// chosen by racing a few candidates (race.go), so only Decode and Encode know which bit is whose.
//
// No wide range is enumerated. Piecewise linear integer arithmetic becomes constraints that are
// built like adders (linear.go, constraint.go). Anything else is tabulated (translate.go), over the
// whole range of a narrow variable and over the values reached so far of a wide one (domain.go).
// Each expression comes with the set of states in which it fails, and only a reachable failure is
// an error (fault.go).
//
// The transition relation is never put together. Each Move mentions only the variables that it
// reads or writes, and leaves the others as they are.
//
// Lump (lump.go) computes a bisimulation quotient on the same diagrams, and FromRows (rows.go)
// makes a System of explicit rows.
//
// Unless stated otherwise, methods follow the rules of package dd: they borrow their arguments,
// their results belong to the innermost open scope, and they abort to the innermost Try.
package symbolic

import (
	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
)

// System is a model as diagrams. It owns the diagrams in its fields.
type System struct {
	Manager *dd.Manager
	Model   *model.Model
	Bits    int   // the number of state bits
	Rows    dd.DD // the cube of the row levels

	Init      dd.DD
	Reach     dd.DD
	Deadlocks dd.DD // the reachable states that the model gives no move

	// Moves are not restricted to Reach, which would spoil their locality, and mean nothing outside it.
	// In a chain, a state's row is the sum of all their weights; the probabilities of a DTMC are that
	// row divided by its sum. In an MDP, each move that is enabled in a state is one choice.
	Moves []Move
	// WeightError bounds the relative distance of each move's weights from the true ones.
	WeightError float64
	// Improper says that, under Options.NoProbChecks, the probabilities of a command that a reachable
	// state takes are further from 1 than SumRoundOff. The diagrams then are not the model as written.
	Improper bool

	*toolkit
	encoding  *encoding
	relations []dd.Relation // the union of the moves, divided as suits reachability
	counts    *counts       // nil until asked for
	held      holder
}

// Move is a weighted relation on states.
type Move struct {
	Action   string
	Loop     bool        // this is the self-loop of the deadlocks
	Weights  dd.DD       // over row levels and the column levels of the written bits
	Relation dd.Relation // where Weights is not zero
	Enabled  dd.DD       // the rows of Relation

	writes varSet
}

// Decode returns the state that has the given values for the state bits.
func (s *System) Decode(bits []bool) model.State { return s.encoding.decode(bits) }

// Encode returns the state bits of a state, whose values must be in range.
func (s *System) Encode(state model.State) []bool { return s.encoding.encode(state) }

// Digit says what a state bit stands for: where it is set, the variable is greater by weight.
func (s *System) Digit(bit int) (variable int, weight int64) {
	d := s.encoding.digits[bit]
	return d.variable, d.weight
}

// Close releases the system's diagrams, and reports any reference that is still held after that.
func (s *System) Close() error {
	s.held.release()
	return s.Manager.CheckLeaks()
}

// holder keeps diagrams beyond the scope that made them.
type holder []dd.DD

func (h *holder) hold(f dd.DD) dd.DD {
	f = f.Ref()
	*h = append(*h, f)
	return f
}

func (h *holder) release() {
	for _, f := range *h {
		f.Deref()
	}
	*h = nil
}

func (h *holder) holdRelation(r dd.Relation) dd.Relation {
	return dd.Relation{Pairs: h.hold(r.Pairs), Writes: h.hold(r.Writes)}
}
