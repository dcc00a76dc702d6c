package symbolic

import (
	"math"
	"math/bits"

	"github.com/refract-mc/refract/dd"
)

// prime is the order of the field in which fingerprints are computed. It is far from any power
// of two, so that no ratio of ordinary weights is congruent to 1.
const prime = 2177342782468422707

// element is a residue modulo prime. Read as the bits of a float64 it is finite and less than 1,
// so it can be a terminal, and only zero is the terminal 0.
type element uint64

func elementOf(terminal float64) element { return element(math.Float64bits(terminal)) }
func (a element) terminal() float64      { return math.Float64frombits(uint64(a)) }

func (a element) plus(b element) element {
	return min(a+b, a+b-prime) // the second wraps around unless it is the answer
}

func (a element) minus(b element) element { return a.plus(prime - b) }

func (a element) times(b element) element {
	high, low := bits.Mul64(uint64(a), uint64(b))
	_, remainder := bits.Div64(high, low, prime)
	return element(remainder)
}

func (a element) half() element { return (a + a&1*prime) / 2 }

func (a element) power(n uint64) element {
	result := element(1)
	for ; n > 0; n, a = n/2, a.times(a) {
		if n%2 == 1 {
			result = result.times(a)
		}
	}
	return result
}

func (a element) inverse() element { return a.power(prime - 2) }

// scramble is a bijection on words that destroys arithmetic structure: SplitMix64's output function.
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

const (
	// A weight this close to a fraction with a small denominator is taken to be its rounding.
	weightSlack    = 0x1p-50
	maxDenominator = 1 << 20
)

// residue maps a weight into the field, so that sums depend neither on their order nor on rounding.
// It reads 1-0.8 as 1/5; a weight that is near no simple fraction stands for itself exactly.
func residue(x float64) element {
	p0, q0, p, q := 0.0, 1.0, 1.0, 0.0 // successive convergents of the continued fraction
	for rest := x; ; {
		whole := math.Floor(rest)
		p0, q0, p, q = p, q, whole*p+p0, whole*q+q0
		if !(q <= maxDenominator && p < 1<<53) {
			break
		}
		if math.Abs(p/q-x) <= weightSlack*x {
			return element(p).times(element(q).inverse())
		}
		rest = 1 / (rest - whole)
	}
	fraction, exponent := math.Frexp(x)
	scale, exponent := element(2), exponent-53
	if exponent < 0 {
		scale, exponent = element(1).half(), -exponent
	}
	return element(fraction * (1 << 53)).times(scale.power(uint64(exponent)))
}

// field holds the field's operations on diagrams.
type field struct {
	dd.Semiring
	residue, inverse dd.Unary
}

func newField(m *dd.Manager) *field {
	return &field{
		Semiring: m.Semiring(
			func(a, b float64) float64 { return elementOf(a).plus(elementOf(b)).terminal() },
			func(a, b float64) float64 { return elementOf(a).times(elementOf(b)).terminal() }),
		residue: m.Unary(func(x float64) float64 { return residue(x).terminal() }),
		inverse: m.Unary(func(x float64) float64 { return elementOf(x).inverse().terminal() }),
	}
}

func (f *field) plus(a, b dd.DD) dd.DD  { return a.Apply(f.Plus, b) }
func (f *field) times(a, b dd.DD) dd.DD { return a.Apply(f.Times, b) }
