package check

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/strategy"
	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/sparse"
)

// objective is an operator as a query about the States. It has no matrix and no rewards yet.
type objective struct {
	quantity.Query[sparse.Bits, sparse.Bits]
	operator *model.Expr
}

// objective reads the P, R or S operator that a property is, or that its filter applies to.
func (c *Checker) objective(ctx context.Context, p *model.Property, purpose string) (objective, error) {
	return prove(ctx, c, p, func(ev *evaluation, e *model.Expr) (o objective, err error) {
		for e.Op == model.OpFilter {
			e = e.Args[0]
		}
		if e.Op != model.OpProb && e.Op != model.OpReward && e.Op != model.OpSteady {
			return o, syntax.Errorf(e.Pos, "only a P, R or S operator has a %s", purpose)
		}
		if err := ev.relateLike(c); err != nil {
			return o, err
		}
		r, simple, err := ev.request(e, ev.sys.Reach, false)
		if ev.printed = nil; err != nil {
			return o, err
		} else if !simple {
			return o, syntax.Errorf(e.Pos, "the %s of an LTL formula or a reward bound belongs to a product with the model, and cannot be exported", purpose)
		}
		if e.Op == model.OpSteady {
			r.Goal = r.rewards
		}
		o.operator, o.Safe, o.Goal = e, ev.listing.bits(r.Safe), ev.listing.bits(r.Goal)
		o.Kind, o.Aim, o.Low, o.High, o.Complement = r.Kind, r.Aim, r.Low, r.High, r.Complement
		return o, nil
	})
}

// Target returns those of the States that a property is about reaching.
func (c *Checker) Target(ctx context.Context, p *model.Property) (sparse.Bits, error) {
	o, err := c.objective(ctx, p, "target")
	if err == nil && o.operator.Op != model.OpProb && o.Kind != quantity.Reach {
		err = syntax.Errorf(o.operator.Pos, "only a path formula has a target")
	}
	return o.Goal, err
}

// Strategy returns an optimal strategy for a property of an MDP, over the states and rows of Explicit.
// For a threshold it is the one that comes nearest to breaking it.
func (c *Checker) Strategy(ctx context.Context, p *model.Property) (*strategy.Strategy, error) {
	if kind := c.sys.Model.Kind; !kind.Nondeterministic() {
		return nil, fmt.Errorf("a %s has no strategies", kind)
	}
	o, err := c.objective(ctx, p, "strategy")
	if err != nil {
		return nil, err
	}
	if c.options.Fair && math.IsInf(o.High, 1) {
		return nil, errors.New("a fair strategy needs memory or chance, and cannot be exported")
	}
	m, err := c.Explicit(ctx)
	if err != nil {
		return nil, err
	}
	problem := strategy.Problem{Query: o.Query, Matrix: m.Matrix(), MaxBytes: c.options.MaxMemory / 4}
	if o.operator.Op != model.OpProb {
		byState, byRow, err := c.earnings(ctx, o)
		if err != nil {
			return nil, err
		}
		problem.Final = byState
		if o.Kind != quantity.Until {
			for s, reward := range byState {
				for r := m.Choices[s]; r < m.Choices[s+1]; r++ {
					byRow[r] += reward
				}
			}
			problem.Final, problem.Rewards = nil, byRow
		}
	}
	defer c.options.Log.Phase("strategy")()
	return strategy.Optimal((&evaluation{Checker: c, ctx: ctx, epsilon: c.options.Epsilon}).newRun(), problem)
}

// earnings returns new vectors of what an R or S operator counts in each state and in each row of Explicit.
func (c *Checker) earnings(ctx context.Context, o objective) (byState, byRow []float64, err error) {
	m := c.listing.rows
	byState, byRow = make([]float64, m.Len()), make([]float64, len(m.Actions))
	if o.operator.Op == model.OpSteady {
		for s := range o.Goal.All() {
			byState[s] = 1
		}
		return byState, byRow, nil
	}
	structure := o.operator.Query.Rewards
	var rewards explicit.Rewards
	if i := slices.Index(c.sys.Model.Rewards, structure); i >= 0 {
		rewards, err = c.ExplicitRewards(ctx, i)
	} else {
		rewards, err = m.Evaluate(ctx, c.sys.Model, structure)
	}
	copy(byState, m.Numbers.Floats(rewards.States))
	copy(byRow, m.Numbers.Floats(rewards.Rows))
	return byState, byRow, err
}
