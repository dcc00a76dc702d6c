package oracle

import "slices"

// maxListedStates is the size up to which a claim may be about every state, or about a distribution.
const maxListedStates = 12

// claim is a property with its true value.
type claim struct {
	text string
	// truth has the least and the greatest value that the property reports or, if inEveryState, the
	// value in each state in PRISM's order. It is nil if the property is beyond the oracle.
	truth        values
	inEveryState bool
	direct       bool // it is one operator that asks for a number, with none inside
	difficulty
}

// stated returns the claim that a property has a value known in closed form.
func stated(f formula, value number) claim {
	return claim{text: f.String(), truth: values{value, value}}
}

// claim evaluates a property.
func (g *generator) claim(f formula) claim {
	c := claim{text: f.String(), direct: isDirect(f)}
	if g.space == nil {
		return c
	}
	ev := g.space.evaluation()
	feasible(func() {
		var over formula = initially{}
		if ranging, ok := f.(filter); ok && ranging.op == "range" {
			f, over = ranging.of, ranging.over
		}
		x := f.values(ev).in(ev.holds(over))
		c.truth = values{x.best(false), x.best(!isBoolean(f))}
	})
	c.difficulty = ev.difficulty
	return c
}

// claimEverywhere evaluates a property for every state, if they are few.
// A result shows little of what goes on far from the initial states, such as in an end component.
func (g *generator) claimEverywhere(f formula) claim {
	if len(g.space.states) > maxListedStates {
		return g.claim(f)
	}
	c, ev := claim{text: f.String(), inEveryState: true}, g.space.evaluation()
	feasible(func() { c.truth = g.space.inListedOrder(f.values(ev)) })
	c.difficulty = ev.difficulty
	return c
}

func (sp *space) inListedOrder(x values) values {
	listed := sp.listed()
	return tabulate(len(x), func(i int) number { return x[listed[i]] })
}

func isDirect(f formula) bool {
	o, ok := f.(operator)
	_, left := o.path.left.(operator)
	_, right := o.path.right.(operator)
	return ok && o.threshold == nil && !left && !right
}

// isBoolean reports whether a property is one that must hold in all initial states.
func isBoolean(f formula) bool {
	switch f := f.(type) {
	case operator:
		return f.threshold != nil
	case filter:
		return slices.Contains([]string{"forall", "exists", "argmin", "argmax"}, f.op)
	case combined:
		return f.op == "&" || f.op == "|" || slices.Contains(relations, f.op)
	}
	return true
}

// distribution returns the probability of each state, in PRISM's order, at a time or in the long run.
// The chain starts evenly in its initial states.
func (sp *space) distribution(time number) values {
	n := len(sp.states)
	return sp.inListedOrder(tabulate(n, func(target int) number {
		ev := sp.evaluation()
		x := ev.each(func(s int) number { return truth(s == target) })
		if time.infinite() {
			x = ev.process().earning(func(s int, _ row) number { return x[s] }).longRun(true)
		} else {
			x = ev.advance(ev.process(), true, x, everywhere(n), time)
		}
		return x[:sp.initial].sum().over(integer(sp.initial))
	}))
}

// literal returns an expression for a short fraction.
func literal(x number) (e *expr, short bool) {
	if !x.exact() || x.infinite() || x.sign() < 0 || x.bits() > 50 {
		return nil, false
	}
	return infix(int(x.rat().Num().Int64()), "/", int(x.rat().Denom().Int64())), true
}
