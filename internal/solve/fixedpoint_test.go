package solve

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/graph"
)

// requireSolvedOrStalled reports whether a fixed point is proved. Either way, what is said must hold.
func requireSolvedOrStalled(t *testing.T, run *Run, op Operator[[]float64], dense *denseOperator, about any) bool {
	t.Helper()
	x := dense.states()
	accuracy, err := FixedPoint(run, op, x, dense.rhs())
	if err != nil {
		require.ErrorIs(t, err, ErrStalled, about)
		require.Equal(t, Unproved, accuracy, about)
		return false
	}
	require.LessOrEqual(t, accuracy.Rel, run.Epsilon*(1+1e-12), about)
	for s, truth := range dense.optimum(trueValues) {
		requireWithin(t, widened(truth), x[s], accuracy, about)
	}
	return true
}

func TestFixedPointHoldsItsAccuracy(t *testing.T) {
	solved := 0
	for seed := range uint64(240) {
		op, run := randomOperator(seed, true), newRun([]float64{1e-1, 1e-6, 1e-6, 1e-12}[seed%4])
		run.Patience, run.Method, run.Omega = 2000, []Method{Auto, Jacobi}[seed/12%2], []float64{0, 0.8}[seed/24%2]
		if requireSolvedOrStalled(t, run, op, op, seed) {
			solved++
		}
	}
	require.Greater(t, solved, 150)
}

// erring is an operator whose every guess is off by some relative error.
type erring struct {
	*denseOperator
	by     float64
	random *rand.Rand
}

func (e erring) Guess(run *Run, x, rhs, scale []float64, tolerance float64) error {
	err := Iterate(run, e.denseOperator, x, rhs, scale, tolerance)
	for s := range x {
		x[s] *= 1 + e.by*(e.random.Float64()-0.3)
	}
	return err
}

func TestFixedPointDoesNotTrustAGuess(t *testing.T) {
	outcomes := map[bool]int{}
	for seed := range uint64(90) {
		op, run := randomOperator(seed, true), newRun(1e-6)
		run.Patience = 1000
		guesser := erring{op, []float64{1e-9, 3e-7, 3e-6, 1e-2}[seed%4], rand.New(rand.NewPCG(seed, 1))}
		outcomes[requireSolvedOrStalled(t, run, guesser, op, seed)]++
	}
	require.Greater(t, outcomes[true], 10)
	require.Greater(t, outcomes[false], 10)
}

// cycle returns two states that lead to each other, but for a leak.
func cycle(weight, leak, reward float64) *denseOperator {
	return newOperator(graph.Chain, []row{{to: []float64{0, weight}, exit: leak, reward: reward, time: 1}, {to: []float64{weight, 0}, reward: reward, time: 1}})
}

// A sweep changes little long before the values are right.
func TestFixedPointIsNotFooledBySlowConvergence(t *testing.T) {
	for _, leak := range []float64{1e-3, 1e-7, 1e-10, 1e-13, 1e-18} {
		for _, method := range []Method{Auto, Jacobi} {
			op, run := cycle(1, leak, leak/3), newRun(1e-6)
			run.Patience, run.Method = 100_000, method
			solved := requireSolvedOrStalled(t, run, op, op, leak)
			require.True(t, solved || leak < 1e-3)
		}
	}
}

// scaling is an operator that guesses the solution of a cycle at once, however stiff that is.
type scaling struct{ *denseOperator }

func (s scaling) Guess(_ *Run, x, rhs, _ []float64, _ float64) error {
	x[0] = (rhs[0] + rhs[1]) / (s.rows[0].exit * s.scales[0])
	x[1] = x[0] + rhs[1]
	return nil
}

// The reward of one visit has a few bits, and the visits are so many that the value is a normal double.
func TestFixedPointCountsUnderflowForEachVisit(t *testing.T) {
	for _, visits := range []float64{1e3, 1e9, 1e14, 1e20, 1e30} {
		op := cycle(1e30, 1e30/visits, 1.2345e-292)
		solved := requireSolvedOrStalled(t, newRun(1e-6), scaling{op}, op, visits)
		require.True(t, solved || visits > 1e9)
	}
}

func TestFixedPointStopsWhenTold(t *testing.T) {
	op, run := cycle(1, 1e-9, 1), newRun(1e-6)
	run.Method, run.MaxSweeps = Jacobi, 50
	accuracy, err := FixedPoint(run, op, op.states(), op.rhs())
	require.Equal(t, &LimitError{50}, err)
	require.Equal(t, Unproved, accuracy)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = FixedPoint(&Run{Context: ctx, Epsilon: 1e-6}, op, op.states(), op.rhs())
	require.ErrorIs(t, err, context.Canceled)
}
