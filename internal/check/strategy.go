package check

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/strategy"
	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/sparse"
)

// Strategy is an optimal strategy, with the MDP whose rows it picks: Explicit or, where the
// property needs memory other than a count of steps, its product with that memory.
type Strategy struct {
	*strategy.Strategy
	Model   *explicit.Model
	Initial sparse.Bits
	Product bool
}

// objective is an operator as a query about numbered states.
type objective struct {
	strategy.Problem // has no matrix and no rewards yet, unless there is a product
	operator         *model.Expr
	initial          sparse.Bits
	product          *explicit.Model // nil if the states are the States
}

// objective reads the P, R or S operator that a property is, or that its filter applies to.
func (c *Checker) objective(ctx context.Context, p *model.Property, purpose string, products bool) (objective, error) {
	return prove(ctx, c, p, func(ev *evaluation, e *model.Expr) (o objective, err error) {
		defer func() { ev.printed = nil }()
		for e.Op == model.OpFilter {
			e = e.Args[0]
		}
		if o.operator = e; e.Op != model.OpProb && e.Op != model.OpReward && e.Op != model.OpSteady {
			return o, syntax.Errorf(e.Pos, "only a P, R or S operator has a %s", purpose)
		}
		if err := ev.relateLike(c); err != nil {
			return o, err
		}
		r, simple, err := ev.request(e, ev.sys.Init, false)
		switch {
		case err != nil:
		case simple:
			if e.Op == model.OpSteady {
				r.Goal = r.rewards
			}
			o.pose(r, ev.listing.bits)
		case products:
			r.capture = func(r *request) error { return ev.listProduct(&o, r) }
			_, err = ev.automaton(r, e.Args[0])
		default:
			err = syntax.Errorf(e.Pos, "the %s of an LTL formula or a reward bound lies in a product with the model, and cannot be exported", purpose)
		}
		return o, err
	})
}

func (o *objective) pose(r *request, bits func(dd.DD) sparse.Bits) {
	o.Safe, o.Goal, o.initial = bits(r.Safe), bits(r.Goal), bits(r.focus)
	o.Kind, o.Aim, o.Low, o.High, o.Complement = r.Kind, r.Aim, r.Low, r.High, r.Complement
}

// listProduct completes an objective from a request about a product.
func (ev *evaluation) listProduct(o *objective, r *request) error {
	states := approximate(r.sys.Count(r.sys.Reach))
	if size := sizeOf(r.sys, states, states); !ev.fits(size, Sparse) || size.entries*listedPerEntry > float64(ev.options.MaxMemory) {
		return fmt.Errorf("the strategy does not fit in memory: it has %.0f states", states)
	}
	index, err := offset.NewIndex(r.sys, r.sys.Reach)
	if err != nil {
		return err
	}
	if o.Matrix, err = index.Extract(ev.ctx, r.sys, r.sys.Reach); err != nil {
		return err
	}
	b := sparseBridge{sparse.New(o.Matrix, false), index}
	if o.pose(r, b.Set); !r.rewards.IsNil() {
		o.Rewards, _ = b.Rewards(r.rewards, r.moveRewards)
	}
	o.product = explicit.FromMatrix(r.sys, o.Matrix)
	return nil
}

// Target returns those of the States that a property is about reaching.
func (c *Checker) Target(ctx context.Context, p *model.Property) (sparse.Bits, error) {
	o, err := c.objective(ctx, p, "target", false)
	if err == nil && o.operator.Op != model.OpProb && o.Kind != quantity.Reach {
		err = syntax.Errorf(o.operator.Pos, "only a path formula has a target")
	}
	return o.Goal, err
}

// Strategy returns an optimal strategy for a property of an MDP.
// For a threshold it is the one that comes nearest to breaking it.
func (c *Checker) Strategy(ctx context.Context, p *model.Property) (*Strategy, error) {
	if kind := c.sys.Model.Kind; !kind.Nondeterministic() {
		return nil, fmt.Errorf("a %s has no strategies", kind)
	}
	o, err := c.objective(ctx, p, "strategy", true)
	if err != nil {
		return nil, err
	}
	if c.options.Fair && math.IsInf(o.High, 1) {
		return nil, errors.New("a fair strategy needs memory or chance, and cannot be exported")
	}
	s := &Strategy{Model: o.product, Initial: o.initial, Product: o.product != nil}
	if !s.Product {
		if s.Model, err = c.complete(ctx, &o); err != nil {
			return nil, err
		}
	}
	defer c.options.Log.Phase("strategy")()
	o.MaxBytes = c.options.MaxMemory / 4
	s.Strategy, err = strategy.Optimal((&evaluation{Checker: c, ctx: ctx, epsilon: c.options.Epsilon}).newRun(), o.Problem)
	return s, err
}

// complete gives an objective about the States its matrix and its rewards.
func (c *Checker) complete(ctx context.Context, o *objective) (*explicit.Model, error) {
	m, err := c.Explicit(ctx)
	if err != nil {
		return nil, err
	}
	if o.Matrix = m.Matrix(); o.operator.Op == model.OpProb {
		return m, nil
	}
	byState, byRow, err := c.earnings(ctx, o)
	if o.Kind == quantity.Until {
		o.Final = byState
		return m, err
	}
	for s, reward := range byState {
		for r := m.Choices[s]; r < m.Choices[s+1]; r++ {
			byRow[r] += reward
		}
	}
	o.Rewards = byRow
	return m, err
}

// earnings returns new vectors of what an R or S operator counts in each state and in each row of Explicit.
func (c *Checker) earnings(ctx context.Context, o *objective) (byState, byRow []float64, err error) {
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
