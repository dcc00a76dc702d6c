package check

import (
	"cmp"
	"fmt"
	"math"

	"github.com/refract-mc/refract/internal/exact"
	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/space/explicitspace"
	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/sparse"
)

// timed reports whether an operator has a bound on continuous time, so that its value is seldom rational.
func (c *common) timed(operator *model.Expr) bool {
	path := operator.Args[0]
	for path.Op == model.OpNot {
		path = path.Args[0]
	}
	b := path.Bound
	return c.source.Model.Kind == model.CTMC && b != nil && b.Rewards == nil && b.High > 0 && (b.Low > 0 || !math.IsInf(b.High, 1))
}

func errTimed(operator *model.Expr) error { return syntax.Errorf(operator.Pos, "%v", exact.ErrTimed) }

// measureExactly returns the values of an operator from a space of its own, which has
// fractions for weights and only the states that those values depend on.
func (ev *evaluation[S, N]) measureExactly(e *model.Expr, where S) (n N, err error) {
	var values explicitspace.Function
	x, err := ev.withTwin(e, where, func(_ *explicitspace.Space, twin *exactTwin, focus sparse.Bits) (err error) {
		values, err = twin.pose(e, focus, false)
		return err
	})
	if err != nil {
		return n, err
	}
	return ev.Tabulate(where, func(state model.State) float64 { return x.At(values, state) }), nil
}

// alike reports whether some states are known to have one value of an operator that is timed, and so cannot be measured exactly.
func (ev *evaluation[S, N]) alike(e *model.Expr, states S) (alike bool, err error) {
	if e.Op != model.OpProb && e.Op != model.OpReward || !ev.timed(e) {
		return false, nil
	}
	_, err = ev.withTwin(e, states, func(x *explicitspace.Space, twin *exactTwin, focus sparse.Bits) error {
		r, simple, err := twin.request(e, focus, false)
		if err == nil && simple {
			alike, err = x.Alike(twin.solver(), &r.Request)
		}
		return err
	})
	return alike, err
}

type exactTwin = evaluation[sparse.Bits, explicitspace.Function]

// withTwin runs work on the exact space for an operator in some states, which are its focus there.
func (ev *evaluation[S, N]) withTwin(e *model.Expr, where S, work func(*explicitspace.Space, *exactTwin, sparse.Bits) error) (x *explicitspace.Space, err error) {
	part, err := ev.partFor(e, where)
	if err != nil {
		return nil, err
	}
	x, err = ev.source.Exactly(ev.ctx, part)
	if err != nil {
		return nil, err
	}
	twin := newEvaluation[sparse.Bits, explicitspace.Function](ev.common, ev.progress, x)
	// The state formulas within it are known already, or are better evaluated here.
	for pending := e.Args; len(pending) > 0; pending = pending[1:] {
		if formula := pending[0]; formula.Type == model.Path {
			pending = append(pending[:len(pending):len(pending)], formula.Args...)
		} else if !formula.Plain {
			set, err := ev.holds(formula, ev.All())
			if err != nil {
				return nil, err
			}
			twin.known[formula] = truths[sparse.Bits]{x.All(), ev.mirror(x, set)}
		}
	}
	abort := x.Try(ev.ctx, 0, func() { err = work(x, twin, ev.mirror(x, where)) })
	return x, cmp.Or(abort, err)
}

// mirror returns the states of a listed space that are in a set.
func (ev *evaluation[S, N]) mirror(x *explicitspace.Space, set S) sparse.Bits {
	return x.Support(x.Tabulate(x.All(), func(state model.State) float64 { return truth(ev.Has(set, state)).Float }))
}

// partFor returns a part of the model that holds all that an operator's values in some states depend on.
func (ev *evaluation[S, N]) partFor(e *model.Expr, where S) (part explicit.Part, err error) {
	count := space.Approximate(ev.Count(where))
	if size := (plan.Size{States: count, Rows: count, Entries: count}); size.ExploredBytes(1, 0)*plan.FractionBytes > plan.UnaskedExactBytes {
		return part, fmt.Errorf("%w for %.0f states", exact.ErrTooCostly, count)
	}
	part.From = ev.List(where)
	r, simple, err := ev.request(e, where, false)
	if err != nil || !simple {
		return part, err
	}
	if r.Kind == quantity.Until && !r.Instant || r.Kind == quantity.Reach {
		moving := r.Safe
		if r.Low == 0 {
			moving = ev.Diff(moving, r.Goal)
		}
		if r.Kind == quantity.Until && r.Low == 0 {
			moving = ev.And(moving, ev.Backward(r.Goal, r.Safe))
		}
		part.Stop = func(state model.State) bool { return !ev.Has(moving, state) }
	}
	if !r.Continuous && r.High < math.MaxInt32 {
		part.Depth = max(int(r.High), 1)
	}
	return part, nil
}

// compareWithLimit settles, where it can, the doubtful verdicts on a threshold for an operator with an upper time bound.
// Its value lies strictly to one side of that without the bound, since some paths take longer, and that one is rational.
func (ev *evaluation[S, N]) compareWithLimit(e *model.Expr, verdicts N, where S) (N, error) {
	doubtful := ev.having(verdicts, where, func(v Value) bool { return v.doubt != nil })
	path := e.Args[0]
	limitless := model.NewExpr(model.OpTotal, model.Path, path.Pos)
	safe, goal, bound, falls, isUntil := path.AsUntil()
	if isUntil {
		if limitless = model.NewExpr(model.OpUntil, model.Path, path.Pos, safe, goal); falls {
			limitless = model.NewExpr(model.OpNot, model.Path, path.Pos, limitless)
		}
	}
	if ev.IsEmpty(doubtful) || isUntil && math.IsInf(bound.High, 1) || !isUntil && path.Op != model.OpCumulative {
		return verdicts, nil
	}
	limits, err := ev.measureExactly(e.WithArgs(limitless), doubtful)
	if err != nil {
		return verdicts, err
	}
	beyond, above := model.OpLe, e.Query.Relation == model.OpGe || e.Query.Relation == model.OpGt
	if falls {
		beyond = model.OpGe
	}
	threshold := exactly(e.Query.Threshold.Real, real.MaxBits)
	settled := ev.having(limits, doubtful, func(limit Value) bool {
		verdict, _ := compute(beyond, model.Bool, limit, threshold) // a comparison has no fault
		return verdict.Low == 1
	})
	return ev.Join(ev.restrict(verdicts, ev.Diff(where, settled)), ev.constant(truth(above == falls), settled)), nil
}
