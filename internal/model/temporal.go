package model

import (
	"cmp"
	"math"
	"strings"

	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/syntax"
)

func (r *resolver) temporal(e *syntax.Expr) *Expr {
	op := OpNext + Op(strings.Index("XFGUWR", e.Text))
	if op == OpNext && e.Bound != nil {
		panic(syntax.Errorf(e.Pos, "X cannot have a bound"))
	}
	args := make([]*Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = r.typed(arg, Path, "the argument of "+e.Text)
	}
	resolved := NewExpr(op, Path, e.Pos, args...)
	resolved.Bound = r.bound(e)
	return resolved
}

func (r *resolver) objective(e *syntax.Expr) *Expr {
	op := OpCumulative
	switch {
	case e.Text == "S":
		op = OpLongRun
	case e.Text == "I":
		op = OpInstant
	case e.Bound == nil:
		op = OpTotal
	}
	resolved := NewExpr(op, Path, e.Pos)
	resolved.Bound = r.bound(e)
	switch {
	case op != OpCumulative:
	case resolved.Bound.Rewards != nil:
		panic(syntax.Errorf(e.Pos, "reward bounds on C are not supported"))
	case e.Bound.Low != nil:
		panic(syntax.Errorf(e.Pos, "C can have only an upper bound"))
	}
	return resolved
}

// counted returns the rewards that an operator's bound is on, or nil if it is on the model's own steps or time.
func (r *resolver) counted(e *syntax.Expr) *Rewards {
	switch given := e.Bound; {
	case len(given.Others) > 0:
		panic(syntax.Errorf(e.Pos, "several bounds on one operator are not supported"))
	case given.Rewards != nil, given.Unit == "rew":
		rewards, pos := r.rewardStructure(given.Rewards, e.Pos), cmp.Or(given.Rewards, e).Pos
		if rewards.Averaged {
			panic(syntax.Errorf(pos, "a bound on a reward that differs between the destinations of an edge is not supported"))
		}
		return rewards
	case given.Unit == "steps" && (r.model.Kind == CTMC || r.model.Kind == PTA):
		panic(syntax.Errorf(e.Pos, "step bounds are not supported in a %s; bound a reward of 1 for each transition", r.model.Kind))
	}
	return nil
}

// bound checks the bound of an operator, if it has one, and turns it into a closed interval.
func (r *resolver) bound(e *syntax.Expr) *Bound {
	given := e.Bound
	if given == nil {
		return nil
	}
	b, t, what := &Bound{High: math.Inf(1), Most: real.FromFloat(math.Inf(1))}, Double, "a time bound"
	above := func(x float64) float64 { return math.Nextafter(x, math.Inf(1)) }
	switch b.Rewards = r.counted(e); {
	case b.Rewards != nil:
		what = "a reward bound"
	case r.model.Kind == CTMC: // one instant has no probability
		above = func(x float64) float64 { return x }
	case r.model.Kind != PTA:
		t, what = Int, "a step bound"
		above = func(x float64) float64 { return x + 1 }
	}
	limit := func(e *syntax.Expr) (float64, real.Number) {
		value := r.constantOf(e, t, what)
		if !finite(value.Float) || !value.atLeast(0) {
			panic(syntax.Errorf(e.Pos, "%s must be finite and not negative, but is %v", what, value.Float))
		}
		if sign, _ := value.Real.Sign(); r.model.Kind == CTMC && b.Rewards == nil && sign > 0 && value.Float < LeastWeight {
			panic(syntax.Errorf(e.Pos, "a time bound must be 0 or at least %v", LeastWeight))
		}
		b.drifts = b.drifts || t == Int && value.drifts()
		return value.Float, value.Real
	}
	if given.Low != nil {
		b.Low, b.Least = limit(given.Low)
	}
	if given.High != nil {
		b.High, b.Most = limit(given.High)
	}
	b.OpenLow, b.OpenHigh = given.Relation == ">", given.Relation == "<"
	switch order, err := b.Least.Cmp(b.Most); {
	case err != nil:
		panic(syntax.Errorf(given.High.Pos, "%v", Undecided))
	case b.OpenHigh && order == 0:
		panic(syntax.Errorf(given.High.Pos, "the bound <0 is empty"))
	case order > 0:
		panic(syntax.Errorf(given.Low.Pos, "the bound [%v,%v] is empty", b.Low, b.High))
	case order < 0 && b.Low == b.High && r.model.Kind == CTMC && b.Rewards == nil:
		panic(syntax.Errorf(given.Low.Pos, "the ends of this time bound are too close for floating point"))
	case b.OpenHigh:
		b.High = math.Abs(above(-b.High))
	case b.OpenLow:
		b.Low = above(b.Low)
	}
	return b
}
