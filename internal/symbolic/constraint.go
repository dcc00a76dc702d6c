package symbolic

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
)

// term is a multiple of a variable's present or next value.
type term struct {
	variable    int
	next        bool
	coefficient int64
}

// addTerms returns a + factor*b. Terms stay sorted, and none is zero.
func addTerms(a []term, factor int64, b []term) []term {
	sum := slices.Clone(a)
	for _, t := range b {
		t.coefficient *= factor
		i := slices.IndexFunc(sum, func(u term) bool { return u.variable == t.variable && u.next == t.next })
		if i < 0 {
			sum = append(sum, t)
		} else {
			sum[i].coefficient += t.coefficient
		}
	}
	slices.SortStableFunc(sum, func(t, u term) int { return cmp.Compare(t.variable, u.variable) })
	return slices.DeleteFunc(sum, func(t term) bool { return t.coefficient == 0 })
}

// adder builds the diagrams of functions of one sum of terms. It reads the bits from the top
// and remembers the partial sums, so its cost is the size of the result, not of the ranges.
type adder struct {
	manager *dd.Manager
	base    int64 // the sum where all bits are 0
	bits    []addend
	built   map[partialSum]dd.DD
}

type addend struct {
	level       int
	weight      int64
	least, most int64 // what this bit and those below can add
}

// partialSum names a subproblem: do the bits from this one down add up to between low and high?
type partialSum struct {
	bit       int
	low, high int64
}

// unbounded exceeds every sum, and leaves room to subtract one.
const unbounded = math.MaxInt64 / 4

// adderOf returns the adder of some terms. Commands repeat a few sums many times, so adders are kept.
func (t *translator) adderOf(terms []term) *adder {
	var key []byte
	for _, u := range terms {
		key = binary.AppendVarint(key, int64(2*u.variable)+int64(truth(u.next)))
		key = binary.AppendVarint(key, u.coefficient)
	}
	if a, ok := t.adders[string(key)]; ok {
		return a
	}
	a := &adder{manager: t.manager, built: map[partialSum]dd.DD{}}
	for _, u := range terms {
		a.base += u.coefficient * t.vars[u.variable].Low
		for _, bit := range t.bits[u.variable] {
			level := rowLevel(bit)
			if u.next {
				level = columnLevel(bit)
			}
			a.bits = append(a.bits, addend{level: level, weight: u.coefficient * t.digits[bit].weight})
		}
	}
	slices.SortFunc(a.bits, func(x, y addend) int { return cmp.Compare(x.level, y.level) })
	a.bits = append(a.bits, addend{})
	for i := len(a.bits) - 2; i >= 0; i-- {
		b, below := &a.bits[i], a.bits[i+1]
		b.least, b.most = below.least+min(b.weight, 0), below.most+max(b.weight, 0)
	}
	t.adders[string(key)] = a
	return a
}

// compare returns where the sum stands in a relation to a number, which need not be whole.
func (a *adder) compare(op model.Op, x float64) dd.DD {
	if op == model.OpNe {
		return a.compare(model.OpEq, x).Not()
	}
	if math.IsNaN(x) {
		return a.manager.Zero()
	}
	x = max(-unbounded, min(x, unbounded))
	floor, ceil := int64(math.Floor(x))-a.base, int64(math.Ceil(x))-a.base
	switch op {
	case model.OpLt:
		return a.between(0, -unbounded, ceil-1)
	case model.OpLe:
		return a.between(0, -unbounded, floor)
	case model.OpGt:
		return a.between(0, floor+1, unbounded)
	case model.OpGe:
		return a.between(0, ceil, unbounded)
	}
	return a.between(0, ceil, floor)
}

func (a *adder) between(bit int, low, high int64) dd.DD {
	b := a.bits[bit]
	low, high = max(low, b.least), min(high, b.most)
	switch {
	case low > high:
		return a.manager.Zero()
	case low == b.least && high == b.most:
		return a.manager.One()
	}
	key := partialSum{bit, low, high}
	result, ok := a.built[key]
	if !ok {
		result = a.manager.Node(b.level, a.between(bit+1, low, high), a.between(bit+1, low-b.weight, high-b.weight))
		a.built[key] = result
	}
	return result
}

// span is the number of integers from the least sum to the greatest.
func (a *adder) span() int64 { return a.bits[0].most - a.bits[0].least + 1 }

// table returns the sum itself.
func (a *adder) table() dd.DD {
	built := map[[2]int64]dd.DD{}
	var build func(bit int, sum int64) dd.DD
	build = func(bit int, sum int64) dd.DD {
		if bit == len(a.bits)-1 {
			return a.manager.Constant(float64(sum))
		}
		key := [2]int64{int64(bit), sum}
		result, ok := built[key]
		if !ok {
			b := a.bits[bit]
			result = a.manager.Node(b.level, build(bit+1, sum), build(bit+1, sum+b.weight))
			built[key] = result
		}
		return result
	}
	return build(0, a.base)
}

// substitute replaces each terminal of a table by a diagram.
func substitute(m *dd.Manager, table dd.DD, leaf func(float64) dd.DD) dd.DD {
	if table.IsConstant() {
		return leaf(table.Value())
	}
	done := map[dd.NodeID]dd.DD{}
	var walk func(dd.DD) dd.DD
	walk = func(f dd.DD) dd.DD {
		result, ok := done[f.Root()]
		if ok {
			return result
		}
		if f.IsConstant() {
			result = leaf(f.Value())
		} else {
			result = m.Var(f.Level()).Ite(walk(f.Then()), walk(f.Else()))
		}
		done[f.Root()] = result
		return result
	}
	return walk(table)
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
