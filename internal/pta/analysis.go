package pta

import (
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// analysis checks what both methods need of a PTA and a property, and shows each use of a clock to one of them.
// It raises a *syntax.Error by panic, and so do they.
type analysis struct {
	pta    *model.Model
	method method
	timed  map[*model.Expr]bool // whether a clock occurs
}

// method refuses the uses of clocks for which it is not exact.
type method interface {
	admit(condition *model.Expr)
	admitReset(model.Assign)
	admitOperand(query, operand *model.Expr) // a side of the query's until
}

func newAnalysis(m *model.Model, by method) *analysis {
	return &analysis{pta: m, method: by, timed: map[*model.Expr]bool{}}
}

func (a *analysis) isClock(e *model.Expr) bool { return e.Op == model.OpVar && a.pta.Vars[e.Var].Clock }

func (a *analysis) hasClock(e *model.Expr) bool {
	timed, known := a.timed[e]
	if !known {
		timed = a.isClock(e) || slices.ContainsFunc(e.Args, a.hasClock)
		a.timed[e] = timed
	}
	return timed
}

func (a *analysis) forbidClocks(e *model.Expr, what string) {
	if a.hasClock(e) {
		panic(syntax.Errorf(e.Pos, "%s cannot depend on a clock", what))
	}
}

func (a *analysis) model() {
	a.initial()
	for _, invariant := range a.pta.Invariants {
		a.method.admit(invariant)
	}
	for _, e := range a.pta.Events {
		for _, part := range e.Parts {
			for _, c := range part.Commands {
				a.command(c)
			}
		}
	}
}

func (a *analysis) initial() {
	a.method.admit(a.pta.Init)
	fixed := map[int]bool{}
	for _, term := range a.pta.Init.Conjuncts() {
		if test, ok := term.AsTest(); ok && test.Low == test.High {
			fixed[test.Var] = true
		}
	}
	for i, v := range a.pta.Vars {
		if v.Clock && !fixed[i] {
			panic(syntax.Errorf(v.Pos, "the init block must give the clock %s one value", v.Name))
		}
	}
}

func (a *analysis) command(c *model.Command) {
	a.method.admit(c.Guard)
	for _, b := range c.Branches {
		a.forbidClocks(b.Weight, "a probability")
		for _, assign := range b.Assigns {
			a.forbidClocks(assign.Value, "the new value of a variable")
			if a.pta.Vars[assign.Var].Clock {
				a.method.admitReset(assign)
			}
		}
	}
}

func variablesOf(e *model.Expr) (vars []int) {
	model.Walk(func(e *model.Expr) {
		if e.Op == model.OpVar {
			vars = append(vars, e.Var)
		}
	}, e)
	slices.Sort(vars)
	return slices.Compact(vars)
}

// property checks a property, and returns it without labels for the initial states and deadlocks inside P and R.
func (a *analysis) property(p *model.Property) *model.Property {
	spelt := *p
	spelt.Expr = spellOutLabels(a.pta, p.Expr)
	model.Rewriter(func(e *model.Expr) *model.Expr {
		switch {
		case e.Op == model.OpProb, e.Op == model.OpReward:
			a.query(e)
		case e.Op == model.OpFilter && e.Args[1].Op == model.OpInit:
			return nil
		case e.Op > model.OpDeadlock:
			panic(syntax.Errorf(e.Pos, `on a PTA only P and R can be checked, and only in the initial states`))
		case a.isClock(e):
			panic(syntax.Errorf(e.Pos, "a clock can be used only inside P or R"))
		default:
			return nil
		}
		return e
	})(spelt.Expr)
	return &spelt
}

func (a *analysis) query(e *model.Expr) {
	path := e.Args[0]
	model.Walk(func(inner *model.Expr) {
		if inner.Op >= model.OpProb && inner.Op <= model.OpFilter {
			panic(syntax.Errorf(inner.Pos, "on a PTA no operator can be nested in P or R"))
		}
	}, path)
	left, right, bound, _, ok := path.AsUntil()
	switch {
	case e.Op == model.OpReward:
		if path.Op != model.OpFinally || !ok || bound != nil {
			panic(syntax.Errorf(path.Pos, "on a PTA the only reward that can be checked is that until a goal: R [ F goal ]"))
		}
		for _, item := range slices.Concat(e.Query.Rewards.States, e.Query.Rewards.Transitions) {
			a.forbidClocks(item.Guard, "a reward")
			a.forbidClocks(item.Value, "a reward")
		}
	case !ok:
		panic(syntax.Errorf(path.Pos, "on a PTA a path formula must be one of F, G, U, W and R"))
	case bound != nil && (bound.Low > 0 || bound.Rewards != nil || bound.High > model.MaxInt/2):
		panic(syntax.Errorf(path.Pos, "on a PTA the only bound is an upper one on time, below 2^52"))
	}
	a.method.admitOperand(e, left)
	a.method.admitOperand(e, right)
}

// spellOutLabels replaces the label "init" inside P and R by its condition, which constrains the clocks.
// Left as a label it would hold for a whole unit of time, and only before the first. A deadlock is an error, so "deadlock" is false.
func spellOutLabels(m *model.Model, e *model.Expr) *model.Expr {
	return model.Rewriter(func(query *model.Expr) *model.Expr {
		if query.Query == nil {
			return nil
		}
		return model.Rewriter(func(e *model.Expr) *model.Expr {
			switch e.Op {
			case model.OpInit:
				return relocated(m.Init, query.Pos) // the label has no place of its own
			case model.OpDeadlock:
				return model.NewBool(false, query.Pos)
			}
			return nil
		})(query)
	})(e)
}

// relocated returns a copy of e whose faults are reported at another place.
func relocated(e *model.Expr, pos syntax.Pos) *model.Expr {
	var move func(*model.Expr) *model.Expr
	move = model.Rewriter(func(e *model.Expr) *model.Expr {
		args := make([]*model.Expr, len(e.Args))
		for i, arg := range e.Args {
			args[i] = move(arg)
		}
		e = e.WithArgs(args...)
		e.Pos = pos
		return e
	})
	return move(e)
}

// avoids reports whether the best strategy for a query keeps away from the goal of its until.
func avoids(query *model.Expr) bool {
	_, _, _, negated, _ := query.Args[0].AsUntil()
	if query.Op == model.OpReward {
		return query.Query.Optimum == model.Maximum
	}
	return (query.Query.Optimum == model.Maximum) == negated
}

func queriesOf(p *model.Property) (queries []*model.Expr) {
	model.Walk(func(e *model.Expr) {
		if e.Query != nil {
			queries = append(queries, e)
		}
	}, p.Expr)
	return queries
}

// AsksForRewards reports whether a property has an R operator, which only digital clocks can check.
func AsksForRewards(p *model.Property) bool {
	return slices.ContainsFunc(queriesOf(p), func(query *model.Expr) bool { return query.Op == model.OpReward })
}
