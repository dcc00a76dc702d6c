package pta

import (
	"math"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// maxValuations limits the combinations of variables over which the limit of a clock is evaluated.
const maxValuations = 1 << 20

// analysis checks that digital clocks are exact for a PTA, and finds their unit and ranges.
// Its methods raise a *syntax.Error by panic.
type analysis struct {
	pta      *model.Model
	unit     int64
	greatest []int64 // for each clock, the greatest number it meets

	timed   map[*model.Expr]bool // whether a clock occurs
	checked map[occurrence]bool
}

type occurrence struct {
	expr     *model.Expr
	positive bool // under an even number of negations
}

func newAnalysis(m *model.Model) *analysis {
	return &analysis{pta: m, greatest: make([]int64, len(m.Vars)), timed: map[*model.Expr]bool{}, checked: map[occurrence]bool{}}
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

// constraint is "clock relation limit".
type constraint struct {
	clock, limit *model.Expr
	relation     model.Op
}

func (a *analysis) constraint(e *model.Expr) (c constraint, ok bool) {
	switch {
	case e.Op < model.OpEq || e.Op > model.OpGe:
		return c, false
	case a.isClock(e.Args[0]):
		c = constraint{e.Args[0], e.Args[1], e.Op}
	case a.isClock(e.Args[1]):
		c = constraint{e.Args[1], e.Args[0], e.Op.Mirror()}
	default:
		return c, false
	}
	return c, !a.hasClock(c.limit)
}

func (a *analysis) model() {
	a.initial()
	for _, invariant := range a.pta.Invariants {
		a.closed(invariant, true)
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
	a.closed(a.pta.Init, true)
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
	a.closed(c.Guard, true)
	for _, b := range c.Branches {
		a.forbidClocks(b.Weight, "a probability")
		for _, assign := range b.Assigns {
			a.forbidClocks(assign.Value, "the new value of a variable")
			if a.pta.Vars[assign.Var].Clock {
				a.meet(assign.Var, assign.Value)
			}
		}
	}
}

// closed checks that e, or its negation if positive is false, is a closed condition on single clocks.
func (a *analysis) closed(e *model.Expr, positive bool) {
	if !a.hasClock(e) || a.checked[occurrence{e, positive}] {
		return
	}
	a.checked[occurrence{e, positive}] = true
	if c, ok := a.constraint(e); ok {
		if strict := c.relation == model.OpLt || c.relation == model.OpGt || c.relation == model.OpNe; strict == positive {
			panic(syntax.Errorf(e.Pos, "digital clocks are not exact for strict clock constraints: <, >, != and the negations of <=, >=, ="))
		}
		a.meet(c.clock.Var, c.limit)
		return
	}
	if e.Op >= model.OpEq && e.Op <= model.OpGe && e.Args[0].Type != model.Bool || e.Type != model.Bool {
		panic(a.malformed(e))
	}
	for i, arg := range e.Args {
		switch {
		case e.Op == model.OpAnd, e.Op == model.OpOr, i > 0 && (e.Op == model.OpImplies || e.Op == model.OpIf):
			a.closed(arg, positive)
		case e.Op == model.OpNot, e.Op == model.OpImplies:
			a.closed(arg, !positive)
		default:
			a.closed(arg, true)
			a.closed(arg, false)
		}
	}
}

func (a *analysis) malformed(e *model.Expr) *syntax.Error {
	if clocks := slices.DeleteFunc(variablesOf(e), func(v int) bool { return !a.pta.Vars[v].Clock }); len(clocks) > 1 {
		return syntax.Errorf(e.Pos, "digital clocks are not exact for diagonal clock constraints, which compare two clocks")
	}
	return syntax.Errorf(e.Pos, "a clock must stand alone on one side of a comparison, as in x<=5")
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

// meet takes note of every value that a clock may be compared with or set to by limit.
func (a *analysis) meet(clock int, limit *model.Expr) {
	if !limit.Plain {
		panic(syntax.Errorf(limit.Pos, "the limit of a clock must depend on variables only"))
	}
	vars, valuations := variablesOf(limit), 1.0
	for _, v := range vars {
		valuations *= float64(a.pta.Vars[v].High - a.pta.Vars[v].Low + 1)
	}
	if valuations > maxValuations {
		panic(syntax.Errorf(limit.Pos, "the limit of a clock depends on more than %d combinations of values", maxValuations))
	}
	evaluate, s := model.NewCompiler(a.pta.Vars).CompileReal(limit), make(model.State, len(a.pta.Vars))
	var visit func(vars []int)
	visit = func(vars []int) {
		if len(vars) > 0 {
			v := vars[0]
			for s[v] = a.pta.Vars[v].Low; s[v] <= a.pta.Vars[v].High; s[v]++ {
				visit(vars[1:])
			}
			return
		}
		x, _ := evaluate(s) // a fault gives 0, and is reported if it is reachable
		value := x.Float()
		if order, err := x.Cmp(x.Floor()); order != 0 || err != nil || !(math.Abs(value) < model.MaxInt) {
			panic(syntax.Errorf(limit.Pos, "digital clocks need whole numbers, but this limit of a clock may be %v", value))
		}
		a.greatest[clock] = max(a.greatest[clock], int64(value))
		a.unit = new(big.Int).GCD(nil, nil, big.NewInt(a.unit), big.NewInt(int64(value))).Int64()
	}
	visit(vars)
}
