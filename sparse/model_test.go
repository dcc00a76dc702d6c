package sparse_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/sparse"
)

// A gambler with one of three coins wins each round with probability 0.6.
func ExampleModel() {
	model, err := sparse.NewModel(sparse.DTMC, &sparse.Matrix{
		Rows:    []uint32{0, 1, 3, 5, 6},
		Cols:    []uint32{0, 0, 2, 1, 3, 3},
		Weights: []float64{1, 0.4, 0.6, 0.4, 0.6, 1},
	})
	if err != nil {
		log.Fatal(err)
	}
	rich := sparse.NewBits(4)
	rich.Add(3)
	wins, err := model.Probability(context.Background(), nil, rich, math.Inf(1))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f %t\n", wins.X[1], wins.Relative <= 1e-6)
	// Output: 0.473684 true
}

func only(state uint32) sparse.Bits {
	b := sparse.NewBits(2)
	b.Add(state)
	return b
}

func TestModelsMeetClosedForms(t *testing.T) {
	ctx, never := t.Context(), math.Inf(1)
	holds := func(want ...float64) func(sparse.Values, error) {
		return func(got sparse.Values, err error) {
			t.Helper()
			require.NoError(t, err)
			require.Len(t, got.X, len(want))
			for s, x := range got.X {
				require.True(t, x == want[s] || math.Abs(x-want[s]) <= (got.Relative+1e-15)*x+got.Absolute, "%v, but want %v", got, want)
			}
		}
	}
	// It fails at rate 2, and is repaired at rate 6.
	repair, err := sparse.NewModel(sparse.CTMC, &sparse.Matrix{Rows: []uint32{0, 1, 2}, Cols: []uint32{1, 0}, Weights: []float64{2, 6}})
	require.NoError(t, err)
	holds(-math.Expm1(-1), 1)(repair.Probability(ctx, nil, only(1), 0.5))
	holds(0, 1)(repair.Probability(ctx, nil, only(1), 0))
	holds(0.5, 0)(repair.RewardUntil(ctx, []float64{1, 1}, only(1)))
	holds(0.75, 0.75)(repair.LongRun(ctx, []float64{1, 0}))
	holds(2.25-math.Expm1(-24)/32, 2.25+3*math.Expm1(-24)/32)(repair.RewardWithin(ctx, []float64{1, 0}, 3))
	holds(never, never)(repair.RewardWithin(ctx, []float64{1, 0}, never))

	// These times are too long for squaring, but the values come to rest.
	for _, time := range []float64{1e12, 1e15, 1e19} {
		holds(1, 1)(repair.Probability(ctx, nil, only(1), time))
		holds(0.75*time+1.0/32, 0.75*time-3.0/32)(repair.RewardWithin(ctx, []float64{1, 0}, time))
	}
	_, err = repair.RewardWithin(ctx, []float64{1e150, 0}, 1e200)
	require.ErrorIs(t, err, sparse.ErrUnproved, "the value is finite, but no float64")

	// State 0 may wait for ever, or toss a coin to get to state 1.
	waiting, err := sparse.NewModel(sparse.MDP, &sparse.Matrix{
		Choices: []uint32{0, 2, 3}, Rows: []uint32{0, 1, 3, 4}, Cols: []uint32{0, 0, 1, 1}, Weights: []float64{1, 0.5, 0.5, 1},
	})
	require.NoError(t, err)
	holds(0.875, 1)(waiting.Probability(ctx, nil, only(1), 3))
	holds(never, 0)(waiting.RewardUntil(ctx, []float64{1, 1, 0}, only(1)))
	waiting.Minimise = true
	holds(0, 1)(waiting.Probability(ctx, nil, only(1), never))
	holds(2, 0)(waiting.RewardUntil(ctx, []float64{0, 1, 0}, only(1)))

	for _, failure := range []func() (sparse.Values, error){
		func() (sparse.Values, error) { return waiting.Probability(ctx, nil, only(1), 0.5) },
		func() (sparse.Values, error) { return waiting.Probability(ctx, nil, only(5), 1) },
		func() (sparse.Values, error) { return repair.Probability(ctx, nil, only(1), math.NaN()) },
		func() (sparse.Values, error) { return repair.LongRun(ctx, []float64{1}) },
		func() (sparse.Values, error) { return repair.LongRun(ctx, []float64{1, -1}) },
	} {
		_, err := failure()
		require.Error(t, err)
	}
}

func TestMalformedMatricesAreRefused(t *testing.T) {
	for cause, m := range map[string]sparse.Matrix{
		"Rows":       {},
		"strictly":   {Rows: []uint32{0, 1, 1}, Cols: []uint32{0}, Weights: []float64{1}},
		"no state 1": {Rows: []uint32{0, 1}, Cols: []uint32{1}, Weights: []float64{1}},
		"one weight": {Rows: []uint32{0, 1}, Cols: []uint32{0}, Codes: []uint16{1}, Weights: []float64{1}},
		"between":    {Rows: []uint32{0, 1}, Cols: []uint32{0}, Weights: []float64{math.NaN()}},
		"Choices":    {Choices: []uint32{0, 1}, Rows: []uint32{0, 1}, Cols: []uint32{0}, Weights: []float64{1}},
	} {
		_, err := sparse.NewModel(sparse.DTMC, &m)
		require.ErrorContains(t, err, cause)
	}
}
