package explore

import (
	"iter"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// Initial yields the initial states in PRISM's order, each in a slice of its own; or, at last, an error.
// It halves the variables' ranges and discards the halves where interval arithmetic shows that the
// init block is false, so a wide range costs little unless it has many initial values.
func (x *Of[W]) Initial() iter.Seq2[model.State, error] {
	return func(yield func(model.State, error) bool) {
		vars := x.model.Vars
		search := initialSearch{low: make(model.State, len(vars)), high: make(model.State, len(vars)), yield: yield}
		var tests []model.Test
		var rest []*model.Expr
		for _, term := range x.model.Init.Conjuncts() {
			if test, ok := term.AsTest(); ok {
				tests = append(tests, test)
			} else {
				rest = append(rest, term)
			}
		}
		ranges := intersect(vars, tests)
		for i, v := range vars {
			test, tested := ranges[i]
			switch {
			case !tested && v.Unbounded && !mentions(rest, i):
				yield(nil, syntax.Errorf(v.Pos, "the init block leaves the unbounded variable %s free", v.Name))
				return
			case !tested:
				test.Low, test.High = v.Low, v.High
			case test.Low > test.High:
				return
			}
			search.low[i], search.high[i] = test.Low, test.High
		}
		search.condition = model.Conjunction(rest...)
		search.holds = x.Evaluator(search.condition)
		search.split(0, false)
	}
}

func mentions(terms []*model.Expr, variable int) (found bool) {
	model.Walk(func(e *model.Expr) { found = found || e.Op == model.OpVar && e.Var == variable }, terms...)
	return found
}

// initialSearch looks for the states between low and high in which a condition holds.
type initialSearch struct {
	low, high model.State
	condition *model.Expr
	holds     func(model.State) (float64, error)
	yield     func(model.State, error) bool
}

// split searches the current box, whose variables before v are fixed, and reports whether to go on.
// certain says that the condition is known to hold throughout.
func (b *initialSearch) split(v int, certain bool) bool {
	for v < len(b.low) && b.low[v] == b.high[v] {
		v++
	}
	if v == len(b.low) {
		holds, err := b.holds(b.low)
		if err != nil {
			b.yield(nil, err)
			return false
		}
		return holds == 0 || b.yield(slices.Clone(b.low), nil)
	}
	if !certain {
		truth := b.bounds(b.condition)
		if truth.high == 0 {
			return true
		}
		certain = truth.low == 1
	}
	low, high := b.low[v], b.high[v]
	middle := low + (high-low)/2
	b.high[v] = middle
	more := b.split(v, certain)
	b.low[v], b.high[v] = middle+1, high
	more = more && b.split(v, certain)
	b.low[v] = low
	return more
}

// interval holds all the values that an expression takes in a box.
type interval struct{ low, high float64 }

func (i interval) single() bool { return i.low == i.high }

// bounds evaluates e in interval arithmetic. It knows nothing of doubles, whose rounding
// differs between the two arithmetics.
func (b *initialSearch) bounds(e *model.Expr) interval {
	unknown := interval{math.Inf(-1), math.Inf(1)}
	switch {
	case e.Type == model.Double:
		return unknown
	case e.Op == model.OpConst:
		return interval{e.Value.Float, e.Value.Float}
	case e.Op == model.OpVar:
		return interval{float64(b.low[e.Var]), float64(b.high[e.Var])}
	case e.Type == model.Bool:
		unknown = interval{0, 1}
	}
	p := b.bounds(e.Args[0])
	q := p
	if len(e.Args) > 1 {
		q = b.bounds(e.Args[1])
	}
	switch e.Op {
	case model.OpIf:
		r := b.bounds(e.Args[2])
		if p.high == 0 {
			q = r
		} else if p.low == 1 {
			r = q
		}
		return interval{min(q.low, r.low), max(q.high, r.high)}
	case model.OpEq, model.OpNe:
		if p.high < q.low || q.high < p.low {
			p, q = interval{0, 0}, interval{1, 1}
		}
		fallthrough
	case model.OpMod, model.OpPow:
		if !p.single() || !q.single() {
			return unknown
		}
	}
	// The other operators are monotone in each argument, so the corners hold the extremes.
	result := interval{math.Inf(1), math.Inf(-1)}
	for _, corner := range [4][2]float64{{p.low, q.low}, {p.low, q.high}, {p.high, q.low}, {p.high, q.high}} {
		value, fault := model.Apply(e.Op, e.Type, corner[0], corner[1])
		if fault != model.NoFault {
			return unknown
		}
		result = interval{min(result.low, value), max(result.high, value)}
	}
	return result
}
