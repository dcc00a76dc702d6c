package jani

import (
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
)

// appendSamples finds the samples in an expression. One in an array constructor would need a draw for each element.
func appendSamples(samples []node, n node) []node {
	if !n.isObject() && !n.isArray() || n.op() == "ac" {
		return samples
	}
	for child := range n.children() {
		samples = appendSamples(samples, child)
	}
	if n.isObject() && n.get("distribution").exists() {
		samples = append(samples, n)
	}
	return samples
}

func (o outcome) with(owner *automaton, draw node, e *model.Expr) outcome {
	o.drawn = &binding{owner: owner, draw: draw, value: value{scalar: e}, outer: o.drawn}
	return o
}

// sampled goes on with each value of a sample.
func (x *executor) sampled(c context, a assignment, sample node, rest []assignment, o outcome) []alternative {
	if x.model.Kind == model.LTS {
		panic(sample.errorf("an LTS cannot choose at random"))
	}
	first, last, probability := c.distribution(sample.only("distribution", "args"))
	truth := sample == a.value && c.assigned(a.ref).typ.base == model.Bool && sample.need("distribution").text() == "Bernoulli"
	var parts [][]alternative
	for k := first; k <= last; k++ {
		drawn := model.NewInt(k, sample.pos())
		if truth {
			drawn = model.NewBool(k == 1, sample.pos())
		}
		next := o.with(a.owner, sample, drawn)
		next.weight = x.times(o.weight, probability(k))
		parts = append(parts, x.run(rest, next))
	}
	return x.combinations(parts, sample.pos())
}

// distribution returns the values that a sample may have, and their probabilities.
func (c context) distribution(n node) (first, last int64, probability func(int64) *model.Expr) {
	name, args, a := n.need("distribution"), n.need("args").items(), arithmetic{c.builder, n.pos()}
	arity, supported := map[string]int{"DiscreteUniform": 2, "Bernoulli": 1, "Binomial": 2}[name.text()]
	switch {
	case !supported:
		panic(name.errorf("the distribution %q is not supported; those that are: Bernoulli, Binomial and DiscreteUniform", name.text()))
	case len(args) != arity:
		panic(n.errorf("%s takes %d arguments, not %d", name.text(), arity, len(args)))
	case name.text() == "DiscreteUniform":
		return c.uniform(c.typed(args[0], model.Int, "a bound"), c.typed(args[1], model.Int, "a bound"), n)
	}
	p, trials := a.real(c.typed(args[0], model.Double, "a probability")), int64(1)
	if arity == 2 {
		if trials = c.integer(args[1], "the number of trials"); trials < 0 || trials > MaxTrials {
			panic(args[1].errorf("the number of trials must be from 0 to the limit of %d", MaxTrials))
		}
	}
	p = a.do(model.OpIf, a.do(model.OpAnd, a.do(model.OpGe, p, a.int(0)), a.do(model.OpLe, p, a.int(1))), p,
		model.NewFailure(model.Double, args[0].pos(), "the probability is not between 0 and 1"))
	return 0, trials, func(k int64) *model.Expr {
		ways := model.NewConst(model.Double, model.ValueOf(real.FromRat(new(big.Rat).SetInt(new(big.Int).Binomial(trials, k)))), n.pos())
		return c.times(ways, c.times(a.do(model.OpPow, p, a.int(k)), a.do(model.OpPow, a.do(model.OpSub, a.int(1), p), a.int(trials-k))))
	}
}

func (c context) uniform(low, high *model.Expr, n node) (first, last int64, probability func(int64) *model.Expr) {
	least, most := c.analysis.Range(low).Low, c.analysis.Range(high).High
	if !(most-least < MaxGrowth) || !(max(-least, most) <= model.MaxInt) {
		panic(n.errorf("the sample may have more than the limit of %d values", MaxGrowth))
	}
	a := arithmetic{c.builder, n.pos()}
	share := a.do(model.OpDiv, a.int(1), a.do(model.OpAdd, a.do(model.OpSub, high, low), a.int(1)))
	return int64(least), int64(max(least, most)), func(k int64) *model.Expr { // an empty range sums to 0, which is an error where it is taken
		return a.do(model.OpIf, a.do(model.OpAnd, a.do(model.OpLe, low, a.int(k)), a.do(model.OpLe, a.int(k), high)), share, a.int(0))
	}
}

// selectionIn returns the selection that a value is, perhaps rounded.
func selectionIn(n node) node {
	if op := n.op(); op == "trc" || op == "floor" || op == "ceil" {
		n = n.only("op", "exp").need("exp")
	}
	if n.op() != "nondet" {
		return node{}
	}
	return n.only("op", "var", "exp")
}

// selected goes on with each value of the assigned variable that a selection allows.
func (x *executor) selected(c context, a assignment, rest []assignment, o outcome) (all []alternative) {
	s, name, condition := c.assigned(a.ref), a.selection.need("var").text(), a.selection.need("exp")
	switch {
	case !x.model.Kind.Nondeterministic():
		panic(a.selection.errorf("a %s cannot choose nondeterministically", x.model.Kind))
	case s.unbounded():
		panic(a.selection.errorf("a selection is supported only for a Boolean or a bounded integer, which %s is not", s.name))
	case a.selection != a.value:
		c.checkWholeInterval(name, condition)
	}
	x.selects = true
	impossible := x.apply(model.OpEq, a.pos, o.weight, model.NewInt(0, a.pos))
	for k := s.low; k <= s.high; k++ {
		picked := model.NewInt(k, a.pos)
		if s.typ.base == model.Bool {
			picked = model.NewBool(k == 1, a.pos)
		}
		allowed := c.with(name, value{scalar: picked}).typed(condition, model.Bool, "the condition of a selection")
		if allowed = x.apply(model.OpOr, a.pos, impossible, allowed); isFalse(allowed) {
			continue
		}
		for _, next := range x.run(rest, o.with(a.owner, a.selection, picked)) {
			all = append(all, alternative{slices.Concat([]*model.Expr{allowed}, next.conditions), next.outcomes})
		}
	}
	return all
}

// checkWholeInterval makes sure that a condition is a closed interval with whole ends, so that rounding the
// reals in it gives just the integers in it.
func (c context) checkWholeInterval(name string, condition node) {
	op := condition.op()
	if op == "∧" {
		c.checkWholeInterval(name, condition.need("left"))
		c.checkWholeInterval(name, condition.need("right"))
		return
	}
	if op == "≤" || op == "≥" || op == "=" {
		selected, bound := condition.need("left"), condition.need("right")
		if !selected.isString() || selected.text() != name {
			selected, bound = bound, selected
		}
		if selected.isString() && selected.text() == name && c.with(name, value{}).scalar(bound).Type == model.Int {
			return
		}
	}
	panic(condition.errorf("a rounded selection is supported only between integers, as in 1 ≤ %[1]s ∧ %[1]s ≤ N", name))
}
