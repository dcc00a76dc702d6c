package check

import (
	"math"
	"math/big"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/solve"
)

// Value is a Boolean or a number, with the interval in which the true value is proved to lie.
type Value struct {
	Type      model.Type
	Float     float64 // the value to show; 0 or 1 for a Boolean
	Low, High float64
	Exact     *big.Rat // set where the value is known to be this fraction

	doubt *UnprovedError // why a comparison has no verdict, if it has none
}

// point returns a value without error.
func point(x float64) Value { return Value{Float: x, Low: x, High: x} }

func truth(b bool) Value {
	if b {
		return point(1)
	}
	return point(0)
}

// exactly returns the value of a real number, with its fraction unless that has more than some bits.
func exactly(x real.Number, bits int) Value {
	if !x.IsFinite() {
		return point(x.Float())
	}
	enclosure := x.Enclosure()
	v := Value{Float: x.Float(), Low: enclosure.Low, High: enclosure.High}
	v.Exact, _ = x.RatWithin(bits)
	return v
}

func rational(r *big.Rat) Value {
	v := exactly(real.FromRat(r), 0)
	v.Exact = r
	return v
}

func isOne(v model.Value) bool { return v.Real.Enclosure() == real.Point(1) }

// estimate returns the interval of a non-negative result that is at most ceiling.
func estimate(x float64, accuracy solve.Accuracy, ceiling float64) Value {
	if !(accuracy.Rel < math.Inf(1)) || !(x < math.Inf(1)) {
		return Value{High: ceiling}
	}
	margin := x*(accuracy.Rel+4*solve.Ulp) + accuracy.Abs
	return Value{Float: min(x, ceiling), Low: max(x-margin, 0), High: min(x+margin, ceiling)}
}

func (v Value) isPoint() bool { return v.Low == v.High || math.IsNaN(v.Float) }

func (v Value) interval() real.Interval { return real.Interval{Low: v.Low, High: v.High} }

// number returns the value as a real number, if it is known exactly, and the bits that it takes.
func (v Value) number() (x real.Number, bits int, known bool) {
	if v.Exact != nil {
		return real.FromRat(v.Exact), v.Exact.Num().BitLen() + v.Exact.Denom().BitLen(), true
	}
	return real.FromFloat(v.Float), 0, v.isPoint()
}

// compute applies a scalar operator to values; a unary one gets its argument twice. The error is a model.Fault,
// or says that the intervals allow more than one outcome. A comparison says that by its doubt instead.
func compute(op model.Op, t model.Type, a, b Value) (Value, error) {
	if selects := op == model.OpMin || op == model.OpMax; selects && (a.High < b.Low || b.High < a.Low) {
		if (a.High < b.Low) == (op == model.OpMin) {
			return a, nil
		}
		return b, nil
	}
	x, xBits, xKnown := a.number()
	if y, yBits, yKnown := b.number(); xKnown && yKnown {
		result, fault := model.ApplyReal(op, t, x, y)
		if fault != model.NoFault {
			return Value{}, fault
		} else if t == model.Bool {
			return point(result.Float()), nil
		}
		return exactly(result, real.MaxBits+2*(xBits+yBits)), nil
	}

	near, fault := model.Apply(op, t, a.Float, b.Float)
	if math.IsNaN(a.Float) || math.IsNaN(b.Float) { // whatever the other is
		if fault != model.NoFault {
			return Value{}, fault
		}
		return point(near), nil
	}
	enclosure, defined := model.ApplyInterval(op, t, a.interval(), b.interval())
	if defined && (t == model.Double || enclosure.IsPoint()) {
		return Value{Float: min(max(near, enclosure.Low), enclosure.High), Low: enclosure.Low, High: enclosure.High}, nil
	}
	if xKnown {
		a = b
	}
	doubt := &UnprovedError{Low: a.Low, High: a.High, Cause: errTooClose, Inner: true}
	if t == model.Bool {
		return Value{High: 1, doubt: doubt}, nil
	}
	return Value{}, doubt
}
