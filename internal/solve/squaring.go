package solve

import (
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/kernel"
)

// Dense is a small chain as a full matrix, whose rows are probabilities.
type Dense [][]float64

// NewDense returns a matrix of zeros.
func NewDense(n int) Dense {
	d := make(Dense, n)
	for i := range d {
		d[i] = make([]float64, n)
	}
	return d
}

// times returns the product d * other.
func (d Dense) times(other Dense) Dense {
	product := NewDense(len(d))
	kernel.For(len(d), 32, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for j, p := range d[i] {
				if p != 0 {
					kernel.Axpy(product[i], p, other[j])
				}
			}
		}
	})
	return product
}

// step returns earned + d*x.
func (d Dense) step(earned, x []float64) []float64 {
	next := make([]float64, len(x))
	for i, row := range d {
		next[i] = earned[i] + kernel.Dot(row, x)
	}
	return next
}

func (d Dense) normalise() {
	for _, row := range d {
		kernel.Scale(row, 1/new(Floats).Sum(row), row)
	}
}

// drift bounds the relative change in a result if each probability of a chain has a relative error,
// and its rows still sum to 1. The logarithm of a path's likelihood ratio is then nearly a martingale,
// so by Azuma's inequality it grows with the root of the steps, but for paths too unlikely for a float64.
func drift(err, steps float64) float64 {
	return math.Expm1(err*min(steps, 39*math.Sqrt(steps)) + steps*err*err)
}

// maxSquaredSteps is where squaring rounds by more than any useful error, so that only an early end can help.
const maxSquaredSteps = 1e20

// Squarable reports whether a chain is small enough for Square. Stepping may
// end early, so a larger chain is squared only where stepping might never end.
func Squarable(states, steps float64) bool {
	return steps <= maxSquaredSteps && (states <= 200 || states <= 1500 && steps > 500*states)
}

// Square returns the expected value of x after some time, plus the rewards until then, by repeated
// squaring. Its cost grows with the logarithm of the time, which suits stiff chains. The chain is
// uniformised at the given rate or, if that is 0, discrete. Its entries have the relative error rounding,
// and timeError is as in Evolution.
func Square(run *Run, chain Dense, rounding float64, rewards, x []float64, rate, time, timeError float64) ([]float64, Accuracy, error) {
	n := len(chain)
	steps := time
	accuracy := Accuracy{Rel: drift(rounding, steps)}
	greatest, earning := new(Arrays).Max(math.Max, x, rewards), slices.Max(rewards) > 0
	if rate > 0 {
		_, doublings := math.Frexp(rate * time)
		steps = math.Ldexp(1, max(doublings, 0))
		var err float64
		chain, rewards, err = chain.exponential(rewards, rate, time/steps)
		accuracy.Rel = drift(rounding, 2*steps+1000) + drift(err, steps) + newClock(rate, time, false).timing(math.Inf(1), timeError)
	}
	// Each of a row's products may underflow, in each term of the exponential and in each power.
	accuracy.Abs = max(Tiny, (steps+200)*float64(8*n*n)*quantum*max(1, greatest))
	if earning {
		accuracy.Abs *= max(1, time)
	}

	for each := float64(2*n+8) * Ulp; steps > 0; {
		if err := run.interrupted(); err != nil {
			return x, Unproved, err
		}
		if math.Mod(steps, 2) == 1 {
			x = chain.step(rewards, x)
		}
		if steps = math.Floor(steps / 2); steps > 0 {
			rewards, chain = chain.step(rewards, rewards), chain.times(chain)
			chain.normalise()
		}
		accuracy = accuracy.Then(Accuracy{Rel: drift(each, steps) + 2*each})
	}
	return x, accuracy, nil
}

// exponential returns the probabilities and the rewards for a time in which a uniformised
// chain expects at most one step, with their relative error.
func (d Dense) exponential(rewards []float64, rate, time float64) (sum Dense, earned []float64, err float64) {
	n := len(d)
	sum, earned = NewDense(n), make([]float64, n)
	power, none := NewDense(n), make([]float64, n)
	terms := 0
	for i, row := range d {
		power[i][i] = 1
		count := 0
		for _, p := range row {
			if p != 0 {
				count++
			}
		}
		terms = max(terms, count)
	}
	steps, spans := newClock(rate, time, false), newClock(rate, time, true)
	for k := 0.0; ; k++ {
		mass, above := steps.Weights(k)
		span, _ := spans.Weights(k)
		for i := range sum {
			kernel.Axpy(sum[i], mass, power[i])
		}
		kernel.Axpy(earned, span, rewards)
		if above == 0 {
			sum.normalise()
			return sum, earned, 2 * (k + 1) * float64(terms+4) * Ulp
		}
		power, rewards = d.times(power), d.step(none, rewards)
	}
}
