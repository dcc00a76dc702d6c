package real

import (
	"math"
	"math/big"
)

// maxExponent keeps a product of two ends within the range of big.Float, whose overflow and
// underflow ignore the direction of rounding.
const maxExponent = 1 << 29

// span is an interval with immutable, finite ends. Without ends it is the whole line.
type span struct {
	low, high *big.Float
	precision uint // of the operations that have it as their receiver
}

// rounding is arithmetic that rounds in one direction.
type rounding struct {
	precision uint
	mode      big.RoundingMode
}

func (s span) down() rounding { return rounding{s.precision, big.ToNegativeInf} }
func (s span) up() rounding   { return rounding{s.precision, big.ToPositiveInf} }

func (r rounding) isUp() bool { return r.mode == big.ToPositiveInf }

func (r rounding) opposite() rounding {
	r.mode = big.ToNegativeInf + big.ToPositiveInf - r.mode
	return r
}

func (r rounding) new() *big.Float { return new(big.Float).SetPrec(r.precision).SetMode(r.mode) }

func exponentOf(x *big.Float) int { return x.MantExp(nil) }

func powerOfTwo(sign, exponent int) *big.Float {
	return new(big.Float).SetMantExp(big.NewFloat(float64(sign)), exponent)
}

// outwards returns a bound on x, in the direction of the rounding, that is 0 or has the magnitude 2^exponent.
func (r rounding) outwards(x *big.Float, exponent int) *big.Float {
	if x.Sign() > 0 != r.isUp() {
		return new(big.Float)
	}
	return powerOfTwo(x.Sign(), exponent)
}

// add does not let big.Float align operands of very different sizes, which takes a bit for each binade between them.
func (r rounding) add(a, b *big.Float) *big.Float {
	if a.Sign() != 0 && b.Sign() != 0 {
		if exponentOf(a) < exponentOf(b) {
			a, b = b, a
		}
		if negligible := exponentOf(a) - 2*int(r.precision); exponentOf(b) < negligible {
			b = r.outwards(b, negligible)
		}
	}
	return r.new().Add(a, b)
}

// between returns a span with the precision of s, and with ends that are in range.
func (s span) between(low, high *big.Float) span {
	if max(exponentOf(low), exponentOf(high)) > maxExponent {
		return span{}
	}
	if exponentOf(low) < -maxExponent {
		low = s.down().outwards(low, -maxExponent)
	}
	if exponentOf(high) < -maxExponent {
		high = s.up().outwards(high, -maxExponent)
	}
	return span{low, high, s.precision}
}

func spanOfFraction(num, den *big.Float, precision uint) span {
	s := span{precision: precision}
	if exponentOf(den) == 1 {
		return s.between(num, num)
	}
	return s.between(s.down().new().Quo(num, den), s.up().new().Quo(num, den))
}

func (s span) plus(t span) span {
	if s.low == nil || t.low == nil {
		return span{}
	}
	return s.between(s.down().add(s.low, t.low), s.up().add(s.high, t.high))
}

func (s span) times(t span) span {
	switch {
	case s.low == nil || t.low == nil:
		return span{}
	case s.low.Sign() >= 0 && t.low.Sign() >= 0:
		return s.between(s.down().new().Mul(s.low, t.low), s.up().new().Mul(s.high, t.high))
	}
	var low, high *big.Float
	for _, corner := range [][2]*big.Float{{s.low, t.low}, {s.low, t.high}, {s.high, t.low}, {s.high, t.high}} {
		if x := s.down().new().Mul(corner[0], corner[1]); low == nil || x.Cmp(low) < 0 {
			low = x
		}
		if x := s.up().new().Mul(corner[0], corner[1]); high == nil || x.Cmp(high) > 0 {
			high = x
		}
	}
	return s.between(low, high)
}

var floatOne = big.NewFloat(1)

func (s span) over(t span) span {
	if s.low == nil || t.low == nil || t.low.Sign()*t.high.Sign() <= 0 {
		return span{}
	}
	return s.times(s.between(s.down().new().Quo(floatOne, t.high), s.up().new().Quo(floatOne, t.low)))
}

// power squares and multiplies.
func (s span) power(exponent int64) span {
	result := span{floatOne, floatOne, s.precision}
	if exponent < 0 {
		s = result.over(s)
	}
	for n := magnitude(exponent); n > 0; n /= 2 {
		if n%2 == 1 {
			result = result.times(s)
		}
		if n > 1 {
			s = s.times(s)
		}
	}
	return result
}

func (s span) width() *big.Float { return s.up().add(s.high, new(big.Float).Neg(s.low)) }

// rounded returns a float64 that is within one rounding of every number in the span, if there is one.
func (s span) rounded() (float64, bool) {
	low, _ := s.low.Float64()
	high, _ := s.high.Float64()
	// A rounding is off by a factor of at most 1+u/(1+u), which leaves u^2 = 2^-106 for a span around a tie.
	const tie = 110
	ok := low == high || low != 0 && !math.IsInf(high-low, 0) && exponentOf(s.width()) < exponentOf(s.low)-tie
	return low + 0, ok // not -0
}

// nearInteger returns an integer that is less than 1 away from every number in the span.
func (s span) nearInteger(precision uint) (*big.Int, bool) {
	if s.low == nil || exponentOf(s.low) > int(precision)-2 || s.width().Cmp(big.NewFloat(0.25)) > 0 {
		return nil, false
	}
	whole, _ := s.down().add(s.low, big.NewFloat(math.Copysign(0.5, float64(s.low.Sign())))).Int(nil)
	return whole, true
}
