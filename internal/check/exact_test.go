package check_test

import (
	"fmt"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/build"
	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/exact"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/space"
)

func checkOnce(t *testing.T, text, property string, options space.Options) (check.Value, error) {
	t.Helper()
	m, err := modeltest.Resolve(text, model.Settings{Exact: options.Exact})
	require.NoError(t, err)
	c, err := build.Model(t.Context(), m, options)
	if err != nil {
		return check.Value{}, err
	}
	defer func() { require.NoError(t, c.Close()) }()
	result, err := c.Check(t.Context(), modeltest.Property(t, m, property))
	if err != nil {
		return check.Value{}, err
	}
	return result.Value, nil
}

// ruin is a gambler with 1 of 200 coins who wins twice as often as not. In an MDP he may also bet at even odds.
func ruin(kind, more string) string {
	return kind + ` module m x : [0..200] init 1;
		[] x>0 & x<200 -> 2/3 : (x'=x+1) + 1/3 : (x'=x-1); ` + more + ` endmodule`
}

const evenOdds = `[] x>0 & x<200 -> 0.5 : (x'=x+1) + 0.5 : (x'=x-1);`

// noisy runs a small chain beside a large one that has no bearing on it.
func noisy(kind, after string) string {
	return kind + ` module noise x : [0..19]; y : [0..19];
		[t] true -> 0.3 : (x'=mod(x+1,20)) + 0.3 : (y'=mod(y+1,20)) + 0.4 : (x'=floor(x/2)); endmodule
		module core s : [0..3];
		[t] s=0 -> 0.09 : (s'=2) + 0.21 : (s'=3) + 0.7 : (s'=1);
		[t] s=1 -> (s'=0);
		[t] s>1 -> ` + after + `; endmodule
		rewards s=2 : 1; endrewards`
}

func TestExactValuesHaveTheirClosedForms(t *testing.T) {
	power := func(n uint) *big.Int { return new(big.Int).Lsh(big.NewInt(1), n) }
	wins := new(big.Rat).SetFrac(power(199), new(big.Int).Sub(power(200), big.NewInt(1))).RatString()
	for _, c := range []struct{ model, property, want string }{
		{ruin("dtmc", ""), "P=? [ F x=200 ]", wins},
		{ruin("ctmc", ""), "S=? [ x=200 ]", wins},
		{ruin("mdp", evenOdds), "Pmax=? [ F x=200 ]", wins},
		{ruin("mdp", evenOdds), "Pmin=? [ F x=200 ]", "1/200"},
		{ruin("mdp", evenOdds), "Pmin=? [ F G x>0 ]", "1/200"},
		{ruin("dtmc", ""), "P=? [ F<=3 x=0 ]", "11/27"},
		{noisy("dtmc", "true"), "P=? [ F s=2 ]", "3/10"},
		{noisy("dtmc", "(s'=0)"), "S=? [ s=2 ]", "9/200"},
		{noisy("mdp", "(s'=0); [t] s=2 -> 0.5 : (s'=0) + 0.5 : true"), "Rmax=? [ S ]", "18/209"},
		{"dtmc module m x : int; [] x<3 -> 0.1 : (x'=x+1) + 0.9 : (x'=9); endmodule", "P=? [ F x=3 ]", "1/1000"},
		{"dtmc module m x : [0..2]; [] x=0 -> 0.5+1e-30 : (x'=1) + 0.5-1e-30 : (x'=2); endmodule", "1e30 * (P=? [ X x=1 ] - P=? [ X x=2 ])", "2"},
		// A pivot is the first prime.
		{"ctmc module m x : [0..3]; [] x=0 -> pow(2.0,62)-58 : (x'=1) + 1 : (x'=2); [] x=1 -> pow(2.0,62)-58 : (x'=0) + 1 : (x'=3); endmodule",
			"P=? [ F x=2 ]", "4611686018427387847/9223372036854775693"},
	} {
		v, err := checkOnce(t, c.model, c.property, space.Options{Exact: true})
		require.NoError(t, err, c.property)
		require.Equal(t, c.want, v.Exact.RatString(), c.property)
	}
}

func TestThresholdsThatAreMetExactly(t *testing.T) {
	const sum = "dtmc module m x : [0..1]; [] true -> (x'=1); endmodule rewards true : 0.1; x=0 : 0.2; endrewards"
	for _, c := range []struct {
		model, property string
		want            float64
	}{
		{noisy("dtmc", "true"), "P>=0.3 [ F s=2 ] & P<=0.3 [ F s=2 ]", 1},
		{noisy("dtmc", "true"), "P>0 [ F P>0.3 [ F s=2 ] & s=1 ]", 0},
		{noisy("dtmc", "(s'=0)"), "S>0.045 [ s=2 ] | S<0.045 [ s=2 ]", 0},
		{sum, "R>0.3 [ I=0 ]", 0},
		{sum, "P>0.99999999999999999999 [ F x=1 ]", 1},
	} {
		v, err := checkOnce(t, c.model, c.property, space.Options{})
		require.NoError(t, err, c.property)
		require.Equal(t, c.want, v.Float, c.property)
	}
}

func TestUnderflowIsNotMagnified(t *testing.T) {
	for _, options := range roads {
		for _, back := range []int{0, 4} {
			text := fmt.Sprintf(`dtmc module m x : [0..4];
				[] x=0 -> 1.23e-160 : (x'=1) + 1-1.23e-160 : (x'=%d);
				[] x=1 -> 1.7e-160 : (x'=2) + 1-1.7e-160 : (x'=3);
				[] x=4 -> (x'=0); endmodule`, back)
			v, err := checkOnce(t, text, "P=? [ F x=2 ]", options)
			require.NoError(t, err)
			require.InEpsilon(t, 1.7e-160, v.Float, 1e-6)
		}
	}
}

func TestWhatExactArithmeticRefuses(t *testing.T) {
	exactly := space.Options{Exact: true}
	_, err := checkOnce(t, ruin("ctmc", ""), "P=? [ F<=1 x=0 ]", exactly)
	require.ErrorContains(t, err, "p:1:1: "+exact.ErrTimed.Error())

	_, err = checkOnce(t, "dtmc module m x : [0..2]; [go] true -> (x'=x+1); endmodule", "true", exactly)
	require.ErrorContains(t, err, "out of range")
	require.ErrorContains(t, err, "2: [go] (x=2)")

	_, err = checkOnce(t, "dtmc module m x : int; [] true -> (x'=x+1); endmodule", "true", space.Options{Exact: true, MaxMemory: 4 << 20})
	require.ErrorIs(t, err, explore.ErrTooLarge)

	const huge = `dtmc module m s : [0..2]; x : [0..1000000000];
		[] s=0 -> 0.3 : (s'=1) + 0.7 : (s'=2); endmodule init s=0 endinit`
	_, err = checkOnce(t, huge, "P>=0.3 [ F s=1 ]", space.Options{})
	require.ErrorContains(t, err, "too costly")
	var unproved *check.UnprovedError
	require.ErrorAs(t, err, &unproved)
	require.True(t, unproved.Low <= 0.3 && 0.3 <= unproved.High)
}
