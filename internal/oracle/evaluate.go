package oracle

import (
	"slices"
	"strings"
)

const (
	// maxWork is the budget of one property: some tenths of a second.
	maxWork = 200_000
	// maxEnumerated is the number of strategies up to which all are tried.
	maxEnumerated = 32
	// maxStepBits is the length from which a fraction is rounded between steps, each of which would lengthen it.
	maxStepBits = 1024
	// closeBits is how far two numbers must agree for a proof at the default accuracy not to tell them apart.
	closeBits = 18
	// cancelledBits is how much of its operands a difference may lose before it counts as delicate.
	cancelledBits = 6
)

// tiny is the size below which a double may have lost digits.
var tiny = decimal("1e-290")

// difficulty says what an evaluation has met, in any state, that floating point cannot settle.
type difficulty struct {
	timed    bool // a time bound in a CTMC, which has no rational value
	tie      bool // fractions that are close have been compared or subtracted
	delicate bool // so have rounded numbers
	tiny     bool // a value is positive and tiny
}

// evaluation finds the value of one property in every state.
type evaluation struct {
	*space
	budget
	difficulty
	enumerable int
}

func (sp *space) evaluation() *evaluation {
	return &evaluation{space: sp, budget: budget{maxWork}, enumerable: maxEnumerated}
}

func (ev *evaluation) each(f func(s int) number) values { return tabulate(len(ev.states), f) }

func (ev *evaluation) holds(f formula) set {
	if f == nil {
		return everywhere(len(ev.states))
	}
	return f.values(ev).support()
}

// apply applies an operator to results, and notes how hard that is.
func (ev *evaluation) apply(op string, a, b number) number {
	bits := map[string]int{"-": cancelledBits, "=": closeBits, "<": closeBits, "<=": closeBits, ">": closeBits, ">=": closeBits}[op]
	if bits > 0 && a.holds() && !a.infinite() && a.within(b, bits) {
		exact := a.exact() && b.exact()
		ev.tie, ev.delicate = ev.tie || exact, ev.delicate || !exact
	}
	return ev.noting(apply(op, a, b))
}

func (ev *evaluation) noting(x number) number {
	ev.tiny = ev.tiny || x.holds() && x.times(integer(x.sign())).order(tiny) < 0
	return x
}

func (e *expr) values(ev *evaluation) values {
	return ev.each(func(s int) number { return e.at(ev.states[s]) })
}

func (initially) values(ev *evaluation) values {
	return ev.each(func(s int) number { return truth(s < ev.initial) })
}

func (c combined) values(ev *evaluation) values {
	left, right := c.left.values(ev), c.right.values(ev)
	return ev.each(func(s int) number { return ev.apply(c.op, left[s], right[s]) })
}

func (x values) in(states set) (chosen values) {
	for s, value := range x {
		if states[s] {
			chosen = append(chosen, value)
		}
	}
	return chosen
}

func (f filter) values(ev *evaluation) values {
	x, over := f.of.values(ev), ev.holds(f.over)
	chosen := x.in(over)
	var result number
	switch f.op {
	case "min", "max", "forall", "exists":
		result = chosen.best(f.op == "max" || f.op == "exists")
	case "sum", "count":
		result = chosen.sum()
	case "avg":
		result = chosen.sum().over(integer(len(chosen)))
	case "argmin", "argmax":
		best := chosen.best(f.op == "argmax")
		first := slices.Index(tabulate(len(x), func(s int) bool { return over[s] && x[s].order(best) == 0 }), true)
		return ev.each(func(s int) number { return truth(s == first || over[s] && ev.apply("=", x[s], best).holds()) })
	}
	return ev.each(func(int) number { return result })
}

func (o operator) values(ev *evaluation) values {
	// A threshold must hold under every strategy.
	maximum := o.optimum == "max" || strings.HasPrefix(o.relation, "<")
	if o.threshold == nil {
		return ev.measure(o, maximum)
	}
	relation, threshold := o.relation, o.threshold.at(nil)
	if o.name != "R" && threshold.order(one) == 0 {
		// Unlike 1, a rounded 0 is exact.
		o.path.negated, maximum, threshold = !o.path.negated, !maximum, zero
		relation = strings.NewReplacer("<", ">", ">", "<").Replace(relation)
	}
	x := ev.measure(o, maximum)
	return ev.each(func(s int) number { return ev.apply(relation, x[s], threshold) })
}

func (ev *evaluation) measure(o operator, maximum bool) (x values) {
	switch {
	case o.path.isLTL():
		panic(errBeyond)
	case o.name == "P":
		x = ev.probability(maximum, o.path)
	case o.name == "S":
		holds := ev.holds(o.path.right)
		x = ev.process().earning(func(s int, _ row) number { return truth(holds[s] != o.path.negated) }).longRun(maximum)
	default:
		x = ev.reward(maximum, o.rewards, o.path)
	}
	for _, value := range x {
		ev.noting(value)
	}
	return x
}

// process returns the model without rewards.
func (ev *evaluation) process() process {
	rows := tabulate(len(ev.states), func(s int) []row {
		return tabulate(len(ev.choices[s]), func(i int) row { return row{branches: ev.choices[s][i]} })
	})
	return process{rows, &ev.budget, ev.enumerable}
}

func (ev *evaluation) reward(maximum bool, structure *rewards, objective path) values {
	held := ev.each(func(s int) number { return structure.amount(ev.states[s], false, "") })
	p := ev.process().earning(func(s int, r row) number {
		sum := held[s]
		for _, b := range r.branches {
			sum = sum.plus(b.weight.times(structure.amount(ev.states[s], true, b.action)))
		}
		return sum
	})
	_, time := objective.bound.ends()
	switch {
	case objective.op == "F":
		return p.rewardUntil(maximum, ev.holds(objective.right))
	case objective.op == "S":
		return p.longRun(maximum)
	case objective.op == "I":
		return ev.advance(ev.process(), maximum, held, ev.holds(nil), time)
	case time.infinite():
		return p.totalReward(maximum)
	}
	return ev.advance(p, maximum, make(values, len(held)), ev.holds(nil), time)
}

// advance returns the best expected value of x after some time, plus what is earned until then.
func (ev *evaluation) advance(p process, maximum bool, x values, moving set, time number) values {
	if ev.kind == ctmc {
		ev.timed = true
		return p.under(make(strategy, len(x))).after(time, x, moving)
	}
	for range time.whole() {
		x = p.step(maximum, x, moving)
		for s, value := range x {
			if value.bits() > maxStepBits {
				x[s] = value.rounded()
			}
		}
	}
	return x
}

// probability reduces each path formula to U, or to its negation.
func (ev *evaluation) probability(maximum bool, f path) values {
	left, right, negated := ev.holds(f.left), ev.holds(f.right), f.negated
	switch f.op {
	case "X":
		return ev.next(maximum, ev.each(func(s int) number { return truth(right[s] != negated) }))
	case "G":
		right, negated = right.not(), !negated
	case "R":
		left, right, negated = left.not(), right.not(), !negated
	case "W":
		left, right, negated = left.and(right.not()), left.not().and(right.not()), !negated
	}
	if f.bound.rewards != nil {
		return ev.untilRewarded(maximum, negated, left, right, f.bound)
	}
	return ev.until(maximum, negated, left, right, f.bound)
}

func (ev *evaluation) next(maximum bool, x values) values {
	p := ev.process()
	x = p.step(maximum, x, ev.holds(nil))
	if ev.kind != ctmc {
		return x
	}
	return ev.each(func(s int) number { return x[s].over(p.rows[s][0].total()) })
}

// until works backwards in time: from the upper end to the lower, while the goal counts, and then on to 0.
func (ev *evaluation) until(maximum, negated bool, safe, goal set, b bound) (x values) {
	low, high := b.ends()
	if b.strict && ev.kind != ctmc && b.low != nil {
		low = low.plus(one)
	} else if b.strict && ev.kind != ctmc {
		high = high.minus(one)
	}
	p := ev.process()
	if high.infinite() {
		x = p.until(maximum, negated, safe, goal)
	} else {
		x = ev.advance(p, maximum, ev.each(func(s int) number { return truth(goal[s] != negated) }), safe.and(goal.not()), high.minus(low))
	}
	if !low.holds() && (!b.strict || b.low == nil) {
		return x
	}
	// A step may end in an unsafe goal just in time. In dense time, that has probability 0.
	if ev.kind != ctmc {
		x, low = p.step(maximum, x, safe), low.minus(one)
	}
	return ev.advance(p, maximum, ev.each(func(s int) number {
		if safe[s] {
			return x[s]
		}
		return truth(negated)
	}), safe, low)
}

// untilRewarded unfolds the model over the totals collected so far.
func (ev *evaluation) untilRewarded(maximum, negated bool, safe, goal set, b bound) values {
	low, high := b.ends()
	above, below := ">=", "<="
	if b.strict && b.low != nil {
		above = ">"
	} else if b.strict {
		below = "<"
	}
	type pair struct {
		state int
		total number
	}
	type key struct {
		state int
		total string
	}
	var pairs []pair
	numbers := map[key]int{}
	numberOf := func(s int, total number) int {
		if !total.exact() {
			panic(errBeyond)
		}
		// All totals beyond the last end are alike.
		if high.infinite() && total.compare(low) > 0 {
			total = low.plus(one)
		} else if total.compare(high) > 0 {
			total = high.plus(one)
		}
		k := key{s, total.rat().String()}
		if _, known := numbers[k]; !known {
			numbers[k], pairs = len(pairs), append(pairs, pair{s, total})
		}
		return numbers[k]
	}
	for s := range ev.states {
		numberOf(s, zero)
	}
	unfolded := process{budget: &ev.budget, enumerable: ev.enumerable}
	var open, won set
	for i := 0; i < len(pairs); i++ {
		if i > 8*maxExactStates {
			panic(errBeyond)
		}
		s, total := pairs[i].state, pairs[i].total
		inTime := apply(below, total, high).holds()
		open, won = append(open, safe[s] && inTime), append(won, goal[s] && inTime && apply(above, total, low).holds())
		var rows []row
		total = total.plus(b.rewards.amount(ev.states[s], false, ""))
		for _, choice := range ev.choices[s] {
			r := row{branches: slices.Clone(choice)}
			for j, taken := range choice {
				r.branches[j].to = numberOf(taken.to, total.plus(b.rewards.amount(ev.states[s], true, taken.action)))
			}
			rows = append(rows, r)
		}
		unfolded.rows = append(unfolded.rows, rows)
	}
	return unfolded.until(maximum, negated, open, won)[:len(ev.states)]
}
