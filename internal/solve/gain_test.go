package solve

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/graph"
)

// requireGain reports whether a gain is proved. The bounds that come with an error must hold too.
func requireGain(t *testing.T, run *Run, op *denseOperator, about any) bool {
	t.Helper()
	gain, accuracy, err := Gain(run, op, op.states(), op.rhs(), op.scaled(func(r row) float64 { return r.time }))
	if err != nil {
		require.ErrorIs(t, err, ErrStalled, about)
	} else {
		require.LessOrEqual(t, accuracy.Rel, run.Epsilon, about)
	}
	if accuracy != Unproved {
		requireWithin(t, widened(op.optimum(trueGain)[0]), gain, accuracy, about)
	}
	return err == nil
}

func TestGainHoldsItsAccuracy(t *testing.T) {
	solved := 0
	for seed := range uint64(120) {
		op, run := randomOperator(seed, false), newRun([]float64{1e-1, 1e-6, 1e-6, 1e-11}[seed%4])
		run.Patience, run.Method = 600, []Method{Auto, Jacobi}[seed/12%2]
		if requireGain(t, run, op, seed) {
			solved++
		}
	}
	require.Greater(t, solved, 60)
}

func TestGainOfAPeriodicChain(t *testing.T) {
	for _, aim := range []graph.Aim{graph.Chain, graph.Max} {
		for _, method := range []Method{Auto, Jacobi} {
			rows := tabulate(6, func(s int) row {
				r := row{to: make([]float64, 6), reward: float64(s % 3), time: 1}
				r.to[(s+1)%6] = 1
				return r
			})
			run := newRun(1e-9)
			run.Method, run.Patience = method, 10_000
			require.True(t, requireGain(t, run, newOperator(aim, rows), method))
		}
	}
}

func TestGainCountsUnderflow(t *testing.T) {
	for name, op := range map[string]*denseOperator{"in the reward of a visit": cycle(1e30, 0, 1.2345e-292), "in the gain": cycle(1e-30, 0, 1e-320)} {
		op.rows[1].reward = 0
		op.rows[1].time = 2
		run := newRun(1e-6)
		run.Patience = 100
		requireGain(t, run, op, name)
	}
}
