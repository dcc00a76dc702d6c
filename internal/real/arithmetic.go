package real

import (
	"math"
	"math/big"
)

// Neg returns -x.
func (x Number) Neg() Number {
	switch {
	case x.node == nil:
		return Number{num: -x.num, den: x.den}
	case x.node == floatForm:
		return FromFloat(-x.float())
	case x.is(opRat):
		return FromRat(new(big.Rat).Neg(x.node.rat))
	}
	return Int(-1).Mul(x)
}

// Add returns x+y.
func (x Number) Add(y Number) Number {
	if x.node == nil && y.node == nil {
		if sum, ok := addSmall(x, y); ok {
			return sum
		}
	}
	switch {
	case x == Number{}:
		return y
	case y == Number{}:
		return x
	case !x.isOrdinary() || !y.isOrdinary():
		return inFloats(x, y, func(a, b float64) float64 { return a + b })
	}
	sign := 0
	if x.plainSign() == y.plainSign() {
		sign = x.plainSign()
	}
	return combine(opAdd, x, y, sign)
}

// Sub returns x-y.
func (x Number) Sub(y Number) Number { return x.Add(y.Neg()) }

// Mul returns x*y.
func (x Number) Mul(y Number) Number {
	if x.node == nil && y.node == nil {
		if product, ok := multiplySmall(x, y); ok {
			return product
		}
	}
	switch {
	case x == one:
		return y
	case y == one:
		return x
	case !x.isOrdinary() || !y.isOrdinary():
		return inFloats(x, y, func(a, b float64) float64 { return a * b })
	case x == Number{}, y == Number{}:
		return Number{}
	}
	return combine(opMul, x, y, x.plainSign()*y.plainSign())
}

// Quo returns x/y. Dividing by zero gives an infinity or NaN.
func (x Number) Quo(y Number) Number {
	if y.node == nil && y.num != 0 {
		return x.Mul(invertSmall(y))
	}
	sign, _ := y.Sign()
	switch {
	case sign == 0 || !x.isOrdinary() || !y.isOrdinary():
		return inFloats(x, y, func(a, b float64) float64 { return a / b })
	case x == Number{}:
		return x
	}
	return combine(opQuo, x, y, x.plainSign()*sign)
}

// combine applies a rational operation to ordinary numbers.
func combine(op op, x, y Number, sign int) Number {
	if !x.isLazy() && !y.isLazy() {
		if a, b := x.written(), y.written(); max(bitLen(a), bitLen(b)) <= eagerBits {
			return FromRat(op.onFractions(a, b))
		}
	}
	return lazy(op, x, y, sign)
}

func (op op) onFractions(a, b *big.Rat) *big.Rat {
	switch op {
	case opAdd:
		return new(big.Rat).Add(a, b)
	case opMul:
		return new(big.Rat).Mul(a, b)
	}
	return new(big.Rat).Quo(a, b)
}

// inFloats computes an operation at a pole or with an infinity or NaN, where the result is 0, 1,
// infinite or NaN, and depends only on where the operands lie among -1, 0 and 1.
func inFloats(x, y Number, operation func(a, b float64) float64) Number {
	a, okA := x.standIn()
	b, okB := y.standIn()
	if !okA || !okB {
		return undecided
	}
	return FromFloat(operation(a, b))
}

// standIn returns a float64 that compares with -1, 0, 1 and the infinities as x does.
func (x Number) standIn() (f float64, ok bool) {
	if !x.IsFinite() {
		return x.float(), true
	}
	sign, err := x.Sign()
	if err != nil || sign == 0 {
		return 0, err == nil
	}
	side, err := x.Cmp(Int(int64(sign)))
	return math.Ldexp(float64(sign), side*sign), err == nil
}

// Floor returns the greatest integer that is at most x. An infinity or NaN is its own floor.
func (x Number) Floor() Number {
	switch {
	case x.node == nil:
		whole := x.num / (x.den + 1)
		if x.num < 0 && x.den > 0 {
			whole--
		}
		return Int(whole)
	case x.node == floatForm:
		return FromFloat(math.Floor(x.float()))
	case x == undecided:
		return x
	case !x.isLazy():
		return fromInt(new(big.Int).Div(x.node.rat.Num(), x.node.rat.Denom())) // Div rounds down for a positive divisor
	}
	for precision := uint(firstPrecision); precision <= lastPrecision; precision *= 4 {
		if whole, ok := x.enclose(precision).nearInteger(precision); ok {
			side, err := x.Cmp(fromInt(whole))
			if err != nil {
				return undecided
			}
			return fromInt(whole).Add(Int(int64(min(side, 0))))
		}
	}
	if r, ok := x.Rat(); ok {
		return FromRat(r).Floor()
	}
	return undecided
}

func fromInt(n *big.Int) Number { return FromRat(new(big.Rat).SetInt(n)) }
