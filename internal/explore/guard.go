package explore

import (
	"slices"

	"github.com/refract-mc/refract/internal/model"
)

// guardSplitter divides guards into conditions on single variables, for a dispatcher, and the rest.
type guardSplitter struct {
	vars     []*model.Var
	compiler *model.Compiler
	sole     map[*model.Expr]int // the one variable that an expression reads
	scratch  model.State
}

const (
	noVariable    = -1
	manyVariables = -2
)

// split returns a nil rest where the conditions are the whole guard. A term that may
// have a fault stays before those that follow it, since its fault counts whatever they say.
func (g *guardSplitter) split(guard *model.Expr) (conditions []condition, rest *model.Expr) {
	var others []*model.Expr
	terms := guard.Conjuncts()
	for i, term := range terms {
		if g.compiler.MayFault(term) {
			others = append(others, terms[i:]...)
			break
		}
		if c, ok := g.condition(term); ok {
			conditions = append(conditions, c)
		} else if term.Op != model.OpConst || term.Value.Float == 0 {
			others = append(others, term)
		}
	}
	if others != nil {
		rest = model.Conjunction(others...)
	}
	return intersect(conditions), rest
}

// condition recognises a test, and tabulates any other term over one narrow variable.
func (g *guardSplitter) condition(term *model.Expr) (condition, bool) {
	if test, ok := term.AsTest(); ok {
		v := g.vars[test.Var]
		return condition{model.Test{Var: test.Var, Low: max(test.Low, v.Low), High: min(test.High, v.High)}, everyValue}, true
	}
	variable := g.soleVariable(term)
	if variable < 0 || g.vars[variable].High-g.vars[variable].Low >= 64 {
		return condition{}, false
	}
	v, holds := g.vars[variable], g.compiler.Compile(term)
	c := condition{Test: model.Test{Var: variable, Low: v.Low, High: v.High}}
	for value := v.Low; value <= v.High; value++ {
		g.scratch[variable] = value
		if truth, _ := holds(g.scratch); truth != 0 {
			c.allowed |= 1 << (value - v.Low)
		}
	}
	return c, true
}

func (g *guardSplitter) soleVariable(e *model.Expr) int {
	if e.Op == model.OpVar {
		return e.Var
	}
	sole, known := g.sole[e]
	if known {
		return sole
	}
	sole = noVariable
	for _, arg := range e.Args {
		if other := g.soleVariable(arg); sole == noVariable {
			sole = other
		} else if other != noVariable && other != sole {
			sole = manyVariables
		}
	}
	g.sole[e] = sole
	return sole
}

// intersect leaves one condition for each variable.
func intersect(conditions []condition) []condition {
	slices.SortFunc(conditions, func(a, b condition) int { return a.Var - b.Var })
	merged := conditions[:0]
	for _, c := range conditions {
		if len(merged) == 0 || merged[len(merged)-1].Var != c.Var {
			merged = append(merged, c)
			continue
		}
		last := &merged[len(merged)-1]
		last.Low, last.High, last.allowed = max(last.Low, c.Low), min(last.High, c.High), last.allowed&c.allowed
	}
	return merged
}
