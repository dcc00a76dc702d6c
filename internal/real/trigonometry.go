package real

import (
	"math"
	"math/big"
)

// E and Pi are Euler's number and π.
var (
	E  = lazy(opExp, one, Number{}, 1)
	Pi = Int(4).Mul(lazy(opAtan, one, Number{}, 1))
)

// Sin returns the sine of x. It is exact at the multiples of π where it is rational, which by Niven's theorem are sixths.
func (x Number) Sin() Number {
	if !x.isOrdinary() {
		return inFloats(x, x, func(float64, float64) float64 { return math.NaN() })
	}
	turns := x.Quo(Pi)
	if r, ok := turns.RatWithin(eagerBits); ok {
		turns = FromRat(r)
	}
	whole := turns.Floor()
	if whole == undecided {
		return undecided
	}
	sign, rest := signOfPower(whole, true), turns.Sub(whole)
	switch side, err := rest.Sign(); {
	case err != nil:
		return undecided
	case side == 0:
		return Number{}
	}
	if _, den, small := rest.Fraction(); small && den == 2 {
		return sign
	} else if small && den == 6 {
		return sign.Quo(Int(2))
	}
	return sign.Mul(lazy(opSin, rest.Mul(Pi), Number{}, 1))
}

// Atan returns the arctangent of x.
func (x Number) Atan() Number {
	near, ok := x.standIn()
	switch sign := Int(int64(math.Copysign(1, near))); {
	case !ok:
		return undecided
	case near == 0, math.IsNaN(near):
		return FromFloat(near)
	case math.Abs(near) > 1:
		return sign.Mul(Pi).Quo(Int(2)).Sub(one.Quo(x).Atan())
	case math.Abs(near) == 1:
		return sign.Mul(Pi).Quo(Int(4))
	default:
		return sign.Mul(lazy(opAtan, sign.Mul(x), Number{}, 1))
	}
}

// size returns an exponent of two that exceeds every magnitude in s.
func (s span) size() int {
	size := -maxExponent
	for _, end := range []*big.Float{s.low, s.high} {
		if end.Sign() != 0 {
			size = max(size, exponentOf(end))
		}
	}
	return size
}

// series sums the terms from s on, each of which is the one before times factor*num/den. What
// follows the terms that are summed must be at most four times the first that is left out.
func (s span) series(factor span, ratio func(k int64) (num, den int64)) span {
	sum, term := s, s
	for k := int64(1); ; k++ {
		num, den := ratio(k)
		term = term.times(factor).times(spanOfFraction(new(big.Float).SetInt64(num), new(big.Float).SetInt64(den), s.precision))
		if term.low == nil || k > 4*int64(s.precision) {
			return span{}
		}
		if size := term.size(); size < s.size()-int(s.precision) || size <= 1-maxExponent {
			return sum.plus(s.between(powerOfTwo(-1, size+2), powerOfTwo(1, size+2)))
		}
		sum = sum.plus(term)
	}
}

// sin is Taylor's series, whose remainder is at most its next term.
func (s span) sin() span {
	if s.low == nil || s.size() > 3 {
		return span{}
	}
	return s.series(s.times(s), func(k int64) (int64, int64) { return -1, 2 * k * (2*k + 1) })
}

// atan is Euler's series, in which each term is at most x²/(1+x²) times the one before.
func (s span) atan() span {
	square := s.times(s)
	above := square.plus(span{floatOne, floatOne, s.precision})
	factor := square.over(above)
	if factor.low == nil || factor.high.Cmp(big.NewFloat(0.75)) > 0 {
		return span{}
	}
	return s.over(above).series(factor, func(k int64) (int64, int64) { return 2 * k, 2*k + 1 })
}
