// Package quantity reduces the probabilities and expected rewards of the logics to graph
// analyses and equation systems. It is written once, for every model type and every engine.
//
// A query takes two steps. Classify finds the states whose value needs no numbers, on any set
// algebra. Compute has an engine solve for the others; they are positive, so that a relative
// error can be proved.
package quantity

import (
	"math"

	"github.com/refract-mc/refract/internal/graph"
)

// Kind says what a Query measures.
type Kind uint8

// The kinds.
const (
	// Until is the probability of staying in Safe until Goal is reached, at a time from Low to High.
	// It also expresses X, with Low = High = 1, and an instantaneous reward, with Inputs.Final.
	Until      Kind = iota
	Reach           // the reward until Goal is reached
	Cumulative      // the reward until the time High
	Total           // the reward for ever
	LongRun         // the reward per step or unit of time
)

// Query is a question about each state, in terms of sets of states S and of choices C.
type Query[S, C any] struct {
	Kind       Kind
	Aim        graph.Aim
	Safe, Goal S
	Low, High  float64
	Continuous bool // Low and High are times, not steps
	// Complement asks for one minus the probability. It is solved for directly:
	// subtracting would lose the digits of a small result.
	Complement bool

	Earning     C    // the choices with a positive reward
	Irreducible bool // the model is known to be a chain in which all states reach each other
}

// Unbounded reports whether the query puts no limit on time. Only then are its Classes complete.
func (q *Query[S, C]) Unbounded() bool {
	return q.Kind != Cumulative && (q.Kind != Until || q.Low == 0 && math.IsInf(q.High, 1))
}

// valueAim is the aim for the value asked for, while Aim is that for the probability of Until.
func (q *Query[S, C]) valueAim() graph.Aim {
	if q.Complement {
		return q.Aim.Opposite()
	}
	return q.Aim
}

// Classes divides the states by their values. Those in none of the sets have the value 0.
type Classes[S any] struct {
	Unknown, One, Infinite S
}

// Movers returns the states whose transitions a query can depend on.
func Movers[S, C any](g graph.Algebra[S, C], q *Query[S, C]) S {
	switch {
	case q.Kind == Until && q.Low > 0:
		return q.Safe
	case q.Kind == Until:
		return g.Diff(q.Safe, q.Goal)
	case q.Kind == Reach:
		return g.Diff(g.Universe(), q.Goal)
	}
	return g.Universe()
}
