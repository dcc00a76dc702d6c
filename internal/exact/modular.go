package exact

import (
	"fmt"
	"math/big"

	"github.com/refract-mc/refract/internal/prime"
	"github.com/refract-mc/refract/internal/solve"
)

// firstPrime is the greatest prime below 2^62.
const firstPrime = 1<<62 - 57

// field is the solve.Field of the residues modulo a prime. An elimination divides by one pivot many times.
type field struct {
	*prime.Field
	modulus           *big.Int
	divisor, quotient uint64 // the last divisor, and one over it
	singular          bool   // a divisor was zero
}

func (f *field) Div(a, b uint64) uint64 {
	f.singular = f.singular || b == 0
	if b != f.divisor {
		f.divisor, f.quotient = b, f.Inverse(b)
	}
	return f.Mul(a, f.quotient)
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
	for p := uint64(firstPrime); ; p -= 2 {
		if p != firstPrime && !prime.Is(p) {
			continue
		}
		f := &factors{field: &field{Field: prime.New(p), modulus: new(big.Int).SetUint64(p)}}
		if err := c.eliminate(f); err != nil || !f.singular {
			return f, err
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
			cols, weights = append(cols, int32(c.Cols[i])), append(weights, f.FromInt(c.weights[i]))
		}
		if c.exits[s] {
			cols, weights = append(cols, e.Exit()), append(weights, f.Sub(f.FromInt(leaving), f.Sum(weights)))
		}
		e.SetRow(int32(s), cols, weights)
	}
	e.Record = func(to, from int32, factor uint64) {
		if to == from {
			factor = f.Div(f.One(), factor)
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
