package check

import (
	"cmp"
	"math/big"

	"github.com/refract-mc/refract/internal/model"
)

// table holds the numbers of one evaluation. A function has the value i where
// it stands for the i-th, counting from 1, and 0 in the states outside its domain.
type table []Value

func (t *table) add(v Value) float64 {
	*t = append(*t, v)
	return float64(len(*t))
}

func (t table) at(id float64) Value { return t[int(id)-1] }

// constant returns one number in a set of states.
func (ev *evaluation[S, N]) constant(v Value, where S) N { return ev.Constant(ev.table.add(v), where) }

func (ev *evaluation[S, N]) restrict(n N, to S) N {
	return ev.Map(n, to, func(id float64) float64 { return id })
}

// having returns those of some states whose numbers pass a test.
func (ev *evaluation[S, N]) having(n N, among S, test func(Value) bool) S {
	return ev.Support(ev.Map(n, among, func(id float64) float64 { return truth(test(ev.table.at(id))).Float }))
}

// apply combines numbers in the same states.
func (ev *evaluation[S, N]) apply(op model.Op, result model.Type, a, b N) (N, error) {
	var failure error
	var verdicts [2]float64 // false and true, once they are in the table
	combined := ev.Zip(a, b, func(x, y float64) float64 {
		v, err := compute(op, result, ev.table.at(x), ev.table.at(y))
		if failure = cmp.Or(failure, err); result != model.Bool || v.doubt != nil {
			return ev.table.add(v)
		}
		id := &verdicts[int(v.Float)]
		if *id == 0 {
			*id = ev.table.add(v)
		}
		return *id
	})
	return combined, failure
}

// extreme returns the OpMin or the OpMax of the numbers in at least one state.
func (t table) extreme(ids []float64, op model.Op) Value {
	best := t.at(ids[0])
	for _, id := range ids[1:] {
		best, _ = compute(op, model.Double, best, t.at(id)) // neither operator can fail
	}
	return best
}

// sum adds up each of some numbers so many times. It halves the list, so that rounding grows with its logarithm.
func (t table) sum(ids []float64, counts []*big.Int, result model.Type) (Value, error) {
	if len(ids) == 1 {
		if counts[0].BitLen() == 1 {
			return t.at(ids[0]), nil
		}
		return compute(model.OpMul, result, t.at(ids[0]), rational(new(big.Rat).SetInt(counts[0])))
	}
	half := len(ids) / 2
	left, err := t.sum(ids[:half], counts[:half], result)
	if err != nil {
		return left, err
	}
	right, err := t.sum(ids[half:], counts[half:], result)
	if err != nil {
		return right, err
	}
	return compute(model.OpAdd, result, left, right)
}
