package oracle

var relations = []string{"<", "<=", ">", ">="}

// property returns a property of any shape.
func (g *generator) property() formula {
	switch g.random.IntN(12) {
	case 0:
		return filter{op: oneOf(g, "count", "count", "forall", "exists"), of: g.threshold(1)}
	case 1, 2:
		return filter{op: oneOf(g, "sum", "avg", "min", "max"), of: g.query(1)}
	case 3:
		return filter{oneOf(g, "sum", "min", "max", "range"), g.query(1), combined{initially{}, "|", g.condition()}}
	case 4:
		p, q := g.probability(0), g.probability(0)
		if g.chance(0.2) {
			return combined{combined{toExpr(1), "-", p}, "/", combined{toExpr(1), "+", q}}
		}
		return combined{p, oneOf(g, "+", "-", "*", "max"), q}
	}
	return g.query(1)
}

// series returns properties that differ only in their bound, and so may share one pass.
func (g *generator) series() []formula {
	o := g.asking("P", path{op: oneOf(g, "F", "F", "G"), right: g.condition()})
	if g.chance(0.4) {
		o.name, o.rewards, o.path = "R", g.rewards[0], path{op: oneOf(g, "C", "I")}
	}
	instant := o.path.op == "I" || o.path.op == "F" && g.chance(0.5)
	return tabulate(3, func(int) formula {
		o.path.bound = g.horizon(instant)
		return o
	})
}

// asking returns an operator that asks for a number.
func (g *generator) asking(name string, p path) operator {
	o := operator{name: name, path: p}
	if name == "R" {
		o.rewards = g.rewards[oneOf(g, 0, 0, 1)]
	}
	if g.kind == mdp {
		o.optimum = oneOf(g, "min", "max")
	}
	return o
}

// query returns an operator that asks for a number. depth says how deeply others may be nested in it.
func (g *generator) query(depth int) operator {
	if g.chance(0.55) {
		return g.probability(depth)
	}
	return g.reward(depth)
}

// untimed returns a query without bounds. Those are the ones that depend on end components.
func (g *generator) untimed() operator {
	if g.chance(0.3) {
		return g.asking("R", path{op: "F", right: infix(g.observed[0], "=", g.observed[0].size-1)})
	}
	for {
		if o := g.query(0); o.path.bound == (bound{}) {
			return o
		}
	}
}

func (g *generator) threshold(depth int) operator {
	if g.chance(0.7) {
		return g.probability(depth).against(oneOf(g, relations...), g.anyOf(0, 1, 0, 1, "0.5", "0.3", "0.9", infix(1, "/", 3)))
	}
	return g.reward(depth).against(oneOf(g, relations...), g.anyOf(0, 0, 1, "0.3", "2.5"))
}

func (g *generator) probability(depth int) operator {
	if g.kind != mdp && g.chance(0.15) {
		return g.asking("S", path{right: g.state(depth)})
	}
	return g.asking("P", g.path(depth))
}

func (g *generator) reward(depth int) operator {
	if g.chance(0.05) {
		return g.asking("R", path{op: "F ((%s) & (F (%s)))", left: g.state(0), right: g.state(0)})
	}
	return g.asking("R", oneOf(g, path{op: "F", right: g.state(depth)}, path{op: "F", right: g.state(0)},
		path{op: "C", bound: g.horizon(false)}, path{op: "I", bound: g.horizon(true)}, path{op: "C"}, path{op: "S"}))
}

func (g *generator) state(depth int) formula {
	if depth > 0 && g.chance(0.12) {
		return g.threshold(depth - 1)
	}
	return g.condition()
}

func (g *generator) path(depth int) path {
	switch {
	case g.chance(0.06):
		return path{op: oneOf(g, "(G F (%s)) & (F (%s))", "(F G (%s)) | (X (%s))", "G ((%s) => (X (%s)))"), left: g.state(depth), right: g.state(depth)}
	case g.chance(0.12):
		return path{op: "X", right: g.state(depth), negated: g.chance(0.15)}
	case g.chance(0.04):
		return g.temporal(depth, bound{high: toExpr(2), rewards: g.rewards[1]})
	case g.chance(0.5):
		return g.temporal(depth, bound{})
	}
	from := oneOf(g, 1, 2, 5)
	return g.temporal(depth, oneOf(g, g.horizon(false), g.horizon(false), bound{low: toExpr(from)},
		bound{low: toExpr(from), high: infix(from, "+", g.time())}, bound{low: toExpr(from), high: toExpr(from)}))
}

// temporal returns a path formula that takes a bound.
func (g *generator) temporal(depth int, b bound) path {
	p := path{op: oneOf(g, "F", "F", "G", "U", "U", "U", oneOf(g, "W", "R")), right: g.state(depth), bound: b, negated: g.chance(0.15)}
	if p.op != "F" && p.op != "G" {
		p.left = g.state(depth)
	}
	return p
}

// horizon returns an upper time bound, or an instant.
func (g *generator) horizon(instant bool) bound {
	b := bound{high: g.time()}
	if instant {
		b.low = b.high
	}
	return b
}

// time returns a bound. The long ones give the methods that end early a chance to.
func (g *generator) time() *expr {
	switch {
	case g.kind == ctmc:
		return g.anyOf(0, "0.001", "0.1", "0.5", 1, "2.5", 8, 60)
	case g.chance(0.15) && g.extreme == nil && g.oddWeights == nil:
		return toExpr(g.between(100, 400))
	}
	return g.anyOf(0, 1, 2, 3, 7, 20, 35, 50)
}
