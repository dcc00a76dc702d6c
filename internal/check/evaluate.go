package check

import (
	"context"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/syntax"
)

// evaluation is one attempt at one property. Its diagrams belong to the attempt's scope.
type evaluation struct {
	*Checker
	ctx      context.Context
	property *model.Expr
	epsilon  float64 // the relative error to ask of each engine
	table    *table

	achieved float64                // the greatest relative error that an engine has returned
	engines  []string               // those used
	printed  []string               // lines for the log, should the attempt succeed
	onSweeps func(*solve.Run) error // for each solve.Run; may be nil
}

// evaluate returns the values of a state formula in some reachable states, and zero elsewhere:
// a set if it is Boolean, and otherwise numbers from the table.
func (ev *evaluation) evaluate(e *model.Expr, where dd.DD) (dd.DD, error) {
	if where.IsZero() {
		return where, nil
	}
	switch {
	case e.Plain && ev.exact != nil:
		return ev.exact.evaluate(ev, e, where)
	case e.Plain:
		values, err := ev.sys.Eval(e, where)
		if err != nil || e.Type == model.Bool {
			return values, err
		}
		return ev.table.from(values, where, point), nil
	}
	switch e.Op {
	case model.OpInit:
		return where.And(ev.sys.Init), nil
	case model.OpListed:
		return ev.importedLabel(e.Var, where), nil
	case model.OpDeadlock:
		return where.And(ev.sys.Deadlocks), nil
	case model.OpProb, model.OpReward, model.OpSteady:
		return ev.operator(e, where)
	case model.OpExists, model.OpForAll:
		return ev.quantifier(e, where)
	case model.OpFilter:
		return ev.filter(e, where)
	case model.OpSub:
		// Subtracting would lose the digits of a small complement.
		if one, p := e.Args[0], e.Args[1]; one.Op == model.OpConst && one.Value.Float == 1 && p.Op == model.OpProb {
			return ev.operator(complement(p), where)
		}
	}

	first, err := ev.evaluate(e.Args[0], where)
	switch {
	case err != nil:
		return first, err
	case e.Args[0].Type == model.Bool:
		return ev.logic(e, first, where)
	}
	second := first
	if len(e.Args) > 1 {
		if second, err = ev.evaluate(e.Args[1], where); err != nil {
			return second, err
		}
	}
	values, err := ev.table.apply(e.Op, e.Type, first, second)
	if fault, ok := err.(model.Fault); ok { //nolint:errorlint // apply does not wrap
		err = syntax.Errorf(e.Pos, "%v", fault)
	}
	return values, err
}

// logic finishes an operator whose first argument is a set.
// The others are evaluated only where they matter.
func (ev *evaluation) logic(e *model.Expr, first, where dd.DD) (dd.DD, error) {
	rest := where.Diff(first)
	needed := where
	switch e.Op {
	case model.OpNot:
		return rest, nil
	case model.OpAnd, model.OpImplies, model.OpIf:
		needed = first
	case model.OpOr:
		needed = rest
	}
	second, err := ev.evaluate(e.Args[1], needed)
	if err != nil {
		return second, err
	}
	switch e.Op {
	case model.OpAnd:
		return second, nil
	case model.OpOr:
		return first.Or(second), nil
	case model.OpImplies:
		return rest.Or(second), nil
	case model.OpNe:
		return first.Xor(second), nil
	case model.OpIf:
		third, err := ev.evaluate(e.Args[2], rest)
		if err != nil {
			return third, err
		}
		return second.Plus(third), nil
	}
	return where.Diff(first.Xor(second)), nil
}

// holds returns all reachable states that satisfy a state formula.
func (ev *evaluation) holds(e *model.Expr) (dd.DD, error) { return ev.evaluate(e, ev.sys.Reach) }
