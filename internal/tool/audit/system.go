// Package audit decides whether the logs of a distributed system fit its model.
//
// There is one log for each subsystem or group of subsystems. The logs share no
// clock, and any of them may have been cut short. The model is a System: a labelled
// transition system that is explored on demand. The packages interaction and modules
// provide one for sequence diagrams and one for PRISM models.
//
// Everything is done by one search, whose nodes pair a state with a cut, that is, a
// position in each log. A step is allowed if it is the next entry of every log that
// it belongs to. The methods differ only in the rules for logs that have ended, and a
// local analysis is the same search over one log with everything else hidden.
//
// Three things keep the search near linear. Nodes are remembered. Where the system
// can tell that a log's next entry commutes with all that might precede it, no other
// step is tried. And local analyses keep their answers from node to node, and start
// only when the search has begun to waste work.
package audit

import (
	"errors"
	"iter"
	"math/bits"
)

// MaxSubsystems is the most lifelines or modules that a model may have.
const MaxSubsystems = 64

// Set is a set of subsystems or of logs, by index.
type Set uint64

// Only returns the set that holds just i.
func Only(i int) Set { return 1 << i }

// Has reports whether i is in the set.
func (s Set) Has(i int) bool { return s&Only(i) != 0 }

// Len returns the number of elements.
func (s Set) Len() int { return bits.OnesCount64(uint64(s)) }

// First returns the least element of a set that is not empty.
func (s Set) First() int { return bits.TrailingZeros64(uint64(s)) }

// All yields the elements in ascending order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := s; rest != 0 && yield(rest.First()); rest &= rest - 1 {
		}
	}
}

// Action is what a log records: an index into Alphabet.Actions, or one of the constants.
type Action int32

// The actions that have no name.
const (
	Silent    Action = -1 - iota // of a step that no log records
	Unknown                      // of a log entry that is nowhere in the model
	AnyAction                    // asks System.Leads about whatever a subsystem does next
)

// Label says what happens in a step and who takes part.
type Label struct {
	Action    Action
	Actors    Set
	Receivers Set // where a message that this step sends may go
}

// Alphabet holds the names that a model and its logs share.
type Alphabet struct {
	Subsystems []string
	Actions    []string
	Labels     []Label

	// Directed says that the subsystems are lifelines and an action is spelled a!m or
	// a?m. Otherwise they are modules, which synchronise on an action's bare name.
	Directed bool
}

// State is a state of a System. Equal states have equal numbers.
type State uint32

// Step is a transition.
type Step struct {
	Label   uint32 // index into Alphabet.Labels
	Next    State
	Size    uint32 // of Next; the search prefers small states, which have little pending
	Crowded bool   // Next is much larger than the model

	Starts  uint8 // how many loop iterations begin with this step
	Spawns  uint8 // how many of those may overlap with later ones, and so pile up
	Started Set   // the subsystems that may act in the rest of the innermost of them
}

// System is a model seen as a transition system.
type System interface {
	Alphabet() *Alphabet
	Initial() []State

	// Steps returns the transitions of a state. The caller must not change them.
	Steps(State) ([]Step, error)

	// Final reports whether a complete run may end in a state.
	Final(State) bool

	// Needs returns subsystems that act in every complete run from a state.
	Needs(State) Set

	// Balanced returns false only if no complete run has each action as often as the
	// logs do. It refutes by counting what a search would take long to.
	Balanced([]Log) bool

	// Hide returns a state that allows the other subsystems at least what the given
	// state allows them, and knows as little as it can about the hidden ones.
	Hide(s State, hidden Set) State

	// Leads returns a set of subsystems whose steps may be taken before all others.
	// That is: take any complete run from s in which the given action is the next one
	// of the group and of all the returned subsystems. Then the first step in which
	// one of the latter takes part can be moved to the front. The result may always be
	// empty. With AnyAction, the group must be one of the subsystems that s needs.
	Leads(s State, group Set, next Action) Set

	// LoopDepth bounds the Starts and the Spawns of any step, and likewise the number
	// of iterations that any one action lies in.
	LoopDepth() (starts, spawns int)
}

// ErrLimit says that a search or a System has grown too large. It makes the verdict Inconc.
var ErrLimit = errors.New("the search reached its limit")
