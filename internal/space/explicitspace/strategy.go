package explicitspace

import (
	"errors"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/strategy"
	"github.com/refract-mc/refract/sparse"
)

// Strategy returns an optimal strategy for a request about a system of this package, with the MDP
// whose rows it picks. That is the space itself, or else the product with its states in PRISM's order.
func Strategy(s *space.Solver, sys space.System[sparse.Bits, Function], r *request) (*strategy.Strategy, *explicit.Model, error) {
	x, isProduct := sys.(*system)
	if !isProduct {
		x = sys.(*Space).system
	}
	if x.completed(s) != x {
		return nil, nil, errors.New("a strategy cannot be exported where probabilities do not sum to 1")
	}
	p, err := x.pose(r)
	if err != nil {
		return nil, nil, err
	}
	m := x.Model
	if isProduct {
		valued := *m
		valued.States = x.valuations()
		order := valued.States.Order()
		p.Query = space.Convert[sparse.Bits](p.Query, func(set sparse.Bits) sparse.Bits { return explicit.Renumber(set, order) })
		m, p.earnings = valued.Renumbered(order), p.earnings.Pick(m.RowsOfAll(order))
	}
	defer s.Log.Phase("strategy")()
	optimal, err := strategy.Optimal(s.NewRun(), strategy.Problem{
		Query: p.Query, Matrix: m.ForSolving(), Rewards: p.earnings.Floats, Final: p.final.Floats, MaxBytes: s.MaxMemory / 4,
	})
	return optimal, m, err
}
