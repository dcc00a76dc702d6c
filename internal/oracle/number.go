package oracle

import (
	"errors"
	"math"
	"math/big"
)

const (
	// precision is the bits of a rounded number.
	precision = 512
	// trustedBits of them survive any evaluation, since a difference may cancel at most cancellableBits.
	trustedBits     = 200
	cancellableBits = 128
	// maxFractionBits is the length from which a fraction is rounded, to keep the arithmetic quick.
	maxFractionBits = 1 << 13
)

// errBeyond is the panic for what the oracle cannot compute or decide.
var errBeyond = errors.New("beyond the oracle")

// feasible runs a computation, and reports whether it is within the reach of the oracle.
func feasible(compute func()) (done bool) {
	defer func() {
		if cause := recover(); cause != nil && cause != any(errBeyond) {
			panic(cause)
		}
	}()
	compute()
	return true
}

// number is a fraction, a rounded real or infinity. It is immutable, and its zero value is 0.
// False and true are 0 and 1.
type number struct {
	fraction *big.Rat
	real     *big.Float
}

var (
	zero     number
	one      = integer(1)
	infinity = number{real: big.NewFloat(math.Inf(1))}
)

func integer(n int) number { return number{fraction: big.NewRat(int64(n), 1)} }

func decimal(text string) number {
	r, ok := new(big.Rat).SetString(text)
	if !ok {
		panic("not a number: " + text)
	}
	return number{fraction: r}
}

// double returns the very value of a float64.
func double(x float64) number {
	if math.IsInf(x, 0) {
		return number{real: big.NewFloat(x)}
	}
	return number{fraction: new(big.Rat).SetFloat64(x)}
}

func truth(b bool) number {
	if b {
		return one
	}
	return zero
}

func newReal() *big.Float { return new(big.Float).SetPrec(precision) }

func (a number) infinite() bool { return a.real != nil && a.real.IsInf() }

// exact reports whether no rounding has gone into a number.
func (a number) exact() bool { return a.real == nil || a.real.IsInf() }

func (a number) rat() *big.Rat {
	if a.fraction == nil {
		return new(big.Rat)
	}
	return a.fraction
}

func (a number) bits() int { return a.rat().Num().BitLen() + a.rat().Denom().BitLen() }

func (a number) wide() *big.Float {
	if a.real != nil {
		return a.real
	}
	return newReal().SetRat(a.rat())
}

func (a number) rounded() number {
	if a.sign() == 0 {
		return zero
	}
	return number{real: a.wide()}
}

func (a number) float() float64 {
	x, _ := a.wide().Float64()
	return x
}

func (a number) String() string {
	if a.real == nil && a.bits() < 64 {
		return a.rat().RatString()
	}
	if mantissa := newReal(); math.Abs(float64(a.wide().MantExp(mantissa))) > maxFractionBits {
		return a.wide().Text('p', 0) // decimal digits would take long
	}
	return a.wide().Text('g', 22)
}

func (a number) sign() int {
	if a.real != nil {
		return a.real.Sign()
	}
	return a.rat().Sign()
}

func (a number) holds() bool { return a.sign() != 0 }

// whole returns the value of an integer.
func (a number) whole() int { return int(a.rat().Num().Int64()) }

func (a number) combine(b number, exactly func(z, x, y *big.Rat) *big.Rat, nearly func(z, x, y *big.Float) *big.Float) number {
	if a.real != nil || b.real != nil {
		return number{real: nearly(newReal(), a.wide(), b.wide())}.rounded()
	}
	c := number{fraction: exactly(new(big.Rat), a.rat(), b.rat())}
	if c.bits() > maxFractionBits {
		return c.rounded()
	}
	return c
}

func (a number) plus(b number) number {
	if a.sign() == 0 {
		return b
	}
	return a.combine(b, (*big.Rat).Add, (*big.Float).Add)
}

func (a number) minus(b number) number {
	if (!a.exact() || !b.exact()) && a.within(b, cancellableBits) {
		panic(errBeyond)
	}
	return a.combine(b, (*big.Rat).Sub, (*big.Float).Sub)
}

func (a number) times(b number) number {
	if a.sign() == 0 || b.sign() == 0 {
		return zero
	}
	return a.combine(b, (*big.Rat).Mul, (*big.Float).Mul)
}

func (a number) over(b number) number { return a.combine(b, (*big.Rat).Quo, (*big.Float).Quo) }

// within reports whether two numbers agree in about so many leading bits.
func (a number) within(b number, bits int) bool {
	if a.sign() == 0 || b.sign() == 0 || a.infinite() || b.infinite() {
		return a.order(b) == 0
	}
	x, y := a.wide(), b.wide()
	if gap := x.MantExp(nil) - y.MantExp(nil); gap < -1 || gap > 1 {
		return false
	}
	difference := newReal().Sub(x, y)
	return difference.Sign() == 0 || difference.MantExp(nil) < x.MantExp(nil)-bits
}

// blurred reports whether rounding hides which of two numbers is greater.
func (a number) blurred(b number) bool { return (!a.exact() || !b.exact()) && a.within(b, trustedBits) }

// order compares two numbers as they stand.
func (a number) order(b number) int {
	if a.real == nil && b.real == nil {
		return a.rat().Cmp(b.rat())
	}
	return a.wide().Cmp(b.wide())
}

// compare compares the true values, or gives up.
func (a number) compare(b number) int {
	if a.blurred(b) {
		panic(errBeyond)
	}
	return a.order(b)
}

// better returns the greater of two numbers, or the lesser.
func better(maximum bool, a, b number) number {
	if (a.order(b) > 0) != maximum {
		a, b = b, a
	}
	if a.blurred(b) {
		return a.rounded()
	}
	return a
}

func (a number) floor() number {
	if !a.exact() {
		panic(errBeyond)
	}
	return number{fraction: new(big.Rat).SetInt(new(big.Int).Div(a.rat().Num(), a.rat().Denom()))}
}

// power raises a to an exponent. Unless that is a natural number, a is positive.
func (a number) power(exponent number) number {
	if !exponent.exact() || !exponent.rat().IsInt() || exponent.sign() < 0 {
		return a.log().times(exponent).exp()
	}
	result := one
	for n := exponent.whole(); n > 0; n, a = n/2, a.times(a) {
		if n%2 == 1 {
			result = result.times(a)
		}
	}
	return result
}

// exp sums the Taylor series of a small part of a, and squares that.
func (a number) exp() number {
	halvings := max(a.wide().MantExp(nil)+16, 0)
	x := number{real: newReal().SetMantExp(a.wide(), -halvings)}
	sum, term := one, one
	for k := 1; k <= precision/16; k++ {
		term = term.times(x).over(integer(k))
		sum = sum.plus(term)
	}
	for range halvings {
		sum = sum.times(sum)
	}
	return sum
}

// log inverts exp by Newton's method, from the logarithm of a float64.
func (a number) log() number {
	if a.exact() && a.order(one) == 0 {
		return zero
	}
	y := double(math.Log(a.float())).rounded()
	for range 5 {
		y = y.plus(a.over(y.exp()).plus(integer(-1)))
	}
	return y
}
