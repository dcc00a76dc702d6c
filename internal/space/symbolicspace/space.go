package symbolicspace

import (
	"context"
	"errors"
	"math/big"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/sparse"
)

// Space implements space.Space.
type Space struct {
	system
	stats space.Stats
	index *offset.Index // of all states; nil until needed
}

var _ space.Space[dd.DD, dd.DD] = (*Space)(nil)

// New returns the space of a system that has been built, which it then owns.
func New(sys *symbolic.System) *Space {
	x := &Space{system: system{sys, sys.Rewards}}
	s := &x.stats
	s.States, s.Initial, s.Transitions, s.Choices, s.Deadlocks = sys.Counts()
	if !sys.Model.Kind.Nondeterministic() {
		s.Choices = nil
	}
	return x
}

// Stats implements space.Space.
func (x *Space) Stats() space.Stats { return x.stats }

// Leaks implements space.Space. A model that does is listed.
func (*Space) Leaks(*space.Solver) bool { return false }

// Try implements space.Space.
func (x *Space) Try(ctx context.Context, steps int64, work func()) error {
	return x.try(ctx, steps, func() {
		defer x.Manager.Scope().Close()
		work()
	})
}

// Holds implements space.Space.
func (x *Space) Holds(e *model.Expr, where dd.DD) (dd.DD, error) { return x.System.Eval(e, where) }

// Eval implements space.Space.
func (x *Space) Eval(e *model.Expr, where dd.DD, id func(real.Number) float64) (dd.DD, error) {
	terminals, meaning, err := x.EvalReal(e, where)
	if err != nil {
		return terminals, err
	}
	return x.Map(terminals, where, func(terminal float64) float64 { return id(meaning(terminal)) }), nil
}

// Atom implements space.Space. The set mentions only the expression's variables, so a move that reads it stays small.
func (x *Space) Atom(e *model.Expr) (dd.DD, error) { return x.Condition(e) }

// Label implements space.Space. An imported model has no symbolic space.
func (x *Space) Label(int) dd.DD { return x.None() }

// Amounts implements space.Space.
func (x *Space) Amounts(_ *space.Solver, r *model.Rewards) (states, moves []*big.Rat, err error) {
	list := func(into *[]*big.Rat) func(*big.Rat) float64 {
		return func(amount *big.Rat) float64 {
			*into = append(*into, amount)
			return 0
		}
	}
	_, _, err = x.exactRewards(r, list(&states), list(&moves))
	return states, moves, err
}

// exactRewards is symbolic.System.Rewards, with a function of each exact amount for a terminal.
func (x *Space) exactRewards(r *model.Rewards, ofState, ofMove func(*big.Rat) float64) (state dd.DD, perMove []dd.DD, err error) {
	if _, _, err := x.Rewards(r); err != nil { // which says what is wrong with an amount
		return state, nil, err
	}
	tabulate := func(total *model.Expr, where dd.DD, terminal func(*big.Rat) float64) dd.DD {
		if total == nil || err != nil {
			return x.None()
		}
		var irrational error
		values, failure := x.Eval(total, where, func(amount real.Number) float64 {
			fraction, fault := model.Fraction(amount)
			if fault == model.NoFault {
				return terminal(fraction)
			}
			irrational = syntax.Errorf(total.Pos, "%v", fault)
			return 0
		})
		err = errors.Join(failure, irrational)
		return values
	}
	state = tabulate(r.StateTotal(), x.Reach, ofState)
	for i := 0; i < len(x.Moves) && len(r.Transitions) > 0; i++ {
		if move := x.Moves[i]; move.Loop {
			perMove = append(perMove, x.None())
		} else {
			perMove = append(perMove, tabulate(r.ActionTotal(move.Action), x.Reach.And(move.Enabled), ofMove))
		}
	}
	return state, perMove, err
}

// Numbered implements space.Space, in the order of the diagrams.
func (x *Space) Numbered() (states *explore.States, err error) {
	if x.index, err = offset.NewIndex(x.System, x.Reach); err != nil {
		return nil, err
	}
	layout := explore.NewLayout(x.Model.Vars)
	words, masks := make([]int, x.Bits), make([]uint64, x.Bits)
	for bit := range x.Bits {
		words[bit], masks[bit] = layout.Place(x.Digit(bit))
	}
	keys, key := make([]uint64, 0, x.index.Len()*layout.Width), make([]uint64, layout.Width)
	var descend func(n dd.NodeID, bit int)
	descend = func(n dd.NodeID, bit int) {
		if bit == x.Bits {
			keys = append(keys, key...)
			return
		}
		low, high := x.Manager.Cofactors(n, 2*bit)
		if low != dd.ZeroNode {
			descend(low, bit+1)
		}
		if high != dd.ZeroNode {
			key[words[bit]] ^= masks[bit]
			descend(high, bit+1)
			key[words[bit]] ^= masks[bit]
		}
	}
	descend(x.Reach.Root(), 0)
	return explore.NewStates(layout, keys), nil
}

// Flatten implements space.Space, once Numbered has been called.
func (x *Space) Flatten(n dd.DD) []float64 { return x.index.Vector(n) }

// Matrix implements space.Space, once Numbered has been called.
func (x *Space) Matrix(s *space.Solver) (*sparse.Matrix, error) {
	return x.index.Extract(s.Context, x.System, x.Reach)
}
