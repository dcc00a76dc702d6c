package exact

import (
	"cmp"
	"math/big"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/sparse"
)

// system is one component, with its states numbered from 0. A row of the state s proposes
// that leaving*x[s] = rhs + the sum of weight*x[col]. No entry leads from a state to itself.
type system struct {
	*sparse.Graph
	*calculator
	aim     graph.Aim
	weights []*big.Int // by entry
	leaving []*big.Int // by row
	rhs     []*Number  // by row
	exits   []bool     // by row: leaving exceeds the sum of the weights
}

func newSystem(c *calculator, aim graph.Aim) *system {
	return &system{Graph: sparse.NewGraph(&sparse.Matrix{Choices: []uint32{0}, Rows: []uint32{0}}), calculator: c, aim: aim}
}

func (s *system) addEntry(col uint32, weight *big.Int) {
	s.Cols, s.weights = append(s.Cols, col), append(s.weights, weight)
}

func (s *system) endRow(leaving *big.Int, rhs *Number, exits bool) {
	s.Rows = append(s.Rows, uint32(len(s.Cols)))
	s.leaving, s.rhs, s.exits = append(s.leaving, leaving), append(s.rhs, rhs), append(s.exits, exits)
}

func (s *system) endState() { s.Matrix.Choices = append(s.Matrix.Choices, uint32(len(s.leaving))) }

// solve returns the solution. approximate gives the value of a state in floating point; it is costly at first.
func (s *system) solve(approximate func(state uint32) float64) (vector, error) {
	if blocks := s.blocks(s.leaving); blocks != nil {
		q, states, _ := s.quotient(blocks, false)
		x, err := q.optimise(func(block uint32) float64 { return approximate(states[block]) })
		if err != nil {
			return x, err
		}
		x.nums = pick(x.nums, blocks)
		rhs, scaled := s.common(s.rhs), make([]*big.Int, len(blocks))
		for state, num := range x.nums {
			scaled[state] = s.mul(new(big.Int), num, rhs.den)
		}
		if s.optimal(scaled, func(z *big.Int, row uint32) { s.mul(z, rhs.nums[row], x.den) }) {
			return x, nil
		}
	}
	return s.optimise(approximate)
}

// optimise returns the solution by policy iteration. It starts from a policy that
// leaves the system, and strict improvements keep it so.
func (s *system) optimise(approximate func(state uint32) float64) (vector, error) {
	var hints []float64
	// A chain as thin as a line is eliminated in no time, while iteration crawls on it.
	if s.States() >= plan.HintedStates && (s.aim != graph.Chain || len(s.Cols) > 2*s.States()) {
		for state := range uint32(s.States()) {
			hints = append(hints, approximate(state))
		}
	}
	policy := s.greedy(hints)
	if s.aim != graph.Chain {
		s.Leave(policy, func(row uint32) bool { return s.exits[row] })
	}
	rhs := s.common(s.rhs)
	for {
		x, err := s.freeze(policy).solve(pick(rhs.nums, policy), hints)
		if err != nil {
			return x, err
		}
		if s.IsEmpty(s.improve(policy, x.nums, func(z *big.Int, row uint32) { s.mul(z, rhs.nums[row], x.den) })) {
			return vector{x.nums, new(big.Int).Mul(x.den, rhs.den)}, nil
		}
	}
}

// pick returns the entries at some indices.
func pick[T any](all []T, indices []uint32) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = all[index]
	}
	return picked
}

// greedy returns the row of each state that looks best, given approximate values.
func (s *system) greedy(hints []float64) []uint32 {
	policy := append([]uint32(nil), s.Matrix.Choices[:s.States()]...)
	if hints == nil || s.aim == graph.Chain {
		return policy
	}
	for state := range policy {
		var best float64
		first, end := s.RowsOf(uint32(state))
		for r := first; r < end && end > first+1; r++ {
			value := ratio(s.rhs[r].num, new(big.Int).Mul(s.rhs[r].den, s.leaving[r]))
			for i := s.Rows[r]; i < s.Rows[r+1]; i++ {
				value += ratio(s.weights[i], s.leaving[r]) * hints[s.Cols[i]]
			}
			if r == first || improves(s.aim, cmp.Compare(value, best)) {
				policy[state], best = r, value
			}
		}
	}
	return policy
}

// constants sets z to the right-hand side of a row, over the same denominator as the values that it goes with.
type constants func(z *big.Int, row uint32)

// residual sets z to how much more a row proposes than its state has, in proportion to its weights.
func (s *system) residual(z *big.Int, state int, row uint32, x []*big.Int, constant constants) {
	constant(z, row)
	z.Sub(z, s.mul(&s.a, s.leaving[row], x[state]))
	for i := s.Rows[row]; i < s.Rows[row+1]; i++ {
		z.Add(z, s.mul(&s.a, s.weights[i], x[s.Cols[i]]))
	}
}

// optimal reports whether each state has a row that proposes its value in x, and none that is better.
func (s *system) optimal(x []*big.Int, constant constants) bool {
	var gain big.Int
	for state := range x {
		met := false
		for r, end := s.RowsOf(uint32(state)); r < end; r++ {
			if s.residual(&gain, state, r, x, constant); improves(s.aim, gain.Sign()) {
				return false
			}
			met = met || gain.Sign() == 0
		}
		if !met {
			return false
		}
	}
	return true
}

// improve switches to the rows that are strictly better than the policy, whose values are x, and returns their states.
func (s *system) improve(policy []uint32, x []*big.Int, constant constants) sparse.Bits {
	switched := sparse.NewBits(len(policy))
	var gain, best, a, b big.Int
	for state, current := range policy {
		best.SetUint64(0)
		for r, end := s.RowsOf(uint32(state)); r < end; r++ {
			if r == current {
				continue
			}
			s.residual(&gain, state, r, x, constant)
			if improves(s.aim, gain.Sign()) && (best.Sign() == 0 ||
				improves(s.aim, s.mul(&a, &gain, s.leaving[policy[state]]).Cmp(s.mul(&b, &best, s.leaving[r])))) {
				policy[state] = r
				best.Set(&gain)
				switched.Add(uint32(state))
			}
		}
	}
	return switched
}

// freeze returns the chain that a policy leaves.
func (s *system) freeze(policy []uint32) *chain {
	c := &chain{calculator: s.calculator, Matrix: sparse.Matrix{Rows: []uint32{0}}, leaving: pick(s.leaving, policy), exits: pick(s.exits, policy)}
	for _, r := range policy {
		c.Cols, c.weights = append(c.Cols, s.Successors(r)...), append(c.weights, s.weights[s.Rows[r]:s.Rows[r+1]]...)
		c.Rows = append(c.Rows, uint32(len(c.Cols)))
	}
	return c
}
