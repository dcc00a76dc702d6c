package sparse

import (
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
)

// Bias returns a value for each state of the end components of an MDP. A choice that is best for its
// reward plus the expected value after it attains its component's long-run reward, within run.Epsilon.
func (e *Engine) Bias(run *solve.Run, job solve.Averages[Bits, []float64]) ([]float64, error) {
	b := newBuilder(e, job.Aim, job.Inner, &job.Rewards)
	b.timed, b.keepLoops = true, true
	bias := make([]float64, e.States())
	for members := range e.Components(job.Inner).All() {
		if len(members) == 1 {
			continue
		}
		sys, sub := b.build(members, true), run.Within(run.Epsilon)
		h := sys.newVector()
		sub.Patience = plan.LastPatience
		if _, _, err := solve.Gain(sub, sys, h, sys.rhs, sys.times); err != nil {
			return nil, err
		}
		for _, s := range members {
			bias[s] = h[b.local[s]]
		}
		b.release(members)
	}
	return bias, nil
}
