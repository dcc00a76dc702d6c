package symbolic

import (
	"math"

	"github.com/refract-mc/refract/internal/model"
)

const (
	// wideRange is the most values that a variable may have and still be tabulated on all of them.
	wideRange = 256
	// maxCoefficient bounds the factors of a linear form. The carries of a constraint,
	// and so the width of its diagram, grow with them.
	maxCoefficient = 1 << 12
)

// shape is what can be said of an expression without evaluating it.
type shape struct {
	low, high float64 // bounds on an integer or Boolean value
	overflows bool    // the bounds had to be cut to the range of integers
	values    float64 // at most this many distinct values
	cost      float64 // at most this many combinations of values of its arguments
	reads     varSet
	wide      varSet // the wide variables in which an integer is piecewise linear
}

// shapes memoises the shapes of a model's expressions.
type shapes struct {
	*model.Analysis
	vars  []*model.Var
	known map[*model.Expr]*shape
}

func newShapes(vars []*model.Var) *shapes {
	return &shapes{model.NewAnalysis(vars), vars, map[*model.Expr]*shape{}}
}

func (s *shapes) of(e *model.Expr) *shape {
	if known, ok := s.known[e]; ok {
		return known
	}
	result := &shape{values: 1, cost: 1}
	switch e.Op {
	case model.OpConst:
		result.low, result.high = e.Value.Float, e.Value.Float
	case model.OpVar:
		v := s.vars[e.Var]
		result.low, result.high = float64(v.Low), float64(v.High)
		result.values = float64(rangeSize(v))
		result.reads = varSet{e.Var}
		if rangeSize(v) > wideRange {
			result.wide = result.reads
		}
	default:
		s.derive(e, result)
	}
	s.known[e] = result
	return result
}

func (s *shapes) derive(e *model.Expr, result *shape) {
	for _, arg := range e.Args {
		a := s.of(arg)
		result.cost *= a.values
		result.reads = result.reads.union(a.reads)
		if isPiecewiseLinear(e) {
			result.wide = result.wide.union(a.wide)
		}
	}
	if e.Op == model.OpIf {
		result.cost = s.of(e.Args[1]).values + s.of(e.Args[2]).values
	}
	result.values = result.cost
	switch e.Type {
	case model.Bool:
		result.high, result.values = 1, 2
	case model.Int:
		bounds := s.Range(e)
		low, high := bounds.Low, bounds.High
		result.overflows = low < model.MinInt || high > model.MaxInt
		result.low, result.high = max(low, model.MinInt), min(high, model.MaxInt)
		result.values = max(1, min(result.values, result.high-result.low+1))
	}
}

// isPiecewiseLinear reports whether an operator keeps piecewise linear arguments so.
func isPiecewiseLinear(e *model.Expr) bool {
	if e.Type != model.Int {
		return false
	}
	switch e.Op {
	case model.OpNeg, model.OpAdd, model.OpSub, model.OpMin, model.OpMax, model.OpIf:
		return true
	case model.OpMul:
		_, _, ok := asMultiple(e)
		return ok
	}
	return false
}

// asMultiple splits a product into a small constant and the other factor.
func asMultiple(e *model.Expr) (factor int64, other *model.Expr, ok bool) {
	for i, arg := range e.Args {
		if arg.Op == model.OpConst && math.Abs(arg.Value.Float) <= maxCoefficient {
			return int64(arg.Value.Float), e.Args[1-i], true
		}
	}
	return 0, nil, false
}

func isComparison(op model.Op) bool { return model.OpEq <= op && op <= model.OpGe }
