// Package noise perturbs floating-point operations, to find out which of them a result depends on.
//
// A [Backend] is a model of rounding error at a virtual precision. It is a pure function of the
// operands and a random key, so a run can be repeated. An [Environment] says which back end to use
// and at which sites, in the variables that Verificarlo's tools use, and [Arithmetic] puts both
// behind four methods, so that refract pinpoint can search any Go program:
//
//	n, err := noise.Start()
//	...
//	t = n.Div(n.Sub(s, 1), t)
//	...
//	err = n.Close()
package noise

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
)

// Op is a floating-point operation with two operands.
type Op uint8

// The operations. Log is the logarithm of the first operand to the base of the second.
const (
	Add Op = iota
	Sub
	Mul
	Div
	Pow
	Log
)

// Kind is a model of error.
type Kind string

// The kinds. The zero Kind adds no noise.
const (
	// MCA is Monte Carlo arithmetic: x becomes x + 2^(e-t+1)·ξ, where e is the exponent of x,
	// t the precision and ξ uniform in (-½, ½). Only the final result is rounded to a float64.
	MCA Kind = "mca"
	// Cancellation randomises the low bits that an addition or subtraction fills with zeros.
	Cancellation Kind = "cancellation"
	// Bitmask overwrites the bits of the significand beyond the precision.
	Bitmask Kind = "bitmask"
)

// Mode says where MCA and Bitmask apply.
type Mode string

// The modes.
const (
	Operands Mode = "pb" // precision bounding
	Result   Mode = "rr" // random rounding, which leaves a result alone that fits the precision
	Both     Mode = "mca"
)

// Mask says what Bitmask writes.
type Mask string

// The masks.
const (
	Zeros  Mask = "zero"
	Ones   Mask = "one"
	Random Mask = "rand"
)

// FullPrecision is the number of significant bits of a float64.
const FullPrecision = 53

// Backend is a way to perturb operations. The zero Backend is IEEE arithmetic.
type Backend struct {
	Kind      Kind
	Mode      Mode
	Mask      Mask
	Precision int // t, in bits
	// Cancelled is how many leading bits an operation may cancel before Cancellation adds noise.
	Cancelled int
}

// New returns a back end with its default settings.
func New(kind Kind) Backend {
	b := Backend{Kind: kind, Mode: Both, Mask: Random, Precision: FullPrecision}
	if kind == Bitmask {
		b.Mode = Result
	}
	return b
}

// Validate reports a setting that is out of range.
func (b Backend) Validate() error {
	switch {
	case b.Kind != MCA && b.Kind != Cancellation && b.Kind != Bitmask:
		return fmt.Errorf("unknown back end %q; there are mca, cancellation and bitmask", b.Kind)
	case b.Mode != Operands && b.Mode != Result && b.Mode != Both:
		return fmt.Errorf("unknown mode %q; there are pb, rr and mca", b.Mode)
	case b.Mask != Zeros && b.Mask != Ones && b.Mask != Random:
		return fmt.Errorf("unknown mask %q; there are zero, one and rand", b.Mask)
	case b.Precision < 1 || b.Precision > FullPrecision:
		return fmt.Errorf("the precision must be from 1 to %d bits, not %d", FullPrecision, b.Precision)
	case b.Cancelled < 0:
		return errors.New("the number of cancelled bits must not be negative")
	}
	return nil
}

// Mix returns a key for Apply that depends on every bit of its arguments.
func Mix(words ...uint64) uint64 {
	var key uint64
	for _, word := range words {
		key = rand.NewPCG(key, word*0x9e3779b97f4a7c15).Uint64()
	}
	return key
}

// Apply computes an operation with noise. Equal keys give equal noise.
// Zero operands, infinities and NaNs are never perturbed, and neither is a whole exponent of Pow.
func (b Backend) Apply(op Op, x, y float64, key uint64) float64 {
	plain := op.plain(x, y)
	if !finite(x) || !finite(y) || !finite(plain) {
		return plain
	}
	r := source{*rand.NewPCG(key, Mix(key))}
	wholePower := op == Pow && y == math.Trunc(y)
	switch b.Kind {
	case MCA:
		u, v := wide{high: x}, wide{high: y}
		if b.Mode != Result {
			u = u.plus(r.below(x, b.Precision))
			if !wholePower {
				v = v.plus(r.below(y, b.Precision))
			}
		}
		z := op.wide(u, v, &r)
		fits := z.low == 0 && b.lowBits(z.high) == 0
		if b.Mode == Both || b.Mode == Result && !fits {
			z = z.plus(r.below(z.truncated(), b.Precision))
		}
		return z.high
	case Cancellation:
		larger := max(math.Abs(x), math.Abs(y))
		if (op == Add || op == Sub) && larger != 0 && (plain == 0 || math.Ilogb(larger)-math.Ilogb(plain) > b.Cancelled) {
			return plain + r.below(larger, b.Precision)
		}
	case Bitmask:
		if b.Mode != Result {
			if x = b.mask(x, &r); !wholePower {
				y = b.mask(y, &r)
			}
		}
		if plain = op.plain(x, y); b.Mode == Both || b.Mode == Result && b.lowBits(plain) != 0 {
			return b.mask(plain, &r)
		}
	}
	return plain
}

func (op Op) plain(x, y float64) float64 {
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div:
		return x / y
	case Pow:
		return math.Pow(x, y)
	}
	return math.Log(x) / math.Log(y)
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// beyond selects the bits of a significand that the precision leaves out.
func (b Backend) beyond() uint64 { return 1<<(FullPrecision-b.Precision) - 1 }

func (b Backend) lowBits(x float64) uint64 { return math.Float64bits(x) & b.beyond() }

func (b Backend) mask(x float64, r *source) float64 {
	if x == 0 || !finite(x) {
		return x
	}
	fraction, exponent := math.Frexp(x) // normalises a subnormal number
	bits := math.Float64bits(fraction) &^ b.beyond()
	switch b.Mask {
	case Ones:
		bits |= b.beyond()
	case Random:
		bits |= r.Uint64() & b.beyond()
	}
	return math.Ldexp(math.Float64frombits(bits), exponent)
}

type source struct{ rand.PCG }

// below returns noise of up to half a unit in the last of x's first t bits.
func (r *source) below(x float64, t int) float64 {
	if x == 0 || !finite(x) {
		return 0
	}
	xi := (float64(r.Uint64()>>12)+0.5)/(1<<52) - 0.5
	return math.Ldexp(xi, math.Ilogb(x)-t+1)
}
