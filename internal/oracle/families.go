package oracle

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
)

// family is a kind of model, with the properties that suit it.
type family struct {
	name   string
	models int // how many of them one round checks
	build  func(*generator)
	claims func(*generator) []claim
}

var families = []family{
	{"plain", 16, (*generator).plain, (*generator).mixed},
	{"every state", 12, (*generator).plain, (*generator).untimedEverywhere},
	{"large", 1, (*generator).largeModel, (*generator).mixed},
	{"wide", 1, (*generator).wideModel, (*generator).queries},
	{"cancelling weights", 4, (*generator).cancelling, (*generator).mixed},
	{"underflowing weights", 2, (*generator).underflowing, (*generator).queries},
	{"underflowing products", 2, (*generator).underflowingProducts, (*generator).endings},
	{"irrational weights", 4, (*generator).irrationalWeights, (*generator).mixed},
	{"sums near 1", 4, (*generator).sumsNearOne, (*generator).queries},
	{"decimal boundaries", 4, (*generator).boundaries, (*generator).labelled},
	{"decimal reward bounds", 4, (*generator).decimalRewards, (*generator).rewardBounded},
	{"swapped actions", 6, (*generator).swappedActions, (*generator).switchingCosts},
	{"long rows", 3, (*generator).coins, (*generator).tosses},
	{"ties", 4, (*generator).small, (*generator).ties},
	{"ties beside time bounds", 4, (*generator).smallCTMC, (*generator).timedTies},
	{"strict time bounds", 4, (*generator).oftenCTMC, (*generator).strictlyBounded},
	{"argmin and argmax", 4, (*generator).closeValues, (*generator).extremes},
	{"tiny values", 3, (*generator).ladder, (*generator).rareEvents},
	{"units of time", 4, (*generator).rescaled, (*generator).inItsUnit},
	{"narrow intervals", 2, (*generator).flipping, (*generator).narrowlyBounded},
	{"overflowing rewards", 2, (*generator).ruinous, (*generator).leastCosts},
}

// claimsPerModel is about how many properties a family asks of each model.
const claimsPerModel = 8

// generate returns the model of a seed, and its claims.
func (f family) generate(seed uint64) (*generator, []claim) {
	g := &generator{random: rand.New(rand.NewPCG(seed, uint64(len(f.name))))}
	g.kind = oneOf(g, dtmc, ctmc, mdp, mdp)
	f.build(g)
	if g.size() <= maxSearched {
		g.space = search(&g.model)
	}
	return g, f.claims(g)
}

// maxSearched is the number of valuations up to which the oracle lists a model's states.
const maxSearched = 1024

func (m *model) size() float64 {
	size := 1.0
	for _, v := range m.variables {
		size *= float64(v.size)
	}
	return size
}

func several(next func() claim) []claim {
	return tabulate(claimsPerModel, func(int) claim { return next() })
}

func (g *generator) plain() {
	switch {
	case g.chance(0.6):
	case g.chance(0.55):
		g.extreme = []string{"0.001", "1e-5", "3e-8"}
	case g.chance(0.7):
		g.extreme = []string{"1e-4", "1e-9", "7e-14", "1e-18", "1e-30"}
	default:
		// Synchronising these is for another family.
		g.extreme = []string{"1e-20", "1e-60", "1e-100", "1e-160"}
		g.automaton()
		g.complete()
		return
	}
	g.small()
}

func (g *generator) largeModel() {
	if g.large = true; g.chance(0.4) {
		g.extreme = []string{"0.001", "1e-5", "3e-8"}
	}
	switch {
	case g.chance(0.3):
		g.queues(8, 12)
	case g.chance(0.3):
		g.network(4)
		g.bystander(g.between(10, 30), "")
	default:
		g.web()
	}
	g.complete()
}

// wideModel has up to 10^5 states: enough for the engines to cut it into blocks, and too many for a true value.
func (g *generator) wideModel() {
	g.large = true
	g.queues(23, oneOf(g, 40, 40, 160))
	g.complete()
}

// mixed returns properties of every shape, and thresholds that some of them meet exactly.
func (g *generator) mixed() (claims []claim) {
	for _, f := range slices.Concat(g.series(), tabulate(claimsPerModel, func(int) formula { return g.property() })) {
		c := g.claim(f)
		claims = append(claims, c)
		if ranging, _ := f.(filter); c.truth == nil || isBoolean(f) || ranging.op == "range" || !g.chance(0.15) {
			continue
		}
		if value, short := literal(c.truth[0]); short {
			claims = append(claims, g.claim(combined{f, oneOf(g, relations...), value}))
		}
	}
	return claims
}

func (g *generator) queries() (claims []claim) {
	for _, f := range g.series() {
		claims = append(claims, g.claim(f))
	}
	for range claimsPerModel / 2 {
		claims = append(claims, g.claim(g.query(0)))
	}
	if g.space != nil {
		claims = append(claims, g.claimEverywhere(g.untimed()), g.claimEverywhere(g.threshold(0)))
	}
	return claims
}

func (g *generator) untimedEverywhere() []claim {
	return several(func() claim { return g.claimEverywhere(g.untimed()) })
}

// mixIn makes some weights and rewards from a source of probabilities.
func (g *generator) mixIn(probability func() *expr) {
	g.oddAmount = probability
	g.oddWeights = func() []*expr {
		p := probability()
		if g.chance(0.3) {
			p = g.define("formula", p)
		}
		return oneOf(g, withRest(p), withRest(p), withRest(infix(p, "/", 2), infix(probability(), "/", 3)))
	}
}

// counting returns a small positive integer that depends on the state.
func (g *generator) counting() *expr { return infix(g.anyVariable(), "+", 1) }

// cancelling has weights that lose their digits in doubles, and some that are 0 only in the reals.
func (g *generator) cancelling() {
	g.mixIn(func() *expr {
		small := oneOf(g, "1e-9", "1e-12", "3e-15", "1e-20")
		return oneOf(g,
			infix(1, "-", call("pow", infix(1, "-", small), g.counting())),
			infix(infix(1, "+", infix(small, "*", g.counting())), "-", 1),
			infix(infix(infix(g.counting(), "/", 10), "+", "1e9"), "-", "1e9"))
	})
	lossy := g.oddWeights
	g.oddWeights = func() []*expr {
		if g.chance(0.6) {
			return lossy()
		}
		tenths := g.between(6, 9)
		return withRest(infix(call("min", infix(g.anyVariable(), "+", tenths-1), tenths), "/", 10), fmt.Sprint("0.", 10-tenths))
	}
	g.small()
}

// underflowing has weights near and below the least double.
func (g *generator) underflowing() {
	g.underflows = true
	g.mixIn(func() *expr {
		return g.anyOf("1e-320", "1.7e-320", "3e-308", call("pow", "0.5", infix(g.anyVariable(), "+", oneOf(g, 1020, 1072, 1100))),
			infix(infix("1e-200", "*", g.counting()), "*", "1e-130"))
	})
	g.automaton()
	g.complete()
}

// underflowingProducts synchronises weights that are doubles, but whose products are not.
func (g *generator) underflowingProducts() {
	g.underflows = true
	g.declare("x", 3)
	g.declare("y", g.between(2, 3))
	g.extreme = []string{"1e-170", "3e-170", "1e-160", "7e-155"}
	if g.chance(0.3) {
		g.declare("z", 2)
		g.extreme = []string{"1e-110", "3e-107", "7e-105"}
	}
	// The modules start again unless all have moved at once, so the products decide where the model ends.
	all, none := always, always
	for _, v := range g.variables {
		all, none = infix(all, "&", infix(v, ">", 0)), infix(none, "&", infix(v, "=", 0))
	}
	all, none = g.define("formula", all), g.define("formula", none)
	some := infix(infix(all, "|", none), "=", &expr{text: "false"})
	for _, v := range g.variables {
		g.addModule(v, command{"a", none, withRest(oneOf(g, g.extreme...), oneOf(g, g.extreme...)), toExprs(1, v.size-1, 0)}, command{"b", some, toExprs(1), toExprs(0)})
	}
	g.oddTest = func() *expr { return infix(all, "&", infix(g.anyVariable(), "=", 1)) }
	g.complete()
}

func (g *generator) endings() []claim {
	return append(g.queries(), g.claim(g.asking("P", path{op: "F", right: g.oddTest()})))
}

// irrationalWeights has roots, logarithms, and powers too long to be written as fractions.
func (g *generator) irrationalWeights() {
	g.irrational = true
	g.mixIn(func() *expr {
		small := oneOf(g, "0.01", "1e-7", "1e-11", "3e-15")
		failing := func(exposure any) *expr {
			return infix(1, "-", call("pow", "2.718281828459045", infix("-"+small, "*", exposure)))
		}
		switch g.random.IntN(7) {
		case 0:
			return g.define("const double", failing(infix(1, "/", 3600)))
		case 1:
			return g.define("const double", infix(1, "-", call("pow", infix(1, "-", "1e-12"), 12000)))
		case 2:
			return failing(g.counting())
		case 3:
			return call("pow", "0.9999", infix(g.anyVariable(), "+", 100000))
		case 4:
			return call("log", infix(1, "+", infix(small, "*", g.counting())), 2)
		case 5:
			return infix(1, "/", call("log", infix(g.anyVariable(), "+", 3), 2))
		}
		return call("pow", "0.3", infix(g.counting(), "/", 2))
	})
	g.small()
}

// sumsNearOne has commands that must be normalised one by one.
func (g *generator) sumsNearOne() {
	g.kind = oneOf(g, dtmc, dtmc, mdp)
	g.oddWeights = func() []*expr {
		return oneOf(g, toExprs("0.333333", "0.333333", "0.333333"), toExprs("0.499998", "0.5"), toExprs("0.700001", "0.300002"), toExprs("0.999997"))
	}
	g.small()
}

// boundaries has guards, updates and labels that meet a boundary exactly in some state.
func (g *generator) boundaries() {
	// scaled returns a*v+b, in decimals.
	scaled := func(v any) (e *expr, a, b string) {
		a, b = oneOf(g, "0.1", "0.1", "0.7", "0.07", "1.1"), oneOf(g, "0.1", "0.2", "0.7", "2.3")
		return infix(infix(v, "*", a), "+", b), a, b
	}
	// recovered returns an integer that is v in the reals.
	recovered := func(v *variable) *expr {
		e, a, b := scaled(v)
		e = infix(infix(e, "-", b), "/", a)
		return oneOf(g, call("floor", e), call("ceil", e), call("round", infix(e, "-", "0.5")))
	}
	g.oddUpdate = func(v *variable) *expr {
		return call("mod", infix(recovered(g.anyVariable()), "+", g.between(0, 1)), v.size)
	}
	g.oddTest = func() *expr {
		v := g.anyVariable()
		value := g.between(0, v.size-1)
		if g.chance(0.3) {
			return infix(recovered(v), oneOf(g, "=", "!="), value)
		}
		e, a, b := scaled(v)
		return infix(e, oneOf(g, "=", "!=", "<", "<=", ">", ">="), integer(value).times(decimal(a)).plus(decimal(b)).rat().FloatString(2))
	}
	g.network(5)
	g.complete()
}

// labelled asks about conditions as they stand, as labels and as formulas.
func (g *generator) labelled() []claim {
	inline := g.oddTest
	g.oddTest = func() *expr {
		if keyword := oneOf(g, "", "label", "formula"); keyword != "" {
			return g.define(keyword, inline())
		}
		return inline()
	}
	return append(g.queries(), g.claim(filter{op: "count", of: g.condition()}))
}

// decimalRewards has rewards that are tenths in the reals, however they are computed.
func (g *generator) decimalRewards() {
	g.automaton()
	g.complete()
	for i := range g.rewards[1].items {
		v := g.anyVariable()
		g.rewards[1].items[i].amount = g.anyOf("0.1", "0.2", infix(v, "*", "0.1"), infix("0.7", "-", infix(v, "/", 10)),
			infix(infix(v, "+", "10.1"), "-", infix(v, "+", 10)), infix("1000.2", "-", call("max", v, 1000)))
	}
}

func (g *generator) rewardBounded() []claim {
	return several(func() claim {
		end := g.anyOf("0.1", "0.3", "0.3", "0.6", "0.7", infix("0.1", "+", "0.2"))
		if end.op != "" {
			end = g.define("const double", end)
		}
		b := oneOf(g, bound{high: end, strict: g.chance(0.4)}, bound{low: end, strict: g.chance(0.4)}, bound{low: end, high: toExpr("0.9")})
		b.rewards = g.rewards[1]
		return g.claimEverywhere(g.asking("P", g.temporal(0, b)))
	})
}

// swappedActions is an MDP that can work on any of some sides. These are alike but for the names of
// their actions, and changing sides has a cost: so states are bisimilar only by way of other actions.
func (g *generator) swappedActions() {
	g.kind = mdp
	x, side := g.declare("x", g.between(2, 3)), g.declare("side", oneOf(g, 2, 2, 3))
	side.initial = g.between(0, side.size-1)
	work, sides := g.addModule(x), g.addModule(side)
	actions := tabulate(side.size, func(i int) string { return fmt.Sprint("use", i) })
	working, cost := infix(x, "<", x.size-1), g.anyOf(1, 1, 1, 2, "0.3")
	weights := oneOf(g, withRest("0.5"), withRest("0.1"), withRest("0.25", "0.25"))
	updates := toExprs(shifted(x, 1), x, 0)[:len(weights)]
	switching := &rewards{"r", []rewardItem{{guard: working, amount: g.anyOf(0, 1, 1)}}}
	staying := &rewards{name: "q"}
	where := oneOf(g, always, infix(x, "=", 0)) // a reward of 1 in just one state looks like the set of that state
	for i, action := range actions {
		work.commands = append(work.commands, command{action, working, weights, updates})
		sides.commands = append(sides.commands, command{action, always, toExprs(1), toExprs(i)})
		switching.items = append(switching.items, rewardItem{true, action, infix(infix(side, "!=", i), "&", where), cost})
		staying.items = append(staying.items, rewardItem{true, action, infix(side, "=", i), cost})
	}
	if g.chance(0.3) {
		work.commands = append(work.commands, command{"", infix(x, "=", x.size-1), toExprs(1), toExprs(0)})
	}
	if g.chance(0.3) {
		g.bystander(g.between(2, 4), actions...)
	}
	g.rewards = []*rewards{switching, staying}
}

func (g *generator) switchingCosts() []claim {
	x, side := g.observed[0], g.observed[1]
	return several(func() claim {
		o := g.asking("R", oneOf(g, path{op: "F", right: infix(x, "=", x.size-1)}, path{op: "C"}, path{op: "S"}, path{op: "C", bound: g.horizon(false)}))
		if g.chance(0.4) {
			return g.claim(filter{oneOf(g, "min", "max", "sum"), o, infix(side, "=", g.between(0, side.size-1))})
		}
		return g.claim(o)
	})
}

// coins tosses many coins at once, so that each state leads to every other.
func (g *generator) coins() {
	g.kind = oneOf(g, dtmc, dtmc, mdp)
	toss := command{"toss", always, withRest(oneOf(g, "0.5", "0.1", "0.3", "0.99")), toExprs(1, 0)}
	first := g.addModule(g.declare("c0", 2), toss)
	heads := toExpr(first.variable)
	for i := range oneOf(g, 4, 11, 16, 20, 30, 40) - 1 {
		v := g.declare(fmt.Sprint("c", i+1), 2)
		g.modules, heads = append(g.modules, first.copyFor(v, "toss", "toss")), infix(heads, "+", v)
	}
	g.rewards = []*rewards{{"heads", []rewardItem{{guard: always, amount: g.define("formula", heads)}}}, {"tosses", []rewardItem{{true, "toss", always, toExpr(1)}}}}
}

// maxCoinsAwaited limits the unbounded properties, whose equations are slow on diagrams.
const maxCoinsAwaited = 11

// tosses returns closed forms: the tosses are independent, and the first state shows no heads.
func (g *generator) tosses() []claim {
	n, p := len(g.variables), g.modules[0].commands[0].weights[0].at(nil)
	return several(func() claim {
		event, chance := infix(g.anyVariable(), "=", 1), p
		if g.chance(0.5) {
			least := g.between(1, n)
			event, chance = infix(g.rewards[0].items[0].amount, ">=", least), zero
			for k := least; k <= n; k++ {
				ways := number{fraction: new(big.Rat).SetInt(new(big.Int).Binomial(int64(n), int64(k)))}
				chance = chance.plus(ways.times(p.power(integer(k))).times(one.minus(p).power(integer(n - k))))
			}
		}
		steps := toExpr(g.between(1, 5))
		missed := one.minus(chance).power(steps.value)
		o := g.asking("R", path{op: "I", bound: bound{low: steps, high: steps}})
		o.rewards = g.rewards[0]
		waiting := g.asking("R", path{op: "F", right: event})
		waiting.rewards = g.rewards[1]
		if n <= maxCoinsAwaited && g.chance(0.2) {
			return stated(waiting, one.over(chance))
		}
		return oneOf(g,
			stated(g.asking("P", path{op: "X", right: event}), chance),
			stated(g.asking("P", path{op: "F", right: event, bound: bound{high: steps}}), one.minus(missed)),
			stated(g.asking("P", path{op: "F", right: event, bound: bound{high: steps}, negated: true}), missed),
			stated(o, integer(n).times(p)))
	})
}

// tie returns an operator whose threshold is its very value in some state, and preferably neither 0 nor 1.
func (g *generator) tie() operator {
	for range 20 {
		o := g.untimed()
		var x values
		if !feasible(func() { x = o.values(g.space.evaluation()) }) {
			continue
		}
		value := oneOf(g, x[0], oneOf(g, x...))
		if threshold, short := literal(value); short && value.holds() && (o.name == "R" || value.order(one) != 0) {
			if o.optimum == "" {
				return o.against(oneOf(g, relations...), threshold)
			}
			return o.against(map[string]string{"min": ">", "max": "<"}[o.optimum]+oneOf(g, "", "="), threshold)
		}
	}
	return g.threshold(0)
}

func (g *generator) ties() []claim {
	return several(func() claim {
		tie := g.tie()
		return g.claimEverywhere(oneOf[formula](g, tie, filter{op: "count", of: tie}, g.asking("P", path{op: "U", left: g.condition(), right: tie}),
			g.asking("P", path{op: "X", right: tie}), g.asking("R", path{op: "F", right: tie})))
	})
}

func (g *generator) smallCTMC() {
	g.kind = ctmc
	g.small()
}

// timedTies returns ties that fractions decide, in properties that have no rational value as a whole.
func (g *generator) timedTies() []claim {
	claims := several(func() claim {
		tie, within := g.tie(), bound{high: g.anyOf("0.1", 1, "2.5")}
		timed := g.asking("P", g.temporal(0, within))
		return g.claim(oneOf[formula](g, combined{tie, oneOf(g, "&", "|"), timed.against(oneOf(g, relations...), toExpr("0.1"))},
			combined{filter{op: "count", of: tie}, "+", timed},
			g.asking("P", path{op: "F", right: tie, bound: within}), g.asking("P", path{op: "U", left: tie, right: g.condition(), bound: within})))
	})
	// However near it comes, a probability within a time never exceeds that without the bound.
	o := g.asking("P", path{op: "F", right: g.condition()})
	if limit := g.claim(o).truth; limit != nil {
		if threshold, short := literal(limit[1]); short {
			o.path.bound.high = g.anyOf(20, 200)
			c := stated(o.against("<=", threshold), one)
			c.timed, c.tie = true, true
			claims = append(claims, c)
		}
	}
	return claims
}

func (g *generator) oftenCTMC() {
	g.kind = oneOf(g, g.kind, ctmc, ctmc)
	g.automaton()
	g.complete()
}

func (g *generator) strictlyBounded() []claim {
	return several(func() claim {
		b := bound{low: g.anyOf(0, 0, 0, 1, 2), strict: true}
		if g.chance(0.25) {
			b.low, b.high = nil, g.anyOf(1, 2, 7)
		}
		return g.claimEverywhere(g.asking("P", g.temporal(0, b)))
	})
}

// closeValues is a race to the last state, whose chances differ by less than the accuracy, or not at all.
func (g *generator) closeValues() {
	n := g.between(3, 5)
	x := g.declare("x", n+2)
	m := g.addModule(x)
	for range g.between(1, 2) {
		edge := infix(call("mod", x, g.between(2, n)), "*", oneOf(g, "1e-8", "1e-11", "1e-17"))
		weights := withRest(infix("0.3", oneOf(g, "+", "-"), edge), "0.5")
		m.commands = append(m.commands, command{"", infix(x, "<", n), weights, toExprs(n+1, rotated(x, n), n)})
	}
	g.complete()
}

func (g *generator) extremes() []claim {
	x := g.observed[0]
	won, racing := infix(x, "=", x.size-1), infix(x, "<", x.size-2)
	return several(func() claim {
		best := filter{op: oneOf(g, "argmin", "argmax"), over: oneOf[formula](g, nil, racing, racing)}
		best.of = oneOf(g, g.asking("P", path{op: "F", right: won}), g.asking("P", path{op: "X", right: won}), g.untimed(), g.query(0))
		return g.claimEverywhere(oneOf[formula](g, best, filter{op: "count", of: best}, g.asking("P", path{op: "X", right: best})))
	})
}

// ladder is climbed by rare steps, and any slip leads down or off it.
func (g *generator) ladder() {
	g.longFractions = true
	x := g.declare("x", g.between(5, 7))
	m := g.addModule(x)
	for range oneOf(g, 1, 1, 2) {
		m.commands = append(m.commands, command{"", infix(infix(x, ">", 0), "&", infix(x, "<", x.size-1)),
			withRest(oneOf(g, "1e-60", "1e-75", "3e-101", "1e-150"), "0.5"), toExprs(shifted(x, 1), g.anyOf(0, shifted(x, -1)), x)})
	}
	x.initial = 1
	g.rewards = []*rewards{{"r", []rewardItem{{guard: infix(x, "=", x.size-1), amount: g.anyOf(1, "1e-9", "1e9")}}}, {"q", []rewardItem{{guard: infix(x, "=", 1), amount: toExpr(1)}}}}
}

func (g *generator) rareEvents() []claim {
	x := g.observed[0]
	top, long := infix(x, "=", x.size-1), g.anyOf(990, 1070, 1400, 3000)
	return several(func() claim {
		o := oneOf(g, g.asking("P", path{op: "F", right: top}), g.asking("P", path{op: "F", right: top, bound: bound{high: g.anyOf(7, 20)}}),
			g.asking("P", path{op: "G", right: infix(x, "=", 1), bound: bound{high: long}}),
			g.asking("R", path{op: "I", bound: bound{low: long, high: long}}), g.asking("R", path{op: "C", bound: bound{high: toExpr(20)}}))
		if g.chance(0.3) {
			return g.claim(o.against(oneOf(g, relations...), g.anyOf(0, "1e-200", "1e-280")))
		}
		return g.claim(o)
	})
}

// rescaled is a CTMC whose rates and rewards are all far from 1, so that their products may leave the doubles.
func (g *generator) rescaled() {
	g.kind = ctmc
	g.automaton()
	g.complete()
	g.rateUnit = g.anyOf("1e-200", "1e-30", "1e30", "1e200")
	for _, c := range g.modules[0].commands {
		for i, rate := range c.weights {
			c.weights[i] = infix(rate, "*", g.rateUnit)
		}
	}
	unit := oneOf(g, "1.2345e-121", "1e-60", "1e60")
	for i := range g.rewards[0].items {
		item := &g.rewards[0].items[i]
		*item = rewardItem{guard: item.guard, amount: infix(item.amount, "*", unit)}
	}
}

func (g *generator) inItsUnit() []claim {
	return several(func() claim {
		time := infix(g.anyOf("1e-20", "0.3", 2, 60), "/", g.rateUnit)
		return g.claimEverywhere(oneOf(g, g.untimed(), g.asking("P", g.temporal(0, bound{high: time})),
			g.asking("R", path{op: "I", bound: bound{low: time, high: time}}), g.asking("R", path{op: "C", bound: bound{high: time}})))
	})
}

// flipping is a CTMC that changes quickly between two states.
func (g *generator) flipping() {
	g.kind = ctmc
	x := g.declare("x", 2)
	g.addModule(x, command{"", always, toExprs(oneOf(g, 300, 1000, 5000)), toExprs(infix(1, "-", x))})
}

// narrowlyBounded asks for a stay in one state, long after the chain has mixed. The ends of that interval are
// rounded, which the many jumps that it has room for magnify.
func (g *generator) narrowlyBounded() []claim {
	rate := g.modules[0].commands[0].weights[0].value
	return several(func() claim {
		low, length := g.anyOf("30.2", "3000.7", "70000.1", "3000000.2"), g.anyOf("0.1", "0.03")
		stay := g.asking("P", path{op: "G", right: infix(g.observed[0], "=", 0), bound: bound{low: low, high: infix(low, "+", length)}})
		c := stated(stay, zero.minus(rate.times(length.value)).exp().over(integer(2)))
		c.direct, c.timed, c.delicate = true, true, low.value.order(integer(10_000)) > 0
		return c
	})
}

// ruinous is an MDP with a state whose cost no double holds, but which is unlikely enough to be worth the risk.
func (g *generator) ruinous() {
	g.kind = mdp
	x := g.declare("x", 3)
	g.addModule(x, command{"a", infix(x, "=", 0), withRest("1e-100", "0.5"), toExprs(1, g.anyOf(0, 2), 2)}, command{"b", infix(x, "=", 0), toExprs(1), toExprs(2)},
		command{"", infix(x, "=", 1), withRest(oneOf(g, "1e-9", "0.1")), toExprs(g.anyOf(0, 2), 1)})
	g.rewards = []*rewards{{"r", []rewardItem{{guard: infix(x, "=", 1), amount: toExpr("1e308")}, {true, "b", always, toExpr("1e250")}}}}
}

func (g *generator) leastCosts() []claim {
	objectives := []path{{op: "F", right: infix(g.observed[0], "=", 2)}, {op: "C"}, {op: "C", bound: bound{high: toExpr(11)}}, {op: "C", bound: bound{high: toExpr(50)}}}
	return tabulate(len(objectives), func(i int) claim {
		return g.claim(operator{name: "R", rewards: g.rewards[0], optimum: "min", path: objectives[i]})
	})
}
