package explicit

import (
	"cmp"
	"context"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/sparse"
)

// Visitor sees a state with its values, which last only for the call. It serves one goroutine.
type Visitor func(number uint32, state model.State) error

// StateError is the error of a Visitor.
type StateError struct {
	State uint32
	Err   error
}

func (e *StateError) Error() string { return e.Err.Error() }
func (e *StateError) Unwrap() error { return e.Err }

// visitedWords is the number of words of a set in one task. So tasks may add their states to one set.
const visitedWords = 64

// Visit shows some states to visitors, on all cores. The first state's error comes as a *StateError.
func (m *Model) Visit(ctx context.Context, states sparse.Bits, newVisitor func() Visitor) error {
	visitors, failures := make([]Visitor, kernel.Workers()), make([]error, (len(states)+visitedWords-1)/visitedWords)
	kernel.Tasks(len(failures), func(worker, task int) {
		if failures[task] = context.Cause(ctx); failures[task] != nil {
			return
		}
		var state model.State
		first := task * visitedWords
		for i := range states[first:min(len(states), first+visitedWords)].All() {
			if visitors[worker] == nil {
				visitors[worker] = newVisitor()
			}
			s := uint32(64*first) + i
			state = m.States.At(s, state)
			if err := visitors[worker](s, state); err != nil {
				failures[task] = &StateError{s, err}
				return
			}
		}
	})
	return cmp.Or(failures...)
}
