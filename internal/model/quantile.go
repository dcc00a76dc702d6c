package model

import "github.com/refract-mc/refract/internal/syntax"

// quantile resolves quantile(v, P>p [ a U<=v b ]). The operator is kept without its bound.
func (r *resolver) quantile(e *syntax.Expr) *Expr {
	if len(e.Args) > 2 {
		panic(syntax.Errorf(e.Pos, "quantiles in several variables are not supported"))
	}
	variable, operator := e.Args[0], *e.Args[len(e.Args)-1]
	if variable.Form != syntax.Sought || operator.Form != syntax.Operator || operator.Text != "P" ||
		operator.Query.Threshold == nil || operator.Query.States != nil || len(operator.Args) > 1 {
		panic(syntax.Errorf(e.Pos, `a quantile needs a variable and P with a threshold, as in quantile(v, P>0.9 [ F<=v "done" ])`))
	}
	name, path := variable.Args[0].Text, *operator.Args[0]
	if path.Text != "F" && path.Text != "U" || path.Bound == nil {
		panic(syntax.Errorf(path.Pos, "a quantile needs F or U with the bound <=%s", name))
	}
	rewards := r.counted(&path)
	switch b := path.Bound; {
	case b.Relation != "<=":
		panic(syntax.Errorf(path.Pos, "quantiles over other bounds than <=%s are not supported", name))
	case b.High.Form != syntax.Identifier || b.High.Text != name:
		panic(syntax.Errorf(b.High.Pos, "the bound of a quantile must be its variable, %s", name))
	case r.model.Kind == PTA, r.model.Kind == CTMC && rewards == nil:
		panic(syntax.Errorf(path.Pos, "quantiles of continuous time are not supported"))
	}

	path.Bound, operator.Args = nil, []*syntax.Expr{&path}
	limit := r.expr(&operator)
	if _, _, _, _, ok := limit.Args[0].AsUntil(); !ok {
		panic(syntax.Errorf(path.Pos, "quantiles over LTL formulas are not supported"))
	}
	direction := "max"
	if limit.Query.Relation == OpGt || limit.Query.Relation == OpGe {
		direction = "min"
	}
	if variable.Text != "" && variable.Text != direction {
		panic(syntax.Errorf(variable.Pos, "with this threshold, only %s %s has a meaning", direction, name))
	}
	resolved := NewExpr(OpQuantile, Double, e.Pos, limit)
	resolved.Bound = &Bound{Rewards: rewards}
	return resolved
}
