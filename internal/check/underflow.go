package check

import (
	"math"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/space"
)

// underflowError bounds the absolute error of an outcome that comes from weights and rewards which have been raised to
// model.LeastWeight. The true model and the computed one can be coupled until a path takes such a transition. So the error
// is at most their expected number, times the most that is at stake. It is infinite where that is not known.
func (ev *evaluation[S, N]) underflowError(asked *space.Request[S], r *request[S, N], o *space.Outcome[S, N]) (float64, error) {
	x := r.system
	suspects := x.Or(o.TinyWeights, o.TinyRewards)
	if x.IsEmpty(suspects) {
		return 0, nil
	}
	// Only the states of unknown value that the focus reaches can matter.
	everywhere := *asked
	everywhere.Focus, everywhere.Series, everywhere.Qualitative = x.All(), nil, true
	var undecided S // the states in which a path may wait for ever longer
	if math.IsInf(asked.High, 1) {
		limitless := everywhere
		limitless.Low = 0
		classes, err := x.Measure(ev.solver(), &limitless)
		if err != nil {
			return math.Inf(1), err
		}
		undecided = classes.Unknown
	}
	within := x.All()
	if asked.Unbounded() {
		within = undecided
	}
	reached, perVisit := x.Forward(o.Unknown, within), ev.underflowPerVisit()*max(o.Lift, 1)
	switch weights := !x.IsEmpty(x.And(reached, o.TinyWeights)); {
	case x.IsEmpty(x.And(reached, suspects)):
		return 0, nil
	case asked.Kind == quantity.LongRun && !weights:
		return perVisit, nil
	case asked.Kind == quantity.LongRun, weights && ev.source.Model.Kind == model.CTMC && !asked.Continuous:
		return math.Inf(1), nil
	}

	visits, stake := asked.High+1, 1.0
	var err error
	if math.IsInf(visits, 1) {
		waiting := space.Request[S]{Focus: reached, Counted: suspects}
		if asked.Low == 0 {
			waiting.Focus = o.Unknown
		}
		waiting.Kind, waiting.Safe, waiting.Goal, waiting.High, waiting.Continuous = quantity.Reach, x.All(), x.Diff(x.All(), undecided), visits, asked.Continuous
		if asked.Aim != graph.Chain {
			waiting.Aim = graph.Max
		}
		visits, err = ev.supremum(x, &waiting)
		visits += asked.Low
	}
	if err == nil && asked.Rewards != nil {
		everywhere.Focus, everywhere.Qualitative = reached, false
		stake, err = ev.rewardAtStake(x, &everywhere)
	}
	// The factor allows for what is at stake in the true model being greater, by the error itself.
	if chance := perVisit * visits; err == nil && chance < 0.5 {
		return 2 * chance * stake, nil
	}
	return math.Inf(1), err
}

// underflowPerVisit bounds the absolute error of all weights of a state together.
func (c *common) underflowPerVisit() float64 {
	return 2 * model.LeastWeight * c.source.Model.MostBranches()
}

// rewardAtStake bounds what a path can gain or lose by one transition, given a request about all states that matter.
func (ev *evaluation[S, N]) rewardAtStake(x space.System[S, N], r *space.Request[S]) (float64, error) {
	states, moves, err := ev.Amounts(ev.solver(), r.Rewards)
	if err != nil {
		return math.Inf(1), nil //nolint:nilerr // an amount that is no fraction only leaves the bound unknown
	}
	stake := 1.0
	for _, amount := range append(states, moves...) {
		approximate, _ := amount.Float64()
		stake = max(stake, approximate)
	}
	if r.Instant {
		return stake, nil
	}
	value, err := ev.supremum(x, r)
	return stake + value, err
}

// supremum bounds the values of a request for a reward from above, roughly.
func (ev *evaluation[S, N]) supremum(x space.System[S, N], r *space.Request[S]) (float64, error) {
	solver := ev.solver()
	solver.Within = 0.1
	o, err := x.Measure(solver, r)
	if err != nil || !x.IsEmpty(o.Infinite) {
		return math.Inf(1), err
	}
	values := append([]float64{0}, x.Values(o.Values)...)
	return estimate(values[len(values)-1], o.Accuracy, math.Inf(1)).High, nil
}
