package model

import (
	"math"
	"math/big"
)

// maxExactBits limits the numerator and denominator of a power, and of a folded constant.
const maxExactBits = 1 << 16

// ApplyExact is Apply in rationals, where integers do not overflow. The error is a Fault.
// It changes neither argument, but may return one. b may be nil for a unary operator.
func ApplyExact(op Op, t Type, a, b *big.Rat) (*big.Rat, error) {
	switch op {
	case OpNeg:
		return new(big.Rat).Neg(a), nil
	case OpNot:
		return exactTruth(a.Sign() == 0), nil
	case OpAdd:
		return new(big.Rat).Add(a, b), nil
	case OpSub:
		return new(big.Rat).Sub(a, b), nil
	case OpMul:
		return new(big.Rat).Mul(a, b), nil
	case OpDiv:
		if b.Sign() == 0 {
			return nil, DivisionByZero
		}
		return new(big.Rat).Quo(a, b), nil
	case OpMin, OpMax:
		if (a.Cmp(b) < 0) == (op == OpMin) {
			return a, nil
		}
		return b, nil
	case OpFloor:
		return floor(a), nil
	case OpCeil:
		r := floor(new(big.Rat).Neg(a))
		return r.Neg(r), nil
	case OpRound:
		return floor(new(big.Rat).Add(a, big.NewRat(1, 2))), nil
	case OpPow:
		if t == Int && b.Sign() < 0 {
			return nil, NegativeExponent
		}
		return exactPower(a, b)
	case OpMod:
		if b.Sign() <= 0 {
			return nil, BadModulus
		}
		return new(big.Rat).SetInt(new(big.Int).Mod(a.Num(), b.Num())), nil
	case OpLog:
		return exactLogarithm(a, b)
	case OpAnd, OpOr, OpImplies:
		return exactTruth(holds(op, float64(a.Sign()), float64(b.Sign()))), nil
	}
	return exactTruth(holds(op, float64(a.Cmp(b)), 0)), nil
}

func exactTruth(b bool) *big.Rat { return new(big.Rat).SetInt64(int64(truth(b))) }

func floor(a *big.Rat) *big.Rat {
	return new(big.Rat).SetInt(new(big.Int).Div(a.Num(), a.Denom())) // Div rounds down for a positive divisor
}

func bitLen(a *big.Rat) int { return max(a.Num().BitLen(), a.Denom().BitLen()) }

func exactPower(base, exponent *big.Rat) (*big.Rat, error) {
	if !exponent.IsInt() {
		if base = exactRoot(base, exponent.Denom()); base == nil {
			return nil, Irrational
		}
	}
	n := new(big.Int).Abs(exponent.Num())
	if bitLen(base) <= 1 && n.BitLen() > 2 { // of 0, 1 and -1 only the parity matters
		n.SetInt64(2 + int64(n.Bit(0)))
	}
	if n.BitLen() > 30 || n.Int64()*int64(bitLen(base)-1) > maxExactBits {
		return nil, TooLarge
	}
	num, denom := new(big.Int).Exp(base.Num(), n, nil), new(big.Int).Exp(base.Denom(), n, nil)
	if exponent.Sign() < 0 {
		if num.Sign() == 0 {
			return nil, DivisionByZero
		}
		num, denom = denom, num
	}
	return new(big.Rat).SetFrac(num, denom), nil
}

// exactRoot returns the nth root of a if floating point leads to it, and nil otherwise.
func exactRoot(a *big.Rat, n *big.Int) *big.Rat {
	if a.Sign() < 0 || n.BitLen() > 10 || bitLen(a) > 1000 {
		return nil
	}
	root := func(x *big.Int) *big.Int {
		f, _ := x.Float64()
		guess, _ := big.NewFloat(math.Round(math.Pow(f, 1/float64(n.Int64())))).Int(nil)
		if new(big.Int).Exp(guess, n, nil).Cmp(x) != 0 {
			return nil
		}
		return guess
	}
	num, denom := root(a.Num()), root(a.Denom())
	if num == nil || denom == nil {
		return nil
	}
	return new(big.Rat).SetFrac(num, denom)
}

// exactLogarithm finds the logarithms that are integers.
func exactLogarithm(x, base *big.Rat) (*big.Rat, error) {
	a, _ := x.Float64()
	b, _ := base.Float64()
	if guess := new(big.Rat).SetFloat64(math.Round(logarithm(a, b))); guess != nil && b > 0 {
		if power, err := exactPower(base, guess); err == nil && power.Cmp(x) == 0 {
			return guess, nil
		}
	}
	return nil, Irrational
}
