package real

import (
	"cmp"
	"math"
	"math/bits"
)

// The arithmetic of fractions of int64s, with the reductions of Knuth, TAOCP 4.5.1.
// Each operation reports whether its result fits.

func magnitude(a int64) uint64 { return uint64(max(a, -a)) }

// gcd is Stein's binary algorithm. b is positive.
func gcd(a, b int64) int64 {
	u, v := magnitude(a), uint64(b)
	switch {
	case u == 0:
		return b
	case u == 1 || v == 1:
		return 1
	}
	twos := bits.TrailingZeros64(u | v)
	u >>= bits.TrailingZeros64(u)
	for v != 0 && u != 1 {
		v >>= bits.TrailingZeros64(v)
		u, v = min(u, v), max(u, v)-min(u, v)
	}
	return int64(u << twos)
}

// cancel divides a and b, which is positive, by their greatest common divisor.
func cancel(a, b int64) (int64, int64) {
	if g := gcd(a, b); g > 1 {
		return a / g, b / g
	}
	return a, b
}

func times(a, b int64) (int64, bool) {
	high, low := bits.Mul64(magnitude(a), magnitude(b))
	return a * b, high == 0 && low <= math.MaxInt64
}

func addSmall(x, y Number) (Number, bool) {
	b, d := x.den+1, y.den+1
	g := gcd(b, d)
	if g > 1 {
		b, d = b/g, d/g
	}
	left, okLeft := times(x.num, d)
	right, okRight := times(y.num, b)
	sum := left + right
	switch {
	case !okLeft || !okRight || (left^sum)&(right^sum) < 0 || sum == math.MinInt64:
		return Number{}, false
	case sum == 0:
		return Number{}, true
	}
	sum, g = cancel(sum, g)
	den, ok := times(b*g, d)
	return Number{num: sum, den: den - 1}, ok
}

func multiplySmall(x, y Number) (Number, bool) {
	a, d := cancel(x.num, y.den+1)
	c, b := cancel(y.num, x.den+1)
	num, okNum := times(a, c)
	den, okDen := times(b, d)
	return Number{num: num, den: den - 1}, okNum && okDen
}

func invertSmall(x Number) Number {
	if x.num < 0 {
		return Number{num: -x.den - 1, den: -x.num - 1}
	}
	return Number{num: x.den + 1, den: x.num - 1}
}

func compareSmall(x, y Number) int {
	if x.den == y.den || x.num < 0 != (y.num < 0) {
		return cmp.Compare(x.num, y.num)
	}
	leftHigh, leftLow := bits.Mul64(magnitude(x.num), uint64(y.den+1))
	rightHigh, rightLow := bits.Mul64(magnitude(y.num), uint64(x.den+1))
	order := cmp.Or(cmp.Compare(leftHigh, rightHigh), cmp.Compare(leftLow, rightLow))
	if x.num < 0 {
		return -order
	}
	return order
}
