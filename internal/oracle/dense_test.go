package oracle

import (
	"math"
	"math/big"
	"slices"
)

// dense is a chain. A discrete one has the same untimed values as the continuous one with its probabilities for rates.
type dense struct {
	rows    []choice
	rewards values
}

// overStrategies returns, for each state, the best value that a memoryless strategy gives it.
func (b *brute) overStrategies(maximum bool, earned func(int, choice) *big.Rat, measure func(dense) values) (best values) {
	strategies := 1
	for _, choices := range b.choices {
		if strategies *= len(choices); strategies > maxStrategies || len(b.states) > maxDenseStates {
			panic(errBeyond)
		}
	}
	for strategy := range strategies {
		var d dense
		for s, choices := range b.choices {
			c := choices[strategy%len(choices)]
			d.rows, d.rewards, strategy = append(d.rows, c), append(d.rewards, earned(s, c)), strategy/len(choices)
		}
		x := measure(d)
		for s := range best {
			x[s] = better(maximum, x[s], best[s])
		}
		best = x
	}
	return best
}

func (d dense) set(holds func(s int) bool) (x values) {
	for s := range d.rows {
		x = append(x, indicator(holds(s)))
	}
	return x
}

func (d dense) zeros() values { return d.set(func(int) bool { return false }) }
func (d dense) all() values   { return d.set(func(int) bool { return true }) }

// reached returns the states that one reaches by way of the moving ones.
func (d dense) reached(from int, moving values) []int {
	found := []int{from}
	for i := 0; i < len(found); i++ {
		for t := range d.rows[found[i]].to {
			if moving.has(found[i]) && !slices.Contains(found, t) {
				found = append(found, t)
			}
		}
	}
	return found
}

func (d dense) recurrent() values {
	all := d.all()
	return d.set(func(s int) bool {
		return !slices.ContainsFunc(d.reached(s, all), func(t int) bool { return !slices.Contains(d.reached(t, all), s) })
	})
}

// expect returns the final value of the first state that does not move, plus the rewards until then.
// A state that reaches none has the value 0.
func (d dense) expect(moving, final, rewards values) values {
	var equations []values
	for s, row := range d.rows {
		equation := append(d.set(func(t int) bool { return t == s }), integer(0))
		switch {
		case !moving.has(s):
			equation[len(d.rows)] = final[s]
		case slices.ContainsFunc(d.reached(s, moving), func(t int) bool { return !moving.has(t) }):
			equation[s], equation[len(d.rows)] = row.total(), rewards[s]
			for t, weight := range row.to {
				equation[t] = minus(equation[t], weight)
			}
		}
		equations = append(equations, equation)
	}
	return gauss(equations)
}

// gauss solves equations whose last column is the right-hand side.
func gauss(equations []values) (x values) {
	n := len(equations)
	for i := range n {
		pivot := i + slices.IndexFunc(equations[i:], func(e values) bool { return e.has(i) })
		equations[i], equations[pivot] = equations[pivot], equations[i]
		for j, e := range equations {
			if j == i || !e.has(i) {
				continue
			}
			factor := over(e[i], equations[i][i])
			for k := i; k <= n; k++ {
				if equations[i].has(k) {
					e[k] = minus(e[k], times(factor, equations[i][k]))
				}
			}
		}
	}
	for i, e := range equations {
		x = append(x, over(e[n], e[i]))
	}
	return x
}

func (d dense) rewardUntil(goal values) values {
	moving := d.set(func(s int) bool { return !goal.has(s) })
	x := d.expect(moving, d.zeros(), d.rewards)
	for s, probability := range d.expect(moving, goal, d.zeros()) {
		if probability.Cmp(integer(1)) != 0 {
			x[s] = nil
		}
	}
	return x
}

func (d dense) total() values {
	recurrent := d.recurrent()
	x := d.rewardUntil(recurrent)
	for s := range x {
		if slices.ContainsFunc(d.reached(s, d.all()), func(t int) bool { return recurrent.has(t) && d.rewards.has(t) }) {
			x[s] = nil
		}
	}
	return x
}

// longRun finds the stationary distribution of each bottom component.
func (d dense) longRun() values {
	n, recurrent, gains := len(d.rows), d.recurrent(), d.zeros()
	var balance []values
	for s := range n {
		component := d.reached(s, recurrent)
		equation := append(d.set(func(t int) bool { return slices.Contains(component, t) }), recurrent[s])
		if slices.Min(component) != s {
			for _, t := range component {
				if equation[t] = d.rows[t].to[s]; equation[t] == nil {
					equation[t] = integer(0)
				}
			}
			equation[s], equation[n] = minus(equation[s], d.rows[s].total()), integer(0)
		}
		balance = append(balance, equation)
	}
	for s, share := range gauss(balance) {
		for _, t := range d.reached(s, recurrent) {
			gains[t] = plus(gains[t], times(share, d.rewards[s]))
		}
	}
	return d.expect(d.set(func(s int) bool { return !recurrent.has(s) }), gains, d.zeros())
}

// precision is the bits of the numbers in a matrix exponential. They suffice for the complement of a rare event.
const precision = 448

type reals []*big.Float

func zeroReal() *big.Float { return new(big.Float).SetPrec(precision) }

func zeroReals(n int) (x reals) {
	for range n {
		x = append(x, zeroReal())
	}
	return x
}

// matrix holds the non-zero entries of each row.
type matrix []map[int]*big.Float

func (m matrix) times(x reals) reals {
	y, term := zeroReals(len(x)), zeroReal()
	for s, row := range m {
		for t, entry := range row {
			if x[t].Sign() != 0 {
				y[s].Add(y[s], term.Mul(entry, x[t]))
			}
		}
	}
	return y
}

// series returns exp(m) times x, for non-negative m and x.
func (m matrix) series(x reals) reals {
	sum := zeroReals(len(x))
	for k, done := int64(1), false; !done; k++ {
		done = true
		for s, term := range x {
			sum[s].Add(sum[s], term)
			done = done && (term.Sign() == 0 || term.MantExp(nil) < sum[s].MantExp(nil)-precision)
		}
		x = m.times(x)
		for _, term := range x {
			term.Quo(term, new(big.Float).SetInt64(k))
		}
	}
	return sum
}

// exponential is advance in continuous time. One more state, whose value stays 1, pays the rewards.
// Shifting the diagonal leaves no negative entry, and that state's growth shows by what to divide.
func (b *brute) exponential(x, moving values, earned func(int, choice) *big.Rat, time float64) values {
	if time == 0 {
		return x
	}
	b.rounded = true
	n, shift := len(x), integer(1)
	for _, choices := range b.choices {
		shift = better(true, shift, choices[0].total())
	}
	squarings := 0
	if steps := float(shift) * time; n <= maxDenseStates && steps > float64(50*n) && steps < 1e9 { // else the exponent overflows
		squarings = int(math.Log2(steps)) + 8
	} else if steps*float64(n) > 20_000 {
		panic(errBeyond)
	}
	m, vector := make(matrix, n+1), zeroReals(n+1)
	for s := range m {
		row := map[int]*big.Rat{s: shift}
		if s < n && moving.has(s) {
			c := b.choices[s][0]
			row[s], row[n] = minus(shift, c.total()), earned(s, c)
			for t, rate := range c.to {
				accumulate(row, t, rate)
			}
		}
		m[s] = map[int]*big.Float{}
		for t, entry := range row {
			m[s][t] = zeroReal().Mul(zeroReal().SetRat(entry), big.NewFloat(math.Ldexp(time, -squarings)))
		}
		if vector[s].SetInt64(1); s < n {
			vector[s].SetRat(x[s])
		}
	}
	if squarings == 0 {
		vector = m.series(vector)
	} else {
		m = byColumns(n+1, m.series)
		for range squarings {
			m = byColumns(n+1, func(x reals) reals { return m.times(m.times(x)) })
		}
		vector = m.times(vector)
	}
	return b.each(func(s int) *big.Rat {
		quotient := zeroReal().Quo(vector[s], vector[n])
		if quotient.Sign() != 0 && quotient.MantExp(nil) < -2000 {
			quotient.SetMantExp(quotient, -2000-quotient.MantExp(nil))
		}
		value, _ := quotient.Rat(nil)
		return value
	})
}

// byColumns returns the matrix of a linear map.
func byColumns(n int, apply func(reals) reals) matrix {
	m := make(matrix, n)
	for s := range m {
		m[s] = map[int]*big.Float{}
	}
	for t := range n {
		unit := zeroReals(n)
		unit[t].SetInt64(1)
		for s, entry := range apply(unit) {
			m[s][t] = entry
		}
	}
	return m
}
