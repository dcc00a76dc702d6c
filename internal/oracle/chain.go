package oracle

import (
	"math"
	"slices"
)

// row is a choice, with what it earns in one step or in one unit of time.
type row struct {
	branches []branch
	reward   number
}

func (r row) total() (sum number) {
	for _, b := range r.branches {
		sum = sum.plus(b.weight)
	}
	return sum
}

// weigh returns the sum of x over the successors, by their weights.
func (r row) weigh(x values) (sum number) {
	for _, b := range r.branches {
		sum = sum.plus(b.weight.times(x[b.to]))
	}
	return sum
}

// budget is the number of multiplications that an evaluation may still take.
type budget struct{ left int }

func (b *budget) spend(work int) {
	if b.left -= work; b.left < 0 {
		panic(errBeyond)
	}
}

// chain has one row for each state. A discrete one has the same untimed values as the continuous one
// with its probabilities for rates. Its methods subtract nothing, so a rounded result keeps its digits.
type chain struct {
	rows []row
	*budget
}

func (c chain) rewards() values {
	return tabulate(len(c.rows), func(s int) number { return c.rows[s].reward })
}

// reaching returns the states that reach a target by way of the moving ones.
func (c chain) reaching(target, moving set) set {
	found := slices.Clone(target)
	for grown := true; grown; {
		grown = false
		for s, r := range slices.Backward(c.rows) {
			if !found[s] && moving[s] && slices.ContainsFunc(r.branches, func(b branch) bool { return found[b.to] }) {
				found[s], grown = true, true
			}
		}
	}
	return found
}

// leaders returns, for each state of a bottom component, the least state of that component; otherwise -1.
func (c chain) leaders() []int {
	n := len(c.rows)
	reached := tabulate(n, func(from int) set {
		found := make(set, n)
		found[from] = true
		for queue := []int{from}; len(queue) > 0; queue = queue[1:] {
			for _, b := range c.rows[queue[0]].branches {
				if !found[b.to] {
					found[b.to], queue = true, append(queue, b.to)
				}
			}
		}
		return found
	})
	return tabulate(n, func(s int) int {
		for t := range n {
			if reached[s][t] && !reached[t][s] {
				return -1
			}
		}
		return slices.Index(reached[s], true)
	})
}

// equation says that a state's value, times the sum of its weights, is earned plus the weighted values of others.
type equation struct {
	weights      map[int]number
	exit, earned number // exit is the weight of the states whose values are known
}

// expect returns the final value of the first state that does not move, plus the rewards until then.
// A state that reaches none has the value forever.
func (c chain) expect(moving set, final, rewards values, forever number) values {
	x, ending := slices.Clone(final), c.reaching(moving.not(), moving)
	equations := make([]equation, len(x))
	var open []int
	for s := range x {
		if !ending[s] {
			x[s] = forever
		} else if moving[s] {
			open = append(open, s)
		}
	}
	for _, s := range open {
		e := equation{weights: map[int]number{}, earned: rewards[s]}
		for _, b := range c.rows[s].branches {
			if moving[b.to] && ending[b.to] {
				e.weights[b.to] = e.weights[b.to].plus(b.weight)
			} else {
				e.exit, e.earned = e.exit.plus(b.weight), e.earned.plus(b.weight.times(x[b.to]))
			}
		}
		equations[s] = e
	}
	for _, s := range slices.Backward(c.eliminate(equations, open)) {
		x[s] = equations[s].earned
		for t, weight := range equations[s].weights {
			x[s] = x[s].plus(weight.times(x[t]))
		}
	}
	return x
}

// eliminate substitutes one open equation after the other in the rest, and returns their order.
func (c chain) eliminate(equations []equation, open []int) (order []int) {
	for len(open) > 0 {
		s := slices.MinFunc(open, func(s, t int) int { return len(equations[s].weights) - len(equations[t].weights) })
		open, order = slices.DeleteFunc(open, func(t int) bool { return t == s }), append(order, s)
		pivot := &equations[s]
		delete(pivot.weights, s)
		leaving := pivot.exit
		for _, weight := range pivot.weights {
			leaving = leaving.plus(weight)
		}
		pivot.exit, pivot.earned = pivot.exit.over(leaving), pivot.earned.over(leaving)
		for t, weight := range pivot.weights {
			pivot.weights[t] = weight.over(leaving)
		}
		for _, from := range open {
			e := &equations[from]
			share, leads := e.weights[s]
			if !leads {
				continue
			}
			c.spend(len(pivot.weights) + 2)
			delete(e.weights, s)
			e.exit, e.earned = e.exit.plus(share.times(pivot.exit)), e.earned.plus(share.times(pivot.earned))
			for t, weight := range pivot.weights {
				e.weights[t] = e.weights[t].plus(share.times(weight))
			}
		}
	}
	return order
}

// rewardUntil is infinite where the goal may be missed.
func (c chain) rewardUntil(goal set) values {
	return c.expect(goal.not(), make(values, len(goal)), c.rewards(), infinity)
}

func (c chain) totalReward() values {
	leaders, final := c.leaders(), make(values, len(c.rows))
	for s, leader := range leaders {
		if leader >= 0 && c.rows[s].reward.holds() {
			final[s] = infinity
		}
	}
	// A path in a bottom component meets each of its states, so those that earn nothing may move on.
	return c.expect(final.support().not().and(c.reaching(c.rewards().support(), everywhere(len(final)))), final, c.rewards(), zero)
}

// longRun returns the reward per unit of time. In a bottom component, that is their ratio over one
// return to the leader.
func (c chain) longRun() values {
	n, leaders := len(c.rows), c.leaders()
	recurrent := set(tabulate(n, func(s int) bool { return leaders[s] >= 0 }))
	away := tabulate(n, func(s int) bool { return recurrent[s] && leaders[s] != s })
	none := make(values, n)
	reward, time := c.expect(away, none, c.rewards(), zero), c.expect(away, none, everywhere(n).indicator(), zero)
	gains := tabulate(n, func(s int) number {
		if !recurrent[s] {
			return zero
		}
		r := c.rows[leaders[s]]
		return r.reward.plus(r.weigh(reward)).over(one.plus(r.weigh(time)))
	})
	return c.expect(recurrent.not(), gains, none, zero)
}

// after returns the expected value of x after some continuous time, plus what is earned until then.
//
// That is a matrix exponential, with one more state whose value stays 1 and which pays the rewards.
// Shifting the diagonal leaves no negative entry, and that state's growth shows by what to divide.
func (c chain) after(time number, x values, moving set) values {
	if time.sign() == 0 {
		return x
	}
	n, shift := len(x), one.over(time)
	rows := tabulate(n, func(s int) row { // a loop means nothing here, but would raise the shift
		return row{slices.DeleteFunc(slices.Clone(c.rows[s].branches), func(b branch) bool { return b.to == s }), c.rows[s].reward}
	})
	for _, r := range rows {
		shift = better(true, shift, r.total().times(decimal("1.125")))
	}
	squarings := 0
	if steps := shift.times(time).float(); steps > 1e9 {
		panic(errBeyond) // the exponent would overflow
	} else if steps > float64(50*n) && n <= 10 {
		squarings = int(math.Log2(steps)) + 8
		time = time.over(integer(1 << squarings))
	}
	generator := chain{make([]row, n+1), c.budget}
	for s := range generator.rows {
		entries := []branch{{to: s, weight: shift}}
		if s < n && moving[s] {
			r := rows[s]
			entries = append([]branch{{to: s, weight: shift.minus(r.total())}, {to: n, weight: r.reward}}, r.branches...)
		}
		for i := range entries {
			entries[i].weight = entries[i].weight.times(time).rounded()
		}
		generator.rows[s].branches = entries
	}
	exponential := generator.series
	if squarings > 0 {
		power := c.matrixOf(n+1, exponential)
		for range squarings {
			power = c.matrixOf(n+1, func(x values) values { return power.times(power.times(x)) })
		}
		exponential = power.times
	}
	y := exponential(append(slices.Clone(x), one))
	return tabulate(n, func(s int) number {
		if !moving[s] {
			return x[s]
		}
		return y[s].over(y[n])
	})
}

func (c chain) times(x values) values {
	return tabulate(len(x), func(s int) number {
		c.spend(len(c.rows[s].branches))
		return c.rows[s].weigh(x)
	})
}

// series returns the exponential of the matrix, times x.
func (c chain) series(x values) values {
	term := values(tabulate(len(x), func(s int) number { return x[s].rounded() }))
	sum := make(values, len(x))
	for k, changed := 1, true; changed; k++ {
		changed = false
		for s, before := range sum {
			sum[s] = before.plus(term[s])
			changed = changed || sum[s].order(before) != 0
		}
		next, divisor := c.times(term), integer(k).rounded()
		term = tabulate(len(x), func(s int) number { return next[s].over(divisor) })
	}
	return sum
}

// matrixOf returns the matrix of a linear map.
func (c chain) matrixOf(n int, linear func(values) values) chain {
	m := chain{make([]row, n), c.budget}
	for t := range n {
		unit := make(values, n)
		unit[t] = one.rounded()
		for s, entry := range linear(unit) {
			if entry.holds() {
				m.rows[s].branches = append(m.rows[s].branches, branch{to: t, weight: entry})
			}
		}
	}
	return m
}
