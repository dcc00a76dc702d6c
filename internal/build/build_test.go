package build_test

import (
	"context"
	"fmt"
	"math/big"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/build"
	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/space/explicitspace"
	"github.com/refract-mc/refract/internal/symbolic"
)

// switches has 2^n states, and tiny diagrams. More may be added to its first module.
func switches(n int, more string) string {
	text := "dtmc module first c : [0..1]; " + more + " endmodule module m1 x1 : bool; [] true -> (x1'=!x1); endmodule"
	for i := 2; i <= n; i++ {
		text += fmt.Sprintf(" module m%[1]d = m1 [x1=x%[1]d] endmodule", i)
	}
	return text
}

// powers has the 10006 powers of a primitive root, which give diagrams no structure.
func powers(more string) string {
	return "dtmc module m x : [1..10006]; c : [0..1]; [] true -> (x'=mod(5*x,10007)); " + more + " endmodule"
}

func roadOf(c *check.Checker) plan.Road {
	if _, listed := c.Space().(*explicitspace.Space); listed {
		return plan.ExplicitRoad
	}
	return plan.SymbolicRoad
}

// built returns the road that a model has taken, and requires it to have so many states.
func built(t *testing.T, text string, options space.Options, states int64) plan.Road {
	t.Helper()
	c, err := build.Model(t.Context(), modeltest.Model(t, text), options)
	require.NoError(t, err)
	defer func() { require.NoError(t, c.Close()) }()
	require.Equal(t, big.NewInt(states).String(), c.Stats().States.String())
	return roadOf(c)
}

func TestEachRoadWinsWhereItIsFarCheaper(t *testing.T) {
	require.Equal(t, plan.ExplicitRoad, built(t, switches(2, ""), space.Options{}, 4))
	require.Equal(t, plan.SymbolicRoad, built(t, switches(50, ""), space.Options{}, 1<<50))
	require.Equal(t, plan.ExplicitRoad, built(t, powers(""), space.Options{}, 10006))
}

// The sizes cross the point at which the builders take the same work, where timing would decide if anything did.
func TestTheRacePicksTheSameRoadEachTime(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	winners := map[plan.Road]bool{}
	for n := 6; n <= 18; n++ {
		roads := map[plan.Road]bool{}
		for _, threads := range []int{1, 2, 2, 3, 8} {
			runtime.GOMAXPROCS(threads)
			road := built(t, switches(n, ""), space.Options{}, 1<<n)
			roads[road], winners[road] = true, true
		}
		require.Len(t, roads, 1, "with %d switches", n)
	}
	require.Len(t, winners, 2)
}

func TestOptionsAndModelsThatDecideTheRoad(t *testing.T) {
	const unbounded = "dtmc module m x : int; [] x<3 -> (x'=x+1); endmodule"
	const leaky = "dtmc module m x : [0..3]; [] x<3 -> 0.5 : (x'=x+1); endmodule"
	mtbdd := plan.Settings{Engine: plan.MTBDD}
	for _, c := range []struct {
		text    string
		options space.Options
		states  int64
		want    plan.Road
	}{
		{switches(2, ""), space.Options{Road: plan.SymbolicRoad}, 4, plan.SymbolicRoad},
		{switches(2, ""), space.Options{Settings: mtbdd}, 4, plan.SymbolicRoad},
		{switches(2, ""), space.Options{NoPre: true}, 4, plan.SymbolicRoad},
		{switches(16, ""), space.Options{Road: plan.ExplicitRoad}, 1 << 16, plan.ExplicitRoad},
		{switches(2, ""), space.Options{Settings: mtbdd, Exact: true}, 4, plan.ExplicitRoad},
		{unbounded, space.Options{Settings: mtbdd}, 4, plan.ExplicitRoad},
		{leaky, space.Options{Settings: mtbdd, NoProbChecks: true}, 4, plan.ExplicitRoad},
	} {
		require.Equal(t, c.want, built(t, c.text, c.options, c.states), "%+v", c.options)
	}
}

func TestBothBuildersReportAFaultAlike(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{switches(3, "[] x1 & x2 -> (c'=c+2);"), "the update sets c to 2, which is out of range [0..1]"},
		{switches(3, "[] x1 -> 0.5 : true + 0.4 : (c'=1);"), "the probabilities sum to 0.9"},
		{switches(3, "[] x1 -> c-1 : true + 2-c : (c'=1);"), "a probability is negative"},
		{switches(3, "[] x1 & mod(1,c)=0 -> true;"), "mod by a number that is not positive"},
		{switches(3, "") + " init c>1 endinit", "no state satisfies the initial condition"},
		{"dtmc module m x : [0..2]; [go] x<2 -> (x'=x+1); endmodule", "the model has 1 deadlock state(s), such as (x=2)"},
	} {
		var reports []string
		for _, road := range []plan.Road{plan.EitherRoad, plan.ExplicitRoad, plan.SymbolicRoad} {
			_, err := build.Model(t.Context(), modeltest.Model(t, c.text), space.Options{Road: road, KeepDeadlocks: true})
			require.ErrorContains(t, err, c.want)
			report, _, _ := strings.Cut(err.Error(), "\n") // there may be several shortest paths
			reports = append(reports, report)
		}
		require.Equal(t, reports[1], reports[0])
		require.Equal(t, reports[1], reports[2])
	}
}

func TestAFaultThatOnlyOneBuilderGetsToEndsTheRace(t *testing.T) {
	last := "x1"
	for i := 2; i <= 40; i++ {
		last += fmt.Sprint(" & x", i)
	}
	// The last power before 1 is the inverse of 5.
	for _, text := range []string{switches(40, "[] "+last+" -> (c'=c+2);"), powers("[] x=4003 -> (c'=c+2);")} {
		_, err := build.Model(t.Context(), modeltest.Model(t, text), space.Options{})
		require.ErrorContains(t, err, "the update sets c to 2")
		require.NotErrorIs(t, err, symbolic.ErrOutrun)
	}
}

func TestDiagramsTakeOverWhereTheStatesDoNotFit(t *testing.T) {
	text := switches(40, "") + " init true endinit"
	options := space.Options{MaxMemory: 1 << 20}
	require.Equal(t, plan.SymbolicRoad, built(t, text, options, 1<<41))

	options.Road = plan.ExplicitRoad
	_, err := build.Model(t.Context(), modeltest.Model(t, text), options)
	require.ErrorIs(t, err, explore.ErrTooLarge)
}

func TestACancelledBuildSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, road := range []plan.Road{plan.EitherRoad, plan.ExplicitRoad, plan.SymbolicRoad} {
		_, err := build.Model(ctx, modeltest.Model(t, powers("")), space.Options{Road: road})
		require.ErrorIs(t, err, context.Canceled)
	}
}

func TestTheStatesGetAllMemoryIfHalfOfItServesNeitherBuilder(t *testing.T) {
	const text = `dtmc module m x:[0..306]; y:[0..306];
		[] true -> 0.25:(x'=mod(x+1,307)) + 0.25:(y'=mod(y+1,307)) + 0.5:(x'=mod(x*y*y+x*x,307)); endmodule`
	size := plan.Size{States: 307 * 307, Rows: 307 * 307, Entries: 3 * 307 * 307}
	require.Equal(t, plan.ExplicitRoad, built(t, text, space.Options{MaxMemory: int64(1.1 * size.ExploredBytes(1, 0))}, 307*307))
}
