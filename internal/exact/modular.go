package exact

import (
	"fmt"
	"math/big"
	"math/bits"

	"github.com/refract-mc/refract/internal/solve"
)

// firstPrime is the greatest prime below 2^62.
const firstPrime = 1<<62 - 57

// field is the solve.Field of the residues modulo a prime. They are in Montgomery's form: x stands for x/2^64.
type field struct {
	prime, inverse    uint64 // prime*inverse = 1 modulo 2^64
	modulus           *big.Int
	divisor, quotient uint64 // the last divisor, and one over it
	singular          bool   // a divisor was zero
}

func newField(prime uint64) *field {
	f := &field{prime: prime, inverse: prime, modulus: new(big.Int).SetUint64(prime)}
	for range 5 {
		f.inverse *= 2 - prime*f.inverse
	}
	return f
}

// residue returns n modulo the prime, not in Montgomery's form.
func (f *field) residue(n *big.Int) (r uint64) {
	words := n.Bits()
	for i := len(words) - 1; i >= 0; i-- {
		_, r = bits.Div64(r, uint64(words[i]), f.prime)
	}
	if n.Sign() < 0 && r != 0 {
		return f.prime - r
	}
	return r
}

func (f *field) from(residue uint64) uint64 {
	_, r := bits.Div64(residue, 0, f.prime)
	return r
}

func (*field) Zero() uint64 { return 0 }

func (f *field) Add(a, b uint64) uint64 { return min(a+b, a+b-f.prime) }

func (f *field) Mul(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	excess, _ := bits.Mul64(low*f.inverse, f.prime)
	return min(high-excess, high-excess+f.prime)
}

func (f *field) Div(a, b uint64) uint64 {
	f.singular = f.singular || b == 0
	if b != f.divisor {
		f.divisor, f.quotient = b, f.from(1)
		for exponent := f.prime - 2; exponent > 0; exponent, b = exponent/2, f.Mul(b, b) {
			if exponent%2 == 1 {
				f.quotient = f.Mul(f.quotient, b)
			}
		}
	}
	return f.Mul(a, f.quotient)
}

func (f *field) Sum(xs []uint64) (sum uint64) {
	for _, x := range xs {
		sum = f.Add(sum, x)
	}
	return sum
}

func (f *field) AddScaled(dst []uint64, at []int32, factor uint64, src []uint64) {
	for i, x := range src[:len(at)] {
		dst[at[i]] = f.Add(dst[at[i]], f.Mul(factor, x))
	}
}

// factors is an elimination modulo a prime, as the steps that turn any right-hand side into its solution.
type factors struct {
	*field
	steps []step
}

// step adds factor*x[from] to x[to] or, if these are the same, multiplies it by factor.
type step struct {
	to, from int32
	factor   uint64
}

func (f *factors) solve(x []uint64) {
	for _, s := range f.steps {
		product := f.Mul(s.factor, x[s.from])
		if s.to != s.from {
			product = f.Add(x[s.to], product)
		}
		x[s.to] = product
	}
}

// factorise eliminates the chain modulo the first prime that divides none of its pivots.
func (c *chain) factorise() (*factors, error) {
	for prime := uint64(firstPrime); ; {
		f := &factors{field: newField(prime)}
		if err := c.eliminate(f); err != nil || !f.singular {
			return f, err
		}
		for prime -= 2; !new(big.Int).SetUint64(prime).ProbablyPrime(0); {
			prime -= 2
		}
	}
}

func (c *chain) eliminate(f *factors) error {
	e := solve.NewElimination[uint64](f.field, c.States())
	var cols []int32
	var weights []uint64
	for s, leaving := range c.leaving {
		cols, weights = cols[:0], weights[:0]
		for i := c.Rows[s]; i < c.Rows[s+1]; i++ {
			cols, weights = append(cols, int32(c.Cols[i])), append(weights, f.from(f.residue(c.weights[i])))
		}
		if c.exits[s] {
			cols, weights = append(cols, e.Exit()), append(weights, f.Add(f.from(f.residue(leaving)), f.prime-f.Sum(weights)))
		}
		e.SetRow(int32(s), cols, weights)
	}
	unity := f.from(1)
	e.Record = func(to, from int32, factor uint64) {
		if to == from {
			factor = f.Div(unity, factor)
		}
		f.steps = append(f.steps, step{to, from, factor})
	}
	const slice = 1 << 20
	for budget := int64(slice); !e.Reduce(c.ctx, budget); budget += slice {
		c.work += 4 * slice
		if e.Hopeless() {
			return fmt.Errorf("%w: eliminating a component of %d states fills the matrix", ErrTooCostly, c.States())
		}
		if err := c.check(2 * len(f.steps)); err != nil {
			return err
		}
	}
	e.Values()
	return nil
}
