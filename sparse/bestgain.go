package sparse

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
)

// refinements limits the rounds of a proof. Each gains about 12 digits, and a gain may be as small as 1e-300.
const refinements = 32

var errTooDense = errors.New("the elimination exceeds its budget")

// bestGain returns the best long-run reward of an end component of an MDP. Value iteration
// takes turns with policy iteration, which eliminates states and so does not mind stiffness.
func (s *system) bestGain(run *solve.Run, bias []float64) (gain float64, accuracy solve.Accuracy, err error) {
	p := gainPolicies{system: s, run: run}
	for run.Patience = plan.ShortPatience; run.Patience <= plan.LastPatience; run.Patience *= 4 {
		if gain, accuracy, err = solve.Gain(run, s, bias, s.rhs, s.times); !errors.Is(err, solve.ErrStalled) {
			break
		}
		p.budget = 8 * int64(run.Patience) * int64(len(s.Cols)+4*s.States()) // a sweep for the gain is costly
		better, proved, failure := p.prove(bias)
		if failure == nil {
			return better, proved, nil
		} else if !errors.Is(failure, errTooDense) {
			return gain, accuracy, failure
		}
	}
	return gain, accuracy, err
}

// gainPolicies is a policy iteration for the long-run reward. Each step takes one unit of time.
type gainPolicies struct {
	*system
	run    *solve.Run
	budget int64 // for the first elimination

	point      uint32    // a frequent state under the last policy, so that the bias keeps its digits
	untilPoint []float64 // the expected time from each state
}

// prove starts from the policy that a rough bias suggests.
//
// Adding P h - h to the rewards changes no policy's gain, and for the right h makes the best reward the
// same in every state. What rounding leaves of the differences is small, so the next round can level it too.
// The rewards are rounded up for the upper bound, and down for the lower one.
func (p *gainPolicies) prove(bias []float64) (float64, solve.Accuracy, error) {
	if p.policy == nil {
		p.policy = &policy{rows: slices.Clone(p.Choices[:p.States()]), graph: p.graph()}
	}
	p.switchRows(bias, p.rhs, func(uint32, float64) float64 { return 0 })
	upper, lower := slices.Clone(p.rhs), slices.Clone(p.rhs)
	h, best := p.newVector(), p.newVector()
	defer p.Free(h, best)
	for round := range refinements {
		if err := p.optimise(h, upper); err != nil {
			return 0, solve.Unproved, err
		}
		p.Residual(upper, h, upper, +1)
		if round > 0 {
			if err := p.optimise(h, lower); err != nil {
				return 0, solve.Unproved, err
			}
		}
		p.Residual(lower, h, lower, -1)
		p.Best(best, upper)
		high := slices.Max(best)
		p.Best(best, lower)
		low := slices.Min(best)
		if spread := (high-low)/(high+low) + 2*p.rounding; low > 0 && spread <= p.run.Epsilon {
			return (low + high) / 2, solve.Accuracy{Rel: spread, Abs: solve.Tiny}, nil
		} else if math.IsNaN(spread) {
			break
		}
	}
	return 0, solve.Unproved, solve.ErrStalled
}

// optimise improves the policy for some rewards until only noise is left, and sets h to its bias.
func (p *gainPolicies) optimise(h, rewards []float64) error {
	changed := NewBits(p.States())
	for range maxPolicies / 10 {
		gain, err := p.evaluateGain(h, rewards, p.unify(changed))
		if err != nil {
			return err
		}
		changed = p.switchRows(h, rewards, func(state uint32, own float64) float64 {
			return p.run.Epsilon*math.Abs(gain)/8 + 4*math.Abs(own-gain) + 64*solve.Ulp*math.Abs(h[state])
		})
		if p.policy.graph.IsEmpty(changed) {
			return nil
		}
	}
	return solve.ErrStalled
}

// switchRows takes the rows that beat the chosen ones by more than a margin, and returns their states.
func (p *gainPolicies) switchRows(h, rewards []float64, margin func(state uint32, own float64) float64) Bits {
	gains := p.Like(rewards)
	defer p.Free(gains)
	p.Residual(gains, h, rewards, 0)
	return Filter(FullBits(p.States()), func(state uint32) bool {
		chosen := &p.policy.rows[state]
		best := p.bestRow(state, gains)
		if math.Abs(gains[best]-gains[*chosen]) > margin(state, gains[*chosen]) {
			*chosen = best
			return true
		}
		return false
	})
}

// unify leaves the policy one recurrent class, and returns a state of it.
// It prefers a class in which a choice has changed, since that has a better gain.
func (p *gainPolicies) unify(changed Bits) (recurrent uint32) {
	recurrent, _ = p.policy.graph.Recurrent(p.policy.rows, changed)
	p.policy.graph.LeadTo(p.policy.rows, recurrent)
	return recurrent
}

// evaluateGain returns the gain of the policy, and sets h to its bias.
func (p *gainPolicies) evaluateGain(h, rewards []float64, recurrent uint32) (float64, error) {
	// The bias is the difference of two large sums. A second pass, without the gain in the rewards, keeps its digits.
	gain, rest, excess := 0.0, 0.0, p.Like(rewards)
	defer p.Free(excess)
	for range 2 {
		p.Zip(excess, func(reward, _ float64) float64 { return reward - gain }, rewards, rewards)
		if !p.policy.replay(h, p.policy.rows, excess) {
			if err := p.eliminate(h, excess, recurrent); err != nil {
				return 0, err
			}
		}
		rest = h[p.point] / p.untilPoint[p.point]
		gain += rest
	}
	for state := range h {
		h[state] -= rest * p.untilPoint[state]
	}
	h[p.point] = 0
	return gain, context.Cause(p.run.Context)
}

// eliminate picks a regeneration point, and sets h to the reward until then.
func (p *gainPolicies) eliminate(h, rewards []float64, recurrent uint32) error {
	chain := p.freeze(rewards)
	defer p.Free(chain.scales, chain.exits, chain.rhs)
	w := chain.newWalker()
	path, _ := w.walk(nil, recurrent, NewBits(p.States()))
	p.point = w.mostVisited(path)
	cycle, _ := chain.stoppingAt([]uint32{p.point})
	cycle.times = slices.Repeat([]float64{1}, len(h))

	direct := p.policy.eliminator(cycle)
	if !direct.reduce(p.run.Context, p.budget) {
		return cmp.Or(context.Cause(p.run.Context), errTooDense)
	}
	p.budget, p.untilPoint = math.MaxInt64, make([]float64, len(h))
	direct.values(h)
	p.policy.complete(direct, p.policy.rows)
	direct.durations(p.untilPoint)
	return nil
}
