package mtbdd_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/internal/symbolic/symbolictest"
	"github.com/refract-mc/refract/mtbdd"
)

// The tests of package hybrid compare this engine with the others on random models.

// coins returns a chain that tosses each of some coins until it shows heads, in any order.
func coins(n int) string {
	text := "ctmc\n"
	for i := range n {
		text += fmt.Sprintf("module m%d c%[1]d : bool; [] !c%[1]d -> 1:(c%[1]d'=true) + 1:true; endmodule\n", i)
	}
	return text
}

func timeToDeadlock(ctx context.Context, sys *symbolic.System) (float64, solve.Accuracy, error) {
	engine := mtbdd.New(sys, sys.Reach, sys.Reach)
	defer engine.Close()
	m := sys.Manager
	x, rewards := engine.Vector(m.Zero()), engine.RowVector(m.One(), nil)
	job := solve.Equations[mtbdd.Choices, *mtbdd.Vector]{Choices: engine.Choices(sys.Reach.Diff(sys.Deadlocks)), Rewards: &rewards, X: x}
	accuracy, err := engine.Solve(&solve.Run{Context: ctx, Epsilon: 1e-6}, job)
	return sys.ValueAt(engine.Diagram(x, sys.Init), sys.First(sys.Init)), accuracy, err
}

func TestSolvesFarBeyondArrays(t *testing.T) {
	const n = 36
	sys := symbolictest.Build(t, coins(n), dd.Options{})
	harmonic := 0.0
	for k := 1; k <= n; k++ {
		harmonic += 1 / float64(k)
	}
	value, accuracy, err := timeToDeadlock(t.Context(), sys)
	require.NoError(t, err)
	require.Less(t, accuracy.Rel, 1e-10)
	require.LessOrEqual(t, math.Abs(value-harmonic), accuracy.Rel*value)
}

// Build checks for leaks when the test ends.
func TestAbortsLeakNothing(t *testing.T) {
	sys := symbolictest.Build(t, `ctmc module m x : [0..9];
		[] x<6 -> 2:(x'=x+1) + 1:(x'=max(x-1,0)); [] x>=6 & x<9 -> (x'=x+1); endmodule`, dd.Options{Debug: true})
	aborts := 0
	for budget := int64(1); ; budget += 1 + budget/4 {
		err := sys.Manager.Try(t.Context(), budget, func() {
			value, _, err := timeToDeadlock(t.Context(), sys)
			require.NoError(t, err)
			require.InEpsilon(t, 8+1.0/64, value, 1e-6)
		})
		if err == nil {
			break
		}
		require.ErrorIs(t, err, dd.ErrBudget)
		aborts++
	}
	require.Greater(t, aborts, 10)
}

func TestFindsAbsorbingStatesAllAtOnce(t *testing.T) {
	text := "mdp\nmodule timer running : bool init true; [stop] running -> (running'=false); endmodule\n"
	for i := range 40 {
		text += fmt.Sprintf("module m%d c%[1]d : bool; [stop] true -> 0.5:(c%[1]d'=true) + 0.5:true; endmodule\n", i)
	}
	sys := symbolictest.Build(t, text, dd.Options{})
	g := mtbdd.NewAlgebra(sys, sys.Reach)
	ends := g.Owners(graph.EndComponents(g, g.Choices(sys.Reach)))
	require.True(t, ends.Equal(sys.Reach.Diff(sys.Init)))
}
