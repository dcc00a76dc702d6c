package pta_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/build"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/pta"
	"github.com/refract-mc/refract/internal/space"
)

func valueOf(t *testing.T, m *model.Model, p *model.Property, options space.Options) float64 {
	checker, err := build.Model(t.Context(), m, options)
	require.NoError(t, err)
	result, err := checker.Check(t.Context(), p)
	require.NoError(t, err)
	require.NoError(t, checker.Close())
	return result.Value.Float
}

// The truth is a plain MDP in which time passes in thirds. Every gap between whole instants has
// states of its own there, so an ordinary until sees it. K is the number of steps in a unit of time.
func TestPropertiesOverClocksAgreeWithAFinerGrid(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	constraint := func() string {
		return pick("x", "y") + pick("<=", "<=", ">=", ">=", "=") + pick("0", "K", "2*K", "3*K")
	}
	condition := func() string {
		return "(" + constraint() + pick("|", "|", "&") + pick(constraint(), constraint(), "s=1", "s!=1") + ")"
	}
	fractional := 0
	for range 300 {
		var commands strings.Builder
		for s := range 2 {
			fmt.Fprintf(&commands, "[] s=%d & x>=%s -> 0.5:(s'=%d)&(x'=0) + 0.25:(s'=2) + 0.25:(x'=0)&(y'=0);\n", s, pick("K", "2*K"), 1-s)
		}
		timed := modeltest.Model(t, fmt.Sprintf(`pta const K=1; module m s:[0..2]; x:clock; y:clock;
			invariant s<2 => x<=2 endinvariant %s endmodule`, &commands))
		fine := modeltest.Model(t, fmt.Sprintf(`mdp const K=3; module m s:[0..2]; x:[0..10]; y:[0..10]; time:[0..13];
			[] s=2 | x<2*K -> (x'=min(x+1,10)) & (y'=min(y+1,10)) & (time'=min(time+1,13)); %s endmodule`, &commands))

		optimum, left, goal := "Pmax", condition(), pick(condition(), constraint()+"&s=1", "s=2")
		if random.IntN(5) == 0 {
			optimum, left, goal = "Pmin", pick("true", "s=0"), "s=2"
		}
		bound, inTime := pick("", "<=3", "<3", "<=4", "<2"), "true"
		if bound != "" {
			inTime = "time" + bound + "*K"
		}
		text := fmt.Sprintf("%s=? [ %s U%s (%s) ]", optimum, left, bound, goal)
		d, err := pta.Translate(timed, modeltest.Property(t, timed, text))
		require.NoError(t, err, text)
		want := valueOf(t, fine, modeltest.Property(t, fine, fmt.Sprintf("%s=? [ %s U (%s) & %s ]", optimum, left, goal, inTime)), space.Options{})
		require.InDelta(t, want, valueOf(t, d.Model, d.Property, space.Options{}), 1e-5, "%s\n%s", text, &commands)
		if 0 < want && want < 1 {
			fractional++
		}
	}
	require.Greater(t, fractional, 30, "too few of the cases depend on the probabilities")
}
