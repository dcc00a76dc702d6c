package oracle

import (
	"fmt"
	"slices"
)

// maxExactStates is the size above which weights are rounded, as fractions would grow too long.
const maxExactStates = 64

// branch is one transition, with its probability or its rate.
type branch struct {
	to     int
	weight number
	action string
}

// fixedDeadlock is the action of the loop that a state without transitions gets. It earns nothing.
const fixedDeadlock = "#"

// space is the reachable part of a model.
type space struct {
	kind    kind
	states  []state
	initial int          // the first so many states are
	choices [][][]branch // of each state; a chain has one
}

// outcome is where a move may lead.
type outcome struct {
	next   state
	weight number
}

// move is a command, or several that synchronise.
type move struct {
	action   string
	outcomes []outcome
}

func search(m *model) *space {
	sp := &space{kind: m.kind}
	numbers := map[string]int{}
	numberOf := func(s state) int {
		key := fmt.Sprint(s)
		if _, known := numbers[key]; !known {
			numbers[key], sp.states = len(sp.states), append(sp.states, s)
		}
		return numbers[key]
	}
	for _, s := range m.initialStates() {
		sp.initial = numberOf(s) + 1
	}
	for s := 0; s < len(sp.states); s++ {
		var choices [][]branch
		moves := m.moves(sp.states[s])
		for _, move := range moves {
			if m.kind == mdp || choices == nil {
				choices = append(choices, nil)
			}
			choice := &choices[len(choices)-1]
			for _, o := range move.outcomes {
				if m.kind == dtmc {
					o.weight = o.weight.over(integer(len(moves)))
				}
				*choice = append(*choice, branch{numberOf(o.next), o.weight, move.action})
			}
		}
		if choices == nil {
			choices = [][]branch{{{s, one, fixedDeadlock}}}
		}
		sp.choices = append(sp.choices, choices)
	}
	if len(sp.states) > maxExactStates {
		for _, choice := range slices.Concat(sp.choices...) {
			for i := range choice {
				choice[i].weight = choice[i].weight.rounded()
			}
		}
	}
	return sp
}

func (m *model) initialStates() []state {
	states := []state{nil}
	for _, v := range m.variables {
		var longer []state
		for _, s := range states {
			for value := range v.size {
				if m.initial != nil || value == v.initial {
					longer = append(longer, append(slices.Clone(s), value))
				}
			}
		}
		states = longer
	}
	return slices.DeleteFunc(states, func(s state) bool { return m.initial != nil && !m.initial.at(s).holds() })
}

// moves composes the modules: those that know an action take it together.
func (m *model) moves(s state) (moves []move) {
	var seen []string
	for i, first := range m.modules {
		moves = append(moves, m.join([]move{{"", []outcome{{s, one}}}}, first, s)...)
		for _, c := range first.commands {
			if c.action == "" || slices.Contains(seen, c.action) {
				continue
			}
			seen = append(seen, c.action)
			joint := []move{{c.action, []outcome{{s, one}}}}
			for _, module := range m.modules[i:] {
				if module.knows(c.action) {
					joint = m.join(joint, module, s)
				}
			}
			moves = append(moves, joint...)
		}
	}
	return moves
}

// join extends each move by each command of a module that is enabled, and has its action.
func (m *model) join(moves []move, module *module, s state) (joint []move) {
	for _, sofar := range moves {
		for _, c := range module.commands {
			if c.action != sofar.action || !c.guard.at(s).holds() {
				continue
			}
			longer := move{action: c.action}
			for i, weight := range m.weights(c, s) {
				if weight.sign() == 0 {
					continue
				}
				for _, o := range sofar.outcomes {
					next := slices.Clone(o.next)
					next[module.variable.index] = c.updates[i].at(s).whole()
					longer.outcomes = append(longer.outcomes, outcome{next, o.weight.times(weight)})
				}
			}
			if longer.outcomes != nil {
				joint = append(joint, longer)
			}
		}
	}
	return joint
}

// weights returns the rates of a command, or its probabilities divided by their sum.
func (m *model) weights(c command, s state) (weights values) {
	for _, weight := range c.weights {
		weights = append(weights, weight.at(s))
	}
	if m.kind == ctmc {
		return weights
	}
	total := weights.sum()
	return tabulate(len(weights), func(i int) number { return weights[i].over(total) })
}

// amount returns the reward of a state or, if transition, that of taking an action in it.
func (r *rewards) amount(s state, transition bool, action string) (sum number) {
	for _, item := range r.items {
		if item.transition == transition && item.action == action && item.guard.at(s).holds() {
			sum = sum.plus(item.amount.at(s))
		}
	}
	return sum
}

// listed returns the numbers of the states in PRISM's order.
func (sp *space) listed() []int {
	numbers := tabulate(len(sp.states), func(s int) int { return s })
	slices.SortFunc(numbers, func(s, t int) int { return slices.Compare(sp.states[s], sp.states[t]) })
	return numbers
}

// values has a number for each state.
type values []number

func tabulate[T any](n int, f func(i int) T) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = f(i)
	}
	return x
}

func (x values) sum() (sum number) {
	for _, value := range x {
		sum = sum.plus(value)
	}
	return sum
}

func (x values) best(maximum bool) number {
	best := x[0]
	for _, value := range x[1:] {
		best = better(maximum, best, value)
	}
	return best
}

// set says for each state whether it belongs.
type set []bool

func (x values) support() set { return tabulate(len(x), func(s int) bool { return x[s].holds() }) }

func (a set) indicator() values { return tabulate(len(a), func(s int) number { return truth(a[s]) }) }
func (a set) not() set          { return tabulate(len(a), func(s int) bool { return !a[s] }) }
func (a set) and(b set) set     { return tabulate(len(a), func(s int) bool { return a[s] && b[s] }) }

func everywhere(n int) set { return make(set, n).not() }
