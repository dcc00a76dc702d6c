package check_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd/ddtest"
	"github.com/refract-mc/refract/internal/build"
	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/space"
)

const (
	retry = `dtmc module m s:[0..2]; [try] s=0 -> 0.5:true + 0.125:(s'=1) + 0.375:(s'=2); [] s>0 -> true; endmodule
		rewards [try] true : 3; endrewards`
	repair = `ctmc module m up:bool init true; [fail] up -> 2:(up'=false); [] !up -> 6:(up'=true); endmodule
		rewards [fail] true : 1; endrewards`
	rooms = `mdp module m s:[0..3];
		[] s=0 -> (s'=1); [] s=1 -> (s'=0);
		[door] s=0 -> 0.5:(s'=2) + 0.5:(s'=3); [door] s=1 -> 0.25:(s'=2) + 0.75:(s'=3);
		[] s>1 -> true; endmodule
		rewards "doors" [door] true : 1+s; endrewards rewards "rent" s=1 : 4; s=2 : 5; endrewards`
	walk = `dtmc module m x:[0..400] init 200; [] x>0 & x<400 -> 0.5:(x'=x-1) + 0.5:(x'=x+1); [] x=0 | x=400 -> true; endmodule`
)

func result(t *testing.T, options space.Options, text, property string) (*check.Result, error) {
	t.Helper()
	options.DD = ddtest.Options()
	m := modeltest.Model(t, text)
	c, err := build.Model(context.Background(), m, options)
	require.NoError(t, err)
	defer func() { require.NoError(t, c.Close()) }()
	return c.Check(context.Background(), modeltest.Property(t, m, property))
}

// roads has the options for each way to a result in floating point.
var roads = map[string]space.Options{
	"explicit": {Road: plan.ExplicitRoad},
	"sparse":   {Settings: plan.Settings{Engine: plan.Sparse}},
	"hybrid":   {Settings: plan.Settings{Engine: plan.Hybrid}},
	"mtbdd":    {Settings: plan.Settings{Engine: plan.MTBDD}},
}

func TestClosedForms(t *testing.T) {
	cases := []struct {
		model, property string
		want            float64
	}{
		{retry, `P=? [ F s=1 ]`, 0.25},
		{retry, `P=? [ F[2,3] s=1 ]`, 0.125 * 1.75},
		{retry, `P=? [ s=0 U[2,3] s=1 ]`, 0.125 * 0.75},
		{retry, `1 - P=? [ F<=200 s>0 ]`, math.Pow(0.5, 200)},
		{retry, `P=? [ G<=1000000000 s!=1 ]`, 0.75},
		{retry, `R=? [ C ]`, 6},
		{retry, `R=? [ C<=2 ]`, 4.5},
		{retry, `R=? [ F s=1 ]`, math.Inf(1)},
		{retry, `filter(sum, P=? [ X s=1 ])`, 1.125},
		{retry, `filter(count, P>0 [ F<=1 s=2 ])`, 2},
		{retry, `P>=1 [ F s>0 ] & P<1 [ F<=5000 s>0 ] ? 7 : 8`, 7},
		{repair, `S=? [ up ]`, 0.75},
		{repair, `R=? [ S ]`, 1.5},
		{repair, `P=? [ F=0.1 up ]`, 0.75 + 0.25*math.Exp(-0.8)},
		{repair, `P=? [ G<=100 up ]`, math.Exp(-200)},
		{repair, `P=? [ up U[1,2] !up ]`, math.Exp(-2) - math.Exp(-4)},
		{repair, `R=? [ C<=3 ]`, 4.5 - math.Expm1(-24)/16},
		{rooms, `Pmax=? [ F s=3 ]`, 0.75},
		{rooms, `Pmin=? [ G s!=3 ]`, 0.25},
		{rooms, `Pmin=? [ F s>1 ]`, 0},
		{rooms, `R{"doors"}min=? [ F s>1 ]`, 1},
		{rooms, `R{"doors"}max=? [ C ]`, 2},
		{rooms, `R{"rent"}max=? [ S ]`, 2.5},
		{rooms, `R{"rent"}min=? [ S ]`, 1.25},
	}
	for name, plain := range roads {
		reduced := plain
		reduced.Bisimulation, reduced.NoPre = plan.Always, plain.Road != plan.ExplicitRoad
		for _, options := range []space.Options{plain, reduced} {
			t.Run(fmt.Sprint(name, options.Bisimulation), func(t *testing.T) {
				for _, c := range cases {
					r, err := result(t, options, c.model, c.property)
					require.NoError(t, err, c.property)
					v := r.Value
					require.True(t, v.Low <= c.want*(1+1e-14) && c.want*(1-1e-14) <= v.High, "%s: %v", c.property, v)
					require.LessOrEqual(t, v.High, v.Low*(1+2e-6), c.property)
				}
			})
		}
	}
}

func TestTooFewIterationsGiveBoundsAndNoResult(t *testing.T) {
	_, err := result(t, space.Options{MaxIters: 5}, walk, `filter(state, P=? [ F x=0 ], x=1)`)
	var unproved *check.UnprovedError
	require.ErrorAs(t, err, &unproved)
	require.ErrorAs(t, err, new(*solve.LimitError))
	require.InDelta(t, 11.0/16, unproved.Low, 1e-9, "the chance of ruin within five steps")
	require.InDelta(t, 1, unproved.High, 1e-9)
}

func TestLittleMemoryChoosesALeanerEngine(t *testing.T) {
	text := `dtmc module m1 x1:bool; [step] true -> 0.5:(x1'=true) + 0.5:(x1'=false); endmodule`
	for i := 2; i <= 14; i++ {
		text += fmt.Sprintf(" module m%[1]d = m1 [x1=x%[1]d] endmodule", i)
	}
	r, err := result(t, space.Options{MaxMemory: 1 << 20, Settings: plan.Settings{Bisimulation: plan.Never}}, text, `P=? [ F<=2 x1 ]`)
	require.NoError(t, err)
	require.NotEqual(t, "sparse", r.Engine)
	require.InEpsilon(t, 0.75, r.Value.Float, 1e-6)
}

func TestAnIntervalNarrowerThanItsRoundingIsNotProved(t *testing.T) {
	_, err := result(t, space.Options{}, repair, `P=? [ up U[1,1.000000000001] !up ]`)
	require.ErrorAs(t, err, new(*check.UnprovedError))
}

func TestArithmeticOnExactResultsCountsItsRounding(t *testing.T) {
	for property, want := range map[string]float64{
		`P=? [ F s>0 ] - 0.9999999999999`:           1e-13,
		`P=? [ F s>0 ] * 0.1 + 0.2 = 0.3`:           1,
		`filter(sum, s=0 ? 0.1 : s=1 ? 0.2 : -0.3)`: 0,
	} {
		r, err := result(t, space.Options{}, retry, property)
		require.NoError(t, err, property)
		require.InDelta(t, want, r.Value.Float, want*1e-6, property)
	}
}
