package oracle

import "slices"

// process has the rows of each state. A chain is a process with one strategy.
type process struct {
	rows [][]row
	*budget
	// enumerable is the number of strategies up to which all are tried. Beyond it they are improved one
	// from the other, which compares values and so needs fractions.
	enumerable int
}

// strategy picks a row in each state.
type strategy []int

func (p process) under(picks strategy) chain {
	return chain{tabulate(len(picks), func(s int) row { return p.rows[s][picks[s]] }), p.budget}
}

// best returns, for each state, the best measure that a memoryless strategy gives it.
func (p process) best(maximum bool, measure func(chain) values, optimal func() strategy) (best values) {
	count := 1
	for _, rows := range p.rows {
		count = min(count*len(rows), p.enumerable+1)
	}
	if count > p.enumerable {
		if !p.rows[0][0].branches[0].weight.exact() {
			panic(errBeyond)
		}
		return measure(p.under(optimal()))
	}
	for code := range count {
		picks := make(strategy, len(p.rows))
		for s, rows := range p.rows {
			picks[s], code = code%len(rows), code/len(rows)
		}
		x := measure(p.under(picks))
		for s := range best {
			x[s] = better(maximum, x[s], best[s])
		}
		best = x
	}
	return best
}

// switchTo changes each pick for a row whose worth is strictly better, and reports whether there was one.
func (p process) switchTo(maximum bool, picks strategy, worth func(s int, r row) number) (changed bool) {
	for s, rows := range p.rows {
		for i, r := range rows {
			if i == picks[s] {
				continue
			}
			p.spend(2 * len(r.branches))
			if order := worth(s, r).compare(worth(s, rows[picks[s]])); order != 0 && (order > 0) == maximum {
				picks[s], changed = i, true
			}
		}
	}
	return changed
}

// improve is policy iteration for a sum of rewards and final values. A strict improvement never closes
// a cycle that earns nothing, nor opens one that earns for ever, so the first picks must have seen to those.
func (p process) improve(maximum bool, picks strategy, moving set, measure func(chain) values) strategy {
	for {
		x := measure(p.under(picks))
		if !p.switchTo(maximum, picks, func(s int, r row) number { return truth(moving[s]).times(r.reward.plus(r.weigh(x))) }) {
			return picks
		}
	}
}

// idle changes the picks so that, wherever that can be done, they never earn and never meet a state to avoid.
func (p process) idle(picks strategy, moving, avoid set) strategy {
	lost := slices.Clone(avoid)
	idles := func(r row) bool {
		return !r.reward.holds() && !slices.ContainsFunc(r.branches, func(b branch) bool { return lost[b.to] })
	}
	for grown := true; grown; {
		grown = false
		for s, rows := range p.rows {
			if moving[s] && !lost[s] && !slices.ContainsFunc(rows, idles) {
				lost[s], grown = true, true
			}
		}
	}
	for s, rows := range p.rows {
		if moving[s] && !lost[s] {
			picks[s] = slices.IndexFunc(rows, idles)
		}
	}
	return picks
}

// earning returns the process with other rewards.
func (p process) earning(reward func(s int, r row) number) process {
	rows := p.rows
	p.rows = tabulate(len(rows), func(s int) []row {
		return tabulate(len(rows[s]), func(i int) row { return row{rows[s][i].branches, reward(s, rows[s][i])} })
	})
	return p
}

// reachingStrategy is optimal for the probability of ending in a goal.
func (p process) reachingStrategy(maximum bool, moving, goal set) strategy {
	p, picks := p.earning(func(int, row) number { return zero }), make(strategy, len(goal))
	if !maximum {
		picks = p.idle(picks, moving, goal)
	}
	return p.improve(maximum, picks, moving, func(c chain) values { return c.expect(moving, goal.indicator(), c.rewards(), zero) })
}

// until returns the best probability of reaching a goal by way of safe states or, if negated, that of not doing so.
func (p process) until(maximum, negated bool, safe, goal set) values {
	moving, won := safe.and(goal.not()), goal
	if negated {
		won = goal.not()
	}
	return p.best(maximum, func(c chain) values { return c.expect(moving, won.indicator(), c.rewards(), truth(negated)) },
		func() strategy { return p.reachingStrategy(maximum != negated, moving, goal) })
}

func (p process) rewardUntil(maximum bool, goal set) values {
	measure := func(c chain) values { return c.rewardUntil(goal) }
	return p.best(maximum, measure, func() strategy {
		return p.improve(maximum, p.reachingStrategy(!maximum, goal.not(), goal), goal.not(), measure)
	})
}

func (p process) totalReward(maximum bool) values {
	return p.best(maximum, chain.totalReward, func() strategy {
		all, picks := everywhere(len(p.rows)), p.longRunStrategy(maximum)
		if !maximum {
			picks = p.idle(picks, all, all.not())
		}
		return p.improve(maximum, picks, all, chain.totalReward)
	})
}

func (p process) longRun(maximum bool) values {
	return p.best(maximum, chain.longRun, func() strategy { return p.longRunStrategy(maximum) })
}

// longRunStrategy is Howard's policy iteration for several components: first by the gain, then by the bias.
func (p process) longRunStrategy(maximum bool) strategy {
	n := len(p.rows)
	for picks := make(strategy, n); ; {
		c := p.under(picks)
		gain, leaders := c.longRun(), c.leaders()
		if p.switchTo(maximum, picks, func(_ int, r row) number { return r.weigh(gain) }) {
			continue
		}
		surplus := tabulate(n, func(s int) number { return c.rows[s].reward.minus(gain[s]) })
		bias := c.expect(tabulate(n, func(s int) bool { return leaders[s] != s }), make(values, n), surplus, zero)
		worth := func(s int, r row) number {
			if r.weigh(gain).compare(gain[s]) != 0 {
				r = c.rows[s]
			}
			return r.reward.plus(r.weigh(bias))
		}
		if !p.switchTo(maximum, picks, worth) {
			return picks
		}
	}
}

// step returns the best expected value of x after one jump, plus its reward.
func (p process) step(maximum bool, x values, moving set) values {
	return tabulate(len(x), func(s int) number {
		if !moving[s] {
			return x[s]
		}
		return values(tabulate(len(p.rows[s]), func(i int) number {
			r := p.rows[s][i]
			p.spend(len(r.branches))
			return r.reward.plus(r.weigh(x))
		})).best(maximum)
	})
}
