package check

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/model"
)

const (
	// maxUnits is the greatest reward bound, in units. Every count below it may be a copy of the model.
	maxUnits = 1 << 30
	// maxDenominator and amountTolerance say which fraction a floating-point reward stands for.
	maxDenominator  = 1e7
	amountTolerance = 1e-15
)

// rewardScale measures rewards in their greatest common divisor, so that adding them up is exact:
// three rewards of 0.1 meet the bound 0.3.
type rewardScale struct {
	units  map[float64]int64 // by amount
	window window
}

// newRewardScale measures some amounts, given the fraction that each stands for.
func newRewardScale(amounts []float64, bound *model.Bound, fraction func(float64) *big.Rat) (*rewardScale, error) {
	limit := bound.High
	if math.IsInf(limit, 1) {
		limit = bound.Low
	}
	slices.Sort(amounts)
	amounts = slices.Compact(amounts)
	fractions := map[float64]*big.Rat{}
	numerator, denominator := new(big.Int), big.NewInt(1)
	unit := big.NewRat(1, 1)
	for _, amount := range amounts {
		// An amount that overshoots the bound by itself need not be measured.
		if amount == 0 || amount > 2*limit {
			continue
		}
		f := fraction(amount)
		fractions[amount] = f
		numerator.GCD(nil, nil, numerator, f.Num())
		denominator.Mul(denominator, new(big.Int).Quo(f.Denom(), new(big.Int).GCD(nil, nil, denominator, f.Denom())))
		if size, _ := unit.SetFrac(numerator, denominator).Float64(); limit/size > maxUnits {
			return nil, fmt.Errorf("the reward bound is more than %d times the greatest common divisor of the rewards", maxUnits)
		}
	}
	if len(fractions) == 0 && limit > 0 {
		unit.SetFloat64(limit)
	}

	// A total meets the bound if its rounding does, since the bound is itself a rounded number.
	total := func(units int64) float64 {
		x, _ := new(big.Rat).Mul(unit, big.NewRat(units, 1)).Float64()
		return x
	}
	first := func(from float64, passes func(total float64) bool) int64 {
		units := max(int64(from/total(1))-2, 0)
		for !passes(total(units)) {
			units++
		}
		return units
	}
	s := &rewardScale{units: map[float64]int64{}, window: window{high: unlimited}}
	s.window.low = first(bound.Low, func(x float64) bool { return x >= bound.Low })
	if !math.IsInf(bound.High, 1) {
		s.window.high = first(bound.High, func(x float64) bool { return x > bound.High }) - 1
	}
	for _, amount := range amounts {
		if f := fractions[amount]; f != nil {
			s.units[amount] = new(big.Rat).Quo(f, unit).Num().Int64()
		} else if amount > 0 {
			s.units[amount] = s.window.top()
		}
	}
	return s, nil
}

// fractionOf returns the simplest decimal or fraction that a positive number is, but for a few roundings.
func fractionOf(x float64) *big.Rat {
	if x == math.Floor(x) && x < 1<<53 {
		return new(big.Rat).SetFloat64(x)
	}
	if decimal, _ := new(big.Rat).SetString(fmt.Sprintf("%.11e", x)); near(decimal, x) {
		return decimal
	}
	// The convergents of the continued fraction.
	p, q, previousP, previousQ := 1.0, 0.0, 0.0, 1.0
	for rest := x; q <= maxDenominator && p < 1<<53; rest = 1 / (rest - math.Floor(rest)) {
		if q > 0 && near(big.NewRat(int64(p), int64(q)), x) {
			return big.NewRat(int64(p), int64(q))
		}
		p, q, previousP, previousQ = math.Floor(rest)*p+previousP, math.Floor(rest)*q+previousQ, p, q
	}
	return new(big.Rat).SetFloat64(x)
}

func near(r *big.Rat, x float64) bool {
	y, _ := r.Float64()
	return math.Abs(y-x) <= amountTolerance*x
}
