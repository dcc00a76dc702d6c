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

// grid checks that digital clocks are exact for a PTA, and finds their unit and ranges.
type grid struct {
	*analysis
	unit     int64
	greatest []int64 // for each clock, the greatest number it meets
	checked  map[occurrence]bool
}

type occurrence struct {
	expr     *model.Expr
	positive bool // under an even number of negations
}

func newGrid(m *model.Model) *grid {
	g := &grid{greatest: make([]int64, len(m.Vars)), checked: map[occurrence]bool{}}
	g.analysis = newAnalysis(m, g)
	return g
}

func (g *grid) admit(condition *model.Expr) { g.closed(condition, true) }

func (g *grid) admitReset(assign model.Assign) { g.meet(assign.Var, assign.Value) }

func (g *grid) admitOperand(query, operand *model.Expr) {
	g.closed(operand, true)
	// A strategy that avoids the goal may do so by acting between two whole instants.
	if avoids(query) && g.hasClock(operand) {
		panic(syntax.Errorf(operand.Pos, "digital clocks are not exact for a clock in a formula whose goal the strategy avoids, as in Pmin=? [ F x>=1 ]"))
	}
}

// constraint is "clock relation limit".
type constraint struct {
	clock, limit *model.Expr
	relation     model.Op
}

func (g *grid) constraint(e *model.Expr) (c constraint, ok bool) {
	switch {
	case e.Op < model.OpEq || e.Op > model.OpGe:
		return c, false
	case g.isClock(e.Args[0]):
		c = constraint{e.Args[0], e.Args[1], e.Op}
	case g.isClock(e.Args[1]):
		c = constraint{e.Args[1], e.Args[0], e.Op.Mirror()}
	default:
		return c, false
	}
	return c, !g.hasClock(c.limit)
}

// closed checks that e, or its negation if positive is false, is a closed condition on single clocks.
func (g *grid) closed(e *model.Expr, positive bool) {
	if !g.hasClock(e) || g.checked[occurrence{e, positive}] {
		return
	}
	g.checked[occurrence{e, positive}] = true
	if c, ok := g.constraint(e); ok {
		if strict := c.relation == model.OpLt || c.relation == model.OpGt || c.relation == model.OpNe; strict == positive {
			panic(syntax.Errorf(e.Pos, "digital clocks are not exact for strict clock constraints: <, >, != and the negations of <=, >=, ="))
		}
		g.meet(c.clock.Var, c.limit)
		return
	}
	if e.Op >= model.OpEq && e.Op <= model.OpGe && e.Args[0].Type != model.Bool || e.Type != model.Bool {
		panic(g.malformed(e))
	}
	for i, arg := range e.Args {
		switch {
		case e.Op == model.OpAnd, e.Op == model.OpOr, i > 0 && (e.Op == model.OpImplies || e.Op == model.OpIf):
			g.closed(arg, positive)
		case e.Op == model.OpNot, e.Op == model.OpImplies:
			g.closed(arg, !positive)
		default:
			g.closed(arg, true)
			g.closed(arg, false)
		}
	}
}

func (g *grid) malformed(e *model.Expr) *syntax.Error {
	if clocks := slices.DeleteFunc(variablesOf(e), func(v int) bool { return !g.pta.Vars[v].Clock }); len(clocks) > 1 {
		return syntax.Errorf(e.Pos, "digital clocks are not exact for diagonal clock constraints, which compare two clocks")
	}
	return syntax.Errorf(e.Pos, "a clock must stand alone on one side of a comparison, as in x<=5")
}

// meet takes note of every value that a clock may be compared with or set to by limit.
func (g *grid) meet(clock int, limit *model.Expr) {
	if !limit.Plain {
		panic(syntax.Errorf(limit.Pos, "the limit of a clock must depend on variables only"))
	}
	vars, valuations := variablesOf(limit), 1.0
	for _, v := range vars {
		valuations *= float64(g.pta.Vars[v].High - g.pta.Vars[v].Low + 1)
	}
	if valuations > maxValuations {
		panic(syntax.Errorf(limit.Pos, "the limit of a clock depends on more than %d combinations of values", maxValuations))
	}
	evaluate, s := model.NewCompiler(g.pta.Vars).CompileReal(limit), make(model.State, len(g.pta.Vars))
	var visit func(vars []int)
	visit = func(vars []int) {
		if len(vars) > 0 {
			v := vars[0]
			for s[v] = g.pta.Vars[v].Low; s[v] <= g.pta.Vars[v].High; s[v]++ {
				visit(vars[1:])
			}
			return
		}
		x, _ := evaluate(s) // a fault gives 0, and is reported if it is reachable
		value := x.Float()
		if order, err := x.Cmp(x.Floor()); order != 0 || err != nil || !(math.Abs(value) < model.MaxInt) {
			panic(syntax.Errorf(limit.Pos, "digital clocks need whole numbers, but this limit of a clock may be %v", value))
		}
		g.greatest[clock] = max(g.greatest[clock], int64(value))
		g.unit = new(big.Int).GCD(nil, nil, big.NewInt(g.unit), big.NewInt(int64(value))).Int64()
	}
	visit(vars)
}
