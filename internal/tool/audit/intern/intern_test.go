package intern

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	table, numbers := New[int64](2), map[[2]int64]uint32{}
	for range 5000 {
		vector := [2]int64{random.Int64N(50) - 25, random.Int64N(50) << 40}
		_, known := numbers[vector]
		if !known {
			numbers[vector] = uint32(len(numbers))
		}
		id, fresh := table.Add(vector[:])
		require.Equal(t, numbers[vector], id)
		require.Equal(t, !known, fresh)
		require.Equal(t, vector[:], table.At(id))
	}
	require.Equal(t, len(numbers), table.Len())
}
