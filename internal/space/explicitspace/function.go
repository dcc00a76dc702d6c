package explicitspace

import (
	"math"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/sparse"
)

// Function lists the states of its domain, in ascending order, and its values in them.
type Function struct {
	states []uint32
	values []float64
}

func tabulate(where sparse.Bits, value func(s uint32) float64) Function {
	n := Function{states: where.List()}
	n.values = make([]float64, len(n.states))
	for i, s := range n.states {
		n.values[i] = value(s)
	}
	return n
}

// reader returns a function's values in states that are asked for in ascending order.
func (n Function) reader() func(s uint32) float64 {
	i := 0
	return func(s uint32) float64 {
		for i < len(n.states) && n.states[i] < s {
			i++
		}
		if i < len(n.states) && n.states[i] == s {
			return n.values[i]
		}
		return 0
	}
}

func (*system) Constant(value float64, where sparse.Bits) Function {
	return tabulate(where, func(uint32) float64 { return value })
}

func (x *system) Tabulate(where sparse.Bits, f func(model.State) float64) Function {
	var state model.State
	return tabulate(where, func(s uint32) float64 {
		state = x.valuations().At(s, state)
		return f(state)
	})
}

// recent remembers the results of a function for the latest arguments. Values tend to be either few or all different.
type recent [256]struct {
	x, y, result float64
	known        bool
}

func (r *recent) call(f func(x, y float64) float64, x, y float64) float64 {
	slot := &r[(math.Float64bits(x)+3*math.Float64bits(y)>>1)*0x9e3779b97f4a7c15>>56]
	if !slot.known || slot.x != x || slot.y != y {
		slot.x, slot.y, slot.result, slot.known = x, y, f(x, y), true
	}
	return slot.result
}

func (*system) Map(n Function, where sparse.Bits, f func(float64) float64) Function {
	var cache recent
	at, unary := n.reader(), func(x, _ float64) float64 { return f(x) }
	return tabulate(where, func(s uint32) float64 { return cache.call(unary, at(s), 0) })
}

func (x *system) Zip(a, b Function, f func(x, y float64) float64) Function {
	var cache recent
	left, right := a.reader(), b.reader()
	return tabulate(x.Support(a), func(s uint32) float64 { return cache.call(f, left(s), right(s)) })
}

func (x *system) Join(a, b Function) Function {
	if len(b.states) == 0 {
		return a
	}
	left, right := a.reader(), b.reader()
	return tabulate(x.Or(x.Support(a), x.Support(b)), func(s uint32) float64 { return left(s) + right(s) })
}

func (x *system) Support(n Function) sparse.Bits {
	set := x.None()
	for i, s := range n.states {
		if n.values[i] != 0 {
			set.Add(s)
		}
	}
	return set
}

func (x *system) At(n Function, state model.State) float64 {
	s, known := x.indexed().Number(state)
	if i, found := slices.BinarySearch(n.states, s); known && found {
		return n.values[i]
	}
	return 0
}

func (n Function) sorted() []float64 {
	values := slices.DeleteFunc(slices.Clone(n.values), func(value float64) bool { return value == 0 })
	slices.Sort(values)
	return values
}

func (*system) Values(n Function) []float64 { return slices.Compact(n.sorted()) }

func (*system) Counts(n Function) (counts []*big.Int) {
	values, start := n.sorted(), 0
	for i := range values {
		if i+1 == len(values) || values[i+1] != values[i] {
			counts, start = append(counts, big.NewInt(int64(i+1-start))), i+1
		}
	}
	return counts
}
