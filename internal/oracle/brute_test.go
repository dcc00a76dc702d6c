package oracle

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
)

// errBeyond is the panic for what the brute force cannot do.
var errBeyond = errors.New("beyond the brute force")

const (
	maxDenseStates = 9
	maxSteps       = 20
	maxStrategies  = 64
)

// values has a number for each state, with nil for infinity, and 0 and 1 for false and true.
type values []*big.Rat

// choice is a row of probabilities or of rates. parts tells which action contributes how much of it.
type choice struct {
	to    map[int]*big.Rat
	parts map[string]*big.Rat
}

// brute evaluates properties by their definitions: it tries every memoryless strategy, and solves dense systems.
type brute struct {
	kind     model.Kind
	explorer *explore.Exact
	states   []model.State
	initial  int // the first so many states are
	choices  [][]choice
	rounded  bool // a matrix exponential has gone into the result
}

func integer(n int) *big.Rat       { return big.NewRat(int64(n), 1) }
func plus(a, b *big.Rat) *big.Rat  { return new(big.Rat).Add(a, b) }
func minus(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }
func times(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
func over(a, b *big.Rat) *big.Rat  { return new(big.Rat).Quo(a, b) }

func indicator(b bool) *big.Rat {
	if b {
		return integer(1)
	}
	return integer(0)
}

func compare(a, b *big.Rat) int {
	if a == nil || b == nil {
		return indicator(a == nil).Cmp(indicator(b == nil))
	}
	return a.Cmp(b)
}

func better(maximum bool, a, b *big.Rat) *big.Rat {
	if (compare(a, b) > 0) == maximum {
		return a
	}
	return b
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func accumulate[K comparable](sums map[K]*big.Rat, key K, amount *big.Rat) {
	if sum, ok := sums[key]; ok {
		amount = plus(sum, amount)
	}
	sums[key] = amount
}

func (c choice) total() *big.Rat {
	sum := integer(0)
	for _, weight := range c.to {
		sum = plus(sum, weight)
	}
	return sum
}

func newBrute(m *model.Model) *brute {
	b := &brute{kind: m.Kind, explorer: explore.NewExact(m, explore.Options{})}
	numbers := map[string]int{}
	number := func(s model.State) int {
		key := fmt.Sprint(s)
		if _, known := numbers[key]; !known {
			numbers[key], b.states = len(b.states), append(b.states, slices.Clone(s))
		}
		return numbers[key]
	}
	for s, err := range b.explorer.Initial() {
		b.initial = number(must(s, err)) + 1
	}
	for s := 0; s < len(b.states); s++ {
		var choices []choice
		for _, move := range must(b.explorer.Moves(b.states[s])) {
			if m.Kind == model.MDP || choices == nil {
				choices = append(choices, choice{map[int]*big.Rat{}, map[string]*big.Rat{}})
			}
			for _, branch := range move.Branches {
				accumulate(choices[len(choices)-1].to, number(branch.Next), branch.Weight)
				accumulate(choices[len(choices)-1].parts, move.Action, branch.Weight)
			}
		}
		if choices == nil {
			choices = []choice{{to: map[int]*big.Rat{s: integer(1)}}}
		}
		if m.Kind == model.DTMC {
			c, total := choices[0], choices[0].total()
			for t, weight := range c.to {
				c.to[t] = over(weight, total)
			}
			for action, weight := range c.parts {
				c.parts[action] = over(weight, total)
			}
		}
		b.choices = append(b.choices, choices)
	}
	return b
}

func (b *brute) each(f func(s int) *big.Rat) values {
	x := make(values, len(b.states))
	for s := range x {
		x[s] = f(s)
	}
	return x
}

func (b *brute) constant(n int) values { return b.each(func(int) *big.Rat { return integer(n) }) }

func (b *brute) not(x values) values {
	return b.each(func(s int) *big.Rat { return minus(integer(1), x[s]) })
}

func (b *brute) and(x, y values) values {
	return b.each(func(s int) *big.Rat { return times(x[s], y[s]) })
}

func (x values) has(s int) bool { return x[s].Sign() != 0 }

// can runs a computation, and reports whether it is within the reach of the brute force.
func (b *brute) can(compute func()) (done bool) {
	defer func() {
		if cause := recover(); cause != nil && cause != any(errBeyond) {
			panic(cause)
		}
	}()
	b.rounded = false
	compute()
	return true
}

// answer returns the least and the greatest value that a property reports.
func (b *brute) answer(e *model.Expr) (low, high *big.Rat) {
	where := b.each(func(s int) *big.Rat { return indicator(s < b.initial) })
	if e.Op == model.OpFilter && e.Filter == model.FilterRange {
		e, where = e.Args[0], b.evaluate(e.Args[1])
	}
	x := b.evaluate(e)
	if e.Type == model.Bool {
		all := filter(model.FilterMin, x, where)
		return all, all
	}
	return filter(model.FilterMin, x, where), filter(model.FilterMax, x, where)
}

func filter(op model.FilterOp, x, where values) *big.Rat {
	var chosen values
	for s := range x {
		if where.has(s) {
			chosen = append(chosen, x[s])
		}
	}
	switch op {
	case model.FilterMin, model.FilterForAll:
		return slices.MinFunc(chosen, compare)
	case model.FilterMax, model.FilterExists:
		return slices.MaxFunc(chosen, compare)
	}
	sum := integer(0)
	for _, value := range chosen {
		if value == nil {
			return nil
		}
		sum = plus(sum, value)
	}
	if op == model.FilterAvg {
		return over(sum, integer(len(chosen)))
	}
	return sum
}

func (b *brute) evaluate(e *model.Expr) values {
	switch {
	case e.Plain:
		return b.each(func(s int) *big.Rat { return must(model.EvalExact(e, b.states[s])) })
	case e.Op == model.OpInit:
		return b.each(func(s int) *big.Rat { return indicator(s < b.initial) })
	case e.Op == model.OpFilter:
		value := filter(e.Filter, b.evaluate(e.Args[0]), b.evaluate(e.Args[1]))
		return b.each(func(int) *big.Rat { return value })
	case e.Query != nil && e.Query.Threshold != nil:
		x, threshold := b.operator(e), e.Query.Threshold.Exact
		return b.each(func(s int) *big.Rat {
			if b.rounded && x[s] != nil && math.Abs(float(minus(x[s], threshold))) < noise {
				panic(errBeyond)
			}
			return must(model.ApplyExact(e.Query.Relation, model.Bool, integer(compare(x[s], threshold)), integer(0)))
		})
	case e.Query != nil:
		return b.operator(e)
	case e.Type == model.Path:
		panic(errBeyond)
	}
	x, y := b.evaluate(e.Args[0]), b.evaluate(e.Args[len(e.Args)-1])
	return b.each(func(s int) *big.Rat { return must(model.ApplyExact(e.Op, e.Type, x[s], y[s])) })
}

func float(x *big.Rat) float64 {
	if x == nil {
		return math.Inf(1)
	}
	f, _ := x.Float64()
	return f
}

func (b *brute) operator(e *model.Expr) values {
	maximum, arg := e.Query.Optimum == model.Maximum, e.Args[0]
	switch e.Op {
	case model.OpProb:
		return b.path(maximum, arg)
	case model.OpSteady:
		holds := b.evaluate(arg)
		return b.overStrategies(maximum, func(s int, _ choice) *big.Rat { return holds[s] }, dense.longRun)
	}
	structure := e.Query.Rewards
	held := b.each(func(s int) *big.Rat { return must(b.explorer.StateReward(structure, b.states[s])) })
	earned := func(s int, c choice) *big.Rat {
		sum := held[s]
		for action, weight := range c.parts {
			sum = plus(sum, times(weight, must(b.explorer.TransitionReward(structure, b.states[s], action))))
		}
		return sum
	}
	switch arg.Op {
	case model.OpInstant:
		return b.advance(maximum, held, b.constant(1), nothing, arg.Bound.High)
	case model.OpCumulative:
		return b.advance(maximum, b.constant(0), b.constant(1), earned, arg.Bound.High)
	case model.OpTotal:
		return b.overStrategies(maximum, earned, dense.total)
	case model.OpLongRun:
		return b.overStrategies(maximum, earned, dense.longRun)
	}
	goal := b.evaluate(arg.Args[0])
	return b.overStrategies(maximum, earned, func(d dense) values { return d.rewardUntil(goal) })
}

func nothing(int, choice) *big.Rat { return integer(0) }

func (b *brute) path(maximum bool, e *model.Expr) values {
	switch {
	case e.Op == model.OpNot:
		return b.not(b.path(!maximum, e.Args[0]))
	case e.Op < model.OpNext || e.Bound != nil && e.Bound.Rewards != nil:
		panic(errBeyond)
	}
	left, right := b.evaluate(e.Args[0]), b.evaluate(e.Args[len(e.Args)-1])
	switch e.Op {
	case model.OpNext:
		return b.step(maximum, right, b.constant(1), nothing)
	case model.OpFinally:
		return b.until(maximum, b.constant(1), right, e.Bound)
	case model.OpGlobally:
		return b.not(b.until(!maximum, b.constant(1), b.not(right), e.Bound))
	case model.OpRelease:
		return b.not(b.until(!maximum, b.not(left), b.not(right), e.Bound))
	case model.OpWeakUntil:
		return b.not(b.until(!maximum, b.and(left, b.not(right)), b.and(b.not(left), b.not(right)), e.Bound))
	}
	return b.until(maximum, left, right, e.Bound)
}

func (b *brute) until(maximum bool, safe, goal values, bound *model.Bound) (x values) {
	if bound == nil {
		bound = &model.Bound{High: math.Inf(1)}
	}
	moving := b.and(safe, b.not(goal))
	if math.IsInf(bound.High, 1) {
		x = b.overStrategies(maximum, nothing, func(d dense) values { return d.expect(moving, goal, b.constant(0)) })
	} else {
		x = b.advance(maximum, goal, moving, nothing, bound.High-bound.Low)
	}
	if b.kind == model.CTMC && bound.Low > 0 {
		return b.advance(maximum, b.and(x, safe), safe, nothing, bound.Low)
	}
	for range int(bound.Low) {
		x = b.and(b.step(maximum, x, safe, nothing), safe)
	}
	return x
}

// advance returns the expected value of x after some time, plus what is earned until then.
func (b *brute) advance(maximum bool, x, moving values, earned func(int, choice) *big.Rat, time float64) values {
	if b.kind == model.CTMC {
		return b.exponential(x, moving, earned, time)
	}
	if time > maxSteps {
		panic(errBeyond)
	}
	for range int(time) {
		x = b.step(maximum, x, moving, earned)
	}
	return x
}

func (b *brute) step(maximum bool, x, moving values, earned func(int, choice) *big.Rat) values {
	return b.each(func(s int) (best *big.Rat) {
		if !moving.has(s) {
			return x[s]
		}
		for i, c := range b.choices[s] {
			sum := earned(s, c)
			for t, weight := range c.to {
				sum = plus(sum, times(weight, x[t]))
			}
			if b.kind == model.CTMC {
				sum = over(sum, c.total())
			}
			if i == 0 {
				best = sum
			}
			best = better(maximum, best, sum)
		}
		return best
	})
}
