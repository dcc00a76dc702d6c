package check

import (
	"fmt"
	"math/big"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
)

// maxUnits is the greatest reward bound, in units. Every count below it may be a copy of the model.
const maxUnits = 1 << 30

// rewardScale measures rewards in their greatest common divisor, so that adding them up is exact:
// three rewards of 0.1 meet the bound 0.3.
type rewardScale struct {
	unit   *big.Rat
	limit  real.Number // an amount above it overshoots the bound by itself, and need not be measured
	window window
}

func newRewardScale(amounts []*big.Rat, bound *model.Bound) (*rewardScale, error) {
	s := &rewardScale{unit: new(big.Rat), limit: bound.Most, window: window{high: unlimited}}
	if !s.limit.IsFinite() {
		s.limit = bound.Least
	}
	for _, amount := range amounts {
		if amount.Sign() == 0 || s.overshoots(amount) {
			continue
		}
		if s.unit = commonDivisor(s.unit, amount); s.limit.Quo(real.FromRat(s.unit)).Float() > maxUnits {
			return nil, fmt.Errorf("the reward bound is more than %d times the greatest common divisor of the rewards", maxUnits)
		}
	}
	if s.unit.Sign() == 0 { // any unit above the limit will do
		s.unit, _ = s.limit.Floor().Add(real.Int(1)).Rat()
	}

	// The greatest count that is below a bound or, unless strictly, at it.
	below := func(bound real.Number, strictly bool) (int64, error) {
		ratio := bound.Quo(real.FromRat(s.unit))
		order, err := ratio.Cmp(ratio.Floor())
		if order == 0 && strictly {
			return int64(ratio.Floor().Float()) - 1, err
		}
		return int64(ratio.Floor().Float()), err
	}
	short, err := below(bound.Least, !bound.OpenLow)
	if s.window.low = short + 1; err == nil && bound.Most.IsFinite() {
		s.window.high, err = below(bound.Most, bound.OpenHigh)
	}
	return s, err
}

// commonDivisor returns the greatest fraction of which two others are whole multiples.
func commonDivisor(a, b *big.Rat) *big.Rat {
	denominator := new(big.Int).GCD(nil, nil, a.Denom(), b.Denom())
	denominator.Quo(a.Denom(), denominator).Mul(denominator, b.Denom())
	return new(big.Rat).SetFrac(new(big.Int).GCD(nil, nil, a.Num(), b.Num()), denominator)
}

func (s *rewardScale) overshoots(amount *big.Rat) bool {
	order, _ := real.FromRat(amount).Cmp(s.limit) // one that cannot be told from the limit is measured
	return order > 0
}

// units returns what one of the amounts adds to the count.
func (s *rewardScale) units(amount *big.Rat) int64 {
	if s.overshoots(amount) {
		return s.window.top()
	}
	return new(big.Rat).Quo(amount, s.unit).Num().Int64()
}
