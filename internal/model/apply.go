package model

import "math"

// The range of integers. All of them are exact as float64.
const (
	MaxInt = 1<<53 - 1
	MinInt = -MaxInt
)

// Fault is the reason why an operator has no value. The zero Fault is none.
type Fault uint8

// The faults. DivisionByZero and Irrational arise only where a fraction is asked for.
const (
	NoFault Fault = iota
	Overflow
	BadModulus
	NegativeExponent
	NotFinite
	DivisionByZero
	Irrational
	TooLarge
	Undecided
)

func (f Fault) Error() string {
	return [...]string{
		NoFault:          "no fault",
		Overflow:         "integer overflow: the magnitude reaches 2^53",
		BadModulus:       "mod by a number that is not positive",
		NegativeExponent: "negative exponent in a power of integers",
		NotFinite:        "an infinite or NaN value cannot be rounded to an integer",
		DivisionByZero:   "division by zero in exact arithmetic",
		Irrational:       "the value cannot be computed exactly as a fraction",
		TooLarge:         "the value is too large for exact arithmetic",
		Undecided:        "the value cannot be computed accurately enough: it is too large, or too close to a boundary such as 0",
	}[f]
}

// Apply is ApplyReal in plain doubles, as PRISM computes. On integers it is exact, or reports
// an Overflow. The result is never -0.
func Apply(op Op, t Type, a, b float64) (float64, Fault) {
	var r float64
	switch op {
	case OpNeg:
		r = -a
	case OpSin:
		r = math.Sin(a)
	case OpAtan:
		r = math.Atan(a)
	case OpAdd:
		r = a + b
	case OpSub:
		r = a - b
	case OpMul:
		r = a * b
	case OpDiv:
		r = a / b
	case OpMin:
		r = min(a, b)
	case OpMax:
		r = max(a, b)
	case OpFloor, OpCeil, OpRound:
		if math.IsNaN(a) || math.IsInf(a, 0) {
			return 0, NotFinite
		}
		if r = math.Floor(a); op == OpCeil && a > r || op == OpRound && a >= r+0.5 && a > r {
			r++
		}
	case OpPow:
		if t == Int && b < 0 {
			return 0, NegativeExponent
		}
		r = math.Pow(a, b)
	case OpMod:
		if b <= 0 {
			return 0, BadModulus
		}
		if r = float64(int64(a) % max(int64(b), 1)); r < 0 {
			r += b
		}
	case OpLog:
		r = math.Log(a) / math.Log(b)
	default:
		return truth(holds(op, a, b)), NoFault
	}
	switch {
	case r == 0:
		return 0, NoFault
	case t == Int && !(math.Abs(r) <= MaxInt):
		return 0, Overflow
	}
	return r, NoFault
}

// holds computes an operator with a Boolean result.
func holds(op Op, a, b float64) bool {
	switch op {
	case OpNot:
		return a == 0
	case OpEq, OpIff:
		return a == b
	case OpNe:
		return a != b
	case OpLt:
		return a < b
	case OpLe:
		return a <= b
	case OpGt:
		return a > b
	case OpGe:
		return a >= b
	case OpAnd:
		return a != 0 && b != 0
	case OpOr:
		return a != 0 || b != 0
	case OpImplies:
		return a == 0 || b != 0
	}
	panic("model: not a scalar operator")
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// ShortCircuit returns the value of op if its first argument alone decides it.
func ShortCircuit(op Op, first bool) (value, decided bool) {
	switch op {
	case OpAnd:
		return false, !first
	case OpOr:
		return true, first
	case OpImplies:
		return true, !first
	}
	return false, false
}
