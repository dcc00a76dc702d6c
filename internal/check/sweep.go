package check

import (
	"math"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/solve"
)

// sweep lets operators that differ only in their time bound share one pass from the initial state.
type sweep struct {
	expected []*model.Expr
	results  map[*model.Expr]Value
	shared   bool // a pass has served several operators since this was cleared
}

// Anticipate says which properties are about to be checked. It can only save time.
func (c *Checker) Anticipate(properties []*model.Property) {
	c.sweep = sweep{results: map[*model.Expr]Value{}}
	for _, p := range properties {
		model.Walk(func(e *model.Expr) {
			if timeBound(e) != nil {
				c.sweep.expected = append(c.sweep.expected, e)
			}
		}, p.Expr)
	}
}

// timeBound returns the bound of an operator that looks at one finite, positive time.
func timeBound(e *model.Expr) *model.Bound {
	if e.Op != model.OpProb && e.Op != model.OpReward {
		return nil
	}
	b := e.Args[0].Bound
	if b == nil || b.Rewards != nil || b.High == 0 || math.IsInf(b.High, 1) || b.Low != 0 && (b.Low != b.High || len(e.Args[0].Args) > 1) {
		return nil
	}
	return b
}

// alike reports whether two expressions are the same, but for the time bound of the second's top operator if so told.
func alike(a, b *model.Expr, anyTime bool) bool {
	if a == b {
		return true
	}
	if a.Op != b.Op || a.Type != b.Type || a.Var != b.Var || a.Value.Float != b.Value.Float || a.Filter != b.Filter || (a.Bound == nil) != (b.Bound == nil) {
		return false
	}
	if a.Bound != nil && *a.Bound != *b.Bound && (!anyTime || (a.Bound.Low == 0) != (b.Bound.Low == 0)) {
		return false
	}
	if a.Query != nil && *a.Query != *b.Query {
		return false
	}
	return slices.EqualFunc(a.Args, b.Args, func(a, b *model.Expr) bool { return alike(a, b, false) })
}

// join gives a task with one state in its focus a series, and returns the operators that it is for.
// The first is the task's own.
func (s *sweep) join(ev *evaluation, t *task) []*model.Expr {
	own := t.source
	if t.Unbounded() || timeBound(own) == nil || t.sys != ev.sys || t.sys.Count(t.focus).BitLen() != 1 {
		return nil
	}
	siblings := []*model.Expr{own}
	t.series = &solve.Series{Times: []float64{t.High}}
	for _, e := range s.expected {
		_, known := s.results[e]
		if e != own && !known && t.focus.Equal(t.sys.Init) && e.Op == own.Op && e.Query.Optimum == own.Query.Optimum &&
			e.Query.Rewards == own.Query.Rewards && alike(e.Args[0], own.Args[0], true) {
			siblings, t.series.Times = append(siblings, e), append(t.series.Times, timeBound(e).High)
		}
	}
	s.shared = s.shared || len(siblings) > 1
	t.series.Values = make([]float64, len(siblings))
	t.High = slices.Max(t.series.Times)
	if t.Low > 0 {
		t.Low = t.High
	}
	return siblings
}

// remember keeps the results of a series, and puts the first into the outcome.
func (s *sweep) remember(siblings []*model.Expr, t *task, o *outcome) {
	unknown := t.focus.And(o.classes.Unknown)
	o.values = unknown.Times(t.sys.Manager.Constant(t.series.Values[0]))
	for i, e := range siblings[1:] {
		if x := t.series.Values[i+1]; x > 0 && !unknown.IsZero() {
			s.results[e] = estimate(x, o.accuracy, t.ceiling)
		}
	}
}

// recall returns an operator's value from an earlier pass, if that is accurate enough.
func (s *sweep) recall(ev *evaluation, e *model.Expr, where dd.DD) (Value, bool) {
	v, known := s.results[e]
	spread := (v.High - v.Low) / v.Float / 2
	if !known || !where.Equal(ev.sys.Init) || spread > ev.epsilon {
		return v, false
	}
	ev.achieved = max(ev.achieved, spread)
	return v, true
}
