package model

import (
	"math/big"

	"github.com/refract-mc/refract/internal/real"
)

var half = real.Int(1).Quo(real.Int(2))

// ApplyReal is the meaning of each scalar operator other than OpIf, for a result of type t. Unary
// operators ignore b, and short-circuiting is the caller's business. Integers do not overflow here.
// A Double result may still be one that cannot be computed: Round tells.
func ApplyReal(op Op, t Type, a, b real.Number) (real.Number, Fault) {
	switch op {
	case OpNeg:
		return a.Neg(), NoFault
	case OpSin:
		return a.Sin(), NoFault
	case OpAtan:
		return a.Atan(), NoFault
	case OpAdd:
		return a.Add(b), NoFault
	case OpSub:
		return a.Sub(b), NoFault
	case OpMul:
		return a.Mul(b), NoFault
	case OpDiv:
		return a.Quo(b), NoFault
	case OpLog:
		return a.Log(b), NoFault
	case OpPow:
		if t == Int && b.Float() < 0 {
			return real.Number{}, NegativeExponent
		}
		return a.Pow(b), NoFault
	case OpFloor, OpCeil, OpRound:
		return toInteger(op, a)
	case OpMod:
		if b.Float() <= 0 {
			return real.Number{}, BadModulus
		}
		return decided(a.Sub(a.Quo(b).Floor().Mul(b)))
	case OpNot, OpAnd, OpOr, OpImplies:
		return realTruth(holds(op, a.Float(), b.Float())), NoFault
	}
	return compare(op, a, b)
}

func toInteger(op Op, x real.Number) (real.Number, Fault) {
	switch {
	case !x.IsFinite():
		return real.Number{}, NotFinite
	case op == OpCeil:
		return decided(x.Neg().Floor().Neg())
	case op == OpRound:
		x = x.Add(half)
	}
	return decided(x.Floor())
}

// compare applies min, max or a comparison.
func compare(op Op, a, b real.Number) (real.Number, Fault) {
	order, err := a.Cmp(b)
	switch selects := op == OpMin || op == OpMax; {
	case err != nil:
		return real.Number{}, Undecided
	case a.IsNaN() || b.IsNaN():
		if selects {
			return a.Add(b), NoFault
		}
		return realTruth(op == OpNe), NoFault
	case !selects:
		return realTruth(holds(op, float64(order), 0)), NoFault
	case order < 0 == (op == OpMin):
		return a, NoFault
	}
	return b, NoFault
}

// decided returns x if its sign is known.
func decided(x real.Number) (real.Number, Fault) {
	if _, err := x.Sign(); err != nil {
		return real.Number{}, Undecided
	}
	return x, NoFault
}

func realTruth(b bool) real.Number { return real.Int(int64(truth(b))) }

func isTrue(boolean real.Number) bool { return boolean != real.Number{} }

// Fraction returns x as a fraction, or why it is none. The result may be shared: do not change it.
func Fraction(x real.Number) (*big.Rat, Fault) {
	switch r, ok := x.Rat(); {
	case ok:
		return r, NoFault
	case !x.IsFinite():
		return nil, DivisionByZero
	}
	return nil, Irrational
}
