// Package real computes with real numbers, and never rounds until it is asked for a float64.
//
// A Number has the cheapest of four forms that holds it: a fraction of int64s, which costs no
// allocation; a float64, taken exactly; a big.Rat; or, where that would be too long or the number
// is irrational, the operation that defines it. Such a lazy number is enclosed on demand, in
// interval arithmetic of growing precision (span.go, series.go).
//
// No enclosure shows that a number is zero. That takes its fraction (force.go) or its normal form
// as a quotient of polynomials in roots and logarithms (form.go). Where both fail, Sign returns
// ErrUndecided, and so does Sign of whatever depends on that sign. Nothing is guessed.
//
// The infinities and NaN are Numbers too, with the rules of IEEE 754 and no negative zero.
package real

import (
	"errors"
	"math"
	"math/big"
	"math/bits"
	"strconv"
)

// ErrUndecided says that a number is too close to another, or too large, to be told from it.
var ErrUndecided = errors.New("a number cannot be computed accurately enough to tell its sign")

// eagerBits limits the fractions that arithmetic writes out unasked.
const eagerBits = 2048

// Number is an immutable real number. The zero Number is 0. Goroutines may share one.
type Number struct {
	num  int64 // the numerator, never math.MinInt64; or the bits of a float64
	den  int64 // the denominator less one, in lowest terms
	node *node // nil for a fraction of int64s
}

var (
	floatForm = &node{op: opFloat}
	undecided = Number{node: &node{op: opUndecided}}
	one       = Int(1)
)

// Int returns an integer.
func Int(n int64) Number {
	if n == math.MinInt64 {
		return FromFloat(math.MinInt64)
	}
	return Number{num: n}
}

// FromFloat returns exactly the number that f is.
func FromFloat(f float64) Number {
	switch {
	case math.Abs(f) < 1<<63 && f == math.Trunc(f):
		return Number{num: int64(f)}
	case math.Abs(f) < 1<<63:
		if scaled := f * (1 << 62); scaled == math.Trunc(scaled) {
			fraction, exponent := math.Frexp(f)
			mantissa := int64(fraction * (1 << 53))
			zeros := bits.TrailingZeros64(uint64(mantissa))
			return Number{num: mantissa >> zeros, den: 1<<(53-exponent-zeros) - 1}
		}
	case math.IsNaN(f):
		f = math.NaN() // one NaN, for the sake of Key
	}
	return Number{num: int64(math.Float64bits(f)), node: floatForm}
}

// FromRat returns a fraction. It may keep r, which must not change afterwards.
func FromRat(r *big.Rat) Number {
	num, den := r.Num(), r.Denom()
	if num.BitLen() < 64 && den.BitLen() < 64 {
		return Number{num: num.Int64(), den: den.Int64() - 1}
	}
	if int(den.TrailingZeroBits()) == den.BitLen()-1 {
		// Float64 may call a result exact that has underflowed.
		if f, exact := r.Float64(); exact && f != 0 && new(big.Rat).SetFloat64(f).Cmp(r) == 0 {
			return FromFloat(f)
		}
	}
	return Number{node: &node{op: opRat, rat: r, sign: r.Sign()}}
}

func (x Number) is(op op) bool { return x.node != nil && x.node.op == op }

func (x Number) isLazy() bool { return x.node != nil && x.node.op >= opAdd }

func (x Number) float() float64 { return math.Float64frombits(uint64(x.num)) }

// IsFinite reports whether x is neither infinite nor NaN.
func (x Number) IsFinite() bool { return x.node != floatForm || math.Abs(x.float()) <= math.MaxFloat64 }

// IsNaN reports whether x is NaN.
func (x Number) IsNaN() bool { return x.node == floatForm && math.IsNaN(x.float()) }

// isOrdinary reports whether x is known to be a real number.
func (x Number) isOrdinary() bool { return x.IsFinite() && x != undecided }

// Fraction returns x in lowest terms, if it is held as a fraction of int64s.
func (x Number) Fraction() (num, den int64, ok bool) { return x.num, x.den + 1, x.node == nil }

// written returns the fraction of an ordinary number that is not lazy.
func (x Number) written() *big.Rat {
	switch {
	case x.node == floatForm:
		return new(big.Rat).SetFloat64(x.float())
	case x.node != nil:
		return x.node.rat
	case x.den == 0:
		return new(big.Rat).SetInt64(x.num)
	}
	return big.NewRat(x.num, x.den+1)
}

func bitLen(r *big.Rat) int { return max(r.Num().BitLen(), r.Denom().BitLen()) }

// plainSign returns the sign of x if that is known without any work, and otherwise 0.
func (x Number) plainSign() int {
	switch {
	case x.IsNaN():
		return 0
	case x.node == nil, x.node == floatForm:
		return int(max(-1, min(x.num, 1)))
	}
	return x.node.sign
}

// Sign returns -1, 0 or 1, and 0 for NaN. The error is ErrUndecided.
func (x Number) Sign() (int, error) {
	switch sign := x.plainSign(); {
	case x == undecided:
		return 0, ErrUndecided
	case sign != 0 || !x.isLazy():
		return sign, nil
	}
	v := x.node.value()
	return v.sign, v.err
}

// Cmp returns the sign of x-y, which is 0 for equal infinities and if either is NaN.
func (x Number) Cmp(y Number) (int, error) {
	switch {
	case x.node == nil && y.node == nil:
		return compareSmall(x, y), nil
	case x == y && x != undecided:
		return 0, nil
	}
	return x.Sub(y).Sign()
}

// Float returns x within one rounding. Like any rounding, that may underflow to 0 or overflow to
// an infinity. It is NaN for a number that cannot be computed: see ErrUndecided.
func (x Number) Float() float64 {
	switch {
	case x.node == nil && (x.den == 0 || max(x.num, -x.num, x.den) < 1<<53):
		return float64(x.num) / float64(x.den+1)
	case x.node == floatForm:
		return x.float()
	case x == undecided:
		return math.NaN()
	case x.isLazy():
		return x.node.value().nearest
	}
	f, _ := x.written().Float64()
	return f + 0 // not -0
}

// Interval is the numbers from Low to High, both included.
type Interval struct{ Low, High float64 }

// Point returns the interval of one number.
func Point(x float64) Interval { return Interval{x, x} }

// IsPoint reports whether the interval holds one number.
func (i Interval) IsPoint() bool { return i.Low == i.High }

// Contains reports whether x is in the interval.
func (i Interval) Contains(x float64) bool { return i.Low <= x && x <= i.High }

// Hull returns the least interval that holds both.
func (i Interval) Hull(j Interval) Interval { return Interval{min(i.Low, j.Low), max(i.High, j.High)} }

// Around returns the interval from x to the next float64 on the side of the sign of excess.
// It is a point if excess is 0.
func Around(x, excess float64) Interval {
	switch {
	case excess < 0:
		return Interval{math.Nextafter(x, math.Inf(-1)), x}
	case excess > 0:
		return Interval{x, math.Nextafter(x, math.Inf(1)) + 0}
	}
	return Point(x)
}

// Enclosure returns an interval that holds x, is at most two float64s wide, and is a point only if
// x is that float64. For a number that cannot be computed it is the whole line.
func (x Number) Enclosure() Interval {
	f := x.Float()
	switch {
	case x.node == floatForm:
		return Point(f)
	case math.IsNaN(f):
		return Interval{math.Inf(-1), math.Inf(1)}
	case x.isLazy() && x.node.value().exact != nil:
		return FromRat(x.node.value().exact).Enclosure()
	case x.isLazy() && f != 0:
		return Around(f, -1).Hull(Around(f, 1))
	case x.isLazy():
		return Around(f, float64(x.node.value().sign))
	}
	side, _ := x.Cmp(FromFloat(f))
	return Around(f, float64(side))
}

// String returns a short fraction as such, and any other number rounded.
func (x Number) String() string {
	if x.node == nil {
		return x.written().RatString()
	}
	return strconv.FormatFloat(x.Float(), 'g', -1, 64)
}

// Key identifies a Number. Numbers with one key are equal. Equal numbers have one key, unless
// they are lazy and come from different operations.
type Key struct {
	num, den int64
	name     string
}

// Key returns what identifies x in a map.
func (x Number) Key() Key {
	switch x.node {
	case nil:
		return Key{num: x.num, den: x.den}
	case floatForm:
		return Key{num: x.num, den: -1}
	}
	return Key{name: x.node.name()}
}
