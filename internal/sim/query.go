package sim

import (
	"fmt"
	"math"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/syntax"
)

// query follows a path from its start as far as needed, and returns its value: 0 or 1 for P.
type query func() (float64, error)

// predicate tells whether a state formula holds in the current state.
type predicate func() (bool, error)

// queryCompiler makes queries that run on one walk.
type queryCompiler struct {
	*walk
	model    *model.Model
	maxSteps int64
}

func (c queryCompiler) compile(e *model.Expr) (q query, err error) {
	defer syntax.Catch(&err)
	if e.Op == model.OpProb {
		return c.probability(e.Args[0]), nil
	}
	return c.reward(e.Args[0], e.Query.Rewards), nil
}

func (c queryCompiler) predicate(e *model.Expr) predicate {
	evaluator := func(deadlock bool) func(model.State) (float64, error) {
		return c.Evaluator(model.Rewriter(func(e *model.Expr) *model.Expr {
			switch {
			case e.Plain:
				return e
			case e.Op == model.OpInit:
				return c.model.Init
			case e.Op == model.OpDeadlock:
				return model.NewBool(deadlock, e.Pos)
			case e.Op > model.OpIf:
				panic(syntax.Errorf(e.Pos, "simulation cannot check nested operators or LTL formulas"))
			}
			return nil
		})(e))
	}
	live, dead, w := evaluator(false), evaluator(true), c.walk
	return func() (bool, error) {
		evaluate := live
		if w.Total() == 0 {
			evaluate = dead
		}
		value, err := evaluate(w.State())
		return value != 0, err
	}
}

func (c queryCompiler) probability(path *model.Expr) query {
	switch {
	case path.Type == model.Bool:
		return c.now(c.predicate(path))
	case path.Op == model.OpNot:
		return negate(c.probability(path.Args[0]))
	case path.Op == model.OpNext:
		return c.next(c.predicate(path.Args[0]))
	}
	left, right, bound, negated, ok := path.AsUntil()
	switch {
	case !ok:
		panic(syntax.Errorf(path.Pos, "simulation cannot check LTL formulas"))
	case bound == nil:
		bound = &model.Bound{High: math.Inf(1)}
	case bound.Rewards != nil:
		panic(syntax.Errorf(path.Pos, "simulation cannot check reward bounds"))
	}
	q := c.until(c.predicate(left), c.predicate(right), bound)
	if negated {
		return negate(q)
	}
	return q
}

func negate(q query) query {
	return func() (float64, error) {
		value, err := q()
		return 1 - value, err
	}
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func (queryCompiler) now(formula predicate) query {
	return func() (float64, error) {
		holds, err := formula()
		return indicator(holds), err
	}
}

func (c queryCompiler) next(formula predicate) query {
	then := c.now(formula)
	return func() (float64, error) {
		if c.Total() > 0 {
			if err := c.step(c.departure()); err != nil {
				return 0, err
			}
		}
		return then()
	}
}

func (c queryCompiler) step(time float64) error {
	c.Choose(c.random)
	return c.advance(time)
}

// checkLength fails if the path is too long for a formula that has no bound to end it.
func (c *queryCompiler) checkLength(bound float64) error {
	if c.steps < c.maxSteps || !math.IsInf(bound, 1) {
		return nil
	}
	return fmt.Errorf("a path is still undecided after %d steps; allow more with -simpathlen, or bound the property", c.steps)
}

func (c queryCompiler) until(left, right predicate, bound *model.Bound) query {
	low, high := bound.Low, bound.High
	// A path is at time 0 for sure, and at any other one instant of dense time with probability 0.
	atOnce := !bound.OpenLow && bound.Least == real.Number{}
	return func() (float64, error) {
		for {
			goal, err := right()
			if err != nil || goal && c.time >= low && (atOnce || c.steps > 0) {
				return 1, err
			}
			if allowed, err := left(); err != nil || !allowed {
				return 0, err
			}
			if c.Absorbing() {
				return indicator(goal), nil
			}
			departure := c.departure()
			if goal && departure > low || departure > high {
				return indicator(goal), nil
			}
			if err := c.checkLength(high); err != nil {
				return 0, err
			}
			if err := c.step(departure); err != nil {
				return 0, err
			}
		}
	}
}

func (c queryCompiler) reward(objective *model.Expr, rewards *model.Rewards) query {
	switch {
	case objective.Op == model.OpInstant:
		return c.instant(rewards, objective.Bound.High)
	case objective.Op == model.OpCumulative:
		return c.accumulate(rewards, nil, objective.Bound.High)
	case objective.Op == model.OpTotal:
		return c.accumulate(rewards, nil, math.Inf(1))
	case objective.Op == model.OpFinally && objective.Bound == nil:
		return c.accumulate(rewards, c.predicate(objective.Args[0]), math.Inf(1))
	}
	panic(syntax.Errorf(objective.Pos, "simulation can check only the rewards F, C, C<=t and I=t"))
}

func (c queryCompiler) instant(rewards *model.Rewards, instant float64) query {
	return func() (float64, error) {
		for !c.Absorbing() {
			departure := c.departure()
			if departure > instant {
				break
			}
			if err := c.step(departure); err != nil {
				return 0, err
			}
		}
		return c.StateReward(rewards, c.State())
	}
}

// accumulate sums the reward until the goal, which may be nil, or the time limit.
func (c queryCompiler) accumulate(rewards *model.Rewards, goal predicate, limit float64) query {
	return func() (float64, error) {
		for total := 0.0; ; {
			if goal != nil {
				if reached, err := goal(); reached || err != nil {
					return total, err
				}
				if c.Absorbing() {
					return math.Inf(1), nil
				}
			}
			rate, err := c.StateReward(rewards, c.State())
			if err != nil {
				return 0, err
			}
			if c.Absorbing() {
				loops, err := c.transitionRewardRate(rewards)
				if rate += loops; rate > 0 {
					total += rate * (limit - c.time)
				}
				return total, err
			}
			departure := c.departure()
			if total += rate * (min(departure, limit) - c.time); departure > limit {
				return total, nil
			}
			if err := c.checkLength(limit); err != nil {
				return 0, err
			}
			earned, err := c.TransitionReward(rewards, c.State(), c.Choose(c.random).Event.Action)
			if err != nil {
				return 0, err
			}
			total += earned
			if err := c.advance(departure); err != nil {
				return 0, err
			}
		}
	}
}

// transitionRewardRate returns what the transitions of the current state earn, on average, in a unit of time.
func (c queryCompiler) transitionRewardRate(rewards *model.Rewards) (rate float64, err error) {
	for event, weight := range c.Enabled() {
		earned, err := c.TransitionReward(rewards, c.State(), event.Action)
		if err != nil {
			return 0, err
		}
		if !c.continuous {
			weight /= c.Total()
		}
		rate += weight * earned
	}
	return rate, nil
}
