package check

import (
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/model/modeltest"
)

func TestRewardScale(t *testing.T) {
	m := modeltest.Model(t, `dtmc module m x:bool; endmodule rewards "r" true:1; endrewards`)
	scale := func(amounts, bound string) (*rewardScale, []*big.Rat, error) {
		var fractions []*big.Rat
		for _, text := range strings.Fields(amounts) {
			fraction, _ := new(big.Rat).SetString(text)
			fractions = append(fractions, fraction)
		}
		s, err := newRewardScale(fractions, modeltest.Property(t, m, `P=? [ F{"r"}`+bound+` x ]`).Expr.Args[0].Bound)
		return s, fractions, err
	}
	for name, c := range map[string]struct {
		amounts, bound string
		units          []int64
		window         window
	}{
		"common divisor":   {"0 4 6", "<=11", []int64{0, 2, 3}, window{0, 5}},
		"decimals":         {"0.1 0.3", "<=0.3", []int64{1, 3}, window{0, 3}},
		"strict bound":     {"0.1", "<0.3", []int64{1}, window{0, 2}},
		"nearly whole":     {"1", "<=2.99999999999999999999", []int64{1}, window{0, 2}},
		"irrational bound": {"0.1", "<=pow(2,0.5)", []int64{1}, window{0, 14}},
		"fractions":        {"1/7 1/3", ">=1", []int64{3, 7}, window{21, unlimited}},
		"overshoot":        {"1 314.1592653589793", "<=3", []int64{1, 4}, window{0, 3}},
		"only overshoot":   {"5", "[0.5,1]", []int64{1}, window{1, 0}},
		"nothing to spend": {"0 1e-300", "<=0", []int64{0, 1}, window{0, 0}},
		"more than none":   {"0 2", ">0", []int64{0, 1}, window{1, unlimited}},
		"empty":            {"2", "[2.5,3.5]", []int64{1}, window{2, 1}},
	} {
		s, amounts, err := scale(c.amounts, c.bound)
		require.NoError(t, err, name)
		require.Equal(t, c.window, s.window, name)
		for i, amount := range amounts {
			require.Equal(t, c.units[i], s.units(amount), name)
		}
	}
	_, _, err := scale("1 1.4142135623730951", "<=10")
	require.ErrorContains(t, err, "greatest common divisor")
}
