package model

import "slices"

// WithArgs returns a copy of e that has other arguments.
func (e *Expr) WithArgs(args ...*Expr) *Expr {
	copied, shape := *e, NewExpr(e.Op, e.Type, e.Pos, args...)
	copied.Args, copied.Plain, copied.closed, copied.size, copied.depth = args, shape.Plain, shape.closed, shape.size, shape.depth
	if e.Op != OpConst {
		copied.inexact, copied.drifts = shape.inexact, shape.drifts
	}
	return &copied
}

// Rewriter returns a function that rewrites expressions from the top down. Where replace returns
// nil, a node is kept and its arguments are rewritten. What is shared stays shared.
func Rewriter(replace func(*Expr) *Expr) func(*Expr) *Expr {
	done := map[*Expr]*Expr{}
	var rewrite func(*Expr) *Expr
	rewrite = func(e *Expr) *Expr {
		if result := done[e]; result != nil {
			return result
		}
		result := replace(e)
		if result == nil {
			result = e
			args := make([]*Expr, len(e.Args))
			for i, arg := range e.Args {
				args[i] = rewrite(arg)
			}
			if !slices.Equal(args, e.Args) {
				result = e.WithArgs(args...)
			}
		}
		done[e] = result
		return result
	}
	return rewrite
}

// AsUntil writes a formula with one bounded or unbounded F, G, U, W or R, under any number
// of negations, as "left U right" or its negation. ok is false for any other formula.
func (e *Expr) AsUntil() (left, right *Expr, bound *Bound, negated, ok bool) {
	for e.Op == OpNot && e.Type == Path {
		e, negated = e.Args[0], !negated
	}
	if e.Op < OpFinally || e.Op > OpRelease || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Type == Path }) {
		return nil, nil, nil, false, false
	}
	not := func(e *Expr) *Expr { return NewExpr(OpNot, Bool, e.Pos, e) }
	a, b := e.Args[0], e.Args[len(e.Args)-1]
	switch e.Op {
	case OpFinally:
		return NewBool(true, e.Pos), b, e.Bound, negated, true
	case OpGlobally:
		return NewBool(true, e.Pos), not(b), e.Bound, !negated, true
	case OpWeakUntil:
		return Conjunction(a, not(b)), Conjunction(not(a), not(b)), e.Bound, !negated, true
	case OpRelease:
		return not(a), not(b), e.Bound, !negated, true
	}
	return a, b, e.Bound, negated, true
}
