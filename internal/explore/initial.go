package explore

import (
	"iter"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/syntax"
)

// Initial yields the initial states in PRISM's order, each in a slice of its own; or, at last, an error.
func (x *Of[W]) Initial() iter.Seq2[model.State, error] {
	return func(yield func(model.State, error) bool) {
		x.searchInitial(func(s model.State, err error) bool { return s == nil && err == nil || yield(slices.Clone(s), err) })
	}
}

// InitialKeys is Initial for a Search.
func (x *Of[W]) InitialKeys() iter.Seq2[[]uint64, error] {
	return func(yield func([]uint64, error) bool) {
		var key []uint64
		x.searchInitial(func(s model.State, err error) bool {
			if s == nil {
				return yield(nil, err)
			}
			key = x.Pack(key[:0], s)
			return yield(key, nil)
		})
	}
}

// searchInitial halves the variables' ranges and discards the halves where interval arithmetic shows
// that the init block is false, so a wide range costs little unless it has many initial values.
// It yields nil for each half that it discards.
func (x *Of[W]) searchInitial(yield func(model.State, error) bool) {
	vars := x.model.Vars
	search := initialSearch{low: make(model.State, len(vars)), high: make(model.State, len(vars)), yield: yield}
	for i, v := range vars {
		search.low[i], search.high[i] = v.Low, v.High
	}
	var rest []*model.Expr
	mentioned := make([]bool, len(vars))
	model.Walk(func(e *model.Expr) {
		if e.Op == model.OpVar {
			mentioned[e.Var] = true
		}
	}, x.model.Init)
	for _, term := range x.model.Init.Conjuncts() {
		if test, ok := term.AsTest(); ok {
			search.low[test.Var], search.high[test.Var] = max(search.low[test.Var], test.Low), min(search.high[test.Var], test.High)
		} else {
			rest = append(rest, term)
		}
	}
	for i, v := range vars {
		if v.Unbounded && !mentioned[i] {
			yield(nil, syntax.Errorf(v.Pos, "the init block leaves the unbounded variable %s free", v.Name))
			return
		} else if search.low[i] > search.high[i] {
			return
		}
	}
	search.condition = model.Conjunction(rest...)
	search.holds = x.Evaluator(search.condition)
	search.split(0, false)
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
		if err != nil || holds == 0 {
			return b.yield(nil, err) && err == nil
		}
		return b.yield(b.low, nil)
	}
	if !certain {
		truth := model.Bounds(b.condition, func(v int) real.Interval {
			return real.Interval{Low: float64(b.low[v]), High: float64(b.high[v])}
		})
		if truth.High == 0 {
			return b.yield(nil, nil)
		}
		certain = truth.Low == 1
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
