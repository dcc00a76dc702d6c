package explicitspace

import (
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/sparse"
)

func (x *system) All() sparse.Bits                  { return x.all }
func (x *system) None() sparse.Bits                 { return sparse.NewBits(x.Len()) }
func (x *system) Initial() sparse.Bits              { return x.Model.Initial }
func (x *system) Deadlocks() sparse.Bits            { return x.Model.Deadlocks }
func (x *system) And(a, b sparse.Bits) sparse.Bits  { return x.graph.And(a, b) }
func (x *system) Or(a, b sparse.Bits) sparse.Bits   { return x.graph.Or(a, b) }
func (x *system) Diff(a, b sparse.Bits) sparse.Bits { return x.graph.Diff(a, b) }
func (x *system) IsEmpty(a sparse.Bits) bool        { return x.graph.IsEmpty(a) }
func (*system) Equal(a, b sparse.Bits) bool         { return slices.Equal(a, b) }
func (*system) Count(a sparse.Bits) *big.Int        { return big.NewInt(int64(a.Count())) }
func (x *system) Scope() space.Scope[sparse.Bits]   { return scope{x.attempt} }

// scope owns nothing, but a loop that prunes it is a place to notice a cancellation.
type scope struct{ *attempt }

func (s scope) Prune(...sparse.Bits)           { s.spend(0) }
func (scope) Keep(set sparse.Bits) sparse.Bits { return set }
func (scope) Close()                           {}

func (x *system) Has(a sparse.Bits, state model.State) bool {
	s, found := x.indexed().Number(state)
	return found && a.Has(s)
}

func (x *system) Singleton(state model.State) sparse.Bits {
	set := x.None()
	if s, found := x.indexed().Number(state); found {
		set.Add(s)
	}
	return set
}

// least returns the first of some states in PRISM's order.
func (x *system) least(numbers []uint32) uint32 {
	states := x.valuations()
	return slices.MinFunc(numbers, func(s, t uint32) int { return slices.Compare(states.Key(s), states.Key(t)) })
}

func (x *system) First(a sparse.Bits) model.State {
	return x.valuations().At(x.least(a.List()), nil)
}

func (x *system) List(a sparse.Bits) (list []model.State) {
	states := x.valuations().Pick(a.List())
	for _, s := range states.Order() {
		list = append(list, states.At(s, nil))
	}
	return list
}

func (x *system) successors(s uint32) []uint32 {
	from, to := x.Entries(s)
	return x.Cols[from:to]
}

func (x *system) Pre(a sparse.Bits) sparse.Bits {
	return sparse.Filter(x.all, func(s uint32) bool { return slices.ContainsFunc(x.successors(s), a.Has) })
}

func (x *system) Post(a sparse.Bits) sparse.Bits {
	post := x.None()
	for s := range a.All() {
		for _, t := range x.successors(s) {
			post.Add(t)
		}
	}
	return post
}

func (x *system) Forward(from, within sparse.Bits) sparse.Bits {
	x.attempt.spend(len(x.Cols))
	return x.graph.Forward(from, within)
}

func (x *system) Backward(to, within sparse.Bits) sparse.Bits {
	x.attempt.spend(len(x.Cols))
	return x.graph.Backward(to, x.graph.Choices(within))
}

// predecessor returns the first action by which one of some states leads to another, and the first state that it does so from.
func (x *system) predecessor(state uint32, among []uint32) (previous uint32, action string) {
	first, sources := uint32(len(x.Names)), []uint32(nil)
	for _, s := range among {
		for row, end := x.RowsOf(s); row < end; row++ {
			if move := x.Moves[row]; move < first && slices.Contains(x.Successors(row), state) {
				first, sources = move, []uint32{s}
			} else if move == first && slices.Contains(x.Successors(row), state) {
				sources = append(sources, s)
			}
		}
	}
	return x.least(sources), x.Names[first]
}

func (x *system) Action(from sparse.Bits, to model.State) string {
	_, action := x.predecessor(x.Singleton(to).First(), from.List())
	return action
}

// Path ends in the first of the nearest states.
func (x *system) Path(from, to, within sparse.Bits) []explore.Arrival {
	x.attempt.spend(len(x.Cols))
	reached, ends := x.graph.Layers(from, within, x.all, to)
	layer := func(depth int) []uint32 { return slices.Clone(reached[ends[depth]:ends[depth+1]]) }
	depth := len(ends) - 2
	hits := slices.DeleteFunc(layer(depth), func(s uint32) bool { return !to.Has(s) })
	if len(hits) == 0 {
		return nil
	}
	path, here := make([]explore.Arrival, depth+1), x.least(hits)
	for ; depth > 0; depth-- {
		path[depth].State = x.valuations().At(here, nil)
		here, path[depth].Action = x.predecessor(here, slices.DeleteFunc(layer(depth-1), func(s uint32) bool { return !within.Has(s) }))
	}
	path[0].State = x.valuations().At(here, nil)
	return path
}
