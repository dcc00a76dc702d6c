package sparse

import (
	"errors"
	"math"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
)

// maxPolicies limits the rounds of a policy iteration.
const maxPolicies = 2000

// policy is the state of a policy iteration. It is kept between guesses, whose policies are alike.
type policy struct {
	rows       Policy
	eliminates bool   // elimination has won a race
	graph      *Graph // of the system, without ghosts
	factors
}

// Guess implements solve.Guesser. Where value iteration is slow on an MDP, it fixes the
// best choices, solves the chain that they leave by the means for chains, and repeats.
func (s *system) Guess(run *solve.Run, x, rhs, scale []float64, tolerance float64) error {
	if s.aim == graph.Chain {
		return solve.Iterate(run, s, x, rhs, scale, tolerance)
	}
	defer func(patience int) { run.Patience = patience }(run.Patience)
	switch {
	case run.Method != solve.Auto && run.Method != solve.PolicyIteration:
		run.Patience = 16 * plan.FirstPatience
	case run.Method == solve.PolicyIteration || s.policy != nil:
		run.Patience = 2
	default:
		run.Patience = plan.ValueSweeps
	}
	for round := range maxPolicies {
		if err := solve.Iterate(run, s, x, rhs, scale, tolerance); !errors.Is(err, solve.ErrStalled) {
			return err
		}
		run.Patience = 4
		residual, changed := s.improve(x, rhs, scale, tolerance)
		if !changed && round > 0 && s.policy.eliminates {
			return nil
		}
		// While the policy still changes, a rough evaluation is enough.
		accuracy := tolerance / 2
		if changed {
			accuracy = max(accuracy, min(residual, 1)/100)
		}
		if err := s.evaluate(run, x, rhs, scale, accuracy); err != nil {
			return err
		}
	}
	return solve.ErrStalled
}

// improve switches to choices that are clearly better, and returns the greatest relative residual.
func (s *system) improve(x, rhs, scale []float64, tolerance float64) (residual float64, changed bool) {
	if s.policy == nil {
		s.policy = &policy{rows: append([]uint32(nil), s.Choices[:s.States()]...)}
		changed = true
	}
	gains := s.Like(rhs)
	defer s.Free(gains)
	s.Residual(gains, x, rhs, 0)
	type outcome struct {
		residual float64
		changed  bool
	}
	result := kernel.Reduce(len(x), kernel.Grain, func(lo, hi int) (o outcome) {
		for state := lo; state < hi; state++ {
			chosen := &s.policy.rows[state]
			best := s.bestRow(uint32(state), gains)
			size := math.Abs(scale[state]) + solve.Tiny
			if math.Abs(gains[best]-gains[*chosen]) > tolerance*size/4+4*solve.Ulp*math.Abs(x[state]) {
				*chosen, o.changed = best, true
			}
			o.residual = max(o.residual, math.Abs(gains[best])/size)
		}
		return o
	}, func(a, b outcome) outcome { return outcome{max(a.residual, b.residual), a.changed || b.changed} })
	changed = changed || result.changed
	if changed && s.mayLoop {
		s.escape()
	}
	return result.residual, changed
}

// bestRow returns the row of a state with the best value: the chosen one, unless another beats it.
func (s *system) bestRow(state uint32, values []float64) uint32 {
	best := s.policy.rows[state]
	for r, end := s.RowsOf(state); r < end; r++ {
		if s.aim.Better(values[r], values[best]) {
			best = r
		}
	}
	return best
}

// escape changes the policy where it never leaves the system, which
// looks cheap for as long as the values are too low.
func (s *system) escape() {
	p := s.policy
	if p.graph == nil {
		p.graph = s.graph()
	}
	p.graph.Leave(p.rows, func(row uint32) bool { return s.exits[row] > 0 })
}

// evaluate moves x towards the values of the policy.
func (s *system) evaluate(run *solve.Run, x, rhs, scale []float64, tolerance float64) error {
	if s.policy.replay(x, s.policy.rows, rhs) {
		return nil
	}
	chain := s.freeze(rhs)
	defer s.Free(chain.scales, chain.exits, chain.rhs)
	defer func(method solve.Method) { run.Method = method }(run.Method)
	run.Method = solve.Auto
	direct := s.policy.eliminator(chain)
	eliminated, err := chain.race(run, direct, s.policy.eliminates, func() error {
		return solve.Iterate(run, chain, x, chain.rhs, scale, tolerance)
	})
	if eliminated {
		direct.values(x)
		s.policy.complete(direct, s.policy.rows)
		s.policy.eliminates = true
	}
	return err
}

// freeze returns the chain that the policy leaves, with the same blocks and ghosts.
func (s *system) freeze(rhs []float64) *system {
	rows := s.policy.rows
	starts := make([]uint32, len(rows)+1)
	for state, r := range rows {
		starts[state+1] = starts[state] + s.Rows[r+1] - s.Rows[r]
	}
	chain := &system{Arrays: s.Arrays, blocks: s.blocks, ghosts: s.ghosts, rounding: s.rounding}
	chain.Matrix = s.blank(len(rows), 0, starts[len(rows)], false)
	chain.Rows = starts
	chain.scales, chain.exits, chain.rhs = s.newVector(), s.newVector(), s.newVector()
	kernel.For(len(rows), stateGrain, func(lo, hi int) {
		for state := lo; state < hi; state++ {
			r, entry := rows[state], starts[state]
			chain.scales[state], chain.rhs[state] = s.scales[r], rhs[r]
			if s.exits != nil {
				chain.exits[state] = s.exits[r]
			}
			for i := s.Rows[r]; i < s.Rows[r+1]; i, entry = i+1, entry+1 {
				chain.Cols[entry] = s.Cols[i]
				chain.copyWeight(entry, &s.Matrix, i)
			}
		}
	})
	return chain
}
