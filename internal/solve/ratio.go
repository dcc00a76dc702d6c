package solve

import "math"

// byRatio guesses the bias of a chain by sweeps alone. They count jumps, not time, so a stiff
// chain takes no longer than any other, while value iteration steps at the pace of its fastest state.
//
// One vector adds up the reward of ever more jumps, and another their time. The ratio of their
// increments tends to the gain in every state, and reward - gain*time to a bias.
func (g *gainer[V]) byRatio() error {
	op := g.op
	reward, time := op.Like(g.h), op.Like(g.h)
	moreReward, moreTime := op.Like(g.h), op.Like(g.h)
	defer op.Free(reward, time, moreReward, moreTime)
	// Damping some of the sweeps makes a periodic chain converge too.
	advance := func(sum, increment, rhs V) {
		op.Sweep(increment, sum, &rhs)
		op.Zip(increment, minus, increment, sum)
		op.Zip(sum, func(sum, increment float64) float64 { return sum + 0.625*increment }, sum, increment)
	}

	tolerance, failures := g.run.Epsilon, 0
	for start := g.run.Sweeps; failures < 2 && g.run.Sweeps < g.deadline; {
		for i := min(4+(g.run.Sweeps-start)/16, 64); i > 0; i-- {
			if err := g.run.tick(); err != nil {
				g.prove()
				return err
			}
			if i%4 == 1 {
				advance(reward, moreReward, g.rhs)
				advance(time, moreTime, g.time)
			} else {
				op.Sweep(reward, reward, &g.rhs)
				op.Sweep(time, time, &g.time)
			}
		}
		high := op.Max(func(r, t float64) float64 { return r / t }, moreReward, moreTime)
		low := -op.Max(func(r, t float64) float64 { return -r / t }, moreReward, moreTime)
		gain := (low + high) / 2
		op.Zip(g.h, func(r, t float64) float64 { return r - gain*t }, reward, time)
		g.run.Report("iteration %d: long-run value near %.7g, within %.1e", g.run.Sweeps, gain, high-low)
		if high-low <= tolerance*math.Abs(gain) {
			before := g.high - g.low
			if g.prove() {
				return nil
			}
			// Bounds that do not follow a better guess are as narrow as rounding allows.
			if g.high-g.low > 0.8*before {
				failures++
			}
			tolerance /= 4
		}
	}
	g.prove()
	return ErrStalled
}
