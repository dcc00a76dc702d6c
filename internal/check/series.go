package check

import (
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/space"
)

// series lets operators that differ only in their time bound share one pass from the initial state.
type series struct {
	expected []*model.Expr
	results  map[*model.Expr]Value
}

// Anticipate says which properties are about to be checked. It can only save time.
func (c *Checker) Anticipate(properties []*model.Property) {
	c.series = series{results: map[*model.Expr]Value{}}
	for _, p := range properties {
		model.Walk(func(e *model.Expr) {
			if timeBound(e) != nil {
				c.series.expected = append(c.series.expected, e)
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
	if a.Op != b.Op || a.Type != b.Type || a.Var != b.Var || a.Value.Real.Key() != b.Value.Real.Key() || a.Filter != b.Filter || (a.Bound == nil) != (b.Bound == nil) {
		return false
	}
	if a.Bound != nil && !sameBound(a.Bound, b.Bound) && (!anyTime || (a.Bound.Low == 0) != (b.Bound.Low == 0)) {
		return false
	}
	if a.Query != nil && *a.Query != *b.Query {
		return false
	}
	return slices.EqualFunc(a.Args, b.Args, func(a, b *model.Expr) bool { return alike(a, b, false) })
}

func sameBound(a, b *model.Bound) bool {
	return a.Rewards == b.Rewards && a.OpenLow == b.OpenLow && a.OpenHigh == b.OpenHigh && a.Least.Key() == b.Least.Key() && a.Most.Key() == b.Most.Key()
}

// join gives what is asked for a request with one state in its focus a series, and returns the
// operators that it is for. The first is the request's own.
func (ev *evaluation[S, N]) join(r *request[S, N], asked *space.Request[S]) []*model.Expr {
	own := r.operator
	if r.Qualitative || r.Unbounded() || ev.exact || ev.options.Exact || timeBound(own) == nil || r.system.Count(r.Focus).BitLen() != 1 {
		return nil
	}
	siblings, times := []*model.Expr{own}, []float64{r.High}
	for _, e := range ev.series.expected {
		_, known := ev.series.results[e]
		if e != own && !known && ev.Equal(r.Focus, ev.Initial()) && e.Op == own.Op && e.Query.Optimum == own.Query.Optimum &&
			e.Query.Rewards == own.Query.Rewards && alike(e.Args[0], own.Args[0], true) {
			siblings, times = append(siblings, e), append(times, timeBound(e).High)
		}
	}
	ev.shared = ev.shared || len(siblings) > 1
	asked.Series, asked.High = &solve.Series{Times: times, Values: make([]float64, len(times))}, slices.Max(times)
	if asked.Low > 0 {
		asked.Low = asked.High
	}
	return siblings
}

// remember keeps the results of a series for the operators other than the first.
func (c *common) remember(siblings []*model.Expr, s *solve.Series, accuracy solve.Accuracy, ceiling float64) {
	for i, e := range siblings[1:] {
		if x := s.Values[i+1]; x > 0 {
			c.series.results[e] = estimate(x, accuracy, ceiling)
		}
	}
}

// recall returns an operator's value from an earlier pass, if that is accurate enough.
func (ev *evaluation[S, N]) recall(e *model.Expr, where S) (Value, bool) {
	v, known := ev.series.results[e]
	spread := (v.High - v.Low) / v.Float / 2
	if !known || !ev.Equal(where, ev.Initial()) || spread > ev.epsilon {
		return v, false
	}
	ev.achieved = max(ev.achieved, spread)
	return v, true
}
