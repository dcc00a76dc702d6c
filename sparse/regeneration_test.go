package sparse

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
)

// wells returns a chain of some regions with rare ways between them, and from one of them to an exit unless it is closed.
func wells(random *rand.Rand, closed bool) *system {
	const size = 40
	n := size * (1 + random.IntN(4))
	m := &Matrix{Rows: []uint32{0}}
	add := func(to int, weight float64) {
		m.Cols, m.Weights = append(m.Cols, uint32(to)), append(m.Weights, weight)
	}
	rare := func() float64 { return math.Pow(10, -10-60*random.Float64()) }
	members, rewards := make([]uint32, n), make([]float64, n+1)
	for s := range n {
		members[s] = uint32(s)
		add(s/size*size+(s+1)%size, 1)
		add(s/size*size+random.IntN(size), random.Float64())
		if s%size == 7 {
			add((s+size)%n, rare())
		}
		if s == 11 && !closed {
			add(n, rare())
		}
		if s == 3 || random.IntN(50) == 0 {
			rewards[s] = rare()
		}
		m.Rows = append(m.Rows, uint32(len(m.Cols)))
	}
	m.Rows = append(m.Rows, uint32(len(m.Cols)))
	e := New(m, true)
	b := newBuilder(e, graph.Chain, e.Choices(e.Universe()), &rewards)
	b.known, b.timed = make([]float64, n+1), closed
	return b.build(members, true)
}

func TestRegenerationAgreesWithElimination(t *testing.T) {
	for seed := range uint64(60) {
		closed := seed%2 == 0
		s := wells(rand.New(rand.NewPCG(seed, 1)), closed)
		run := &solve.Run{Context: t.Context(), Epsilon: 1e-6, Patience: plan.FirstPatience}
		direct := &eliminator{system: s, rewards: s.rhs}
		require.True(t, direct.reduce(t.Context(), math.MaxInt64))

		want, got := s.newVector(), s.newVector()
		var exact, proved solve.Accuracy
		var err error
		if closed {
			want, got = want[:1], got[:1]
			want[0], exact = direct.gain()
			got[0], proved, err = s.gainByRegeneration(run)
		} else {
			exact = direct.values(want)
			proved, err = s.solveByRegeneration(run, got)
		}
		require.NoError(t, err, "seed %d", seed)
		require.LessOrEqual(t, proved.Rel, run.Epsilon)
		require.InEpsilonSlice(t, want, got, proved.Rel+exact.Rel, "seed %d", seed)
	}
}
