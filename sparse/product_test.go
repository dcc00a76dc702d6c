package sparse

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/kernel/kerneltest"
	"github.com/refract-mc/refract/internal/pages"
)

// banded returns a matrix whose entries lie near the diagonal. With one choice it is a chain.
func banded(random *rand.Rand, states, choices int) *Matrix {
	m := &Matrix{Choices: []uint32{0}, Rows: []uint32{0}, Weights: []float64{0.5, 0.25, 3, 1e-3}}
	for s := range states {
		for range 1 + random.IntN(choices) {
			for range 1 + random.IntN(8) {
				m.Cols = append(m.Cols, uint32((s+states-20+random.IntN(40))%states))
				m.Codes = append(m.Codes, uint16(random.IntN(len(m.Weights))))
			}
			m.Rows = append(m.Rows, uint32(len(m.Cols)))
		}
		m.Choices = append(m.Choices, uint32(len(m.Rows)-1))
	}
	if choices == 1 {
		m.Choices = nil
	}
	return m
}

func TestSweepKernelsAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	vector := func(n int) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = random.NormFloat64()
		}
		return x
	}
	for round := range 24 {
		m := banded(random, 50+10*round, 1+round%2*2)
		p := product{Matrix: m, aim: []graph.Aim{graph.Min, graph.Max}[round/2%2], scales: vector(len(m.Rows) - 1)}
		if round%3 > 0 {
			p.rhs = vector(len(p.scales))
		}
		portable := p.applyChain
		if m.Choices != nil {
			portable = p.applyChoices
		}
		want := vector(m.States())
		got, twin, lo, hi := slices.Clone(want), slices.Clone(want), uint32(len(want)/4), uint32(len(want))
		p.applyUncoded(want, want, lo, hi)
		p.apply(got, got, lo, hi)
		portable(twin, twin, lo, hi)
		require.InEpsilonSlice(t, want, got, 1e-9)
		require.InEpsilonSlice(t, want, twin, 1e-9)
	}
}

// BenchmarkSweepBandwidth counts each byte of the matrix and of the vectors once.
func BenchmarkSweepBandwidth(b *testing.B) {
	for kind, choices := range map[string]int{"chain": 1, "mdp": 3} {
		b.Run(kind, func(b *testing.B) {
			m := banded(rand.New(rand.NewPCG(1, 2)), 1<<22, choices)
			n := m.States()
			p := product{Matrix: m, aim: graph.Max, scales: pages.Make[float64](len(m.Rows) - 1)}
			x, dst := pages.Make[float64](n), pages.Make[float64](n)
			kernel.Fill(p.scales, 1)
			kernel.Fill(x, 1)
			bytes := 4*(len(m.Choices)+len(m.Rows)+len(m.Cols)) + 2*len(m.Codes) + 8*(len(p.scales)+2*n)
			kerneltest.Bandwidth(b, bytes, len(m.Cols), func() {
				kernel.For(n, stateGrain, func(lo, hi int) { p.apply(dst, x, uint32(lo), uint32(hi)) })
			})
		})
	}
}
