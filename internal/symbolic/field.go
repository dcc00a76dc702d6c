package symbolic

import (
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/prime"
)

// element is one of the field in which fingerprints are computed. It is below 2^61, so read as the
// bits of a float64 it is finite and less than 1. It can be a terminal, and only zero is the terminal 0.
type element = uint64

func elementOf(terminal float64) element { return math.Float64bits(terminal) }
func terminalOf(a element) float64       { return math.Float64frombits(a) }

// field adds the operations on diagrams to a prime field.
type field struct {
	*prime.Field
	semiring         dd.Semiring
	residue, inverse dd.Unary
}

func newField(m *dd.Manager, f *prime.Field) *field {
	return &field{
		Field: f,
		semiring: m.Semiring(
			func(a, b float64) float64 { return terminalOf(f.Add(elementOf(a), elementOf(b))) },
			func(a, b float64) float64 { return terminalOf(f.Mul(elementOf(a), elementOf(b))) }),
		residue: m.Unary(func(x float64) float64 {
			if signOfWeight(x) < 0 { // only in a state that cannot be reached
				return 0
			}
			return terminalOf(f.FromWeight(x))
		}),
		inverse: m.Unary(func(x float64) float64 { return terminalOf(f.Inverse(elementOf(x))) }),
	}
}

func (f *field) plus(a, b dd.DD) dd.DD  { return a.Apply(f.semiring.Plus, b) }
func (f *field) times(a, b dd.DD) dd.DD { return a.Apply(f.semiring.Times, b) }
