package real

import (
	"math"
	"math/big"
)

// Pow returns x to the power y. The special cases are those of math.Pow.
func (x Number) Pow(y Number) Number {
	switch {
	case x == undecided, y == undecided:
		return undecided
	case y == Number{}, x == one:
		return one
	case y == one:
		return x
	}
	if y.isLazy() {
		if r, ok := y.RatWithin(eagerBits); ok {
			return x.Pow(FromRat(r))
		}
	}
	sign, _ := x.Sign()
	switch {
	case sign < 0 && y.IsFinite():
		return x.Neg().Pow(y).Mul(signOfPower(y, x.IsFinite()))
	case sign == 0 || !x.IsFinite() || !y.IsFinite():
		return inFloats(x, y, math.Pow)
	case x.is(opPow):
		return x.node.x.Pow(x.node.y.Mul(y))
	case x.isLazy() || y.isLazy():
		return lazy(opPow, x, y, 1)
	}
	if power, ok := smallPower(x, y); ok {
		return power
	}
	base, exponent := x.written(), y.written()
	if !exponent.IsInt() {
		num, den := root(base.Num(), exponent.Denom()), root(base.Denom(), exponent.Denom())
		if num == nil || den == nil {
			return lazy(opPow, x, y, 1)
		}
		return FromRat(new(big.Rat).SetFrac(num, den)).Pow(fromInt(exponent.Num()))
	}
	if power := wholePower(base, exponent.Num(), eagerBits); power != nil {
		return FromRat(power)
	}
	return lazy(opPow, x, y, 1)
}

// signOfPower returns the factor by which a power of a negative base differs from that of its magnitude.
func signOfPower(exponent Number, finiteBase bool) Number {
	half := exponent.Quo(Int(2))
	parity := exponent.Sub(half.Floor().Mul(Int(2)))
	even, errEven := parity.Sign()
	odd, errOdd := parity.Cmp(one)
	switch {
	case errEven != nil || errOdd != nil:
		return undecided
	case odd == 0:
		return Int(-1)
	case even == 0 || !finiteBase:
		return one
	}
	return FromFloat(math.NaN())
}

// smallPower computes a whole power that is a fraction of int64s.
func smallPower(x, y Number) (Number, bool) {
	if x.node != nil || y.node != nil || y.den != 0 || magnitude(y.num) > 62 {
		return Number{}, false
	}
	if y.num < 0 {
		x = invertSmall(x)
	}
	num, den := int64(1), int64(1)
	for range magnitude(y.num) {
		var okNum, okDen bool
		num, okNum = times(num, x.num)
		den, okDen = times(den, x.den+1)
		if !okNum || !okDen {
			return Number{}, false
		}
	}
	return Number{num: num, den: den - 1}, true
}

// wholePower returns a power of a positive fraction, or nil if it has much more than so many bits.
func wholePower(base *big.Rat, exponent *big.Int, limit int) *big.Rat {
	n := new(big.Int).Abs(exponent)
	if n.BitLen() > 30 || n.Int64()*int64(bitLen(base)-1) > int64(limit) {
		return nil
	}
	// Powers of coprime numbers are coprime, so they are set in place, without the cost of a gcd.
	power := big.NewRat(1, 2)
	power.Num().Exp(base.Num(), n, nil)
	power.Denom().Exp(base.Denom(), n, nil)
	if exponent.Sign() < 0 {
		power.Inv(power)
	}
	return power
}

// root returns the nth root of a positive integer by Newton's method, or nil if that is no integer.
func root(a, n *big.Int) *big.Int {
	if a.BitLen() == 1 {
		return a
	}
	if n.Cmp(big.NewInt(int64(a.BitLen()))) >= 0 {
		return nil
	}
	less := big.NewInt(n.Int64() - 1)
	x := new(big.Int).Lsh(big.NewInt(1), uint(int64(a.BitLen())/n.Int64()+1))
	for {
		next := new(big.Int).Exp(x, less, nil)
		next.Quo(a, next).Add(next, new(big.Int).Mul(less, x)).Quo(next, n)
		if next.Cmp(x) >= 0 {
			break
		}
		x = next
	}
	if new(big.Int).Exp(x, n, nil).Cmp(a) != 0 {
		return nil
	}
	return x
}

// Log returns the logarithm of x to a base. The special cases are those of math.Log(x)/math.Log(base).
func (x Number) Log(base Number) Number {
	a, _ := x.standIn()
	b, _ := base.standIn()
	if !(a > 0 && b > 0) || a == 1 || b == 1 || !x.IsFinite() || !base.IsFinite() {
		return inFloats(x, base, func(a, b float64) float64 { return math.Log(a) / math.Log(b) })
	}
	signA, signB := int(math.Log2(a)), int(math.Log2(b))
	if !x.isLazy() && !base.isLazy() {
		aboveOne := func(x Number, sign int) *big.Rat { return x.Pow(Int(int64(sign))).written() }
		if max(bitLen(x.written()), bitLen(base.written())) <= eagerBits {
			if log, ok := rationalLog(aboveOne(x, signA), aboveOne(base, signB)); ok {
				return log.Mul(Int(int64(signA * signB)))
			}
		}
	}
	return lazy(opLn, x, Number{}, signA).Quo(lazy(opLn, base, Number{}, signB))
}

// rationalLog runs Euclid's algorithm on the exponents of two fractions above 1. Their logarithm is
// rational just if they are powers of one fraction, and then each division leaves such a power.
func rationalLog(x, base *big.Rat) (Number, bool) {
	whole := int64(0)
	for ; x.Cmp(base) >= 0; whole++ {
		num, restNum := new(big.Int).QuoRem(x.Num(), base.Num(), new(big.Int))
		den, restDen := new(big.Int).QuoRem(x.Denom(), base.Denom(), new(big.Int))
		if restNum.Sign() != 0 || restDen.Sign() != 0 {
			return Number{}, false
		}
		x = new(big.Rat).SetFrac(num, den)
	}
	if bitLen(x) == 1 {
		return Int(whole), true
	}
	inverse, ok := rationalLog(base, x)
	return Int(whole).Add(one.Quo(inverse)), ok
}
