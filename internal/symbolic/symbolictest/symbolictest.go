// Package symbolictest builds systems for tests.
package symbolictest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/symbolic"
)

// Build builds a model and opens a scope. When the test ends, it closes both and checks for leaks.
func Build(t testing.TB, text string, options dd.Options) *symbolic.System {
	t.Helper()
	sys, err := symbolic.Build(t.Context(), modeltest.Model(t, text), symbolic.Options{DD: options})
	require.NoError(t, err, text)
	scope := sys.Manager.Scope()
	t.Cleanup(func() {
		scope.Close()
		require.NoError(t, sys.Close())
	})
	return sys
}

// Subset returns a random set that holds about the given share of the reachable states.
func Subset(sys *symbolic.System, random *rand.Rand, share float64) dd.DD {
	set := sys.Manager.Zero()
	for _, state := range sys.States(sys.Reach) {
		if random.Float64() < share {
			set = set.Or(sys.Singleton(state))
		}
	}
	return set
}

// Random returns the text of a "dtmc", "ctmc" or "mdp" with up to 125 states. It has
// interleaving, synchronisation, deadlocks, self-loops, end components and one reward structure.
func Random(random *rand.Rand, kind string) string {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	test := func() string {
		return fmt.Sprintf("x%d%s%d", random.IntN(3), pick("=", "!=", "<=", ">=", "<="), random.IntN(4))
	}
	var text strings.Builder
	fmt.Fprintln(&text, kind)
	for i := range 3 {
		x, top := fmt.Sprint("x", i), 2+random.IntN(3)
		update := func() string {
			return fmt.Sprintf("(%s'=%s)", x, pick(
				fmt.Sprintf("min(%s+1,%d)", x, top), fmt.Sprintf("mod(%s+1,%d)", x, top+1), fmt.Sprintf("max(%s-1,0)", x),
				fmt.Sprint(random.IntN(top+1)), fmt.Sprintf("min(x%d,%d)", random.IntN(3), top)))
		}
		fmt.Fprintf(&text, "module m%d\n  %s : [0..%d];\n", i, x, top)
		for range 2 + random.IntN(3) {
			p := pick("0.5", "0.25", "0.1", "1/(2+x0+x2)")
			branches := pick(update(), fmt.Sprintf("%s:%s + 1-%[1]s:%[3]s", p, update(), update()))
			if kind == "ctmc" {
				branches = fmt.Sprintf("%s:%s + 3:%s", p, update(), update())
			}
			fmt.Fprintf(&text, "  [%s] %s & %s -> %s;\n", pick("", "", "", "a", "b"), test(), pick("true", test()), branches)
		}
		fmt.Fprintln(&text, "endmodule")
	}
	fmt.Fprintf(&text, "rewards\n  %s & %s : x1+1;\n  [] %s & %s : 2;\nendrewards\n", test(), test(), test(), test())
	return text.String()
}

// Queues returns the text of a "ctmc" or an "mdp" in which jobs pass through a line of stations.
// Its matrix is regular, and it has (capacity+1)^stations states.
func Queues(kind string, stations, capacity int) string {
	var text strings.Builder
	fmt.Fprintln(&text, kind)
	for i := range stations {
		fmt.Fprintf(&text, "module m%d\n  q%[1]d : [0..%d];\n", i, capacity)
		fmt.Fprintf(&text, "  [pass%d] q%[1]d<%d -> (q%[1]d'=q%[1]d+1);\n", i, capacity)
		fmt.Fprintf(&text, "  [pass%d] q%d>0 -> 0.75:(q%[2]d'=q%[2]d-1) + 0.25:true;\nendmodule\n", i+1, i)
	}
	return text.String()
}
