package check

import (
	"math"
	"math/big"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/syntax"
)

// quantileSearch looks for the least bound, in units, under which a probability passes a threshold. The probability
// grows with the bound, towards that without one. Each probe is a proved comparison, so the result is exact.
type quantileSearch[S, N any] struct {
	*evaluation[S, N]
	passes  *model.Expr // P>p or P>=p, without the bound
	rewards *model.Rewards
	unit    *big.Rat
	// horizon is the most that a path without a cycle can collect, in units.
	horizon float64
	// greatest asks for the last bound that does not pass, instead of the first that does.
	greatest bool
	found    N
}

// quantile returns the least bound under which P>p or P>=p holds, or the greatest under which P<p or P<=p does.
func (ev *evaluation[S, N]) quantile(e *model.Expr, where S) (n N, err error) {
	if ev.options.Fair && ev.source.Model.Kind.Nondeterministic() {
		return n, syntax.Errorf(e.Pos, "quantiles are not supported under fairness")
	}
	s, err := ev.newQuantileSearch(e)
	if err != nil {
		return n, err
	}
	query := s.passes.Query
	possible, err := ev.holds(s.passes, where)
	if err != nil {
		return n, err
	}
	surely, err := ev.holds(compared(s.passes, model.OpGt, query.Threshold), possible)
	if err != nil {
		return n, err
	}
	never, pending := ev.Diff(where, possible), possible
	for low, high := int64(-1), int64(0); !ev.IsEmpty(pending); low, high = high, max(2*high, 1) {
		if high > maxUnits {
			return n, syntax.Errorf(e.Pos, "the quantile is more than %d steps, or multiples of the rewards' greatest common divisor", maxUnits)
		}
		passed, err := s.probe(high, pending)
		if err == nil {
			err = s.bisect(low, high, passed)
		}
		if err != nil {
			return n, err
		}
		pending = ev.Diff(pending, passed)

		// Where the threshold is the limit itself, only optimal choices can meet it, and they do so within the horizon or never.
		// For a minimum the other choices have to meet it too, and may take any time. At 1 there are no others.
		if tied := ev.Diff(pending, surely); float64(high) >= s.horizon && !ev.IsEmpty(tied) {
			if query.Optimum == model.Minimum && !isOne(*query.Threshold) {
				return n, syntax.Errorf(e.Pos, "the threshold is the least probability without a bound, and it is not known whether any bound meets it")
			}
			never, pending = ev.Or(never, tied), ev.And(pending, surely)
		}
	}
	return ev.Join(s.found, ev.constant(point(math.Inf(1)), never)), nil
}

func (ev *evaluation[S, N]) newQuantileSearch(e *model.Expr) (*quantileSearch[S, N], error) {
	s := &quantileSearch[S, N]{evaluation: ev, passes: e.Args[0], rewards: e.Bound.Rewards, unit: big.NewRat(1, 1), found: ev.Constant(0, ev.None())}
	switch query := s.passes.Query; query.Relation {
	case model.OpLt:
		s.passes, s.greatest = compared(s.passes, model.OpGe, query.Threshold), true
	case model.OpLe:
		s.passes, s.greatest = compared(s.passes, model.OpGt, query.Threshold), true
	}
	s.horizon = space.Approximate(ev.Count(ev.All()))
	if s.rewards == nil {
		return s, nil
	}
	states, moves, err := ev.Amounts(ev.solver(), s.rewards)
	if err != nil {
		return nil, err
	}
	unit, most := new(big.Rat), new(big.Rat)
	for _, amount := range append(states, moves...) {
		if unit = commonDivisor(unit, amount); amount.Cmp(most) > 0 {
			most = amount
		}
	}
	if unit.Sign() > 0 {
		s.unit = unit
	}
	units, _ := new(big.Rat).Quo(most, s.unit).Float64()
	s.horizon *= 2 * units // a step earns for its state and for its move
	return s, nil
}

func (s *quantileSearch[S, N]) amount(units int64) *big.Rat {
	return new(big.Rat).Mul(s.unit, big.NewRat(units, 1))
}

// probe returns those of some states that pass under a bound.
func (s *quantileSearch[S, N]) probe(units int64, where S) (S, error) {
	path, most := *s.passes.Args[0], real.FromRat(s.amount(units))
	path.Bound = &model.Bound{Rewards: s.rewards, High: most.Float(), Most: most}
	return s.holds(s.passes.WithArgs(&path), where)
}

// bisect finds the values of some states that pass under the bound high, and not under low.
func (s *quantileSearch[S, N]) bisect(low, high int64, where S) error {
	switch {
	case s.IsEmpty(where):
		return nil
	case high-low > 1:
		middle := (low + high) / 2
		passed, err := s.probe(middle, where)
		if err != nil {
			return err
		}
		if err := s.bisect(low, middle, passed); err != nil {
			return err
		}
		return s.bisect(middle, high, s.Diff(where, passed))
	case s.greatest && low < 0:
		return syntax.Errorf(s.passes.Pos, "no bound, not even 0, keeps the probability below the threshold in state %s", s.source.Model.Format(s.First(where)))
	case s.greatest:
		high = low
	}
	s.found = s.Join(s.found, s.constant(rational(s.amount(high)), where))
	return nil
}
