package model

import (
	"math"
	"math/big"

	"github.com/refract-mc/refract/internal/real"
)

// maxExactBits limits the fractions that folding writes out.
const maxExactBits = 1 << 16

// Value is a constant. Booleans are 0 and 1.
type Value struct {
	Real  real.Number
	Float float64  // Real, rounded; that may underflow to 0
	Exact *big.Rat // Real; nil if that is no fraction, or a very long one, which Real.Rat may still give

	// InDoubles is what comes out if every operation is done in doubles, as in PRISM. It is NaN after a fault.
	InDoubles float64
}

// smallValues spares the commonest constants their allocations.
var smallValues = func() (values [256]Value) {
	for n := range values {
		values[n] = Value{real.Int(int64(n)), float64(n), big.NewRat(int64(n), 1), float64(n)}
	}
	return values
}()

// ValueOf returns the Value of a literal.
func ValueOf(x real.Number) Value {
	if n, den, ok := x.Fraction(); ok && den == 1 && uint64(n) < uint64(len(smallValues)) {
		return smallValues[n]
	}
	exact, ok := x.RatWithin(maxExactBits)
	if ok {
		x = real.FromRat(exact)
	}
	nearest := x.Float()
	return Value{x, nearest, exact, nearest}
}

// drifts reports whether plain doubles arrive at something else than the rounded value.
func (v Value) drifts() bool {
	return v.InDoubles != v.Float && (!math.IsNaN(v.InDoubles) || !math.IsNaN(v.Float))
}

func (v Value) atLeast(n int64) bool {
	holds, _ := ApplyReal(OpGe, Bool, v.Real, real.Int(n))
	return isTrue(holds)
}

func (v Value) atMost(n int64) bool {
	holds, _ := ApplyReal(OpLe, Bool, v.Real, real.Int(n))
	return isTrue(holds)
}
