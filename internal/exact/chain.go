package exact

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/sparse"
)

// alike is the relative distance within which two approximate values are taken to be the same.
const alike = 1e-10

// chain is the linear system leaving[s]*x[s] = b[s] + the sum of weight*x[col], in integers.
// Every state can reach one that exits, so the solution is unique.
type chain struct {
	*calculator
	sparse.Matrix
	weights []*big.Int // by entry
	leaving []*big.Int
	exits   []bool   // leaving exceeds the sum of the weights
	factors *factors // nil until needed
}

// solve returns the solution for b. hints, if not nil, approximates it. States with equal
// hints are first tried as one unknown, which shrinks most large models by orders of magnitude.
func (c *chain) solve(b []*big.Int, hints []float64) (vector, error) {
	if hints == nil {
		return c.lift(b)
	}
	classes, count := classify(hints)
	if 3*count > 2*len(classes) {
		return c.lift(b)
	}
	chosen := c.representatives(classes, count)
	x, err := c.renamed(chosen, func(t uint32) uint32 { return classes[t] }).lift(pick(b, chosen))
	if err != nil {
		return x, err
	}
	if x.nums = pick(x.nums, classes); c.satisfied(x, b) {
		return x, nil
	}
	return c.lift(b)
}

// classify numbers the groups of values that are alike.
func classify(values []float64) (classes []uint32, count int) {
	order := slices.Collect(sparse.FullBits(len(values)).All())
	slices.SortFunc(order, func(s, t uint32) int { return cmp.Compare(values[s], values[t]) })
	classes = make([]uint32, len(values))
	for i, s := range order {
		if i == 0 || values[s]-values[order[i-1]] > alike*values[s] {
			count++
		}
		classes[s] = uint32(count - 1)
	}
	return classes, count
}

// representatives returns the state of each class that is nearest to an exit. The chain of these has an exit in reach too.
func (c *chain) representatives(classes []uint32, count int) []uint32 {
	chosen, exits := slices.Repeat([]uint32{outside}, count), sparse.NewBits(len(classes))
	meet := func(state, _ uint32) bool {
		if chosen[classes[state]] == outside {
			chosen[classes[state]] = state
		}
		return true
	}
	for s, exit := range c.exits {
		if exit {
			exits.Add(uint32(s))
			meet(uint32(s), 0)
		}
	}
	sparse.NewGraph(&c.Matrix).Search(exits, sparse.FullBits(len(classes)), meet)
	return chosen
}

// renamed returns the chain of some states' rows, with other columns. outside stands for an exit.
func (c *chain) renamed(states []uint32, column func(uint32) uint32) *chain {
	d := &chain{calculator: c.calculator, Matrix: sparse.Matrix{Rows: []uint32{0}}, leaving: pick(c.leaving, states), exits: pick(c.exits, states)}
	for self, s := range states {
		for i := c.Rows[s]; i < c.Rows[s+1]; i++ {
			switch col := column(c.Cols[i]); col {
			case outside:
				d.exits[self] = true
			case uint32(self):
				d.leaving[self] = new(big.Int).Sub(d.leaving[self], c.weights[i])
			default:
				d.Cols, d.weights = append(d.Cols, col), append(d.weights, c.weights[i])
			}
		}
		d.Rows = append(d.Rows, uint32(len(d.Cols)))
	}
	return d
}

// satisfied reports whether x is the solution for b.
func (c *chain) satisfied(x vector, b []*big.Int) bool {
	var sum, term big.Int
	for s, leaving := range c.leaving {
		c.mul(&sum, b[s], x.den)
		for i := c.Rows[s]; i < c.Rows[s+1]; i++ {
			sum.Add(&sum, c.mul(&term, c.weights[i], x.nums[c.Cols[i]]))
		}
		if sum.Cmp(c.mul(&term, leaving, x.nums[s])) != 0 {
			return false
		}
	}
	return true
}
