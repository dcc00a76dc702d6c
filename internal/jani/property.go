package jani

import (
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// translator turns properties into the syntax trees of the PRISM language.
type translator struct {
	*file
	booleans map[string]bool // the global names, and functions with "()", whose values are
	queries  map[node]bool   // whether an expression has an operator of properties in it
}

func (f *file) properties() *syntax.PropertyFile {
	t := translator{f, map[string]bool{}, map[node]bool{}}
	for list, suffix := range map[string]string{"constants": "", "variables": "", "functions": "()"} {
		if declarations := f.root.get(list); declarations.isArray() {
			for _, n := range declarations.items() {
				t.noteType(n, suffix)
			}
		}
	}
	properties, names := &syntax.PropertyFile{Source: f.root.doc.source}, map[string]bool{}
	for _, n := range f.root.get("properties").items() {
		name := enter(names, n.only("name", "expression"), "property", true)
		e, err := t.property(n.need("expression"))
		if err != nil {
			e = f.embed(n, "(not supported)", embedded{refusal: err})
		}
		properties.Properties = append(properties.Properties, &syntax.Property{Name: name, Expr: e, Pos: n.pos()})
	}
	return properties
}

// noteType passes over a faulty declaration, which is reported with the model.
func (t translator) noteType(declaration node, suffix string) {
	defer syntax.Catch(new(error))
	t.booleans[declaration.need("name").text()+suffix] = typeOf(declaration.need("type")).base == model.Bool
}

func (t translator) property(n node) (e *syntax.Expr, err error) {
	defer syntax.Catch(&err)
	if n.op() == "filter" && n.need("fun").text() == "values" && n.need("states").op() == "initial" {
		n = n.only("op", "fun", "values", "states").need("values") // as any property is reported
	}
	return t.formula(n), nil
}

var propertyOperators = []string{
	"filter", "Pmin", "Pmax", "Emin", "Emax", "Smin", "Smax", "∀", "∃", "U", "W", "R", "F", "G", "initial", "deadlock", "timelock",
}

func (t translator) hasQuery(n node) bool {
	if !n.isObject() && !n.isArray() {
		return false
	}
	has, known := t.queries[n]
	if !known {
		has = slices.Contains(propertyOperators, n.op()) || slices.ContainsFunc(slices.Collect(n.children()), t.hasQuery)
		t.queries[n] = has
	}
	return has
}

func (t translator) formula(n node) *syntax.Expr {
	if !t.hasQuery(n) {
		return t.embed(n, spelt(n).String(), embedded{})
	}
	e := &syntax.Expr{Form: syntax.Operator, Pos: n.pos()}
	switch op := n.op(); op {
	case "initial", "deadlock":
		n.only("op")
		e.Form, e.Text = syntax.Quoted, strings.TrimSuffix(op, "ial")
	case "filter":
		t.filter(e, n.only("op", "fun", "values", "states"))
	case "Pmin", "Pmax":
		e.Text, e.Query, e.Args = "P", t.query(op), []*syntax.Expr{t.formula(n.only("op", "exp").need("exp"))}
	case "∀", "∃":
		e.Text, e.Args = map[string]string{"∀": "A", "∃": "E"}[op], []*syntax.Expr{t.formula(n.only("op", "exp").need("exp"))}
	case "Emin", "Emax":
		t.expectation(e, n.only("op", "exp", "accumulate", "reach", "step-instant", "time-instant"))
	case "Smin", "Smax":
		t.longRun(e, n.only("op", "exp", "accumulate"))
	case "U", "W", "R":
		n.only("op", "left", "right", "step-bounds", "time-bounds", "reward-bounds")
		e.Form, e.Text, e.Bound = syntax.Temporal, op, t.bound(n)
		e.Args = []*syntax.Expr{t.pathOperand(n.need("left")), t.pathOperand(n.need("right"))}
		if op == "U" && n.need("left").raw() == "true" {
			e.Text, e.Args = "F", e.Args[1:]
		}
	case "F", "G":
		n.only("op", "exp", "step-bounds", "time-bounds", "reward-bounds")
		e.Form, e.Text, e.Bound, e.Args = syntax.Temporal, op, t.bound(n), []*syntax.Expr{t.pathOperand(n.need("exp"))}
	default:
		if e = sharedOperator(n, t.formula); e == nil {
			panic(n.errorf("the operator %q is not supported in a property", op))
		}
	}
	return e
}

func (t translator) pathOperand(n node) *syntax.Expr {
	e := t.formula(n)
	if e.Form == syntax.Temporal {
		return parenthesised(e)
	}
	return e
}

func (t translator) query(op string) *syntax.Query {
	if t.kind == "dtmc" || t.kind == "ctmc" {
		return &syntax.Query{}
	}
	return &syntax.Query{Optimum: op[1:]}
}

var filters = map[string]string{
	"min": "min", "max": "max", "sum": "sum", "avg": "avg", "count": "count", "argmin": "argmin", "argmax": "argmax",
	"∀": "forall", "∃": "exists", "values": "printall",
}

func (t translator) filter(e *syntax.Expr, n node) {
	e.Form, e.Text = syntax.Filter, lookUp(filters, n.need("fun"), "filter")
	e.Args = []*syntax.Expr{t.formula(n.need("values")), t.formula(n.need("states"))}
}

// reward returns the structure that accumulates the member "exp" of an object.
func (t translator) reward(n node, when accumulation) *syntax.Expr {
	exp := n.need("exp")
	if t.hasQuery(exp) {
		panic(exp.errorf("a reward that contains a query is not supported"))
	}
	text, separator := spelt(exp).String(), " per "
	for _, item := range n.get("accumulate").items() {
		switch item.text() {
		case "steps":
			when.steps = true
		case "time":
			t.checkTime(item, true)
			when.states = true
		case "exit":
			when.states, when.exits = when.states || !t.timed(), t.timed()
		default:
			panic(unknown("accumulation", item, []string{"steps", "time", "exit"}))
		}
		text, separator = text+separator+strings.TrimSuffix(item.text(), "s"), " and "
	}
	return t.embed(exp, text, embedded{when: when})
}

// checkTime refuses what measures time in a model without it, and what counts steps in one with it.
func (t translator) checkTime(n node, time bool) {
	if time != t.timed() {
		panic(n.errorf("%s not supported in a model of the type %s", map[bool]string{true: "time is", false: "counting steps is"}[time], t.kind))
	}
}

func (t translator) expectation(e *syntax.Expr, n node) {
	reach, step, time := n.get("reach"), n.get("step-instant"), n.get("time-instant")
	accumulates := len(n.get("accumulate").items()) > 0
	instant := time
	if step.exists() {
		instant = step
	}
	objective := &syntax.Expr{Form: syntax.Objective, Text: "C", Pos: n.pos()}
	switch {
	case step.exists() && time.exists(), instant.exists() && reach.exists():
		panic(n.errorf(`an expected value with more than one of "reach", "step-instant" and "time-instant" is not supported`))
	case instant.exists():
		t.checkTime(instant, time.exists())
		objective.Bound = &syntax.Bound{Relation: "<=", High: t.operand(instant)}
		if !accumulates {
			objective.Text, objective.Bound.Relation, objective.Bound.Low = "I", "=", objective.Bound.High
		}
	case !accumulates:
		panic(n.errorf(`an expected value with neither "accumulate" nor an instant is not supported`))
	case reach.exists():
		objective.Form, objective.Text, objective.Args = syntax.Temporal, "F", []*syntax.Expr{t.formula(reach)}
	}
	e.Text, e.Query, e.Args = "R", t.query(n.op()), []*syntax.Expr{objective}
	e.Query.Rewards = t.reward(n, accumulation{states: !accumulates})
}

func (t translator) longRun(e *syntax.Expr, n node) {
	e.Query = t.query(n.op())
	accumulates := len(n.get("accumulate").items()) > 0
	if !accumulates && t.isBoolean(n.need("exp")) {
		e.Text, e.Args = "S", []*syntax.Expr{t.formula(n.need("exp"))}
		return
	}
	e.Text, e.Args = "R", []*syntax.Expr{{Form: syntax.Objective, Text: "S", Pos: n.pos()}}
	e.Query.Rewards = t.reward(n, accumulation{states: !accumulates, steps: !accumulates})
}

func (t translator) isBoolean(n node) bool {
	switch op := n.op(); op {
	case "":
		return n.isBool() || n.isString() && t.booleans[n.text()]
	case "ite":
		return t.isBoolean(n.need("then"))
	case "aa", "ac":
		return t.isBoolean(n.need("exp"))
	case "av":
		return slices.ContainsFunc(n.need("elements").items(), t.isBoolean)
	case "call":
		return t.booleans[n.need("function").text()+"()"]
	default:
		return binaryOperators[op].op >= model.OpEq || slices.Contains([]string{"¬", "∀", "∃", "initial", "deadlock"}, op)
	}
}

func (t translator) operand(n node) *syntax.Expr { return asOperand(t.formula(n), n) }

// bound returns the bound of a path operator, if it has one.
func (t translator) bound(n node) *syntax.Bound {
	var bounds []*syntax.Bound
	for _, name := range []string{"step-bounds", "time-bounds"} {
		if interval := n.get(name); interval.exists() {
			t.checkTime(interval, name == "time-bounds")
			bounds = append(bounds, t.interval(interval))
		}
	}
	for _, item := range n.get("reward-bounds").items() {
		if len(item.only("exp", "accumulate", "bounds").need("accumulate").items()) == 0 {
			panic(item.errorf("a reward bound that accumulates nothing is not supported"))
		}
		b := t.interval(item.need("bounds"))
		b.Rewards, bounds = t.reward(item, accumulation{}), append(bounds, b)
	}
	switch len(bounds) {
	case 0:
		return nil
	case 1:
		return bounds[0]
	}
	panic(n.errorf("several bounds on one path are not supported"))
}

func (t translator) interval(n node) *syntax.Bound {
	lower, upper := n.only("lower", "lower-exclusive", "upper", "upper-exclusive").get("lower"), n.get("upper")
	openLow, openHigh := n.get("lower-exclusive").truth(), n.get("upper-exclusive").truth()
	switch {
	case !lower.exists():
		return &syntax.Bound{Relation: map[bool]string{true: "<", false: "<="}[openHigh], High: t.operand(n.need("upper"))}
	case !upper.exists():
		return &syntax.Bound{Relation: map[bool]string{true: ">", false: ">="}[openLow], Low: t.operand(lower)}
	case openLow || openHigh:
		panic(n.errorf("an interval with two ends, of which one is exclusive, is not supported"))
	}
	return &syntax.Bound{Low: t.formula(lower), High: t.formula(upper)}
}
