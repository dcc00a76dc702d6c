package solve

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAccuraciesCompose(t *testing.T) {
	a, b, x := Accuracy{Rel: 0.25, Abs: 0.5}, Accuracy{Rel: 0.125, Abs: 2}, 64.0
	for _, side := range []float64{-1, 1} {
		input := x*(1+side*b.Rel) + side*b.Abs
		requireWithin(t, wide(input*(1+side*a.Rel)+side*a.Abs), x, a.Then(b))
	}
	require.Equal(t, Accuracy{Rel: 0.25, Abs: 2}, a.Or(b))
	require.Equal(t, Unproved, Unproved.Then(Accuracy{}))
	require.Equal(t, Unproved, Accuracy{}.Then(Unproved))
}
