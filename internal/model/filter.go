package model

import (
	"slices"

	"github.com/refract-mc/refract/internal/syntax"
)

var filterNames = [...]string{
	"min", "max", "argmin", "argmax", "count", "sum", "avg", "first",
	"range", "forall", "exists", "state", "print", "printall", "store",
}

// String returns the filter's name in the language.
func (f FilterOp) String() string { return filterNames[f] }

func filterOp(e *syntax.Expr) FilterOp {
	switch e.Text {
	case "+":
		return FilterSum
	case "&":
		return FilterForAll
	case "|":
		return FilterExists
	}
	index := slices.Index(filterNames[:], e.Text)
	if index < 0 {
		panic(unknown("filter", syntax.Name{Text: e.Text, Pos: e.Pos}, filterNames[:]))
	}
	return FilterOp(index)
}

func (r *resolver) filter(e *syntax.Expr) *Expr {
	op := filterOp(e)
	var value *Expr
	switch what := "the value of the filter " + op.String(); op {
	case FilterCount, FilterForAll, FilterExists:
		value = r.typed(e.Args[0], Bool, what)
	case FilterFirst, FilterState, FilterPrint, FilterPrintAll, FilterStore:
		value = r.expr(e.Args[0])
	default:
		value = r.typed(e.Args[0], Double, what)
	}
	states := NewBool(true, e.Pos)
	var written *syntax.Expr
	if len(e.Args) > 1 {
		written = e.Args[1]
		states = r.typed(written, Bool, "the states of a filter")
	}
	filter := newFilter(op, e.Pos, value, states)
	filter.Among = written
	return filter
}

func newFilter(op FilterOp, pos syntax.Pos, value, states *Expr) *Expr {
	t := value.Type
	switch op {
	case FilterArgMin, FilterArgMax:
		t = Bool
	case FilterCount:
		t = Int
	case FilterAvg:
		t = Double
	}
	e := NewExpr(OpFilter, t, pos, value, states)
	e.Filter = op
	return e
}

// oldFilter wraps an operator in the filter that {states}{min}{max} stands for, if it has one.
func (r *resolver) oldFilter(operator *Expr, q *syntax.Query) *Expr {
	op := FilterState
	switch {
	case q.States == nil:
		return operator
	case operator.Type == Bool:
		op = FilterForAll
	case q.Min && q.Max:
		op = FilterRange
	case q.Min:
		op = FilterMin
	case q.Max:
		op = FilterMax
	}
	return newFilter(op, q.States.Pos, operator, r.typed(q.States, Bool, "the states of a filter"))
}
