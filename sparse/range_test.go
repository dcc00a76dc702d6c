package sparse

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/solve"
)

// These tests are about numbers near the ends of the range of doubles.

func chainOf(rows ...[]entry) *Matrix {
	return matrixOf(len(rows), false, func(s int) [][]entry { return rows[s : s+1] })
}

// A quick cycle is left slowly, so whatever underflow does to one visit, it does 10^30 times.
func TestUnderflowInAScaledRow(t *testing.T) {
	const small = 1.2345e-292
	e := New(chainOf([]entry{{1, 1e30}, {2, 1}}, []entry{{0, 1e30}}, nil), true)
	job := solve.Equations[Bits, []float64]{Choices: e.Choices(e.Diff(e.Universe(), only(3, 2))), X: []float64{0, 0, small}}
	accuracy, err := e.Solve(newRun(), job)
	require.NoError(t, err)
	requireProved(t, small, job.X[0], accuracy)

	job.X, job.Rewards = make([]float64, 3), &[]float64{small, small, 0}
	_, err = e.Solve(newRun(), job)
	require.ErrorIs(t, err, solve.ErrRange)

	e = New(chainOf([]entry{{1, 1e30}}, []entry{{0, 1e30}, {2, small}}, []entry{{3, 1e30}}, []entry{{2, 1e30}, {0, 2 * small}}), true)
	_, err = e.Average(newRun(), solve.Averages[Bits, []float64]{Inner: e.Universe(), Rewards: []float64{1, 1, 0, 0}, X: make([]float64, 4)})
	require.ErrorIs(t, err, solve.ErrRange)
}

// State 1 costs 10^320, but is so unlikely that the first choice is the cheaper.
func TestOverflowDoesNotDecideAMinimum(t *testing.T) {
	choices := [][][]entry{{{{1, 1e-100}, {2, 1}}, {{2, 1}}}, {{{1, 1}, {2, 1e-200}}}, nil}
	e := New(matrixOf(3, true, func(s int) [][]entry { return choices[s] }), false)
	job := solve.Equations[Bits, []float64]{Aim: graph.Min, Choices: e.Choices(e.Universe()), Rewards: &[]float64{0, 1e250, 1e120}, X: make([]float64, 3)}
	_, err := e.Solve(newRun(), job)
	require.ErrorIs(t, err, solve.ErrRange)
}

// The unit of time must not matter, although a rate times a value may underflow.
func TestEvolutionInAnyUnitOfTime(t *testing.T) {
	const n, small = 3000, 1.2345e-121
	for _, rate := range []float64{1e-200, 1, 1e200} {
		// In a long line, the number of steps taken is a Poisson variable.
		e := New(matrixOf(n, false, func(s int) [][]entry { return [][]entry{{{min(s+1, n-1), rate}}} }), true)
		for _, series := range []*solve.Series{nil, {Times: []float64{1 / rate}, Values: []float64{0}}} {
			job := evolution{Active: e.Universe(), X: make([]float64, n), Time: 1 / rate, Focus: only(n, 0), Series: series}
			job.X[2] = small
			accuracy, err := e.Evolve(newRun(), job)
			require.NoError(t, err)
			if series != nil {
				job.X = series.Values
			}
			requireProved(t, small/2/math.E, job.X[0], accuracy)
		}

		x, relative, err := e.NewDistribution(e.Indicator(only(n, 0))).Advance(newRun(), 1/rate)
		require.NoError(t, err)
		requireProved(t, 1/math.Gamma(101)/math.E, x[100], solve.Accuracy{Rel: relative, Abs: Negligible})
	}
}

// The chain waits for 10^320 steps in its first state.
func TestStationaryReportsOverflow(t *testing.T) {
	e := New(chainOf([]entry{{0, 1}, {1, 1e-320}}, []entry{{1, 1}}), false)
	_, _, err := e.Stationary(newRun(), []float64{1, 0})
	require.ErrorIs(t, err, solve.ErrRange)
}
