package check_test

import (
	"maps"
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/syntax"
)

const (
	// A path passes s=1 with the probability 1/3, and then ends in s=3 with 1/4. Otherwise it does so with 1/2.
	forks = `module m s:[0..4];
		[go] s=0 -> 1/3:(s'=1) + 2/3:(s'=2); [go] s=1 -> 1/4:(s'=3) + 3/4:(s'=4); [go] s=2 -> 1/2:(s'=3) + 1/2:(s'=4);
		[] s>2 -> true; endmodule rewards "fare" [go] true : 0.5+s; endrewards`
	timer = `dtmc module m time:[0..3]; [] true -> (time'=min(time+1,3)); endmodule`
)

type closedForm struct{ model, property, want string }

// requireClosedForms checks values, with 1 and 0 for truths, on every road and in exact arithmetic.
func requireClosedForms(t *testing.T, cases []closedForm) {
	t.Helper()
	ways := maps.Clone(roads)
	ways["exact"] = space.Options{Road: plan.ExplicitRoad, Exact: true}
	for name, options := range ways {
		for _, c := range cases {
			r, err := result(t, options, c.model, c.property)
			require.NoError(t, err, "%s: %s", name, c.property)
			v, want := r.Value, math.Inf(1)
			if fraction, finite := new(big.Rat).SetString(c.want); finite {
				want, _ = fraction.Float64()
				if options.Exact && v.Type != model.Bool {
					require.Equal(t, c.want, v.Exact.RatString(), c.property)
				}
			}
			require.True(t, v.Low <= want && want <= v.High && v.High <= v.Low*(1+2e-6), "%s: %s: %v", name, c.property, v)
		}
	}
}

func TestOtherSpellings(t *testing.T) {
	requireClosedForms(t, []closedForm{
		{repair, `LRA=? [ up ]`, "3/4"},
		{repair, `R=? [ MP ]`, "3/2"},
		{repair, `T=? [ F !up ]`, "1/2"},
		{rooms, `LRAmax=? [ s=3 ]`, "3/4"},
		{rooms, `R{"rent"}min=? [ LRA ]`, "5/4"},
		{rooms, `T min=? [ F s>1 ]`, "1"},
		{retry, `P=? [ Fsteps<=2 s=1 ]`, "3/16"},
		{retry, `P=? [ F time<3 (s=1) ]`, "3/16"},
		{retry, `P=? [ F^{steps<=2} s=1 ]`, "3/16"},
		{retry, `P=? [ s=0 Utime[2,2] s=1 ]`, "1/16"},
		{retry, `P=? [ Frew<=6 s=1 ]`, "3/16"},
		{retry, `R=? [ C steps<3 ]`, "9/2"},
		{rooms, `Pmax=? [ Frew{"doors"}<=1 s=3 ]`, "1/2"},
		{rooms, `Pmax=? [ F{rew{"doors"}<=1} s=3 ]`, "1/2"},
		{rooms, `Pmax=? [ F^{{"doors"}<=2} s=3 ]`, "3/4"},
		{timer, `P=? [ F time>=3 ]`, "1"},
		{timer, `P=? [ F time<=2 time>=3 ]`, "0"},
		{rooms, `Pmax>=0.75 [ F s=3 ]`, "1"},
		{rooms, `Pmax>0.75 [ F s=3 ]`, "0"},
		{rooms, `Pmin<=0 [ F s=3 ] & Pmax>=1 [ F s>1 ] & R{"doors"}min<2 [ F s>1 ]`, "1"},
		{rooms, `<<*>> P>0.7 [ F s=3 ] & [[]] P>0.7 [ F s=3 ] & <<*>> P<0.1 [ F s=3 ]`, "1"},
		{rooms, `<<>> P>0.7 [ F s=3 ] | [[*]] P>0.7 [ F s=3 ] | [[*]] P<0.7 [ F s=3 ]`, "0"},
		{rooms, `<<*>> Pmax=? [ F <<*>> P>=1 [ X s=3 ] ]`, "3/4"},
	})
}

func TestConditionalProbabilities(t *testing.T) {
	for _, kind := range []string{"dtmc ", "ctmc "} {
		m := kind + forks
		requireClosedForms(t, []closedForm{
			{m, `P=? [ F s=1 || F s=3 ]`, "1/5"},
			{m, `P=? [ F s=3 || F s=1 ]`, "1/4"},
			{m, `P=? [ G s!=1 || G s!=4 ]`, "4/5"},
			{m, `P=? [ F s=3 | s=4 || X s=1 ]`, "1"},
			{m, `P=? [ F s=3 || F s=4 ]`, "0"},
			{m, `P=? [ s=0 || s<2 ]`, "1"},
			{m, `P>=0.2 [ F s=1 || F s=3 ] & !P>0.2 [ F s=1 || F s=3 ]`, "1"},
			{m, `P>=1 [ F s=3 || G s!=4 ] & P<1 [ F s=1 || F s=3 ] & P<=0 [ F s=3 || F s=4 ]`, "1"},
			{m, `filter(sum, P=? [ F s=1 || F s=3 ], s<4)`, "6/5"},
		})
	}
	requireClosedForms(t, []closedForm{{retry, `P=? [ F<=2 s>0 || F s=1 ]`, "3/4"}})
}

func TestConditionalRewards(t *testing.T) {
	// The waiting times differ by state, and the condition may come before the goal or after it.
	const race = `ctmc module m s:[0..3]; [go] s=0 -> 1:(s'=1) + 3:(s'=2); [] s=0 -> 4:(s'=3); [] s=1 -> 2:(s'=3); endmodule
		rewards [go] true : 7; s=1 : 1; endrewards`
	requireClosedForms(t, []closedForm{
		{"dtmc " + forks, `R=? [ F s>2 || F s=3 ]`, "14/5"}, // 1/5 of 2, and 4/5 of 3
		{"ctmc " + forks, `R=? [ F s>2 || F s=3 ]`, "14/5"},
		{"dtmc " + forks, `R=? [ F s>2 || F s=1 ]`, "2"},
		{"dtmc " + forks, `R=? [ F s>0 || F s=4 ]`, "1/2"},
		{"dtmc " + forks, `R=? [ F s=3 || F s=1 ]`, "Infinity"},
		{"dtmc " + forks, `R=? [ F s=0 || F s=1 ]`, "0"},
		{"dtmc " + forks, `R>=2.8 [ F s=3 || F s=3 ] & R<=2.8 [ F s=3 || F s=3 ]`, "1"},
		{"dtmc " + forks, `filter(sum, R=? [ F s=3 || F s=3 ], s<4)`, "34/5"},
		{retry, `R=? [ F s=1 || F s=1 ]`, "6"},
		{race, `T=? [ F s=3 || F s=3 ]`, "9/40"}, // 1/8, and 1/2 more on 1/5 of the paths
		{race, `R=? [ F s=3 || F s=3 ]`, "3/2"},
	})
}

func TestConditionalProbabilitiesOfStrategies(t *testing.T) {
	// The goal is s=1 and the condition s=3. In s=2 a strategy may drop out of the condition, and so raise the goal's share.
	const dropout = `mdp module m s:[0..4];
		[] s=0 -> 1/4:(s'=1) + 1/2:(s'=2) + 1/4:(s'=3);
		[] s=1 -> 1/2:(s'=3) + 1/2:(s'=4); [] s=1 -> (s'=3);
		[] s=2 -> (s'=3); [] s=2 -> true; [] s>2 -> true; endmodule`
	requireClosedForms(t, []closedForm{
		{dropout, `Pmax=? [ F s=1 || F s=3 ]`, "1/2"},
		{dropout, `Pmin=? [ F s=1 || F s=3 ]`, "1/7"},
		{dropout, `Pmax=? [ F s=3 || F s=1 ]`, "1"},
		{dropout, `Pmin=? [ F s=3 || F s=1 ]`, "1/2"},
		{dropout, `Pmin=? [ F s=1 || F s=4 ]`, "1"},
		{dropout, `Pmax=? [ F s=2 || F s=4 ]`, "0"},
		{dropout, `P<=0.5 [ F s=1 || F s=3 ] & !P<0.5 [ F s=1 || F s=3 ] & P>=1 [ F s=1 || F s=4 ]`, "1"},
		{dropout, `filter(sum, Pmax=? [ F s=1 || F s=3 ], s<4)`, "3/2"},
		{"mdp " + forks, `Pmin=? [ F s=1 || F s=3 ]`, "1/5"},
		{"mdp " + forks, `Pmax=? [ F s=1 || F s=3 ]`, "1/5"},
	})
}

func TestQuantiles(t *testing.T) {
	requireClosedForms(t, []closedForm{
		{retry, `quantile(v, P>0.99 [ F<=v s>0 ])`, "7"},
		{retry, `quantile(min v, P>=0.875 [ F<=v s>0 ])`, "3"},
		{retry, `quantile(v, P>0.875 [ F<=v s>0 ])`, "4"},
		{retry, `quantile(max v, P<=0.875 [ F<=v s>0 ])`, "3"},
		{retry, `quantile(v, P<0.875 [ Frew<=v s>0 ])`, "6"},
		{retry, `quantile(v, P>0.3 [ F<=v s=1 ])`, "Infinity"},
		{retry, `quantile(v, P>=0.25 [ F<=v s=1 ])`, "Infinity"},
		{retry, `quantile(v, P>=1 [ F<=v s>0 ])`, "Infinity"},
		{retry, `quantile(v, P>=0 [ F<=v s>0 ])`, "0"},
		{"dtmc " + forks, `quantile(v, P>=1 [ F{"fare"}<=v s>2 ])`, "3"},
		{"ctmc " + forks, `quantile(v, P>0 [ s!=2 U{"fare"}<=v s>2 ])`, "2"},
		{"dtmc " + forks, `filter(sum, quantile(v, P>=1 [ F{"fare"}<=v s>2 ]))`, "7"},
		{rooms, `quantile(v, Pmax>0.5 [ F{"doors"}<=v s=3 ])`, "2"},
		{rooms, `quantile(v, Pmax>=0.5 [ F{"doors"}<=v s=3 ])`, "1"},
		{rooms, `quantile(v, Pmin>0 [ F<=v s=3 ])`, "Infinity"},
	})
}

func TestPropertiesWithoutAValue(t *testing.T) {
	for property, want := range map[string]string{
		`P=? [ F s=1 || F s=7 ]`:          "1:16: the condition has the probability 0 in state (s=0)",
		`quantile(v, P<0.5 [ F<=v s=0 ])`: "no bound, not even 0",
	} {
		_, err := result(t, space.Options{}, retry, property)
		require.ErrorContains(t, err, want)
	}
}

func TestRefusalsNameTheFeature(t *testing.T) {
	for _, c := range []closedForm{
		{rooms, `Pmax=? [ F{"doors"}<=9,{"rent"}<=4 s=3 ]`, "1:10: several bounds"},
		{rooms, `Pmax=? [ F^{steps<=9,rew{"rent"}<=4} s=3 ]`, "1:10: several bounds"},
		{rooms, `Pmax=? [ Fsteps<=9,rew{"rent"}<=4 s=3 ]`, "1:10: several bounds"},
		{rooms, `Pmax=? [ G s=1 || F s=3 ]`, "1:10: a conditional reward, or a conditional probability in an MDP"},
		{rooms, `Rmax=? [ C{"rent"}<=4 ]`, "reward bounds on C"},
		{rooms, `Rmax=? [ C>=4 ]`, "only an upper bound"},
		{rooms, `Rmax=? [ Cdiscount=0.9 ]`, "discounted"},
		{rooms, `Rmax=? [ C<=4 discount=0.9 ]`, "discounted"},
		{rooms, `Pmax=? [ HOA: { "a.hoa" } ]`, "HOA"},
		{rooms, `multilex(Pmax=? [ F s=1 ], Pmax=? [ F s=2 ])`, "multi-objective"},
		{rooms, `<<robot>> Pmax=? [ F s=1 ]`, "games"},
		{rooms, `<<*>> Pmin>0.5 [ F s=1 ]`, "leave min out"},
		{rooms, `Rmax=? [ F s>0 || F s=1 ]`, "conditional rewards"},
		{repair, `P=? [ F<=1 up || F !up ]`, "in a conditional probability"},
		{repair, `P=? [ Fsteps<=1 up ]`, "step bounds"},
		{repair, `quantile(v, P>0.5 [ F<=v !up ])`, "continuous time"},
		{retry, `quantile(v, w, P>0.5 [ F<=v,rew<=w s=1 ])`, "several variables"},
		{retry, `quantile(v, P>0.5 [ F>=v s=1 ])`, "other bounds"},
		{retry, `quantile(max v, P>0.5 [ F<=v s=1 ])`, "only min v"},
		{retry, `quantile(v, P=? [ F<=v s=1 ])`, "P with a threshold"},
	} {
		file, err := syntax.ParseProperties(&syntax.Source{Name: "p", Text: c.property})
		if err == nil {
			_, err = model.ResolveProperty(modeltest.Model(t, c.model), file, 0, nil)
		}
		require.ErrorContains(t, err, c.want, c.property)
	}
}
