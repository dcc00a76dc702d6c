package offset_test

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/internal/symbolic/symbolictest"
)

// Rows are compared by fingerprints: their products with a vector of distinct values.
func fingerprint(state int) float64 { return 1 + float64(state*state%1009)/1009 }

func TestExtractAgreesWithExploration(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := []string{
		symbolictest.Queues("ctmc", 4, 11), symbolictest.Queues("mdp", 4, 11), // several ranges
		"ctmc module m x:[0..260]; y:[0..260]; [] true -> 1+261*x+y:(x'=y)&(y'=x); endmodule init true endinit", // too many weights for codes
	}
	for round := range 40 {
		texts = append(texts, symbolictest.Random(random, []string{"ctmc", "mdp"}[round%2]))
	}
	for i, text := range texts {
		sys := symbolictest.Build(t, text, dd.Options{})
		active := sys.Reach
		if i > 20 {
			active = symbolictest.Subset(sys, random, 0.7)
		}
		index, err := offset.NewIndex(sys, sys.Reach)
		require.NoError(t, err)
		matrix, err := index.Extract(t.Context(), sys, active)
		require.NoError(t, err)
		require.Equal(t, i == 2, matrix.Codes == nil)

		explorer := explore.New(sys.Model, explore.Options{})
		for s, isActive := range index.Vector(active) {
			moves, err := explorer.Moves(sys.Decode(index.Assignment(s)))
			require.NoError(t, err)
			var want, got float64
			for _, move := range moves {
				for _, branch := range move.Branches {
					next, _ := index.Number(sys.Encode(branch.Next))
					want += branch.Weight * fingerprint(next)
				}
			}
			if len(moves) == 0 {
				want = fingerprint(s)
			}
			from, to := matrix.RowsOf(uint32(s))
			for row := from; row < to; row++ {
				total := 0.0
				for e := matrix.Rows[row]; e < matrix.Rows[row+1]; e++ {
					total += matrix.Weight(e)
					got += matrix.Weight(e) * fingerprint(int(matrix.Cols[e]))
				}
				if matrix.Choices != nil {
					require.InDelta(t, 1, total, 1e-12)
					require.NotZero(t, sys.ValueAt(sys.Moves[matrix.Moves[row]].Enabled, sys.Decode(index.Assignment(s))))
				}
			}
			require.InDelta(t, want*isActive, got, 1e-9, text)
		}
	}
}

func TestExtractStopsWhenCancelled(t *testing.T) {
	sys := symbolictest.Build(t, symbolictest.Queues("ctmc", 3, 3), dd.Options{})
	index, err := offset.NewIndex(sys, sys.Reach)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = index.Extract(ctx, sys, sys.Reach)
	require.ErrorIs(t, err, context.Canceled)
}

func TestExtractRefusesTooManyTransitions(t *testing.T) {
	sys := symbolictest.Build(t, symbolictest.Queues("ctmc", 15, 3), dd.Options{})
	index, err := offset.NewIndex(sys, sys.Reach)
	require.NoError(t, err)
	_, err = index.Extract(t.Context(), sys, sys.Reach)
	var size *offset.SizeError
	require.ErrorAs(t, err, &size)
}

func BenchmarkExtract(b *testing.B) {
	for _, kind := range []string{"ctmc", "mdp"} {
		b.Run(kind, func(b *testing.B) {
			sys := symbolictest.Build(b, symbolictest.Queues(kind, 6, 10), dd.Options{})
			index, err := offset.NewIndex(sys, sys.Reach)
			require.NoError(b, err)
			entries := 0
			for b.Loop() {
				matrix, err := index.Extract(b.Context(), sys, sys.Reach)
				require.NoError(b, err)
				entries += len(matrix.Cols)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(entries), "ns/entry")
		})
	}
}
