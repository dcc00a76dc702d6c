package check_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/space"
)

// onEachRoad runs a test with and without bisimulation.
func onEachRoad(t *testing.T, test func(*testing.T, space.Options)) {
	for name, options := range roads {
		t.Run(name, func(t *testing.T) { test(t, options) })
		lumping := options
		lumping.Bisimulation = plan.Always
		t.Run(name+"-bisim", func(t *testing.T) { test(t, lumping) })
	}
}

// known is a property with its true value: a decimal, a fraction or a Boolean.
type known struct{ model, property, value string }

// requireProved requires bounds that hold each value, and are as close as was asked for or else below 1e-300.
func requireProved(t *testing.T, options space.Options, cases []known) {
	t.Helper()
	for _, c := range cases {
		v, err := checkOnce(t, c.model, c.property, options)
		require.NoError(t, err, c.property)
		want, isNumber := new(big.Rat).SetString(c.value)
		switch {
		case !isNumber:
			require.Equal(t, c.value, fmt.Sprint(v.Float == 1), c.property)
		case v.Exact != nil:
			require.Zero(t, v.Exact.Cmp(want), "%s is %v", c.property, v.Float)
		default:
			low, high := new(big.Rat).SetFloat64(v.Low), new(big.Rat).SetFloat64(v.High)
			require.True(t, low.Cmp(want) <= 0 && want.Cmp(high) <= 0, "%s is %s, not in [%v, %v]", c.property, c.value, v.Low, v.High)
			require.LessOrEqual(t, v.High-v.Low, 2*max(1e-6*math.Abs(v.Low), 1e-300), c.property)
		}
	}
}

func TestWeightsBelowTheRangeOfDoubles(t *testing.T) {
	const (
		race = `ctmc module m s : [0..2]; [] s=0 -> 1e-400 : (s'=1) + 3e-400 : (s'=2); endmodule
			rewards s=0 : 1; endrewards`
		leak = `dtmc module m s : [0..2]; [] s=0 -> 1e-400 : (s'=1) + 4e-400 : (s'=2) + 1-5e-400 : true; endmodule`
		pair = `dtmc module a x : [0..2]; [go] x=0 -> 1e-200 : (x'=1) + 1-1e-200 : (x'=2); endmodule
			module b = a [x=y] endmodule
			rewards x=1 & y=1 : 1e300; endrewards`
		pick = `mdp module m s : [0..2];
			[] s=0 -> 1e-400 : (s'=1) + 1-1e-400 : (s'=2); [] s=0 -> 1e-500 : (s'=1) + 1-1e-500 : (s'=2); endmodule`
		bystander = `dtmc module m s : [0..3];
			[] s=0 -> 0.25 : (s'=1) + 0.75 : (s'=2); [] s=2 -> 1e-400 : (s'=3) + 1-1e-400 : true; endmodule`
	)
	onEachRoad(t, func(t *testing.T, options space.Options) {
		requireProved(t, options, []known{
			{race, `P=? [ F s=1 ]`, "1/4"},
			{race, `P=? [ X s=1 ]`, "1/4"},
			{race, `S=? [ s=2 ]`, "3/4"},
			{race, `R=? [ F s>0 ]`, "2.5e399"},
			{race, `P>0 [ F<=1 s=1 ] & P<1e-200 [ F<=1 s=1 ]`, "true"},
			{leak, `P=? [ F s=1 ]`, "1/5"},
			{leak, `P=? [ F G s=2 ]`, "4/5"},
			{leak, `P=? [ X s=1 ]`, "1e-400"},
			{leak, `P>=1 [ F s>0 ]`, "true"},
			{pair, `P=? [ F x=1 & y=1 ]`, "1e-400"},
			{pair, `P>0 [ F x=1 & y=1 ]`, "true"},
			{pair, `P>1e-350 [ F x=1 & y=1 ]`, "false"},
			{pair, `R=? [ I=1 ]`, "1e-100"},
			{pair, `1e300 * P=? [ F x=1 & y=1 ]`, "1e-100"},
			{pick, `Pmax=? [ F s=1 ] / Pmin=? [ F s=1 ]`, "1e100"},
			{pick, `P>1e-450 [ F s=1 ] | P<1e-450 [ F s=1 ]`, "false"},
			{bystander, `P=? [ F s=1 ]`, "1/4"},
			{bystander, `P=? [ F s=3 ]`, "3/4"},
		})
	})
}

func TestATinyValueIsAResult(t *testing.T) {
	const (
		streak = `dtmc module m x : [0..401]; [] x<400 -> 0.1 : (x'=x+1) + 0.9 : (x'=401); endmodule`
		dust   = `dtmc module m s : [0..1]; [] s=0 -> 0.5 : (s'=1) + 0.5 : true; endmodule rewards s=0 : 1e-400; endrewards`
	)
	onEachRoad(t, func(t *testing.T, options space.Options) {
		requireProved(t, options, []known{
			{streak, `P=? [ F x=400 ]`, "1e-400"},
			{streak, `P=? [ F<=400 x=400 ]`, "1e-400"},
			{streak, `P=? [ F<=399 x=400 ]`, "0"},
			{streak, `P>0 [ F<=400 x=400 ] & P<=0 [ F<=399 x=400 ] & P<1 [ F x=401 ]`, "true"},
			{streak, `P>=1e-400 [ F x=400 ] & P<1.1e-400 [ F x=400 ]`, "true"},
			{streak, `P>1e-400 [ F x=400 ]`, "false"},
			{dust, `R=? [ F s=1 ]`, "2e-400"},
			{dust, `R=? [ I=0 ]`, "1e-400"},
			{dust, `R=? [ C<=2 ]`, "1.5e-400"},
			{dust, `R>0 [ C ] & R<1e-350 [ C ]`, "true"},
			{repair, `P>0 [ G<=1000 up ] & P<1e-290 [ G<=1000 up ]`, "true"},
		})
		// The value is e^-2000, which no fraction could give.
		v, err := checkOnce(t, repair, `P=? [ G<=1000 up ]`, options)
		require.NoError(t, err)
		require.True(t, v.Low == 0 && 0 < v.High && v.High < 1e-300, "%+v", v)
	})
}

func TestOneWarningNamesWhereDoublesWouldDecideOtherwise(t *testing.T) {
	counter := func(guard, next string) string {
		return "dtmc module m x : [0..9];\n[] " + guard + " ->\n(x'=" + next + "); endmodule\n"
	}
	const top = `filter(max, x)`
	for _, c := range []struct {
		known
		place, state string // empty where there is nothing to warn of
	}{
		{known{counter("x*0.1<=0.3", "x+1"), top, "4"}, "m:2:", "(x=3)"},
		{known{counter("x*0.1<=0.3 | x*0.1=0.6", "x+1") + `label "l" = x*0.1=0.3;`, top, "4"}, "m:2:", "(x=3)"},
		{known{counter("x=0", "floor((x+0.3)/0.1)"), top, "3"}, "m:3:", "(x=0)"},
		{known{counter("x<5", "x+1") + `label "l" = x*0.1=0.3;`, `filter(count, "l")`, "1"}, "m:4:", "(x=3)"},
		{known{counter("x<5", "x+1"), `filter(count, x*0.1=0.3)`, "1"}, "p:1:", "(x=3)"},
		{known{counter("x<5 & 0.1+0.2=0.3", "x+1"), top, "5"}, "m:2:", ""},
		{known{counter("x*0.1<=0.3 & x<2", "x+1"), top, "2"}, "", ""},
		{known{counter("x*0.1<=0.35", "x+1"), top, "4"}, "", ""},
		{known{counter("x*0.25<=0.75", "x+1"), top, "4"}, "", ""},
	} {
		for name, options := range roads {
			log := &lines{}
			options.Log = log
			requireProved(t, options, []known{c.known})
			warnings := slices.DeleteFunc(log.warnings, func(w string) bool { return strings.Contains(w, "Deadlocks") })
			if c.place == "" {
				require.Empty(t, warnings, "%s: %s", name, c.model)
				continue
			}
			require.Len(t, warnings, 1, "%s: %s", name, c.model)
			require.True(t, strings.HasPrefix(warnings[0], c.place), warnings[0])
			require.Contains(t, warnings[0], c.state)
		}
	}
}

func TestArgminAndArgmaxTellCloseValuesApart(t *testing.T) {
	// State s wins with the s-th of some chances. State 1 takes a detour, so that it rounds otherwise.
	lottery := func(chances ...any) string {
		return fmt.Sprintf(`dtmc module m s : [0..5]; [] s=0 -> 1/3 : (s'=1) + 1/3 : (s'=2) + 1/3 : (s'=3);
			[] s=1 -> 0.7 : true + 0.3*(%[1]v) : (s'=4) + 0.3*(1-(%[1]v)) : (s'=5);
			[] s=2 -> %[2]v : (s'=4) + 1-(%[2]v) : (s'=5); [] s=3 -> %[3]v : (s'=4) + 1-(%[3]v) : (s'=5); endmodule`, chances...)
	}
	// attaining has a bit for each state.
	attaining := func(filter string) string {
		return "filter(sum, pow(2,s), filter(" + filter + ", P=? [ F s=4 ], s>=1 & s<=3))"
	}
	onEachRoad(t, func(t *testing.T, options space.Options) {
		for _, gap := range []string{"1e-3", "1e-9", "1e-15", "1e-40"} {
			apart, level := lottery("0.3", "0.3+"+gap, "0.3-"+gap), lottery("0.3", "0.3", "0.3+"+gap)
			requireProved(t, options, []known{
				{apart, attaining("argmax"), "4"},
				{apart, attaining("argmin"), "8"},
				{level, attaining("argmax"), "8"},
				{level, attaining("argmin"), "6"},
			})
		}
		requireProved(t, options, []known{
			{lottery("0.3", "0.1+0.2", "3/10"), attaining("argmax"), "14"},
			{lottery("1e-400", "2e-400", "0"), attaining("argmax"), "4"},
			{lottery("1e-400", "2e-400", "0"), attaining("argmin"), "8"},
		})
	})
}

func TestATieIsSettledWithoutThePropertyAroundIt(t *testing.T) {
	const fork = `ctmc module m s : [0..2]; [] s=0 -> 0.3 : (s'=1) + 0.7 : (s'=2); endmodule rewards s=0 : 0.1; endrewards`
	// The last step is irrational, and beyond what the tie depends on.
	const root = `dtmc module m s : [0..4]; [] s=0 -> 0.3 : (s'=1) + 0.7 : (s'=2);
		[] s=1 -> pow(2,-0.5) : (s'=3) + 1-pow(2,-0.5) : (s'=4); endmodule`
	onEachRoad(t, func(t *testing.T, options space.Options) {
		requireProved(t, options, []known{
			{fork, `P>=0.3 [ F s=1 ] & P>0.5 [ F<=1 s>0 ]`, "true"},
			{fork, `P>0.3 [ F s=1 ] | P>0.7 [ F<=1 s>0 ]`, "false"},
			{fork, `P>0.5 [ F<=1 s>0 & P<=0.3 [ F s=1 ] ]`, "false"},
			{fork, `P=? [ F s=1 ] + 0.4 = P=? [ F s=2 ]`, "true"},
			{fork, `floor(10 * P=? [ F s=1 ])`, "3"},
			{fork, `R>=0.1 [ F s>0 ] & R<=0.1 [ C ]`, "true"},
			{fork, `P<0.3 [ F<=1000 s=1 ] & P>0.7 [ G<=1000 s!=1 ] & R<0.1 [ C<=40 ]`, "true"},
			{root, `P>=0.3 [ F s=1 ] & P<=0.3 [ X s=1 ] & P>0.2 [ F s=3 ]`, "true"},
			{retry, `P<0.25 [ F<=300 s=1 ] & P>=0.25 [ F G s=1 ]`, "true"},
			{retry, `filter(count, P>=0.25 [ F s=1 ])`, "2"},
			{rooms, `P<=0.75 [ F s=3 ] & !P<0.75 [ F s=3 ]`, "true"},
		})
	})
}

func TestWithoutProbabilityChecksTheMissingMassIsLost(t *testing.T) {
	const (
		chain = `dtmc module m s : [0..1]; [] s=0 -> 0.25 : (s'=1) + 0.25 : true; [] s=1 -> true; endmodule
			rewards s=0 : 1; endrewards`
		shared = `dtmc module m s : [0..2]; [] s=0 -> 0.5 : (s'=1); [] s=0 -> (s'=2); [] s>0 -> true; endmodule`
		choice = `mdp module m s : [0..1]; [] s=0 -> 0.9 : (s'=1); [] s=0 -> 0.1 : (s'=1) + 0.5 : true; [] s=1 -> true; endmodule`
		pair   = `dtmc module a x : [0..1]; [go] x=0 -> 0.5 : (x'=1); endmodule module b = a [x=y] endmodule`
	)
	cases := []known{
		{chain, `P=? [ F s=1 ]`, "1/3"},
		{chain, `P=? [ F<=2 s=1 ]`, "5/16"},
		{chain, `P=? [ X s=0 ]`, "1/4"},
		{chain, `S=? [ s=1 ]`, "1/3"},
		{chain, `R=? [ C ]`, "4/3"},
		{chain, `R=? [ I=2 ]`, "1/16"},
		{chain, `P>=1 [ F s=1 ]`, "false"},
		{chain, `P>=1/3 [ F s=1 ] & P<=1/3 [ F s=1 ]`, "true"},
		{shared, `P=? [ F s=1 ]`, "1/4"},
		{shared, `P=? [ F s=2 ]`, "1/2"},
		{choice, `Pmax=? [ F s=1 ]`, "0.9"},
		{choice, `Pmin=? [ F s=1 ]`, "0.2"},
		{pair, `P=? [ F x=1 ]`, "1/4"},
	}
	onEachRoad(t, func(t *testing.T, options space.Options) {
		_, err := checkOnce(t, chain, "true", options)
		require.ErrorContains(t, err, "the probabilities sum to 0.5")
		options.NoProbChecks = true
		requireProved(t, options, cases)
	})
	requireProved(t, space.Options{NoProbChecks: true, Exact: true}, cases)
}
