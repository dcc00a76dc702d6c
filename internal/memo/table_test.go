package memo

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTableAgreesWithMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var table Table[int]
	for _, size := range []int{5000, 3, 0, 200} {
		table.Reset()
		known := map[Key]int{}
		for i := range size {
			k := Key{1 + random.Uint32N(8), random.Uint32N(8), random.Uint32N(8), random.Uint32N(8)}
			want, present := known[k]
			got, ok := table.Get(k)
			require.Equal(t, present, ok)
			require.Equal(t, want, got)
			if !ok {
				table.Put(k, i)
				known[k] = i
			}
		}
		require.Len(t, known, table.Len())
	}
}
