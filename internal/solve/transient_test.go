package solve

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// evolution is a chain with a question about it. The first state is the focus.
type evolution struct {
	name            string
	weights         [][]float64
	rewards, x      []float64 // one of them is nil
	continuous      bool
	time, timeError float64
}

func (e evolution) filled() (rewards, x []float64) {
	rewards, x = make([]float64, len(e.weights)), make([]float64, len(e.weights))
	copy(rewards, e.rewards)
	copy(x, e.x)
	return rewards, x
}

// truth returns the values at a time, which is off to one side by as much as it may be.
func (e evolution) truth(time, side float64) []*big.Float {
	rewards, x := e.filled()
	if !e.continuous {
		side = 0
	}
	return trueEvolution(e.weights, rewards, x, e.continuous, mul(wide(time), add(wide(1), wide(side*(e.timeError+ValueError)))))
}

// probabilities returns the matrix of one step, and the rate of uniformisation, which exceeds every state's by a margin.
func (e evolution) probabilities(margin float64) (chain Dense, rate float64) {
	totals := tabulate(len(e.weights), func(s int) float64 { return new(Floats).Sum(e.weights[s]) })
	if e.continuous {
		rate = margin * slices.Max(totals)
	}
	chain = NewDense(len(totals))
	for s, entries := range e.weights {
		for t, weight := range entries {
			chain[s][t] = weight / totals[s]
			if e.continuous {
				chain[s][t] = weight / rate
			}
		}
		if e.continuous {
			chain[s][s] += 1 - totals[s]/rate
		}
	}
	return chain, rate
}

// denseStepper errs to one side in every step, by most of what its Rounding allows.
type denseStepper struct {
	Arrays
	chain      Dense
	rewards    []float64
	rate, side float64
}

const stepperRounding = 64 * Ulp

func (s *denseStepper) Step(dst, x []float64) {
	for i, value := range s.chain.step(s.rewards, x) {
		if dst[i] = value; s.chain[i][i] < 1 {
			dst[i] *= 1 + s.side*48*Ulp
		}
	}
}

func (s *denseStepper) Accumulate(sum []float64, weight float64, x []float64) {
	s.Zip(sum, func(sum, x float64) float64 { return sum + weight*x }, sum, x)
}

func (*denseStepper) AtFocus(x []float64) float64 { return x[0] }
func (s *denseStepper) Rate() float64             { return s.rate }
func (*denseStepper) Rounding() float64           { return stepperRounding }

type denseJob = Evolution[struct{}, []float64]

func (e evolution) transient(run *Run, side float64, job denseJob) ([]float64, Accuracy, error) {
	rewards, x := e.filled()
	s := &denseStepper{rewards: rewards, side: side}
	s.chain, s.rate = e.probabilities(RateMargin)
	job.X, job.Time, job.TimeError = x, e.time, e.timeError
	if e.rewards != nil {
		job.Rewards = &rewards
	}
	if e.continuous && e.rewards != nil {
		x, s.rewards = rewards, make([]float64, len(x))
	}
	accuracy, err := Transient(run, s, job, x)
	return job.X, accuracy, err
}

// line returns states that each lead to the next with one weight, and stay with another. The last one stays.
func line(n int, on, stay float64) [][]float64 {
	return tabulate(n, func(s int) []float64 {
		weights := make([]float64, n)
		if weights[s] = stay; s < n-1 {
			weights[s+1] = on
		}
		return weights
	})
}

func last(n int) []float64 { return append(make([]float64, n-1), 1) }

var flipping = [][]float64{{0, 3}, {1, 0}}

// hardEvolutions can all be taken step by step, or end early.
var hardEvolutions = []evolution{
	{name: "a rare end", weights: line(9, 1e-30, 1), x: last(9), time: 50},
	{name: "underflow on the way", weights: line(5, 1e-79, 1), x: last(5), time: 2000},
	{name: "decay to nothing", weights: line(2, 0.4, 0.6), x: []float64{1, 0}, time: 1e12},
	{name: "a change too slow to see", weights: [][]float64{{1, 1e-11, 0}, {0, 1, 0}, {0, 0, 1}}, x: []float64{0.5, 1, 0}, time: 1e5},
	{name: "a period", weights: flipping, x: []float64{1, 0}, time: 1001},
	{name: "mixing", weights: [][]float64{{1, 3}, {2, 1}}, x: []float64{1, 0.2}, time: 1e15},
	{name: "a steady income", weights: [][]float64{{1, 3}, {2, 1}}, rewards: []float64{1, 0.1}, time: 1e15},
	{name: "a subnormal income", weights: [][]float64{{1, 3}, {2, 1}}, rewards: []float64{3e-318, 1e-318}, time: 1e5},
	{name: "an income that ends", weights: line(3, 0.1, 0.9), rewards: []float64{1, 2, 0}, time: 1e6},

	{name: "the tail of a Poisson variable", weights: line(13, 0.01, 0), x: last(13), continuous: true, time: 1},
	{name: "survival", weights: line(2, 1, 0), x: []float64{1, 0}, continuous: true, time: 600},
	{name: "no survival", weights: line(2, 1, 0), x: []float64{1, 0}, continuous: true, time: 1e12},
	{name: "a stiff chain", weights: [][]float64{{0, 100, 0}, {50, 0, 1e-9}, {0, 0, 0}}, x: last(3), continuous: true, time: 100},
	{name: "equilibrium", weights: flipping, x: []float64{1, 0}, continuous: true, time: 1e30},
	{name: "no time", weights: flipping, x: []float64{1, 0}, continuous: true},
	{name: "a long income", weights: flipping, rewards: []float64{1, 0}, continuous: true, time: 1e12},
	{name: "a short income", weights: line(3, 2, 0), rewards: []float64{0, 1, 0}, continuous: true, time: 1e-100},
	{name: "steps so rare that their mean underflows", weights: line(2, 1e-200, 0), rewards: []float64{1, 0}, continuous: true, time: 1e-150},
	{name: "steps so rare that their mean is subnormal", weights: line(2, 1e-200, 0), rewards: []float64{1, 0}, continuous: true, time: 1.2345e-121},
	{name: "a large reward for a subnormal time", weights: line(3, 1e5, 0), rewards: []float64{0, 1e200, 0}, continuous: true, time: 1e-162},
	{name: "a small reward for a long time", weights: [][]float64{{0, 3e-30}, {1e-30, 0}}, rewards: []float64{1e-320, 0}, continuous: true, time: 1e30},
	{name: "an uncertain time of survival", weights: line(2, 5000, 0), x: []float64{1, 0}, continuous: true, time: 0.1, timeError: 1e-10},
	{name: "an uncertain time for many steps", weights: line(13, 1, 0), x: last(13), continuous: true, time: 1e-3, timeError: 1e-9},
}

func randomEvolution(seed uint64) evolution {
	random := rand.New(rand.NewPCG(seed, 0))
	rows := randomRows(random, 2+random.IntN(3), 1, []float64{1, 4, 40}[random.IntN(3)], false)
	e := evolution{name: fmt.Sprint("seed ", seed), continuous: seed%2 == 0, time: []float64{1, 17, 300, 5000}[random.IntN(4)]}
	e.weights = tabulate(len(rows), func(s int) []float64 { return rows[s].to })
	if e.x = tabulate(len(rows), func(s int) float64 { return rows[s].reward }); seed%4 < 2 {
		e.rewards, e.x = e.x, nil
	}
	return e
}

func evolutions() []evolution {
	return append(tabulate(40, func(seed int) evolution { return randomEvolution(uint64(seed)) }), hardEvolutions...)
}

func TestTransientHoldsItsAccuracy(t *testing.T) {
	for _, e := range evolutions() {
		for _, side := range []float64{-1, 1} {
			truth := e.truth(e.time, side)
			for _, epsilon := range []float64{1e-1, 1e-6} {
				x, accuracy, err := e.transient(newRun(epsilon), side, denseJob{})
				require.NoError(t, err, e.name)
				require.LessOrEqual(t, accuracy.Rel, epsilon, e.name)
				for s := range x {
					requireWithin(t, truth[s], x[s], accuracy, e.name, s)
				}
			}
		}
	}
}

func TestSeriesHoldsItsAccuracyAtEachTime(t *testing.T) {
	for _, e := range evolutions() {
		series := &Series{Times: []float64{math.Floor(e.time / 40), e.time, min(e.time, 3)}, Values: make([]float64, 3)}
		_, accuracy, err := e.transient(newRun(1e-6), 1, denseJob{Series: series})
		require.NoError(t, err, e.name)
		for i, time := range series.Times {
			requireWithin(t, e.truth(time, 1)[0], series.Values[i], accuracy, e.name, time)
		}
	}
}

func TestTransientEndsNearItsLimit(t *testing.T) {
	for _, continuous := range []bool{false, true} {
		e := evolution{weights: [][]float64{{10, 1, 3}, {0, 1, 0}, {0, 0, 1}}, x: []float64{0, 1, 0}, continuous: continuous, time: 1e15}
		// The limit is as wrong as it says, and lies where the steps are when they first look at it.
		limit := func() ([]float64, Accuracy, error) {
			return []float64{0.25 * (1 - 1e-7), 1, 0}, Accuracy{Rel: 1.001e-7}, nil
		}
		run := newRun(1e-6)
		x, accuracy, err := e.transient(run, 0, denseJob{Limit: limit})
		require.NoError(t, err)
		require.Less(t, run.Sweeps, 200)
		requireWithin(t, wide(0.25), x[0], accuracy)
	}
}

func TestTransientGivesUpWhereRoundingAddsUp(t *testing.T) {
	_, accuracy, err := evolution{weights: flipping, x: []float64{1, 0}, time: 1e12}.transient(newRun(1e-11), 1, denseJob{})
	require.ErrorIs(t, err, ErrStalled)
	require.Equal(t, Unproved, accuracy)
}

func TestATinyResultOfLargeRewardsHasATinyBound(t *testing.T) {
	e := evolution{weights: line(4, 1e-150, 0), rewards: []float64{0, 0, 0, 1e9}, continuous: true, time: 20}
	x, accuracy, err := e.transient(newRun(1e-6), 0, denseJob{})
	require.NoError(t, err)
	requireWithin(t, e.truth(e.time, 0)[0], x[0], accuracy)
	require.Less(t, accuracy.Abs, 1e-305)
}

func TestTransientReportsOverflow(t *testing.T) {
	_, _, err := evolution{weights: flipping, rewards: []float64{1e308, 1}, time: 10}.transient(newRun(1e-6), 0, denseJob{})
	require.ErrorIs(t, err, ErrRange)
}

func TestSquareHoldsItsAccuracy(t *testing.T) {
	long := []evolution{
		{name: "10^12 steps", weights: [][]float64{{1, 1e-12, 0}, {1e-3, 1, 3e-4}, {0, 0, 1}}, x: last(3), time: 1e12},
		{name: "survival for 10^11 steps", weights: line(2, 5e-9, 1), x: []float64{1, 0}, time: 1e11},
		{name: "a stiff income", weights: [][]float64{{0, 1e6, 0}, {5e5, 0, 1e-4}, {0, 0, 0}}, rewards: []float64{1, 0.1, 0}, continuous: true, time: 1e3},
	}
	for _, e := range append(evolutions(), long...) {
		chain, rate := e.probabilities(2)
		if !Squarable(float64(len(chain)), max(rate, 1)*e.time) {
			continue
		}
		rewards, x := e.filled()
		x, accuracy, err := Square(newRun(1e-6), chain, Rounding(1, 0), rewards, x, rate, e.time, e.timeError)
		require.NoError(t, err, e.name)
		if e.time < 1e12 && e.timeError == 0 {
			require.Less(t, accuracy.Rel, 1e-6, e.name)
		}
		for _, side := range []float64{-1, 1} {
			for s, truth := range e.truth(e.time, side) {
				requireWithin(t, truth, x[s], accuracy, e.name, s)
			}
		}
	}
}

// The end of a line takes 12 steps, each of which has been made likelier.
func TestSquareCountsTheErrorOfItsEntries(t *testing.T) {
	const rounding = 1e-10
	for _, continuous := range []bool{false, true} {
		e := evolution{weights: line(13, 1e-7, 1), x: last(13), continuous: continuous, time: 1e5}
		chain, rate := e.probabilities(2)
		for s := range 12 {
			more := chain[s][s+1] * 0.9 * rounding
			chain[s][s], chain[s][s+1] = chain[s][s]-more, chain[s][s+1]+more
		}
		rewards, x := e.filled()
		x, accuracy, err := Square(newRun(1e-6), chain, rounding, rewards, x, rate, e.time, 0)
		require.NoError(t, err)
		requireWithin(t, e.truth(e.time, 0)[0], x[0], accuracy)
	}
}
