// Package modules runs a PRISM model for an audit.
//
// The subsystems are the modules, and a module's log lists the actions in which it took
// part. Unlabelled commands are silent steps. Probabilities and rates matter only in being
// zero or not. A model has no notion of an end, so every finite path is a complete run.
//
// Hiding a module takes it out of its synchronisations, which can only allow more. That
// is not possible while a remaining module reads what it writes; then it stays, unobserved.
package modules

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/tool/audit"
	"github.com/refract-mc/refract/internal/tool/audit/intern"
)

// MaxInitial is the most initial states that a model may have.
const MaxInitial = 1 << 20

// maxValues bounds the variables of all stored states together, at a gigabyte.
const maxValues = 1 << 27

// System is a PRISM model as an audit.System, for one goroutine.
type System struct {
	model    *model.Model
	alphabet audit.Alphabet // an event and its label have the same index
	sharing  sharing
	leaders  []audit.Set // for each action, its modules if they commute with all others
	views    map[audit.Set]*view

	// A state is the set of modules that have not been removed, then the variables.
	states  *intern.Table[int64]
	steps   [][]audit.Step // by state; nil until they are asked for
	initial []audit.State
	scratch []int64
}

// New prepares a model for auditing.
func New(m *model.Model) (*System, error) {
	if m.Kind == model.PTA {
		return nil, errors.New("a timed automaton cannot be audited, since logs hold no times")
	}
	if len(m.Modules) > audit.MaxSubsystems {
		return nil, fmt.Errorf("the model has %d modules, and an audit takes at most %d", len(m.Modules), audit.MaxSubsystems)
	}
	s := &System{model: m, alphabet: alphabetOf(m), sharing: sharingOf(m), views: map[audit.Set]*view{}, states: intern.New[int64](1 + len(m.Vars))}
	s.leaders = s.sharing.leaders(&s.alphabet)
	for values, err := range explore.New(m, explore.Options{}).Initial() {
		if err != nil {
			return nil, err
		}
		if len(s.initial) == MaxInitial || s.full() {
			return nil, fmt.Errorf("the model has more initial states than the %d that an audit takes", len(s.initial))
		}
		s.initial = append(s.initial, s.state(s.alphabet.Everyone(), values))
	}
	if len(s.initial) == 0 {
		return nil, errors.New("the model has no initial state")
	}
	return s, nil
}

func alphabetOf(m *model.Model) audit.Alphabet {
	alphabet := audit.Alphabet{Subsystems: m.Modules, Actions: m.Actions}
	actions := map[string]audit.Action{"": audit.Silent}
	for i, name := range m.Actions {
		actions[name] = audit.Action(i)
	}
	for _, event := range m.Events {
		label := audit.Label{Action: actions[event.Action]}
		for _, part := range event.Parts {
			label.Actors |= audit.Only(part.Module)
		}
		alphabet.Labels = append(alphabet.Labels, label)
	}
	return alphabet
}

func (s *System) state(kept audit.Set, values model.State) audit.State {
	s.scratch = append(append(s.scratch[:0], int64(kept)), values...)
	id, fresh := s.states.Add(s.scratch)
	if fresh {
		s.steps = append(s.steps, nil)
	}
	return audit.State(id)
}

func (s *System) decode(state audit.State) (kept audit.Set, values model.State) {
	vector := s.states.At(uint32(state))
	return audit.Set(vector[0]), vector[1:]
}

func (s *System) full() bool { return s.states.Len()*(1+len(s.model.Vars)) > maxValues }

// Alphabet returns the modules and the actions.
func (s *System) Alphabet() *audit.Alphabet { return &s.alphabet }

// Initial returns the initial states.
func (s *System) Initial() []audit.State { return s.initial }

// Final returns true: a run may stop anywhere.
func (s *System) Final(audit.State) bool { return true }

// Needs returns no one, for the same reason.
func (s *System) Needs(audit.State) audit.Set { return 0 }

// Balanced returns true: counting tells nothing about runs that may stop anywhere.
func (s *System) Balanced([]audit.Log) bool { return true }

// LoopDepth returns zeros, since the states themselves bound the unobserved steps.
func (s *System) LoopDepth() (starts, spawns int) { return 0, 0 }

// Leads returns the modules of an action if they share no variable with any other.
func (s *System) Leads(_ audit.State, group audit.Set, next audit.Action) audit.Set {
	if s.leaders[next]&group == 0 {
		return 0
	}
	return s.leaders[next]
}

// Steps returns a step for each branch of each move.
func (s *System) Steps(state audit.State) ([]audit.Step, error) {
	if s.steps[state] != nil {
		return s.steps[state], nil
	}
	if s.full() {
		return nil, audit.ErrLimit
	}
	kept, values := s.decode(state)
	steps := []audit.Step{}
	for _, event := range s.view(kept).events {
		moves, err := event.Moves(values)
		// With modules removed, a fault may lie in a move that they would have blocked.
		if err != nil && kept == s.alphabet.Everyone() {
			return nil, err
		}
		for _, move := range moves {
			for _, branch := range move.Branches {
				steps = append(steps, audit.Step{Label: event.label, Next: s.state(kept, branch.Next)})
			}
		}
	}
	slices.SortFunc(steps, func(a, b audit.Step) int { return cmp.Or(cmp.Compare(a.Label, b.Label), cmp.Compare(a.Next, b.Next)) })
	steps = slices.Compact(steps)
	s.steps[state] = steps
	return steps, nil
}

// Hide removes those of the hidden modules on whose variables the others do not depend.
func (s *System) Hide(state audit.State, hidden audit.Set) audit.State {
	before, values := s.decode(state)
	kept := s.sharing.withSources(before &^ hidden)
	if kept == before {
		return state
	}
	values = slices.Clone(values)
	for _, v := range s.view(kept).unused {
		values[v] = 0
	}
	return s.state(kept, values)
}

// Sample returns the labels of a random path with size labelled steps, or with fewer
// if it comes to where it finds no more. Each step of a state is equally likely.
func (s *System) Sample(random *rand.Rand, size, _, _ int) ([]uint32, error) {
	const patience = 10_000 // silent steps in a row
	var run []uint32
	state := s.initial[random.IntN(len(s.initial))]
	for silence := 0; len(run) < size && silence < patience; silence++ {
		steps, err := s.Steps(state)
		if len(steps) == 0 {
			return run, err
		}
		step := steps[random.IntN(len(steps))]
		if state = step.Next; s.alphabet.Labels[step.Label].Action != audit.Silent {
			run, silence = append(run, step.Label), 0
		}
	}
	return run, nil
}
