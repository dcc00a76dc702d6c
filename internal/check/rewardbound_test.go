package check

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/model"
)

func TestRewardScale(t *testing.T) {
	tenth, inf := 0.1, math.Inf(1)
	for name, c := range map[string]struct {
		amounts   []float64
		low, high float64
		units     []int64
		window    window
	}{
		"common divisor":   {[]float64{0, 4, 6}, 0, 11, []int64{0, 2, 3}, window{0, 5}},
		"rounded decimals": {[]float64{tenth, 3 * tenth}, 0, 0.3, []int64{1, 3}, window{0, 3}},
		"strict bound":     {[]float64{tenth}, 0, math.Nextafter(0.3, 0), []int64{1}, window{0, 2}},
		"fractions":        {[]float64{1. / 7, 1. / 3}, 1, inf, []int64{3, 7}, window{21, unlimited}},
		"overshoot":        {[]float64{1, 100 * math.Pi}, 0, 3, []int64{1, 4}, window{0, 3}},
		"only overshoot":   {[]float64{5}, 0.5, 1, []int64{2}, window{1, 1}},
		"nothing to spend": {[]float64{0, 1e-300}, 0, 0, []int64{0, 1}, window{0, 0}},
		"more than none":   {[]float64{0, 2}, math.Nextafter(0, 1), inf, []int64{0, 1}, window{1, unlimited}},
		"empty":            {[]float64{2}, 2.5, 3.5, []int64{1}, window{2, 1}},
	} {
		s, err := newRewardScale(c.amounts, &model.Bound{Low: c.low, High: c.high}, fractionOf)
		require.NoError(t, err, name)
		require.Equal(t, c.window, s.window, name)
		for i, amount := range c.amounts {
			require.Equal(t, c.units[i], s.units[amount], name)
		}
	}
	_, err := newRewardScale([]float64{1, math.Sqrt2, math.Pi}, &model.Bound{High: 10}, fractionOf)
	require.ErrorContains(t, err, "greatest common divisor")
}
