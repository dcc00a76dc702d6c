package explicitspace

import (
	"errors"
	"fmt"
	"slices"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/quantity"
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
	if x.restsOnSuspects(&p.Query, p.earnings.Floats, p.final.Floats) {
		return nil, nil, fmt.Errorf("the strategy rests on a probability or reward below %.2g, and strategies are found in floating point, even under -exact", model.SuspectWeight)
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

// restsOnSuspects reports whether a suspect number has a part in a value that the graph does not decide.
// The earnings are by row and the final rewards by state; either may be nil.
func (x *system) restsOnSuspects(q *quantity.Query[sparse.Bits, sparse.Bits], earnings, final []float64) bool {
	m, open := x.Model, x.all
	switch {
	case q.Unbounded():
		open = quantity.Classify(x.graph, q).Unknown
	case q.Kind == quantity.Until && q.Low == 0:
		open = x.Diff(q.Safe, q.Goal)
	}
	for s := range open.All() {
		if first, end := m.RowsOf(s); earnings != nil && slices.ContainsFunc(earnings[first:end], model.Suspect) {
			return true
		}
		for entry, end := m.Entries(s); entry < end; entry++ {
			if model.Suspect(m.Weight(entry)) {
				return true
			}
		}
	}
	return slices.ContainsFunc(final, model.Suspect)
}
