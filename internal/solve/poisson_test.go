package solve

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
)

// trueWeights returns what clock.Weights should, for each step up to some count.
func trueWeights(rate float64, time *big.Float, cumulative bool, count int) (weights, rests []*big.Float) {
	mean := mul(wide(rate), time)
	weights = []*big.Float{exp(wide(0).Neg(mean))}
	if weights[0].Sign() == 0 { // flushed
		weights[0] = quo(wide(1), matrix{{exp(quo(mean, wide(1<<20)))}}.power(1 << 20)[0][0])
	}
	for k := 1; k <= count; k++ {
		weights = append(weights, quo(mul(weights[k-1], mean), wide(float64(k))))
	}
	tails := func(x []*big.Float) []*big.Float {
		sums := tabulate(len(x), func(int) *big.Float { return wide(0) })
		for k := len(x) - 2; k >= 0; k-- {
			sums[k] = add(sums[k+1], x[k+1])
		}
		return sums
	}
	if rests = tails(weights); cumulative {
		weights = tabulate(len(rests), func(k int) *big.Float { return quo(rests[k], wide(rate)) })
		rests = tails(weights)
	}
	return weights, rests
}

func TestClockHoldsItsRounding(t *testing.T) {
	for _, c := range []struct{ rate, time, timeError float64 }{
		{1, 0, 0}, {3, 0.1, 0}, {1, 1, 0}, {0.7, 50, 0}, {1e6, 1.6e-3, 0}, {1.02, 1e4, 0}, {1e-9, 1e-9, 0},
		{1e-200, 1e-150, 0}, {1e-200, 1.2345e-121, 0}, {1e-250, 3e251, 0}, {1e250, 3e-249, 0}, // the mean underflows, or the weights of a reward might
		{5000, 0.1, 1e-9}, {1, 0.01, 1e-9}, {1, 3000, 1e-8},
	} {
		for _, cumulative := range []bool{false, true} {
			for _, side := range []float64{-1, 1} {
				clock := newClock(c.rate, c.time, cumulative)
				time := mul(wide(c.time), add(wide(1), wide(side*(c.timeError+ValueError))))
				weights, rests := trueWeights(c.rate, time, cumulative, int(clock.Steps())+200)
				for k := 0.0; k <= clock.Steps()+1; k += 1 + float64(int(clock.Steps())/1000) {
					weight, rest := clock.Weights(k)
					accuracy := Accuracy{Rel: clock.Rounding(k, c.timeError), Abs: clock.Underflow(1, 0)}
					requireWithin(t, weights[int(k)], weight, accuracy, c, cumulative, k)
					requireWithin(t, rests[int(k)], rest, accuracy, c, cumulative, k)
				}
				require.Less(t, clock.Rounding(clock.Steps(), 0), 1e-10)
			}
		}
	}
}

func TestClockBeyondTheRangeOfDoubles(t *testing.T) {
	weight, rest := newClock(1e10, 1e305, false).Weights(1e6)
	require.Equal(t, []float64{0, 1}, []float64{weight, rest})
	weight, rest = newClock(1e10, 1e305, true).Weights(1e6)
	require.Equal(t, []float64{1e-10, 1e305}, []float64{weight, rest})
}
