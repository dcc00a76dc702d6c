package check

import (
	"math"
	"math/big"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/solve"
)

// smallestNormal is the least float64 whose rounding error is relative.
const smallestNormal = 0x1p-1022

// point returns a value without error.
func point(x float64) Value { return Value{Float: x, Low: x, High: x} }

// written returns the value of a reward, which is a rounded decimal unless it has only a few binary digits.
func written(x float64) Value {
	if float64(float32(x)) == x {
		return point(x)
	}
	return estimate(x, solve.Accuracy{Rel: solve.ValueError}, math.Inf(1))
}

// rational returns an exact value.
func rational(r *big.Rat) Value {
	x, _ := r.Float64()
	v := point(x)
	v.Exact = r
	return v
}

func truth(b bool) Value {
	if b {
		return point(1)
	}
	return point(0)
}

// estimate returns the interval of a non-negative result that is at most ceiling.
func estimate(x float64, accuracy solve.Accuracy, ceiling float64) Value {
	if !(accuracy.Rel < math.Inf(1)) || !(x < math.Inf(1)) {
		return Value{High: ceiling}
	}
	margin := x*(accuracy.Rel+4*solve.Ulp) + accuracy.Abs
	return Value{Float: min(x, ceiling), Low: max(x-margin, 0), High: min(x+margin, ceiling)}
}

func (v Value) isPoint() bool { return v.Low == v.High || math.IsNaN(v.Float) }

func (v Value) isZero() bool { return v.Low == 0 && v.High == 0 }

func (v Value) contains(x float64) bool { return !v.isPoint() && v.Low <= x && x <= v.High }

func tooClose(a, b Value) error {
	if a.isPoint() {
		a = b
	}
	return &UnprovedError{Low: a.Low, High: a.High, Cause: errTooClose}
}

// rounds reports whether x, computed from a and b, may differ from the true value. Small whole
// numbers are exact, but any other double may be a rounded decimal, or have been rounded here.
func rounds(op model.Op, t model.Type, a, b, x float64) bool {
	if t != model.Double || op == model.OpNeg || op == model.OpMin || op == model.OpMax || math.IsNaN(x) || math.IsInf(x, 0) {
		return false
	}
	whole := func(x float64) bool { return x == math.Floor(x) && math.Abs(x) <= model.MaxInt }
	return !whole(a) || !whole(b) || !whole(x)
}

// compute applies a scalar operator to intervals; a unary one gets its argument twice.
// The error is a model.Fault, or says that the intervals allow more than one outcome.
func compute(op model.Op, t model.Type, a, b Value) (Value, error) {
	if a.Exact != nil && b.Exact != nil && (op != model.OpDiv || b.Exact.Sign() != 0) {
		r, err := model.ApplyExact(op, t, a.Exact, b.Exact)
		if err != nil {
			return Value{}, err
		}
		return rational(r), nil
	}
	x, fault := model.Apply(op, t, a.Float, b.Float)
	if fault != model.NoFault {
		return Value{}, fault
	}
	result := point(x)
	if a.isPoint() && b.isPoint() && !rounds(op, t, a.Float, b.Float, x) {
		return result, nil
	}

	// A whole power is monotone on each side of 0.
	whole := op == model.OpPow && b.isPoint() && b.Float > 0 && b.Float == math.Floor(b.Float)
	if whole && a.contains(0) {
		result.Low, result.High = min(x, 0), max(x, 0)
	}

	// Away from these places, each operator is monotone in each argument.
	switch {
	case (op == model.OpEq || op == model.OpNe) && a.Low <= b.High && b.Low <= a.High,
		op == model.OpDiv && b.contains(0),
		op == model.OpPow && !whole && a.contains(0) && (a.Low < 0 || b.Low <= 0),
		op == model.OpLog && (a.contains(0) || b.contains(1)):
		return Value{}, tooClose(a, b)
	}
	for _, corner := range [][2]float64{{a.Low, b.Low}, {a.Low, b.High}, {a.High, b.Low}, {a.High, b.High}} {
		y, _ := model.Apply(op, t, corner[0], corner[1])
		result.Low, result.High = min(result.Low, y), max(result.High, y)
	}
	switch {
	case math.IsNaN(x):
	case t != model.Double && !result.isPoint() || math.IsNaN(result.Low):
		return Value{}, tooClose(a, b)
	case t == model.Double && op != model.OpMin && op != model.OpMax && !math.IsInf(x, 0):
		// A constant operand is itself a rounded decimal.
		slack := 0.0
		if op == model.OpAdd || op == model.OpSub {
			slack = solve.Ulp * (math.Abs(a.Float) + math.Abs(b.Float))
		} else if op == model.OpPow && x != 0 && !math.IsInf(b.Float, 0) {
			// The exponent magnifies the base's rounding, and the result's logarithm the exponent's.
			slack = solve.Ulp * math.Abs(x) * (math.Abs(b.Float) + math.Abs(math.Log(math.Abs(x))))
		}
		if size := max(-result.Low, result.High); size < smallestNormal && op != model.OpAdd && op != model.OpSub && !a.isZero() && !b.isZero() {
			slack = solve.Tiny // for underflow
		}
		result.Low -= 4*solve.Ulp*math.Abs(result.Low) + slack
		result.High += 4*solve.Ulp*math.Abs(result.High) + slack
	}
	return result, nil
}
