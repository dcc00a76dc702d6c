// Package symbolicspace is the space whose sets and functions are decision diagrams.
//
// A request goes down one pipeline (measure.go): graph analysis and slicing on diagrams, as far as
// their budgets go, then the planner's stages (task.go), in which the diagrams may become arrays.
//
// Its methods follow the rules of package dd: results belong to the innermost scope, and aborts unwind to Try.
package symbolicspace

import (
	"context"
	"errors"
	"math/big"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/symbolic"
)

// system implements space.System.
type system struct {
	*symbolic.System
	rewards func(*model.Rewards) (state dd.DD, perMove []dd.DD, err error)
}

func (x *system) All() dd.DD                 { return x.Reach }
func (x *system) None() dd.DD                { return x.Manager.Zero() }
func (x *system) Initial() dd.DD             { return x.Init }
func (x *system) Deadlocks() dd.DD           { return x.System.Deadlocks }
func (*system) And(a, b dd.DD) dd.DD         { return a.And(b) }
func (*system) Or(a, b dd.DD) dd.DD          { return a.Or(b) }
func (*system) Diff(a, b dd.DD) dd.DD        { return a.Diff(b) }
func (*system) IsEmpty(a dd.DD) bool         { return a.IsZero() }
func (*system) Equal(a, b dd.DD) bool        { return a.Equal(b) }
func (x *system) List(a dd.DD) []model.State { return x.States(a) }
func (x *system) Scope() space.Scope[dd.DD]  { return x.Manager.Scope() }

func (x *system) Has(a dd.DD, state model.State) bool   { return x.ValueAt(a, state) != 0 }
func (x *system) At(n dd.DD, state model.State) float64 { return x.ValueAt(n, state) }

func (x *system) Path(from, to, within dd.DD) []explore.Arrival {
	return x.System.Path(from, to, within)
}

func (x *system) Constant(value float64, where dd.DD) dd.DD {
	return where.Times(x.Manager.Constant(value))
}

func (x *system) Tabulate(where dd.DD, f func(model.State) float64) dd.DD {
	states := x.States(where)
	return x.Vector(states, func(i int) float64 { return f(states[i]) })
}

func (x *system) Map(n, where dd.DD, f func(float64) float64) dd.DD {
	known := map[float64]float64{}
	defer func() { known, f = nil, nil }() // the manager keeps the operator
	n = n.Times(where)
	zeros := where.Diff(n.NonZero())
	mapped := n.Map(x.Manager.Unary(func(value float64) float64 {
		result, ok := known[value]
		if !ok && value != 0 {
			result = f(value)
			known[value] = result
		}
		return result
	}))
	if zeros.IsZero() {
		return mapped
	}
	return mapped.Plus(x.Constant(f(0), zeros))
}

func (x *system) Zip(a, b dd.DD, f func(x, y float64) float64) dd.DD {
	known := map[[2]float64]float64{}
	defer func() { known, f = nil, nil }()
	return a.Apply(x.Manager.Binary(func(x, y float64) float64 {
		result, ok := known[[2]float64{x, y}]
		if !ok && x != 0 && y != 0 {
			result = f(x, y)
			known[[2]float64{x, y}] = result
		}
		return result
	}, dd.ZeroAbsorbs), b)
}

func (*system) Join(a, b dd.DD) dd.DD { return a.Plus(b) }
func (*system) Support(n dd.DD) dd.DD { return n.NonZero() }

func (*system) Values(n dd.DD) []float64 {
	values := n.Terminals()
	if values[0] == 0 {
		return values[1:]
	}
	return values
}

// Counts passes the number of assignments that lead to each node down the diagram, level by level.
func (x *system) Counts(n dd.DD) []*big.Int {
	m := x.Manager
	bit := func(node dd.NodeID) int { return min(m.Level(node)/2, x.Bits) }
	paths, byBit := map[dd.NodeID]*big.Int{}, make([][]dd.NodeID, x.Bits+1)
	arrive := func(node dd.NodeID, count *big.Int, from int) {
		if paths[node] == nil {
			paths[node], byBit[bit(node)] = new(big.Int), append(byBit[bit(node)], node)
		}
		paths[node].Add(paths[node], new(big.Int).Lsh(count, uint(bit(node)-from)))
	}
	arrive(n.Root(), big.NewInt(1), 0)
	for level := range x.Bits {
		for _, node := range byBit[level] {
			low, high := m.Children(node)
			arrive(low, paths[node], level+1)
			arrive(high, paths[node], level+1)
		}
	}
	byValue := map[float64]*big.Int{}
	for _, terminal := range byBit[x.Bits] {
		byValue[m.Terminal(terminal)] = paths[terminal]
	}
	var counts []*big.Int
	for _, value := range x.Values(n) {
		counts = append(counts, byValue[value])
	}
	return counts
}

// try is dd.Manager.Try, for which running out of memory is one way to exceed a budget.
func (x *system) try(ctx context.Context, steps int64, work func()) error {
	err := x.Manager.Try(ctx, steps, work)
	if _, full := errors.AsType[*dd.MemoryError](err); steps != 0 && (full || errors.Is(err, dd.ErrBudget)) {
		return space.ErrBudget
	}
	return err
}

// within runs work on diagrams, and reports whether it ended within some steps, and within memory.
func (x *system) within(s *space.Solver, steps int64, work func()) (bool, error) {
	err := x.try(s.Context, steps, work)
	if errors.Is(err, space.ErrBudget) {
		return false, nil
	}
	return err == nil, err
}

// size estimates that of so many states, of which so many are active.
func (x *system) size(states, active float64) plan.Size {
	all, _, transitions, choices, _ := x.System.Counts()
	share := active / space.Approximate(all)
	return plan.Size{States: states, Rows: share * space.Approximate(choices), Entries: share * space.Approximate(transitions)}
}

func (x *system) freeBytes(s *space.Solver) int64 { return s.MaxMemory - x.Manager.Stats().Bytes }

// searchSteps returns the budget of a graph analysis.
func (x *system) searchSteps(s *space.Solver) int64 {
	all, _, _, _, _ := x.System.Counts()
	return plan.SearchSteps(x.size(space.Approximate(all), space.Approximate(all)), x.freeBytes(s), s.Settings)
}
