package explicit

import (
	"cmp"
	"math/big"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
)

// Number is a weight or a reward. Float is zero only if the number is, and in exact arithmetic approximates Fraction.
type Number struct {
	Float    float64
	Fraction *big.Rat // nil in floating point; may be nil for zero
}

// Exactly returns the Number of a fraction.
func Exactly(r *big.Rat) Number { return Number{explore.Approximate(r), r} }

// Rat returns the fraction of a number in exact arithmetic.
func (a Number) Rat() *big.Rat {
	if a.Fraction == nil {
		return new(big.Rat)
	}
	return a.Fraction
}

// Compare returns the sign of a - b.
func (a Number) Compare(b Number) int {
	if a.Fraction != nil && b.Fraction != nil {
		return a.Fraction.Cmp(b.Fraction)
	}
	return cmp.Compare(a.Float, b.Float)
}

// Add returns a + b.
func (a Number) Add(b Number) Number {
	switch {
	case a.Fraction != nil && b.Fraction != nil:
		return Exactly(new(big.Rat).Add(a.Fraction, b.Fraction))
	case a.Fraction != nil:
		return a
	}
	return Number{a.Float + b.Float, b.Fraction}
}

// Mul returns a * b.
func (a Number) Mul(b Number) Number {
	switch {
	case a.Float == 0 || b.Float == 0:
		return Number{}
	case a.Fraction != nil:
		return Exactly(new(big.Rat).Mul(a.Fraction, b.Fraction))
	}
	return Number{Float: max(a.Float*b.Float, model.LeastWeight)}
}

// Div returns a / b, where b is not zero.
func (a Number) Div(b Number) Number {
	switch {
	case a.Float == 0:
		return Number{}
	case a.Fraction != nil:
		return Exactly(new(big.Rat).Quo(a.Fraction, b.Fraction))
	}
	return Number{Float: max(a.Float/b.Float, model.LeastWeight)}
}

// Numbers is a vector of numbers. The zero Numbers is all zeros, at any length.
type Numbers struct {
	Floats    []float64
	Fractions []*big.Rat // nil in floating point
}

// NewNumbers returns so many zeros.
func NewNumbers(length int, exact bool) Numbers {
	if exact {
		return Numbers{make([]float64, length), make([]*big.Rat, length)}
	}
	return Numbers{Floats: make([]float64, length)}
}

// IsZero reports whether the vector is the zero Numbers.
func (v Numbers) IsZero() bool { return v.Floats == nil }

// At returns an element.
func (v Numbers) At(i uint32) Number {
	switch {
	case v.Fractions != nil:
		return Number{v.Floats[i], v.Fractions[i]}
	case v.Floats != nil:
		return Number{Float: v.Floats[i]}
	}
	return Number{}
}

// Set changes an element.
func (v Numbers) Set(i uint32, x Number) {
	if v.Floats[i] = x.Float; v.Fractions != nil {
		v.Fractions[i] = x.Fraction
	}
}

// Pick returns the elements at some indices.
func (v Numbers) Pick(indices []uint32) Numbers {
	if v.IsZero() {
		return v
	}
	picked := NewNumbers(len(indices), v.Fractions != nil)
	for i, index := range indices {
		picked.Set(uint32(i), v.At(index))
	}
	return picked
}

// Extended returns the vector with one more element, which is zero.
func (v Numbers) Extended() Numbers {
	if v.IsZero() {
		return v
	}
	longer := NewNumbers(len(v.Floats)+1, v.Fractions != nil)
	copy(longer.Floats, v.Floats)
	copy(longer.Fractions, v.Fractions)
	return longer
}

// One returns 1 in a model's arithmetic.
func (m *Model) One() Number { return one(m.Exact()) }

var oneFraction = big.NewRat(1, 1)

func one(exact bool) Number {
	if exact {
		return Number{1, oneFraction}
	}
	return Number{Float: 1}
}
