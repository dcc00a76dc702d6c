package check

import (
	"cmp"
	"errors"
	"math"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/space/explicitspace"
	"github.com/refract-mc/refract/sparse"
)

// conditioning evaluates an operator over F goal || F condition that is no quotient of probabilities. It needs listed states.
type conditioning struct {
	*evaluation[sparse.Bits, explicitspace.Function]
	listed          *explicitspace.Space
	query           *model.Query
	goal, condition sparse.Bits
}

// givenOnListed returns a conditional reward in a chain, or a conditional probability in an MDP.
func (ev *evaluation[S, N]) givenOnListed(e *model.Expr, where S) (n N, err error) {
	goal, err := ev.holds(e.Args[0].Args[0], ev.All())
	if err != nil {
		return n, err
	}
	condition, err := ev.holds(e.Args[1].Args[0], ev.All())
	if err != nil {
		return n, err
	}
	x, listed := any(ev.Space).(*explicitspace.Space)
	switch {
	case ev.exact:
		x, err = ev.source.Exactly(ev.ctx, explicit.Part{})
	case !listed:
		x, _, err = ev.source.Whole(ev.ctx, ev.options.MaxMemory, nil, nil)
	}
	if err != nil {
		return n, err
	}
	var values explicitspace.Function
	work := func() {
		c := conditioning{newEvaluation(ev.common, ev.progress, x), x, e.Query, ev.mirror(x, goal), ev.mirror(x, condition)}
		if e.Query.Rewards != nil {
			values, err = c.reward(ev.mirror(x, where))
		} else {
			values, err = c.probability(ev.mirror(x, where))
		}
	}
	var abort error
	if listed && !ev.exact { // its attempt is under way
		work()
	} else {
		abort = x.Try(ev.ctx, 0, work)
	}
	if abort != nil || err != nil {
		return n, cmp.Or(abort, err)
	}
	return ev.Tabulate(where, func(state model.State) float64 { return x.At(values, state) }), nil
}

// avoiding returns the states in which some strategy never visits a set.
func (c *conditioning) avoiding(set sparse.Bits) (sparse.Bits, error) {
	r := c.newRequest(c.All())
	r.Goal, r.Aim, r.Qualitative = set, graph.Min, true
	positive, err := c.measure(r)
	if err != nil {
		return nil, err
	}
	return c.Diff(c.All(), c.Support(positive)), nil
}

// probability follows Baier, Klein, Klüppelholz and Märcker (TACAS 2014): if the paths that miss the condition
// start afresh, the greatest conditional probability is a plain one. The least is one minus the greatest of missing the goal.
// Each state is a start of its own, and so has a product of its own.
func (c *conditioning) probability(where sparse.Bits) (n explicitspace.Function, err error) {
	restarts, err := c.avoiding(c.condition)
	if err != nil {
		return n, err
	}
	missing, err := c.avoiding(c.goal)
	if err != nil {
		return n, err
	}
	n = c.Constant(0, c.None())
	for state := range where.All() {
		start := c.None()
		start.Add(state)
		p, err := c.listed.Restarting(c.solver(), start, c.goal, c.condition, restarts)
		if err != nil {
			return n, err
		}
		r := c.newRequest(start)
		r.Aim, r.Safe, r.Goal = graph.Max, p.All(), p.And(p.Visited[0], p.Visited[1])
		if c.query.Optimum == model.Minimum {
			r.Complement, r.Goal = true, p.And(p.Lift(missing), p.Diff(p.Visited[1], p.Visited[0]))
		}
		value, err := c.measureProduct(p.Product(), r)
		if err != nil {
			return n, err
		}
		n = c.Join(n, value)
	}
	return n, nil
}

// reward divides the reward that the paths within the condition expect by their probability.
func (c *conditioning) reward(where sparse.Bits) (n explicitspace.Function, err error) {
	defer func(epsilon float64) { c.epsilon = epsilon }(c.epsilon)
	c.epsilon /= 3 // the chances count twice, as weights and as divisors
	r := c.newRequest(c.Forward(where, c.All()))
	r.Goal = c.condition
	chances, err := c.measure(r)
	if err != nil {
		return n, c.attribute(err, nil)
	}
	tooSmall := &UnprovedError{High: math.Inf(1), Cause: errTooWide}
	relative := 0.0 // the true chances are within this share of those that are used
	for _, id := range c.Values(chances) {
		if v := c.table.at(id); v.High > 0 && !c.listed.Exact() {
			if v.Low < model.SuspectWeight {
				return n, tooSmall
			}
			relative = max(relative, (v.High-v.Float)/v.Float, (v.Float-v.Low)/v.Float)
		}
	}
	ids := c.Flatten(chances)
	p, rounding, err := c.listed.Weighted(c.solver(), where, c.goal, c.condition, c.query.Rewards, func(state uint32) explicit.Number {
		v := c.table.at(ids[state])
		if c.listed.Exact() && v.High > 0 {
			x, _, _ := v.number()
			fraction, _ := x.Rat()
			return explicit.Exactly(cmp.Or(v.Exact, fraction))
		}
		return explicit.Number{Float: v.Float}
	})
	if errors.Is(err, explicitspace.ErrUnderflow) {
		return n, tooSmall
	} else if err != nil {
		return n, err
	}

	hopeless := p.Diff(p.Lift(c.Diff(c.All(), c.Backward(c.condition, c.All()))), p.Visited[1])
	r = c.newRequest(where)
	r.Kind, r.Rewards, r.ceiling, r.Safe, r.Goal = quantity.Reach, c.query.Rewards, math.Inf(1), p.All(), p.Or(p.Visited[0], hopeless)
	if n, err = c.measureProduct(p.Product(), r); err != nil {
		return n, c.attribute(err, nil)
	}
	if !c.listed.Exact() { // the value is linear in the rewards, so it has their relative error
		margin := (relative+rounding)*(1+2*rounding) + relative*rounding + 4*solve.Ulp
		n = c.Map(n, where, func(id float64) float64 {
			v := c.table.at(id)
			if !v.isPoint() {
				v.Low, v.High = v.Low*max(1-margin, 0), v.High*(1+margin)
			}
			return c.table.add(v)
		})
	}
	return c.apply(model.OpDiv, model.Double, n, c.restrict(chances, where))
}
