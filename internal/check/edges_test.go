package check_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/space"
)

func TestARateLiftsNoUnderflowIntoTheResult(t *testing.T) {
	const text = `ctmc module m s:[0..1]; [go] true -> 1e100:(s'=1-s); endmodule rewards [go] true : 1e-350; endrewards`
	for name, options := range roads {
		v, err := checkOnce(t, text, `R=? [ S ]`, options)
		require.NoError(t, err, name)
		require.InEpsilon(t, 1e-250, v.Float, 1e-6, name)

		_, err = checkOnce(t, text, `R=? [ C<=1 ]`, options)
		var unproved *check.UnprovedError
		require.ErrorAs(t, err, &unproved, name)
		require.True(t, unproved.Low <= 1e-250 && 1e-250 <= unproved.High, name)
	}
}

func TestOnlyWhatACommandLacksIsLost(t *testing.T) {
	const (
		leaky = `dtmc module m s:[0..1]; [] s=0 -> 0.25:(s'=1) + 0.25:true; [] s=1 -> true; endmodule`
		over  = `dtmc module m s:[0..2]; [] s=0 -> 0.6:(s'=1) + 0.6:(s'=2); [] s>0 -> true; endmodule`
		near  = `mdp module a x:[0..1]; [go] x=0 -> 0.499996:(x'=1) + 0.499996:true; [go] x=1 -> true; endmodule
			module b=a[x=y] endmodule module c=a[x=z] endmodule`
	)
	for name, options := range roads {
		options.NoProbChecks = true
		for _, c := range []struct {
			model, property string
			want            float64
		}{
			{leaky, `S=? [ s=1 ]`, 1.0 / 3},
			{leaky, `S>=1 [ s=1 ] ? 2 : 3`, 3},
			{leaky, `A [ F<=3 s<2 ] & A [ X s<2 ] ? 2 : 3`, 2},
			{over, `P=? [ X s=2 ]`, 0.5},
			{near, `Pmax=? [ X x=1 ]`, 0.5},
		} {
			v, err := checkOnce(t, c.model, c.property, options)
			require.NoError(t, err, name, c.property)
			require.InEpsilon(t, c.want, v.Float, 1e-6, name, c.property)
		}
		_, err := checkOnce(t, leaky, `P=? [ G F s=1 ]`, options)
		require.ErrorContains(t, err, "loses probability", name)
	}
}

func TestTimeBoundsThatDoublesCannotHoldAreRefused(t *testing.T) {
	m, err := modeltest.Resolve(`ctmc module m s:[0..1]; [] s=0 -> 1e100:(s'=1); endmodule`, model.Settings{})
	require.NoError(t, err)
	for property, cause := range map[string]string{`P>0 [ F<=1e-400 s=1 ]`: "at least 1e-305", `P>0 [ s=0 U[1,1+1e-20] s=1 ]`: "too close"} {
		_, err := modeltest.ResolveProperty(m, property)
		require.ErrorContains(t, err, cause)
	}
}

// Each of these would take 10^9 operations or more if a step looked at all states.
func TestLongPathsOnListedStates(t *testing.T) {
	const line = `dtmc module m x:int; [] x<50000 -> (x'=x+1); [] x=50000 -> true; endmodule`
	for property, want := range map[string]float64{
		`P>0 [ F<=50000 x=50000 ]`: 1, `P>0 [ F<=49999 x=50000 ]`: 0, `A [ F<=50000 x=50000 ]`: 1, `A [ F x<0 ]`: 0,
	} {
		v, err := checkOnce(t, line, property, space.Options{Road: plan.ExplicitRoad})
		require.NoError(t, err, property)
		require.Equal(t, want, v.Float, property)
	}
}

// The probability approaches 0.3 from below, and rounding in 10^5 steps rules out the finest accuracy.
func TestATieWithTheLimitIsDecidedAfterRefinementStalls(t *testing.T) {
	const fork = `ctmc module m s:[0..2]; x:[0..300];
		[] s=0 -> 0.3:(s'=1) + 0.7:(s'=2); [] true -> 50:(x'=mod(x+1,301)); endmodule`
	v, err := checkOnce(t, fork, `P<0.3 [ F<=1000 s=1 ]`, space.Options{})
	require.NoError(t, err)
	require.Equal(t, 1.0, v.Float)
}

func TestTimedValuesTieInBisimilarStatesOnly(t *testing.T) {
	const fork = `ctmc module m s:[0..3]; [] s=0 -> 1:(s'=1) + 1:(s'=2); [] s=1 -> 0.1:(s'=3) + 0.2:(s'=3); [] s=2 -> %s:(s'=3); endmodule
		rewards s=3 : 1; endrewards`
	for name, options := range roads {
		for _, value := range []string{`P=? [ F<=1 s=3 ]`, `R=? [ C<=2 ]`, `R=? [ I=2 ]`} {
			property := `filter(count, filter(argmax, ` + value + `, s<3))`
			v, err := checkOnce(t, fmt.Sprintf(fork, "0.3"), property, options)
			require.NoError(t, err, name, value)
			require.Equal(t, 2.0, v.Float, name, value)

			_, err = checkOnce(t, fmt.Sprintf(fork, "0.3+1e-20"), property, options)
			require.ErrorAs(t, err, new(*check.UnprovedError), name, value)
		}
	}
}
