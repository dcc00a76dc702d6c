package sparse

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/kernel/kerneltest"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/symbolic/symbolictest"
)

// BenchmarkSweepBandwidth counts each byte of the matrix and of the vectors once.
func BenchmarkSweepBandwidth(b *testing.B) {
	for _, kind := range []string{"ctmc", "mdp"} {
		b.Run(kind, func(b *testing.B) {
			sys := symbolictest.Build(b, symbolictest.Queues(kind, 6, 12), dd.Options{})
			index, err := offset.NewIndex(sys, sys.Reach)
			require.NoError(b, err)
			m, err := Extract(b.Context(), sys, index, sys.Reach)
			require.NoError(b, err)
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
