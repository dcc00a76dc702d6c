package lump

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func mustLump(t testing.TB, r Request) *Quotient {
	t.Helper()
	q, err := Lump(t.Context(), r)
	require.NoError(t, err)
	require.NotNil(t, q)
	return q
}

func TestBlocksAreThoseOfTheDefinition(t *testing.T) {
	for seed := range uint64(300) {
		x := randomExample(seed)
		require.Equal(t, x.naive(), mustLump(t, x.Request).Blocks, "seed %d", seed)
	}
}
