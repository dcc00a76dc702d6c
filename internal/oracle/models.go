package oracle

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// generator makes up one model, and any number of properties of it.
type generator struct {
	model
	random *rand.Rand
	space  *space // nil until the model is complete, or if it is too large to search

	observed      []*variable // those that expressions may read
	large         bool        // the model has components too large for elimination to be tried first
	irrational    bool        // exact arithmetic may refuse the model
	longFractions bool        // exact arithmetic would take long
	underflows    bool        // some weights are below the range of doubles, and only exact arithmetic sees them
	extreme       []string    // the small probabilities that may occur
	rateUnit      *expr       // a factor of all rates, if not nil

	// A family mixes its own parts in through these. Each may be nil.
	oddWeights func() []*expr
	oddAmount  func() *expr
	oddTest    func() *expr
	oddUpdate  func(*variable) *expr
}

func (g *generator) chance(p float64) bool { return g.random.Float64() < p }

// between returns a number from low to high.
func (g *generator) between(low, high int) int { return low + g.random.IntN(high-low+1) }

func oneOf[T any](g *generator, options ...T) T { return options[g.random.IntN(len(options))] }

// anyOf is oneOf for expressions, and for what toExpr takes.
func (g *generator) anyOf(options ...any) *expr { return toExpr(oneOf(g, options...)) }

func (g *generator) anyVariable() *variable { return oneOf(g, g.observed...) }

// declare adds a variable that expressions may read.
func (g *generator) declare(name string, size int) *variable {
	v := &variable{name: name, index: len(g.variables), size: size}
	g.variables, g.observed = append(g.variables, v), append(g.observed, v)
	return v
}

// define names an expression, as a "const double", a "formula" or a "label".
func (g *generator) define(keyword string, e *expr) *expr {
	name := fmt.Sprint("d", len(g.definitions))
	if keyword == "label" {
		name = `"` + name + `"`
	}
	g.definitions = append(g.definitions, fmt.Sprintf("%s %s = %s;", keyword, name, e))
	return &expr{text: name, args: []*expr{e}}
}

func (g *generator) addModule(v *variable, commands ...command) *module {
	m := &module{name: "of_" + v.name, variable: v, commands: commands}
	g.modules = append(g.modules, m)
	return m
}

// complete adds rewards, and perhaps more initial states.
func (g *generator) complete() {
	g.addRewards("r")
	g.addRewards("q")
	if g.chance(0.2) {
		g.initial = infix(infix(g.observed[0], "<=", 1), "|", g.condition())
	}
}

// small makes a model of up to 32 states.
func (g *generator) small() {
	if g.chance(0.6) {
		g.automaton()
	} else {
		g.network(4)
	}
	g.complete()
}

// automaton adds one module with a few states, which may have several commands or none.
func (g *generator) automaton() {
	n := g.between(2, 7)
	x := g.declare("x", n)
	m := g.addModule(x)
	forward := g.chance(0.5) // then most commands go to higher states, which makes more components
	for s := range n {
		commands := oneOf(g, 0, 1, 1, 1, 2, 2, 3)
		if s == 0 {
			commands++
		}
		if g.kind == mdp && g.chance(0.25) { // no transition reward is for this action
			m.commands = append(m.commands, command{"idle", infix(x, "=", s), toExprs(1), toExprs(oneOf(g, s, max(s-1, 0)))})
		}
		for range commands {
			m.commands = append(m.commands, g.command(oneOf(g, "", "a", "b"), infix(x, "=", s), func() *expr {
				if forward && g.chance(0.7) {
					return toExpr(g.between(s, n-1))
				}
				return toExpr(g.between(0, n-1))
			}))
		}
	}
}

// network adds modules that read each other and synchronise. One may be a renamed copy.
func (g *generator) network(largest int) {
	n := g.between(2, largest)
	x, y := g.declare("x", n), g.declare("y", n)
	if first := g.member(x); g.chance(0.5) {
		g.modules = append(g.modules, first.copyFor(y, "b", oneOf(g, "b", "c")))
	} else {
		g.member(y)
	}
	if g.chance(0.3) {
		g.member(g.declare("z", 2))
	}
}

func (g *generator) member(v *variable) *module {
	m := g.addModule(v)
	for _, action := range []string{"a", "b", "", "", oneOf(g, "", "a", "b")}[:g.between(3, 5)] {
		m.commands = append(m.commands, g.command(action, oneOf(g, always, g.condition(), g.condition()), func() *expr { return g.update(v) }))
	}
	return m
}

// web adds a module whose many states reach each other, by short steps or by jumps, but for a few traps.
func (g *generator) web() {
	n := g.between(70, oneOf(g, 100, 100, 300))
	x := g.declare("x", n)
	jumps := oneOf(g, 0, 0.1, 0.5)
	update := func() *expr {
		if g.chance(jumps) {
			return call("mod", infix(infix(g.between(2, 7), "*", x), "+", g.between(0, n)), n)
		}
		return shifted(x, oneOf(g, g.between(1, 3), -g.between(1, 2)))
	}
	unfinished := infix(x, "<", n-1)
	open := oneOf(g, always, unfinished, infix(unfinished, "&", infix(x, "!=", g.between(n/2, n-1))))
	m := g.addModule(x, command{"a", open, toExprs("0.5", "0.25", "0.25"), toExprs(rotated(x, n), update(), update())})
	for range g.between(1, 3) {
		m.commands = append(m.commands, g.command(oneOf(g, "", "b"), infix(open, "&", g.condition()), update))
	}
}

// queues adds two queues in a row, of some lengths, and a switch that may stop them.
func (g *generator) queues(shortest, longest int) {
	x, y, z := g.declare("x", g.between(shortest, longest)), g.declare("y", g.between(shortest, longest)), g.declare("z", g.between(2, 4))
	step := func(v *variable, by ...int) func() *expr {
		return func() *expr { return shifted(v, oneOf(g, by...)) }
	}
	waiting := infix(y, ">", 0)
	g.addModule(x, g.command("", oneOf(g, always, always, infix(z, "!=", 1)), step(x, 1, 1, 2)), g.command("a", infix(x, ">", 0), step(x, -1, -1, -2)))
	g.addModule(y, g.command("a", always, step(y, 1)), g.command("b", oneOf(g, waiting, infix(waiting, "&", g.condition())), step(y, -1, -1, -3, 0)))
	g.addModule(z, g.command(oneOf(g, "", "", "b"), always, func() *expr { return g.update(z) }))
}

// bystander adds a module that takes part in some actions, and that nothing reads. Lumping removes it.
func (g *generator) bystander(size int, actions ...string) {
	w := g.declare("w", size)
	g.observed = g.observed[:len(g.observed)-1]
	m := g.addModule(w)
	for _, action := range actions {
		m.commands = append(m.commands, command{action, always, toExprs("0.5", "0.5"), toExprs(rotated(w, size), call("floor", infix(w, "/", 2)))})
	}
}

// shifted adds to a variable, as far as its range allows.
func shifted(v *variable, by int) *expr {
	if by < 0 {
		return call("max", infix(v, "-", -by), 0)
	}
	return call("min", infix(v, "+", by), v.size-1)
}

func rotated(v *variable, period int) *expr { return call("mod", infix(v, "+", 1), period) }

func (g *generator) update(v *variable) *expr {
	if g.oddUpdate != nil && g.chance(0.4) {
		return g.oddUpdate(v)
	}
	return g.anyOf(g.between(0, v.size-1), rotated(v, v.size), shifted(v, 1), shifted(v, -1), call("min", g.anyVariable(), v.size-1))
}

func (g *generator) command(action string, guard *expr, update func() *expr) command {
	weights := g.weights()
	return command{action, guard, weights, tabulate(len(weights), func(int) *expr { return update() })}
}

// withRest appends the probability that the others leave.
func withRest(probabilities ...any) []*expr {
	rest := toExpr(1)
	for _, p := range probabilities {
		rest = infix(rest, "-", p)
	}
	return append(toExprs(probabilities...), rest)
}

// weights returns the probabilities or the rates of one command.
func (g *generator) weights() []*expr {
	if g.oddWeights != nil && g.chance(0.5) {
		return g.oddWeights()
	}
	varying := call("mod", g.anyVariable(), 4)
	extreme := g.extreme != nil && g.chance(0.4)
	switch {
	case g.kind == ctmc:
		rates := tabulate(g.between(1, 3), func(int) *expr { return g.anyOf(1, 2, "0.5", "0.3", infix(7, "/", 3), 12, infix(varying, "/", 2)) })
		if extreme {
			rates[0] = g.anyOf(oneOf(g, g.extreme...), oneOf(g, g.extreme...), 4000)
		}
		return rates
	case extreme:
		small, other := oneOf(g, g.extreme...), oneOf(g, g.extreme...)
		return oneOf(g, withRest(small), withRest(small, other), toExprs(small, infix("0.5", "-", small), "0.5"))
	}
	return oneOf(g, toExprs(1), toExprs(1), toExprs("0.5", "0.5"), toExprs("0.1", "0.9"), toExprs("0.1", "0.2", "0.7"),
		toExprs(infix(1, "/", 3), infix(2, "/", 3)), toExprs("0.25", "0.25", "0.3", "0.2"), toExprs("0.99", "0.01"), withRest(infix(varying, "/", 5)))
}

// condition returns a Boolean expression.
func (g *generator) condition() *expr {
	if g.chance(0.25) {
		return infix(g.test(), oneOf(g, "&", "|"), g.test())
	}
	return g.test()
}

func (g *generator) test() *expr {
	v := g.anyVariable()
	switch {
	case g.oddTest != nil && g.chance(0.6):
		return g.oddTest()
	case g.large && g.chance(0.4):
		return infix(call("mod", v, g.between(2, 40)), oneOf(g, "=", "!="), 0)
	}
	return infix(v, oneOf(g, "=", "=", "!=", "!=", "<=", ">="), g.between(0, v.size-1))
}

// addRewards adds a structure. The second one is for reward bounds: its amounts have a large common divisor.
func (g *generator) addRewards(name string) {
	bounding := len(g.rewards) == 1
	r := &rewards{name: name}
	for range g.between(1, 3) {
		item := rewardItem{
			transition: g.chance(0.5) || bounding && g.kind == ctmc, // a CTMC's state rewards cannot be bounded
			guard:      oneOf(g, always, g.condition(), g.condition(), g.condition()),
			amount:     g.anyOf(1, 2, "0.1", "0.2", infix(2, "/", 3), 10, call("mod", g.observed[0], 5)),
		}
		switch {
		case bounding:
		case g.oddAmount != nil && g.chance(0.4):
			item.amount = g.oddAmount()
		case g.extreme != nil && g.chance(0.2):
			item.amount = g.anyOf(oneOf(g, g.extreme...), "1e9")
		}
		if action := oneOf(g, "", "a", "b"); item.transition && slices.ContainsFunc(g.modules, func(m *module) bool { return m.knows(action) }) {
			item.action = action
		}
		r.items = append(r.items, item)
	}
	g.rewards = append(g.rewards, r)
}
