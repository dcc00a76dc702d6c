package check

import (
	"math"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/syntax"
)

// request is a query about some states of a system: the model, or its product with a memory.
type request[S, N any] struct {
	space.Request[S]
	system   space.System[S, N]
	operator *model.Expr
	ceiling  float64 // no value exceeds it
	delayed  bool    // in continuous time, the goal does not count at time 0 itself

	// capture, if not nil, receives the request once it is about a product, instead of its being answered.
	capture func(*request[S, N]) error
}

// negate makes a request ask for the same value by way of the opposite event.
func (r *request[S, N]) negate() { r.Complement, r.Aim = !r.Complement, r.Aim.Opposite() }

// threshold evaluates P, R or S with a threshold.
func (ev *evaluation[S, N]) threshold(e *model.Expr, where S) (S, error) {
	// Thresholds of 0 and 1 are questions about the graph.
	relation, threshold := e.Query.Relation, exactly(e.Query.Threshold.Real, real.MaxBits)
	// Probability that is lost counts for no long-run value, so that has no complement.
	if isOne(*e.Query.Threshold) && (e.Op == model.OpProb || e.Op == model.OpSteady && !ev.Leaks(ev.solver())) {
		e, relation, threshold = complement(e), relation.Mirror(), point(0)
	}
	switch {
	case threshold.High > 0:
		return ev.decide(where, true, func(doubtful S) (N, error) {
			n, err := ev.operator(e, doubtful)
			if err != nil {
				return n, err
			}
			verdicts, err := ev.apply(relation, model.Bool, n, ev.constant(threshold, doubtful))
			if err == nil && ev.exact && ev.timed(e) {
				return ev.compareWithLimit(e, verdicts, doubtful)
			}
			return verdicts, err
		})
	case relation == model.OpGe:
		return where, nil
	case relation == model.OpLt:
		return ev.None(), nil
	}
	positive, err := ev.pose(e, where, true)
	switch {
	case err != nil:
		return where, err
	case relation == model.OpGt:
		return ev.Support(positive), nil
	}
	return ev.Diff(where, ev.Support(positive)), nil
}

// complement returns the P or S operator whose value is one minus that of e.
func complement(e *model.Expr) *model.Expr {
	negated := model.NewExpr(e.Op, model.Double, e.Pos, model.NewExpr(model.OpNot, e.Args[0].Type, e.Pos, e.Args[0]))
	negated.Query = &model.Query{Optimum: [...]model.Optimum{model.Minimum: model.Maximum, model.Maximum: model.Minimum}[e.Query.Optimum]}
	return negated
}

// operator returns the value of P, R or S, whatever its threshold.
func (ev *evaluation[S, N]) operator(e *model.Expr, where S) (N, error) {
	if ev.exact && !ev.timed(e) {
		return ev.measureExactly(e, where)
	} else if ev.exact {
		ev.inexact = errTimed(e)
	}
	if v, ok := ev.recall(e, where); ok {
		return ev.constant(v, where), nil
	}
	return ev.pose(e, where, false)
}

// pose turns an operator into a request, and answers it: with numbers or,
// if qualitative, with a function whose support is the states whose value is not zero.
func (ev *evaluation[S, N]) pose(e *model.Expr, where S, qualitative bool) (n N, err error) {
	r, simple, err := ev.request(e, where, qualitative)
	switch {
	case err != nil:
		return n, err
	case ev.options.Fair && r.Aim != graph.Chain && ev.Leaks(ev.solver()):
		return n, syntax.Errorf(e.Pos, "fairness has no meaning in a model that loses probability")
	case !simple:
		return ev.automaton(r, e.Args[0])
	case ev.options.Fair && r.Aim != graph.Chain:
		return ev.fair(r)
	case !r.delayed:
		return ev.measure(r)
	}
	// The first state lasts for a while, so the path fails unless it is safe.
	r.Focus = ev.And(where, r.Safe)
	failing := ev.constant(truth(r.Complement), ev.Diff(where, r.Safe))
	if qualitative && !r.Complement {
		failing = ev.Constant(0, ev.None())
	}
	if ev.IsEmpty(r.Focus) {
		return failing, nil
	} else if n, err = ev.measure(r); err != nil {
		return n, err
	}
	return ev.Join(n, failing), nil
}

func (ev *evaluation[S, N]) newRequest(focus S) *request[S, N] {
	r := &request[S, N]{system: ev.Space, ceiling: 1}
	r.Focus, r.Safe, r.Goal, r.High, r.Continuous = focus, ev.All(), ev.None(), math.Inf(1), ev.source.Model.Kind == model.CTMC
	return r
}

// request reads an operator. If it is not simple, its path formula is still to be read.
func (ev *evaluation[S, N]) request(e *model.Expr, where S, qualitative bool) (r *request[S, N], simple bool, err error) {
	r = ev.newRequest(where)
	r.operator, r.Qualitative = e, qualitative
	r.Aim = [...]graph.Aim{model.Minimum: graph.Min, model.Maximum: graph.Max}[e.Query.Optimum]
	switch e.Op {
	case model.OpSteady:
		r.Kind, simple = quantity.LongRun, true
		r.Counted, err = ev.holds(e.Args[0], ev.All())
	case model.OpProb:
		simple, err = ev.posePath(r, e.Args[0])
	default:
		simple, err = ev.poseReward(r, e.Args[0], e.Query.Rewards)
	}
	return r, simple, err
}

// posePath fills a request in for a path formula with one temporal operator. It reports false for any other.
func (ev *evaluation[S, N]) posePath(r *request[S, N], path *model.Expr) (simple bool, err error) {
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
		r.Low, r.High, r.delayed = bound.Low, bound.High, r.Continuous && bound.Low == 0 && bound.OpenLow
	}
	if complement != negated {
		r.negate()
	}
	if isUntil {
		if r.Safe, err = ev.holds(safe, ev.All()); err != nil {
			return true, err
		}
	}
	r.Goal, err = ev.holds(goal, ev.All())
	return true, err
}

// poseReward fills a request in for an R operator. It reports false for a path formula other than F.
func (ev *evaluation[S, N]) poseReward(r *request[S, N], objective *model.Expr, structure *model.Rewards) (simple bool, err error) {
	r.Rewards, r.ceiling = structure, math.Inf(1)
	switch objective.Op {
	case model.OpInstant:
		r.Instant, r.Low, r.High = true, objective.Bound.High, objective.Bound.High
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
		r.Goal, err = ev.holds(objective.Args[0], ev.All())
	}
	return true, err
}
