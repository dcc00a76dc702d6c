package exact

import (
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/sparse"
)

// Average implements solve.Engine.
func (e *Engine) Average(run *solve.Run, job solve.Averages[sparse.Bits, []*Number]) (solve.Accuracy, error) {
	local := make([]uint32, e.States())
	for members := range e.Components(job.Inner).All() {
		run.Report("solving an end component of %d states exactly", len(members))
		for i, s := range members {
			local[s] = uint32(i)
		}
		sys := newSystem(&e.calculator, job.Aim)
		var times []*big.Int
		for _, s := range members {
			for r, end := e.RowsOf(s); r < end; r++ {
				if !job.Inner.Has(r) {
					continue
				}
				row, leaving := e.scaled(r), new(big.Int)
				for i, t := range e.Successors(r) {
					if t != s {
						sys.addEntry(local[t], row.weights[i])
						leaving.Add(leaving, row.weights[i])
					}
				}
				e.add(row.duration, job.Rewards[r])
				sys.endRow(leaving, e.over(unit), false)
				times = append(times, row.duration)
			}
			sys.endState()
		}
		gain, err := sys.gain(times)
		if err != nil {
			return solve.Unproved, err
		}
		for _, s := range members {
			job.X[s] = gain
		}
	}
	return solve.Accuracy{}, nil
}

// longRun is a gain with a bias, over one denominator.
type longRun struct {
	gain *big.Int
	bias vector
}

// constants returns what each row earns beyond the gain for its time.
func (l longRun) constants(c *calculator, rewards, times []*big.Int) constants {
	var due big.Int
	return func(z *big.Int, row uint32) {
		z.Sub(c.mul(z, rewards[row], l.bias.den), c.mul(&due, times[row], l.gain))
	}
}

// gain returns the best long-run reward of an end component, whose rows take the given times.
func (s *system) gain(times []*big.Int) (*Number, error) {
	rewards := s.common(s.rhs)
	result := func(l longRun, err error) (*Number, error) {
		if err != nil {
			return nil, err
		}
		s.add(unit, &Number{num: l.gain, den: l.bias.den})
		return s.over(rewards.den), nil
	}
	if blocks := s.blocks(times); blocks != nil {
		q, _, rows := s.quotient(blocks, true)
		l, err := q.bestCycle(pick(rewards.nums, rows), pick(times, rows))
		if err != nil || s.optimal(pick(l.bias.nums, blocks), l.constants(s.calculator, rewards.nums, times)) {
			return result(l, err)
		}
	}
	return result(s.bestCycle(rewards.nums, times))
}

// bestCycle is policy iteration for the long run. Each policy leads to one regeneration point from everywhere.
// Its gain is the reward between two visits there over the time between them, and its
// bias is the reward until that point less the gain for that time.
func (s *system) bestCycle(rewards, times []*big.Int) (longRun, error) {
	policy := s.greedy(nil)
	point, _ := s.Recurrent(policy, s.Universe())
	for {
		s.LeadTo(policy, point)
		cycle := s.freeze(policy).until(point)
		reward, err := cycle.lift(pick(rewards, policy))
		if err != nil {
			return longRun{}, err
		}
		time, err := cycle.lift(pick(times, policy))
		if err != nil {
			return longRun{}, err
		}
		earned, spent := reward.nums[point], time.nums[point]
		l := longRun{s.mul(new(big.Int), earned, time.den), vector{reward.nums, s.mul(new(big.Int), spent, reward.den)}}
		for state, num := range l.bias.nums {
			num = s.mul(new(big.Int), num, spent)
			l.bias.nums[state] = num.Sub(num, s.mul(&s.a, earned, time.nums[state]))
		}
		switched := s.improve(policy, l.bias.nums, l.constants(s.calculator, rewards, times))
		if s.IsEmpty(switched) {
			return l, nil
		}
		// A closed class with a switch has a better gain. If there is none, only the bias improves.
		if state, ok := s.Recurrent(policy, switched); ok {
			point = state
		}
	}
}

// until returns the chain in which entering a state is an exit. If that state never
// moves, its reward and its time are taken as they stand.
func (c *chain) until(point uint32) *chain {
	cut := c.renamed(slices.Collect(sparse.FullBits(c.States()).All()), func(t uint32) uint32 {
		if t == point {
			return outside
		}
		return t
	})
	if cut.leaving[point].Sign() == 0 {
		cut.leaving[point], cut.exits[point] = unit, true
	}
	return cut
}
