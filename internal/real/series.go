package real

import (
	"math"
	"math/big"
	"sync"
)

// Both functions rise, and each is a series of positive terms. So a bound on either side comes
// from rounding every operation to that side, and the upper one adds a bound on the tail.

func (s span) exp() span {
	const limit = maxExponent / 2 // e^limit is in range
	if s.low == nil || s.high.Cmp(big.NewFloat(limit)) > 0 {
		return span{}
	}
	least := big.NewFloat(-limit)
	switch {
	case s.high.Cmp(least) < 0:
		return s.between(new(big.Float), s.up().exp(least))
	case s.low.Cmp(least) < 0:
		return s.between(new(big.Float), s.up().exp(s.high))
	}
	return s.between(s.down().exp(s.low), s.up().exp(s.high))
}

// exp halves x until Taylor's series converges fast, and squares its sum as often.
func (r rounding) exp(x *big.Float) *big.Float {
	switch x.Sign() {
	case 0:
		return floatOne
	case -1:
		return r.new().Quo(floatOne, r.opposite().exp(new(big.Float).Neg(x)))
	}
	halvings := max(0, exponentOf(x)+int(math.Sqrt(float64(r.precision))))
	r.precision += uint(halvings)
	x = new(big.Float).SetMantExp(x, -halvings)
	sum, term, scratch, divisor := r.new().SetInt64(1), r.new().Set(x), r.new(), new(big.Float)
	for k := int64(2); exponentOf(term) > -int(r.precision); k++ {
		sum, scratch = scratch.Add(sum, term), sum
		term.Quo(scratch.Mul(term, x), divisor.SetInt64(k))
	}
	sum = r.withTail(sum, term)
	for range halvings {
		sum, scratch = scratch.Mul(sum, sum), sum
	}
	return sum
}

// withTail completes a series whose terms, from next on, are each at most half of the one before.
func (r rounding) withTail(sum, next *big.Float) *big.Float {
	if r.isUp() {
		next = new(big.Float).SetMantExp(next, 1)
	}
	return r.add(sum, next)
}

func (s span) ln() span {
	if s.low == nil || s.low.Sign() <= 0 {
		return span{}
	}
	return s.between(s.down().ln(s.low), s.up().ln(s.high))
}

// ln splits x into a power of two and a factor near 1.
func (r rounding) ln(x *big.Float) *big.Float {
	factor := new(big.Float)
	twos := x.MantExp(factor)
	if factor.Cmp(big.NewFloat(math.Sqrt2/2)) < 0 {
		factor.SetMantExp(factor, 1)
		twos--
	}
	var log *big.Float
	if factor.Cmp(floatOne) >= 0 {
		log = r.lnOfRatio(factor, floatOne)
	} else {
		log = new(big.Float).Neg(r.opposite().lnOfRatio(floatOne, factor))
	}
	ofTwo := r
	if twos < 0 {
		ofTwo = r.opposite()
	}
	return r.add(log, r.new().Mul(ofTwo.lnOfTwo(), big.NewFloat(float64(twos))))
}

var logarithmsOfTwo sync.Map // rounding -> *big.Float

func (r rounding) lnOfTwo() *big.Float {
	known, ok := logarithmsOfTwo.Load(r)
	if !ok {
		known, _ = logarithmsOfTwo.LoadOrStore(r, r.lnOfRatio(big.NewFloat(2), floatOne))
	}
	return known.(*big.Float)
}

// lnOfRatio is 2(z + z^3/3 + z^5/5 + ...) with z = (a-b)/(a+b), for a between b and 2b.
func (r rounding) lnOfRatio(a, b *big.Float) *big.Float {
	z := r.new().Quo(r.new().Sub(a, b), r.opposite().new().Add(a, b))
	if z.Sign() == 0 {
		return new(big.Float)
	}
	square := r.new().Mul(z, z)
	sum, power, term, scratch, divisor := r.new(), r.new().Set(z), r.new().Set(z), r.new(), new(big.Float)
	for k := int64(3); exponentOf(term) > exponentOf(z)-int(r.precision); k += 2 {
		sum, scratch = scratch.Add(sum, term), sum
		power, scratch = scratch.Mul(power, square), power
		term.Quo(power, divisor.SetInt64(k))
	}
	sum = r.withTail(sum, term)
	return sum.SetMantExp(sum, 1)
}
