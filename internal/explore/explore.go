// Package explore computes the moves of one state at a time, without a state space.
//
// The logic is written once, over an arithmetic: Explorer has floating-point weights and
// Exact has rationals. Expressions are compiled, the commands of a large module are indexed
// by the variable that tells them apart best, and an Explorer reuses its buffers, so a step
// allocates nothing.
//
// Weights are as the model writes them: those of a DTMC still have to be divided by their sum
// over all moves. A fault in a guard always counts. A fault in a weight counts where the command
// is part of a move, and one in an update where, besides, its branch has a weight other than zero.
package explore

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/model"
)

// Options say how strictly probabilities are checked.
type Options struct {
	NoProbChecks bool    // the probabilities of a command need not sum to 1
	SumRoundOff  float64 // how far from 1 they may sum; 1e-5 if zero
}

// Of explores a model with weights of type W. It serves one goroutine.
type Of[W any] struct {
	model      *model.Model
	options    Options
	arithmetic arithmetic[W]
	events     []event[W]
	rewards    map[*model.Rewards]*rewards[W]

	// The buffers behind the result of Moves.
	moves    []Move[W]
	branches []Branch[W]
	values   []int64
}

// Explorer explores a model in floating point.
type Explorer = Of[float64]

// Exact explores a model in rationals. The weights it returns may be shared: do not change them.
type Exact = Of[*big.Rat]

// Move is one enabled command from each part of an event. In an MDP it is one choice.
type Move[W any] struct {
	Event    int // index into Model.Events
	Action   string
	Branches []Branch[W] // at least one; several may lead to the same state
}

// Branch is one outcome of a move.
type Branch[W any] struct {
	Weight W // positive
	Next   model.State
}

// New returns an explorer that computes in floating point.
func New(m *model.Model, options Options) *Explorer {
	return newOf[float64](m, options, &floats{model.NewCompiler(m.Vars)})
}

// NewExact returns an explorer that computes in rationals.
func NewExact(m *model.Model, options Options) *Exact {
	return newOf[*big.Rat](m, options, &rationals{model.NewCompiler(m.Vars)})
}

func newOf[W any](m *model.Model, options Options, arithmetic arithmetic[W]) *Of[W] {
	options.SumRoundOff = cmp.Or(options.SumRoundOff, 1e-5)
	x := &Of[W]{model: m, options: options, arithmetic: arithmetic, rewards: map[*model.Rewards]*rewards[W]{}}
	x.compileEvents()
	return x
}

// Moves returns the moves of a state, in the order of the events; none for a deadlock. The result is
// valid until the next call, so s must not be a part of the last one. The error is as for Fault.
func (x *Of[W]) Moves(s model.State) ([]Move[W], error) {
	x.moves, x.branches, x.values = x.moves[:0], x.branches[:0], x.values[:0]
	for i := range x.events {
		e := &x.events[i]
		enabled, err := x.enable(e, s)
		if err != nil {
			return nil, err
		}
		if !enabled {
			continue
		}
		for _, p := range e.parts {
			for _, c := range p.enabled {
				if err := x.evaluate(c, s); err != nil {
					return nil, err
				}
			}
		}
		x.chooseCommands(i, 0, s)
	}
	return x.moves, nil
}

// Fault returns the first fault of a state's moves as a *syntax.Error that shows the state, or nil.
func (x *Of[W]) Fault(s model.State) error {
	_, err := x.Moves(s)
	return err
}

// enable finds the enabled commands of the parts of e, and reports whether each part has one.
func (x *Of[W]) enable(e *event[W], s model.State) (bool, error) {
	enabled := true
	for _, p := range e.parts {
		if !enabled && !p.mayFault {
			continue
		}
		if err := x.enablePart(p, s); err != nil {
			return false, err
		}
		enabled = enabled && len(p.enabled) > 0
	}
	return enabled, nil
}

func (x *Of[W]) enablePart(p *part[W], s model.State) error {
	p.enabled = p.enabled[:0]
	for _, c := range p.candidates(s) {
		holds, fault := c.guard(s)
		if fault != model.NoFault {
			return x.explain(c.source.Guard, s)
		}
		if holds != 0 {
			p.enabled = append(p.enabled, c)
		}
	}
	return nil
}

// chooseCommands adds a move for each way to choose a command from the parts from index on.
func (x *Of[W]) chooseCommands(event, index int, s model.State) {
	parts := x.events[event].parts
	if index < len(parts) {
		for _, parts[index].chosen = range parts[index].enabled {
			x.chooseCommands(event, index+1, s)
		}
		return
	}
	first := len(x.branches)
	var none W
	x.chooseBranches(parts, 0, none, s)
	if len(x.branches) > first {
		x.moves = append(x.moves, Move[W]{event, x.model.Events[event].Action, slices.Clip(x.branches[first:])})
	}
}

// chooseBranches adds a branch for each way to choose an outcome of the chosen
// commands of the parts from index on. weight is the product for the parts before.
func (x *Of[W]) chooseBranches(parts []*part[W], index int, weight W, s model.State) {
	if index < len(parts) {
		p := parts[index]
		for _, p.outcome = range p.chosen.outcomes {
			product := p.outcome.weight
			if index > 0 {
				product = x.arithmetic.Multiply(weight, product)
			}
			x.chooseBranches(parts, index+1, product, s)
		}
		return
	}
	x.values = append(x.values, s...)
	next := model.State(slices.Clip(x.values[len(x.values)-len(s):]))
	for _, p := range parts {
		for _, a := range p.outcome.assigns {
			next[a.variable] = a.value
		}
	}
	x.branches = append(x.branches, Branch[W]{weight, next})
}
