package check

import (
	"cmp"
	"math"
	"math/big"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
)

// table holds the numbers of one evaluation. A diagram of numbers has the terminal i where its
// value is the i-th, counting from 1, and the terminal 0 in the states for which it was not computed.
type table struct {
	manager *dd.Manager
	exact   bool // finite numbers are rationals
	values  []Value
	ids     map[tableKey]float64
}

type tableKey struct {
	float, low, high uint64
	exact            string
}

func newTable(m *dd.Manager, exact bool) *table {
	return &table{manager: m, exact: exact, ids: map[tableKey]float64{}}
}

// id returns the terminal for a number.
func (t *table) id(v Value) float64 {
	key := tableKey{float: math.Float64bits(v.Float), low: math.Float64bits(v.Low), high: math.Float64bits(v.High)}
	if t.exact && v.Exact == nil && v.isPoint() {
		v.Exact = new(big.Rat).SetFloat64(v.Float)
	}
	if v.Exact != nil {
		key.exact = v.Exact.Num().Text(16) + "/" + v.Exact.Denom().Text(16)
	}
	id, known := t.ids[key]
	if !known {
		t.values = append(t.values, v)
		id = float64(len(t.values))
		t.ids[key] = id
	}
	return id
}

func (t *table) at(id float64) Value { return t.values[int(id)-1] }

// constant returns one number in a set of states.
func (t *table) constant(v Value, where dd.DD) dd.DD { return where.Times(t.manager.Constant(t.id(v))) }

// from returns, in a set of states, the numbers that the terminals of a diagram stand for.
func (t *table) from(floats, where dd.DD, meaning func(float64) Value) dd.DD {
	return floats.Times(where).Map(t.manager.Unary(func(x float64) float64 { return t.id(meaning(x)) })).Times(where)
}

// apply combines numbers in the same states. A Boolean result is a set.
func (t *table) apply(op model.Op, result model.Type, a, b dd.DD) (dd.DD, error) {
	var failure error
	combined := a.Apply(t.manager.Binary(func(x, y float64) float64 {
		if x == 0 || y == 0 {
			return 0
		}
		v, err := compute(op, result, t.at(x), t.at(y))
		failure = cmp.Or(failure, err)
		if result == model.Bool {
			return v.Float
		}
		return t.id(v)
	}, dd.ZeroAbsorbs), b)
	return combined, failure
}

// distinct returns the numbers that occur.
func (t *table) distinct(numbers dd.DD) (values []Value) {
	for _, id := range numbers.Terminals() {
		if id != 0 {
			values = append(values, t.at(id))
		}
	}
	return values
}

// extreme returns the OpMin or the OpMax of the numbers in at least one state.
func (t *table) extreme(numbers dd.DD, op model.Op) Value {
	values := t.distinct(numbers)
	best := values[0]
	for _, v := range values[1:] {
		// Neither operator can fail.
		next, _ := compute(op, model.Double, best, v)
		if next.Exact == nil && next.isPoint() {
			next.Exact = exactlyAt(next.Float, best, v)
		}
		best = next
	}
	return best
}

// exactlyAt returns the rational of a candidate that has been chosen over an infinite one.
func exactlyAt(x float64, candidates ...Value) *big.Rat {
	for _, v := range candidates {
		if v.Float == x && v.Exact != nil {
			return v.Exact
		}
	}
	return nil
}

// sum adds up the numbers of all states of so many bits.
func (t *table) sum(numbers dd.DD, bits int, result model.Type) (Value, error) {
	m := t.manager
	var failure error
	add := func(a, b Value) Value {
		v, err := compute(model.OpAdd, result, a, b)
		failure = cmp.Or(failure, err)
		return v
	}
	sums := map[dd.NodeID]Value{}
	// below returns the sum over the bits from the given one on.
	var below func(n dd.NodeID, bit int) Value
	below = func(n dd.NodeID, bit int) Value {
		v, known := sums[n]
		own := min(m.Level(n)/2, bits)
		switch {
		case n == dd.ZeroNode:
			return t.at(t.id(point(0)))
		case known:
		case own == bits:
			v = t.at(m.Terminal(n))
		default:
			low, high := m.Children(n)
			v = add(below(low, own+1), below(high, own+1))
			sums[n] = v
		}
		for ; bit < own; bit++ {
			v = add(v, v)
		}
		return v
	}
	total := below(numbers.Root(), 0)
	return total, failure
}
