package oracle

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPowersAndLogarithmsKeepTheirDigits(t *testing.T) {
	half, root := decimal("0.5"), integer(2).power(decimal("0.5"))
	require.True(t, root.times(root).within(integer(2), precision-64))
	require.True(t, apply("log", decimal("1e-30"), decimal("0.001")).within(integer(10), precision-64))
	require.True(t, half.power(decimal("-2.5")).within(root.times(integer(4)), precision-64))
	require.Equal(t, "2.71828182845904523536028747135", one.exp().wide().Text('f', 29))
	require.True(t, half.power(integer(1100)).exact())
}

func TestDoubtfulComparisonsAreBeyondTheOracle(t *testing.T) {
	third := decimal("1/3")
	require.False(t, feasible(func() { third.rounded().compare(third) }))
	require.False(t, feasible(func() { third.rounded().minus(third) }))
	require.Equal(t, 1, third.plus(decimal("1e-500")).compare(third))
}

func TestMatrixExponentialOfOneDelay(t *testing.T) {
	for _, time := range []string{"0.001", "3", "5000"} { // the last is squared
		c := chain{[]row{{[]branch{{to: 1, weight: integer(2)}}, one}, {[]branch{{to: 1, weight: one}}, zero}}, &budget{maxWork}}
		waiting := decimal(time).times(integer(-2)).exp()
		earned := one.minus(waiting).over(integer(2))
		require.True(t, c.after(decimal(time), values{zero, zero}, everywhere(2))[0].within(earned, trustedBits), time)
		c.rows[0].reward = zero
		require.True(t, c.after(decimal(time), values{one, zero}, everywhere(2))[0].within(waiting, trustedBits), time)
	}
}

func TestImprovingStrategiesFindsTheBestOfAll(t *testing.T) {
	automata := family{build: func(g *generator) {
		g.kind = mdp
		g.automaton()
		g.complete()
	}, claims: func(*generator) []claim { return nil }}
	compared := 0
	for seed := range uint64(30 * max(*rounds, 1)) {
		g, _ := automata.generate(seed)
		for range 4 {
			o, trying, improving := g.untimed(), g.space.evaluation(), g.space.evaluation()
			trying.enumerable, improving.enumerable = 256, 0
			var want, got values
			if feasible(func() { want, got = o.values(trying), o.values(improving) }) {
				compared++
				for s := range want {
					require.Zero(t, want[s].order(got[s]), "%s: %v and %v\n%s", o, want, got, &g.model)
				}
			}
		}
	}
	require.Greater(t, compared, 60)
}
