package solve

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/refract-mc/refract/internal/graph"
)

// denseOperator is an Operator whose states all have the same number of rows.
// Its residuals are exact but for the error of rhs, so that only the proofs are under test.
type denseOperator struct {
	Arrays
	aim     graph.Aim
	rows    []row
	choices int
	totals  []*big.Rat
	scales  []float64
}

func newOperator(aim graph.Aim, rows []row) *denseOperator {
	op := &denseOperator{aim: aim, rows: rows, choices: len(rows) / len(rows[0].to)}
	for _, r := range rows {
		total, _ := r.total().Float64()
		op.totals, op.scales = append(op.totals, r.total()), append(op.scales, 1/total)
	}
	return op
}

func (op *denseOperator) Aim() graph.Aim    { return op.aim }
func (op *denseOperator) Rounding() float64 { return Rounding(1, 0) }

func (op *denseOperator) states() []float64 { return make([]float64, len(op.rows)/op.choices) }

func (op *denseOperator) scaled(part func(row) float64) []float64 {
	return tabulate(len(op.rows), func(r int) float64 { return part(op.rows[r]) * op.scales[r] })
}

func (op *denseOperator) rhs() []float64 { return op.scaled(func(r row) float64 { return r.reward }) }

func (op *denseOperator) Sweep(dst, x []float64, rhs *[]float64) {
	op.Best(dst, tabulate(len(op.rows), func(r int) (sum float64) {
		for t, weight := range op.rows[r].to {
			sum += weight * op.scales[r] * x[t]
		}
		if rhs != nil {
			sum += (*rhs)[r]
		}
		return sum
	}))
}

func (op *denseOperator) Residual(dst, x, rhs []float64, side float64) {
	for r, row := range op.rows {
		sum := wide(0)
		for t, weight := range row.to {
			if weight != 0 {
				sum = add(sum, mul(wide(weight), wide(x[t])))
			}
		}
		sum = sub(add(quo(sum, widened(op.totals[r])), wide(rhs[r])), wide(x[r/op.choices]))
		residual, _ := sum.Float64()
		dst[r] = residual + side*op.Rounding()*(math.Abs(residual)+math.Abs(rhs[r]))
	}
}

func (op *denseOperator) Best(states, rows []float64) {
	for s := range states {
		if own := rows[s*op.choices:][:op.choices]; op.aim == graph.Min {
			states[s] = slices.Min(own)
		} else {
			states[s] = slices.Max(own)
		}
	}
}

func (op *denseOperator) Spread(rows, states []float64) {
	for r := range rows {
		rows[r] = states[r/op.choices]
	}
}

// optimum returns the best that a measure of chains gives under any memoryless strategy.
func (op *denseOperator) optimum(measure func([]row) []*big.Rat) (best []*big.Rat) {
	n := len(op.states())
	for code := range int(math.Pow(float64(op.choices), float64(n))) {
		x := measure(tabulate(n, func(s int) row {
			r := op.rows[s*op.choices+code%op.choices]
			code /= op.choices
			return r
		}))
		for s := range best {
			if (best[s].Cmp(x[s]) > 0) == (op.aim == graph.Max) {
				x[s] = best[s]
			}
		}
		best = x
	}
	return best
}

// spread returns a number up to 1, of one of so many orders of magnitude.
func spread(random *rand.Rand, orders float64) float64 { return math.Pow(10, -orders*random.Float64()) }

// randomRows returns rows that each lead to the next state and to one more, and perhaps out.
func randomRows(random *rand.Rand, n, choices int, orders float64, open bool) []row {
	return tabulate(n*choices, func(r int) row {
		s := r / choices
		result := row{to: make([]float64, n), time: 1}
		result.to[(s+1)%n] += spread(random, orders)
		result.to[random.IntN(n)] += spread(random, orders)
		if s == 0 || random.IntN(2) == 0 {
			result.reward = spread(random, orders)
		}
		if open && (s == n-1 || random.IntN(3) == 0) {
			result.exit = spread(random, orders)
		}
		return result
	})
}

// randomOperator returns a small chain or MDP for a seed, which is stiff for some seeds.
func randomOperator(seed uint64, open bool) *denseOperator {
	random := rand.New(rand.NewPCG(seed, 0))
	aim, choices := []graph.Aim{graph.Chain, graph.Min, graph.Max}[seed%3], 2
	if aim == graph.Chain {
		choices = 1
	}
	rows := randomRows(random, 2+random.IntN(3), choices, []float64{1, 1, 3, 12}[random.IntN(4)], open)
	// Values near the ends of the range of doubles must be no less safe.
	unit := []float64{1, 1, 1e-295, 1e-312, 1e280}[random.IntN(5)]
	for i := range rows {
		rows[i].reward *= unit
	}
	return newOperator(aim, rows)
}
