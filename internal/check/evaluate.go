package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/syntax"
)

// evaluation is that of one property on one space. Its sets and functions last as long as it does.
type evaluation[S, N any] struct {
	*common
	*progress
	space.Space[S, N]
	known map[*model.Expr]truths[S]
}

// progress is the part of an evaluation that one on an exact space shares.
type progress struct {
	ctx      context.Context
	property *model.Expr
	table    table
	precision

	engines  []string // those used
	printers []*model.Expr
	printed  map[*model.Expr][]string // lines for the log, should the evaluation succeed
}

// truths says in which of some states a formula holds.
type truths[S any] struct{ where, holds S }

func newEvaluation[S, N any](c *common, p *progress, x space.Space[S, N]) *evaluation[S, N] {
	return &evaluation[S, N]{c, p, x, map[*model.Expr]truths[S]{}}
}

// attempt evaluates a property, and logs what that has printed.
func attempt[S, N, T any](ctx context.Context, o *over[S, N], p *model.Property, answer func(*evaluation[S, N], *model.Expr) (T, error)) (result T, err error) {
	o.warnOfDoubles(ctx, model.Divergences(&model.Model{Vars: o.source.Model.Vars}, p.Expr))
	ev := newEvaluation(o.common, &progress{ctx: ctx, property: p.Expr, printed: map[*model.Expr][]string{}}, o.space)
	abort := o.space.Try(ctx, 0, func() {
		err = ev.refine(func() (err error) {
			result, err = answer(ev, p.Expr)
			return err
		})
	})
	if abort != nil || err != nil {
		return result, cmp.Or(abort, err)
	}
	for _, printer := range ev.printers {
		for _, line := range ev.printed[printer] {
			o.options.Log.Printf("%s", line)
		}
	}
	return result, nil
}

// print says what an operator has for the log, in place of what it had before.
func (p *progress) print(printer *model.Expr, lines ...string) {
	if !slices.Contains(p.printers, printer) {
		p.printers = append(p.printers, printer)
	}
	p.printed[printer] = lines
}

func (ev *evaluation[S, N]) solver() *space.Solver {
	return &space.Solver{Options: ev.options, Context: ev.ctx, Within: ev.epsilon, Engines: &ev.engines}
}

// holds returns those of some states that satisfy a state formula. No error is left in that, so it is remembered.
func (ev *evaluation[S, N]) holds(e *model.Expr, where S) (S, error) {
	if ev.IsEmpty(where) {
		return where, nil
	}
	if known, ok := ev.known[e]; ok && ev.IsEmpty(ev.Diff(where, known.where)) {
		return ev.And(known.holds, where), nil
	}
	set, err := ev.satisfying(e, where)
	if err == nil {
		ev.known[e] = truths[S]{where, set}
	}
	return set, ev.attribute(err, e)
}

func (ev *evaluation[S, N]) satisfying(e *model.Expr, where S) (S, error) {
	if e.Plain {
		return ev.Holds(e, where)
	}
	switch e.Op {
	case model.OpInit:
		return ev.And(where, ev.Initial()), nil
	case model.OpListed:
		return ev.And(where, ev.Label(e.Var)), nil
	case model.OpDeadlock:
		return ev.And(where, ev.Deadlocks()), nil
	case model.OpProb, model.OpReward, model.OpSteady:
		return ev.threshold(e, where)
	case model.OpGiven:
		return ev.thresholdGiven(e, where)
	case model.OpExists, model.OpForAll:
		return ev.quantifier(e, where)
	case model.OpFilter:
		return ev.booleanFilter(e, where)
	}
	if e.Args[0].Type == model.Bool {
		return ev.connective(e, where)
	}
	return ev.decide(where, false, func(doubtful S) (N, error) { return ev.arithmetic(e, doubtful) })
}

// connective evaluates an operator on truths. Its later arguments are evaluated only where they matter.
func (ev *evaluation[S, N]) connective(e *model.Expr, where S) (S, error) {
	first, err := ev.holds(e.Args[0], where)
	if err != nil {
		return where, err
	}
	rest, needed := ev.Diff(where, first), where
	switch e.Op {
	case model.OpNot:
		return rest, nil
	case model.OpAnd, model.OpImplies, model.OpIf:
		needed = first
	case model.OpOr:
		needed = rest
	}
	second, err := ev.holds(e.Args[1], needed)
	if err != nil {
		return where, err
	}
	switch e.Op {
	case model.OpAnd:
		return second, nil
	case model.OpOr:
		return ev.Or(first, second), nil
	case model.OpImplies:
		return ev.Or(rest, second), nil
	case model.OpIf:
		third, err := ev.holds(e.Args[2], rest)
		if err != nil {
			return where, err
		}
		return ev.Or(second, third), nil
	}
	different := ev.Or(ev.Diff(first, second), ev.Diff(second, first))
	if e.Op == model.OpNe {
		return different, nil
	}
	return ev.Diff(where, different), nil
}

// numbers returns the values of a numeric expression in some states, as numbers of the table.
func (ev *evaluation[S, N]) numbers(e *model.Expr, where S) (n N, err error) {
	defer func() { err = ev.attribute(err, e) }()
	switch {
	case ev.IsEmpty(where):
		return ev.Constant(0, where), nil
	case e.Plain:
		return ev.plainNumbers(e, where)
	}
	switch e.Op {
	case model.OpProb, model.OpReward, model.OpSteady:
		return ev.operator(e, where)
	case model.OpGiven:
		return ev.given(e, where)
	case model.OpQuantile:
		return ev.quantile(e, where)
	case model.OpFilter:
		return ev.numericFilter(e, where)
	case model.OpSub:
		// Subtracting would lose the digits of a small complement.
		if one, p := e.Args[0], e.Args[1]; one.Op == model.OpConst && isOne(one.Value) && p.Op == model.OpProb {
			return ev.operator(complement(p), where)
		}
	case model.OpIf:
		chosen, err := ev.holds(e.Args[0], where)
		if err != nil {
			return n, err
		}
		then, err := ev.numbers(e.Args[1], chosen)
		if err != nil {
			return n, err
		}
		otherwise, err := ev.numbers(e.Args[2], ev.Diff(where, chosen))
		if err != nil {
			return n, err
		}
		return ev.Join(then, otherwise), nil
	}
	return ev.arithmetic(e, where)
}

func (ev *evaluation[S, N]) plainNumbers(e *model.Expr, where S) (N, error) {
	var failure error
	n, err := ev.Eval(e, where, func(x real.Number) float64 {
		v := exactly(x, real.MaxBits)
		if _, fault := model.Fraction(x); v.Exact == nil && ev.options.Exact && x.IsFinite() {
			failure = syntax.Errorf(e.Pos, "%v", fault)
		}
		return ev.table.add(v)
	})
	return n, cmp.Or(err, failure)
}

// arithmetic evaluates a scalar operator on numbers. A comparison may be left in doubt.
func (ev *evaluation[S, N]) arithmetic(e *model.Expr, where S) (N, error) {
	first, err := ev.numbers(e.Args[0], where)
	second := first
	if err == nil && len(e.Args) > 1 {
		second, err = ev.numbers(e.Args[1], where)
	}
	if err != nil {
		return first, err
	}
	n, err := ev.apply(e.Op, e.Type, first, second)
	if fault, ok := err.(model.Fault); ok { //nolint:errorlint // apply does not wrap
		err = syntax.Errorf(e.Pos, "%v", fault)
	}
	return n, err
}
