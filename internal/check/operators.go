package check

import (
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/quantity"
)

// operator evaluates P, R or S.
func (ev *evaluation) operator(e *model.Expr, where dd.DD) (dd.DD, error) {
	q := e.Query
	if q.Threshold == nil {
		return ev.numbers(e, where)
	}
	// Thresholds of 0 and 1 are questions about the graph.
	relation, threshold := q.Relation, q.Threshold
	if e.Op != model.OpReward && threshold.Float == 1 && (threshold.Exact == nil || threshold.Exact.IsInt()) {
		e, relation, threshold = complement(e), relation.Mirror(), &model.Value{}
	}
	if threshold.Float != 0 || threshold.Exact != nil && threshold.Exact.Sign() != 0 {
		numbers, err := ev.numbers(e, where)
		if err != nil {
			return numbers, err
		}
		bound := point(threshold.Float)
		if ev.exact != nil {
			bound.Exact = threshold.Exact
		} else if x := threshold.Float; (x == 0 || x == 1) && threshold.Exact != nil && !threshold.Exact.IsInt() {
			// It has been rounded to a value that many states have exactly.
			bound.Low, bound.High = math.Nextafter(x, -1), math.Nextafter(x, 2)
		}
		return ev.table.apply(relation, model.Bool, numbers, ev.table.constant(bound, where))
	}
	switch relation {
	case model.OpGe:
		return where, nil
	case model.OpLt:
		return ev.sys.Manager.Zero(), nil
	}
	positive, err := ev.pose(e, where, true)
	if err != nil || relation == model.OpGt {
		return positive, err
	}
	return where.Diff(positive), nil
}

// complement returns the P or S operator whose value is one minus that of e.
func complement(e *model.Expr) *model.Expr {
	negated := model.NewExpr(e.Op, model.Double, e.Pos, model.NewExpr(model.OpNot, e.Args[0].Type, e.Pos, e.Args[0]))
	negated.Query = &model.Query{Optimum: [...]model.Optimum{model.Minimum: model.Maximum, model.Maximum: model.Minimum}[e.Query.Optimum]}
	return negated
}

// numbers returns the value of an operator, whatever its threshold.
func (ev *evaluation) numbers(e *model.Expr, where dd.DD) (dd.DD, error) {
	if v, ok := ev.sweep.recall(ev, e, where); ok {
		return ev.table.constant(v, where), nil
	}
	return ev.pose(e, where, false)
}

// pose turns an operator into a request, and answers it: with numbers
// or, if qualitative, with the set of states whose value is not zero.
func (ev *evaluation) pose(e *model.Expr, where dd.DD, qualitative bool) (dd.DD, error) {
	r, simple, err := ev.request(e, where, qualitative)
	switch {
	case err != nil:
		return where, err
	case !simple:
		return ev.automaton(r, e.Args[0])
	case ev.options.Fair && r.Aim != graph.Chain:
		return ev.fair(r)
	}
	return ev.measure(r)
}

// request reads an operator. If it is not simple, its path formula is still to be read.
func (ev *evaluation) request(e *model.Expr, where dd.DD, qualitative bool) (r *request, simple bool, err error) {
	r = &request{sys: ev.sys, source: e, focus: where, qualitative: qualitative, ceiling: 1}
	r.Aim = [...]graph.Aim{model.Minimum: graph.Min, model.Maximum: graph.Max}[e.Query.Optimum]
	r.Continuous = ev.sys.Model.Kind == model.CTMC
	r.Safe, r.Goal, r.High = ev.sys.Reach, ev.sys.Manager.Zero(), math.Inf(1)

	switch e.Op {
	case model.OpSteady:
		r.Kind, simple = quantity.LongRun, true
		r.rewards, err = ev.holds(e.Args[0])
	case model.OpProb:
		simple, err = ev.posePath(r, e.Args[0])
	default:
		simple, err = ev.poseReward(r, e.Args[0], e.Query.Rewards)
	}
	return r, simple, err
}

// posePath fills a request in for a path formula with one temporal operator. It reports false for any other.
func (ev *evaluation) posePath(r *request, path *model.Expr) (simple bool, err error) {
	complement := false
	for ; path.Op == model.OpNot && path.Type == model.Path; path = path.Args[0] {
		complement = !complement
	}
	safe, goal, bound, negated, isUntil := path.AsUntil()
	switch {
	case path.Type != model.Path:
		goal, r.High = path, 0
	case path.Op == model.OpNext && path.Args[0].Type != model.Path:
		goal, r.Low, r.High, r.Continuous = path.Args[0], 1, 1, false
	case !isUntil || bound != nil && bound.Rewards != nil:
		return false, nil
	case bound != nil:
		r.Low, r.High = bound.Low, bound.High
	}
	if r.Complement = complement != negated; r.Complement {
		r.Aim = r.Aim.Opposite()
	}
	if isUntil {
		if r.Safe, err = ev.holds(safe); err != nil {
			return true, err
		}
	}
	r.Goal, err = ev.holds(goal)
	return true, err
}

// poseReward fills a request in for an R operator. It reports false for a path formula other than F.
func (ev *evaluation) poseReward(r *request, objective *model.Expr, structure *model.Rewards) (simple bool, err error) {
	r.ceiling = math.Inf(1)
	if r.rewards, r.moveRewards, err = ev.rewards(structure); err != nil {
		return true, err
	}
	if objective.Op == model.OpInstant {
		r.Low, r.High = objective.Bound.High, objective.Bound.High
		r.final, r.Goal = r.rewards, r.rewards.NonZero()
		r.rewards, r.moveRewards = dd.DD{}, nil
		return true, nil
	}
	switch objective.Op {
	case model.OpCumulative:
		r.Kind, r.High = quantity.Cumulative, objective.Bound.High
	case model.OpTotal:
		r.Kind = quantity.Total
	case model.OpLongRun:
		r.Kind = quantity.LongRun
	default:
		r.Kind = quantity.Reach
		if objective.Op != model.OpFinally || objective.Bound != nil || objective.Args[0].Type != model.Bool {
			return false, nil
		}
		r.Goal, err = ev.holds(objective.Args[0])
	}
	return true, err
}
