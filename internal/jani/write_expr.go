package jani

import (
	"cmp"
	"encoding/json"
	"math"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/syntax"
)

// inlineSize is the number of operators above which an expression that is used again becomes a function.
// Formulas within formulas would otherwise grow exponentially.
const inlineSize = 64

type writtenExpr struct {
	json any
	size int
}

func binary(op string, left, right any) object { return object{"op": op, "left": left, "right": right} }
func unary(op string, exp any) object          { return object{"op": op, "exp": exp} }

func inexpressible(e *model.Expr, what string) *syntax.Error {
	return syntax.Errorf(e.Pos, "%s cannot be exported to JANI", what)
}

func (w *writer) expr(e *model.Expr) any {
	known := w.written[e]
	switch {
	case known == nil:
		known = &writtenExpr{w.operator(e), 1}
		for _, arg := range e.Args {
			if inner := w.written[arg]; inner != nil {
				known.size += inner.size
			}
		}
		w.written[e] = known
	case known.size > inlineSize && e.Plain:
		name, typ := fresh(w.taken, "formula"), map[model.Type]string{model.Bool: "bool", model.Int: "int", model.Double: "real"}[e.Type]
		w.functions = append(w.functions, object{"name": name, "type": typ, "parameters": []any{}, "body": known.json})
		*known = writtenExpr{object{"op": "call", "function": name, "args": []any{}}, 1}
	}
	return known.json
}

// nameOf returns JANI's name for a binary operator.
func nameOf(op model.Op) string {
	for name, known := range binaryOperators {
		if known.op == op {
			return name
		}
	}
	return ""
}

func (w *writer) operator(e *model.Expr) any {
	arg := func(i int) any { return w.expr(e.Args[i]) }
	switch e.Op {
	case model.OpConst:
		if e.Type == model.Bool {
			return isTrue(e)
		}
		return writtenNumber(e.Value.Real, e)
	case model.OpVar:
		return w.model.Vars[e.Var].Name
	case model.OpNeg:
		return binary("-", 0, arg(0))
	case model.OpNot:
		return unary("¬", arg(0))
	case model.OpSin:
		return unary("sin", arg(0))
	case model.OpAtan:
		return unary("atan", arg(0))
	case model.OpFloor:
		return unary("floor", arg(0))
	case model.OpCeil:
		return unary("ceil", arg(0))
	case model.OpRound:
		return unary("floor", binary("+", arg(0), json.Number("0.5")))
	case model.OpMod:
		if e.Plain && !(w.analysis.Range(e.Args[0]).Low >= 0) { // tools differ on the remainder of a negative number
			return binary("%", binary("+", binary("%", arg(0), arg(1)), arg(1)), arg(1))
		}
	case model.OpIff:
		if e.Type == model.Path {
			return binary("∧", binary("⇒", arg(0), arg(1)), binary("⇒", arg(1), arg(0)))
		}
		return binary("=", arg(0), arg(1))
	case model.OpIf:
		return object{"op": "ite", "if": arg(0), "then": arg(1), "else": arg(2)}
	}
	if name := nameOf(e.Op); name != "" {
		if e.Op == model.OpPow && e.Type == model.Int {
			return unary("floor", binary(name, arg(0), arg(1)))
		}
		return binary(name, arg(0), arg(1))
	}
	return w.propertyOperator(e)
}

// writtenNumber returns a decimal if one is exact, and otherwise a quotient.
func writtenNumber(x real.Number, within *model.Expr) any {
	const longest = 4000 // bits
	r, ok := x.RatWithin(longest)
	if !ok {
		for name, constant := range namedConstants {
			if factor, isMultiple := x.Quo(constant).RatWithin(longest); isMultiple {
				return binary("*", writtenNumber(real.FromRat(factor), within), object{"constant": name})
			}
		}
	}
	if !ok || r.Num().BitLen() > 1000 || r.Denom().BitLen() > longest {
		panic(inexpressible(within, "a constant that is irrational, infinite or very long"))
	}
	if digits, exact := r.FloatPrec(); exact {
		return json.Number(r.FloatString(digits))
	}
	return binary("/", json.Number(r.Num().String()), json.Number(r.Denom().String()))
}

func (w *writer) propertyOperator(e *model.Expr) any {
	switch e.Op {
	case model.OpInit:
		return object{"op": "initial"}
	case model.OpDeadlock:
		return object{"op": "deadlock"}
	case model.OpExists:
		return unary("∃", w.expr(e.Args[0]))
	case model.OpForAll:
		return unary("∀", w.expr(e.Args[0]))
	case model.OpProb, model.OpSteady, model.OpReward:
		return w.query(e)
	case model.OpFilter:
		for name, own := range filters {
			if own == e.Filter.String() {
				return object{"op": "filter", "fun": name, "values": w.expr(e.Args[0]), "states": w.expr(e.Args[1])}
			}
		}
		panic(inexpressible(e, "the filter "+e.Filter.String()))
	case model.OpFinally, model.OpGlobally:
		return w.bounded(unary(map[model.Op]string{model.OpFinally: "F", model.OpGlobally: "G"}[e.Op], w.expr(e.Args[0])), e)
	case model.OpUntil, model.OpWeakUntil, model.OpRelease:
		return w.bounded(binary(string("UWR"[e.Op-model.OpUntil]), w.expr(e.Args[0]), w.expr(e.Args[1])), e)
	case model.OpGiven:
		panic(inexpressible(e, "a conditional probability"))
	case model.OpQuantile:
		panic(inexpressible(e, "a quantile"))
	case model.OpNext:
		panic(inexpressible(e, "the operator X"))
	}
	panic(inexpressible(e, "this operator"))
}

func (w *writer) timed() bool { return w.model.Kind == model.CTMC || w.model.Kind == model.PTA }

// measure returns what bounds and instants count.
func (w *writer) measure() string { return map[bool]string{true: "time", false: "step"}[w.timed()] }

func (w *writer) query(e *model.Expr) any {
	var q object
	switch e.Op {
	case model.OpProb:
		q = unary("P", w.expr(e.Args[0]))
	case model.OpSteady:
		q = unary("S", w.expr(e.Args[0]))
	default:
		q = w.expectation(e)
	}
	q["op"] = q["op"].(string) + map[bool]string{true: "max", false: "min"}[e.Query.Optimum == model.Maximum]
	if threshold := e.Query.Threshold; threshold != nil {
		return binary(nameOf(e.Query.Relation), q, writtenNumber(threshold.Real, e))
	}
	return q
}

// accumulated returns the members "exp" and "accumulate" for a reward structure.
func (w *writer) accumulated(r *model.Rewards) object {
	names, when := w.rewardNames(r), []string{}
	if names.steps != "" {
		when = append(when, "steps")
	}
	if names.states != "" {
		when = append(when, map[bool]string{true: "time", false: "exit"}[w.timed()])
	}
	return object{"exp": cmp.Or(names.states, names.steps), "accumulate": when}
}

func (w *writer) expectation(e *model.Expr) object {
	q, objective := w.accumulated(e.Query.Rewards), e.Args[0]
	q["op"] = "E"
	switch {
	case objective.Op == model.OpLongRun:
		q["op"] = "S"
	case objective.Op == model.OpInstant, objective.Op == model.OpCumulative && !objective.Bound.OpenHigh && objective.Bound.Rewards == nil:
		q[w.measure()+"-instant"] = writtenNumber(objective.Bound.Most, e)
		if objective.Op == model.OpInstant {
			delete(q, "accumulate")
		}
	case objective.Op == model.OpFinally && objective.Bound == nil && objective.Args[0].Type == model.Bool:
		q["reach"] = w.expr(objective.Args[0])
	case objective.Op != model.OpTotal:
		panic(inexpressible(objective, "a reward over this path formula"))
	}
	return q
}

// bounded adds the bound of e, if it has one, to its operator.
func (w *writer) bounded(operator object, e *model.Expr) object {
	b, interval := e.Bound, object{}
	if b == nil {
		return operator
	}
	if !math.IsInf(b.High, 1) {
		interval["upper"], interval["upper-exclusive"] = writtenNumber(b.Most, e), b.OpenHigh
	}
	if b.Least != (real.Number{}) || b.OpenLow || len(interval) == 0 {
		interval["lower"], interval["lower-exclusive"] = writtenNumber(b.Least, e), b.OpenLow
	}
	if b.Rewards == nil {
		operator[w.measure()+"-bounds"] = interval
		return operator
	}
	bound := w.accumulated(b.Rewards)
	bound["bounds"], operator["reward-bounds"] = interval, []any{bound}
	return operator
}
