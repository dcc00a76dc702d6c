// Package prime computes with the residues modulo a prime, for exact linear algebra and for fingerprints.
//
// Elements are in Montgomery's form: the word x stands for x/2^64. Only zero is the word 0, and equal
// elements are equal words. Since Mul divides by 2^64, the product of an element and a plain residue
// is a plain residue.
package prime

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"sync"
)

// Field is the residues modulo an odd prime below 2^63. It is immutable.
type Field struct {
	prime, inverse uint64 // prime*inverse = 1 modulo 2^64
	one, square    uint64 // 2^64 and 2^128 modulo the prime
}

// New returns the field of an odd prime below 2^63.
func New(prime uint64) *Field {
	f := &Field{prime: prime, inverse: prime}
	for range 5 { // each step of Newton's method doubles the right bits
		f.inverse *= 2 - prime*f.inverse
	}
	f.one = bits.Rem64(1, 0, prime)
	f.square = bits.Rem64(f.one, 0, prime)
	return f
}

// Random returns the field of a prime that is drawn once for each process, uniformly from the more
// than 2^54 between 2^60 and 2^61. An integer of n bits other than 0 is a multiple of at most n/60 of them.
func Random() *Field { return drawn() }

var drawn = sync.OnceValue(func() *Field {
	for {
		if n := 1<<60 | rand.Uint64N(1<<60) | 1; Is(n) {
			return New(n)
		}
	}
})

// Is reports whether n is prime. The test has no error on 64 bits.
func Is(n uint64) bool { return new(big.Int).SetUint64(n).ProbablyPrime(0) }

// Prime returns the order of the field.
func (f *Field) Prime() uint64 { return f.prime }

// Draw returns a uniformly random element, from the runtime's generator, which the operating system seeds.
func (f *Field) Draw() uint64 { return rand.Uint64N(f.prime) }

// Zero returns the element 0.
func (*Field) Zero() uint64 { return 0 }

// One returns the element 1.
func (f *Field) One() uint64 { return f.one }

// Add returns a+b.
func (f *Field) Add(a, b uint64) uint64 { return min(a+b, a+b-f.prime) } // the second wraps around unless it is the answer

// Sub returns a-b.
func (f *Field) Sub(a, b uint64) uint64 { return min(a-b, a-b+f.prime) }

// Mul returns a*b.
func (f *Field) Mul(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	excess, _ := bits.Mul64(low*f.inverse, f.prime)
	return f.Sub(high, excess)
}

// Half returns a/2.
func (f *Field) Half(a uint64) uint64 { return (a + a&1*f.prime) / 2 }

// Pow returns a to the power n.
func (f *Field) Pow(a, n uint64) uint64 {
	result := f.one
	for ; n > 0; n, a = n/2, f.Mul(a, a) {
		if n%2 == 1 {
			result = f.Mul(result, a)
		}
	}
	return result
}

// Inverse returns 1/a, or 0 if a is 0. It takes about a hundred multiplications.
func (f *Field) Inverse(a uint64) uint64 { return f.Pow(a, f.prime-2) }

// Invert replaces each element by its Inverse, with three multiplications for each (Montgomery's trick).
func (f *Field) Invert(xs []uint64) {
	before, product := make([]uint64, len(xs)), f.one
	for i, x := range xs {
		if x != 0 {
			before[i], product = product, f.Mul(product, x)
		}
	}
	inverse := f.Inverse(product)
	for i := len(xs) - 1; i >= 0; i-- {
		if x := xs[i]; x != 0 {
			xs[i], inverse = f.Mul(inverse, before[i]), f.Mul(inverse, x)
		}
	}
}

// Div returns a/b, or 0 if b is 0.
func (f *Field) Div(a, b uint64) uint64 { return f.Mul(a, f.Inverse(b)) }

// Sum adds up some elements.
func (f *Field) Sum(xs []uint64) (sum uint64) {
	for _, x := range xs {
		sum = f.Add(sum, x)
	}
	return sum
}

// AddScaled adds factor*src[i] to each dst[at[i]].
func (f *Field) AddScaled(dst []uint64, at []int32, factor uint64, src []uint64) {
	for i, x := range src[:len(at)] {
		dst[at[i]] = f.Add(dst[at[i]], f.Mul(factor, x))
	}
}

// Residue returns n modulo the prime, as a plain residue.
func (f *Field) Residue(n *big.Int) (r uint64) {
	words := n.Bits()
	for i := len(words) - 1; i >= 0; i-- {
		_, r = bits.Div64(r, uint64(words[i]), f.prime)
	}
	if n.Sign() < 0 {
		return f.Sub(0, r)
	}
	return r
}

// FromUint returns the element of a natural number, such as a plain residue.
func (f *Field) FromUint(n uint64) uint64 { return f.Mul(n, f.square) }

// FromInt returns the element of an integer.
func (f *Field) FromInt(n *big.Int) uint64 { return f.FromUint(f.Residue(n)) }

// FromRat returns the element of a fraction, or 0 if the prime divides its denominator.
func (f *Field) FromRat(r *big.Rat) uint64 { return f.Div(f.FromInt(r.Num()), f.FromInt(r.Denom())) }

// WeightSlack bounds the relative distance from a weight to the fraction that FromWeight takes it for.
// So two sums of weights that have the same element differ by up to twice as much.
const WeightSlack = 0x1p-50 + 0x1p-52

// FromWeight returns the element of a finite weight that is not negative, such that sums depend neither
// on their order nor on rounding. It reads 1-0.8 as 1/5; a weight near no simple fraction stands for itself.
func (f *Field) FromWeight(x float64) uint64 {
	const near, maxDenominator = 0x1p-50, 1 << 20
	p0, q0, p, q := 0.0, 1.0, 1.0, 0.0 // successive convergents of the continued fraction
	for rest := x; ; {
		whole := math.Floor(rest)
		p0, q0, p, q = p, q, whole*p+p0, whole*q+q0
		if !(q <= maxDenominator && p < 1<<53) {
			break
		}
		if math.Abs(p/q-x) <= near*x {
			return f.Div(f.FromUint(uint64(p)), f.FromUint(uint64(q)))
		}
		rest = 1 / (rest - whole)
	}
	fraction, exponent := math.Frexp(x)
	scale, exponent := f.FromUint(2), exponent-53
	if exponent < 0 {
		scale, exponent = f.Half(f.one), -exponent
	}
	return f.Mul(f.FromUint(uint64(fraction*(1<<53))), f.Pow(scale, uint64(exponent)))
}
