package experiment

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestInOrderHandsOnAPanicAfterTheEarlierValues(t *testing.T) {
	broken := errors.New("broken")
	work := func(_ context.Context, i int) int {
		if i >= 3 {
			panic(broken)
		}
		return i
	}
	var emitted []int
	require.PanicsWithValue(t, broken, func() {
		InOrder(t.Context(), 1000, 2, work, func(i int) bool { emitted = append(emitted, i); return true })
	})
	require.Equal(t, []int{0, 1, 2}, emitted)
}
