package hybrid

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/kernel/kerneltest"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/internal/symbolic/symbolictest"
	"github.com/refract-mc/refract/mtbdd"
)

func randomVector(random *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = random.Float64()
	}
	return x
}

// randomRuns returns runs on a few diagonals below the main one, and their sum as a dense matrix.
func randomRuns(random *rand.Rand, n uint32, weights []float64) (runs []offset.Run, dense [][]float64) {
	for range n {
		dense = append(dense, make([]float64, n))
	}
	for range 60 {
		distance := []uint32{1, 2, 5, 17}[random.IntN(4)]
		col := random.Uint32N(n - distance)
		r := offset.Run{Row: col + distance, Col: col, Code: random.Uint32N(uint32(len(weights)))}
		r.Len = min(n-r.Row, 1+random.Uint32N(1<<random.IntN(7)))
		runs = append(runs, r)
		for i := range r.Len {
			dense[r.Row+i][r.Col+i] += weights[r.Code]
		}
	}
	return runs, dense
}

func TestBlocksMatchDenseProducts(t *testing.T) {
	const n = 100
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		weights, x := randomVector(random, 3), randomVector(random, n)
		runs, dense := randomRuns(random, n, weights)
		b := newBlock(runs, weights)
		want, got, portable := make([]float64, n), make([]float64, n), make([]float64, n)
		for row := range want {
			want[row] = kernel.Dot(dense[row], x)
		}
		b.addTo(got, x)
		addGo(portable, x, &b)
		require.InDeltaSlice(t, want, got, 1e-12)
		require.InDeltaSlice(t, want, portable, 1e-12)
	}
}

func TestTrianglesMatchSubstitution(t *testing.T) {
	const n = 100
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 100 {
		weights, scale, want := randomVector(random, 3), randomVector(random, n), randomVector(random, n)
		runs, dense := randomRuns(random, n, weights)
		got := slices.Clone(want)
		for row := range want {
			want[row] += scale[row] * kernel.Dot(dense[row], want)
		}
		backward := round%2 == 1
		if backward {
			for i, r := range runs {
				runs[i].Row, runs[i].Col = n-r.Row-r.Len, n-r.Col-r.Len
			}
			slices.Reverse(want)
			slices.Reverse(got)
			slices.Reverse(scale)
		}
		portable := slices.Clone(got)
		for _, b := range newTriangle(runs, weights, backward) {
			b.substitute(got, scale)
			substituteGo(portable, scale, &b)
		}
		require.InEpsilonSlice(t, want, got, 1e-12)
		require.InEpsilonSlice(t, want, portable, 1e-12)
	}
}

// inspect shows use the machine for the long-run value of a chain, or for its evolution over some time.
func inspect(t testing.TB, sys *symbolic.System, time float64, use func(*machine)) {
	done := errors.New("inspected")
	engine := mtbdd.NewWith(func(ctx context.Context, system *mtbdd.System) (mtbdd.Machine[[]float64], error) {
		c, err := build(ctx, system)
		require.NoError(t, err)
		use(c)
		return nil, done
	}, sys, sys.Reach, sys.Reach)
	defer engine.Close()
	run, x := &solve.Run{Context: t.Context()}, engine.Indicator(sys.Init)
	var err error
	if time > 0 {
		_, err = engine.Evolve(run, solve.Evolution[dd.DD, *mtbdd.Vector]{Active: sys.Reach, X: x, Time: time, Focus: sys.Init})
	} else {
		_, err = engine.Average(run, solve.Averages[mtbdd.Choices, *mtbdd.Vector]{Inner: engine.Choices(sys.Reach), Rewards: x, X: x, Connected: true})
	}
	require.ErrorIs(t, err, done)
}

func TestSweepsIgnoreThreadCount(t *testing.T) {
	for _, model := range []struct {
		stations, capacity int
		waves              bool
	}{{12, 2, true}, {2, 255, false}} {
		sys := symbolictest.Build(t, symbolictest.Queues("ctmc", model.stations, model.capacity), dd.Options{})
		swept := func(threads int) (x []float64) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
			inspect(t, sys, 0, func(c *machine) {
				require.Equal(t, model.waves, len(c.order.phases) > 1)
				x = randomVector(rand.New(rand.NewPCG(5, 6)), c.n)
				for range 3 {
					c.Sweep(x, x, nil)
				}
			})
			return x
		}
		require.True(t, slices.Equal(swept(1), swept(4)))
	}
}

func TestRenamedMachineTakesTheSameSteps(t *testing.T) {
	sys := symbolictest.Build(t, `ctmc
		module counter n : [0..99]; [] n<99 -> 2:(n'=n+1); [] n>0 & a -> n:(n'=n-1); endmodule
		module first a : bool; [] !b -> 3:(a'=!a); endmodule
		module second b : bool; [] true -> 5:(b'=!b); endmodule`, dd.Options{Debug: true})
	m := sys.Manager
	inspect(t, sys, 1e6, func(plain *machine) {
		renamed := withLongDiagonals(t.Context(), plain)
		require.IsType(t, renamedMachine{}, renamed)
		start := m.Var(2).Plus(m.Var(2*sys.Bits - 2))
		evolve := func(c mtbdd.Machine[[]float64], from mtbdd.Patch) mtbdd.Patch {
			x, y := c.States(start), c.States(m.Zero())
			if from != nil {
				c.Restore(x, from, sys.Reach.And(m.Var(4)))
			}
			for range 5 {
				c.Stepper(nil).Step(y, x)
				x, y = y, x
			}
			return c.Save(x)
		}
		values := func(p mtbdd.Patch) []float64 { return plain.index.Vector(p.Diagram(sys.Reach)) }
		want := values(evolve(plain, evolve(plain, nil)))
		require.InDeltaSlice(t, want, values(evolve(renamed, evolve(plain, nil))), 1e-12)
		require.InDeltaSlice(t, want, values(evolve(plain, evolve(renamed, nil))), 1e-12)
	})
}

// BenchmarkSweepBandwidth counts only the two vectors, each once: the matrix fits the cache.
func BenchmarkSweepBandwidth(b *testing.B) {
	for _, model := range []struct {
		name               string
		stations, capacity int
		time               float64
	}{{"step/2-queues", 2, 4095, 1}, {"step/6-queues", 6, 15, 1}, {"seidel/6-queues", 6, 15, 0}} {
		b.Run(model.name, func(b *testing.B) {
			sys := symbolictest.Build(b, symbolictest.Queues("ctmc", model.stations, model.capacity), dd.Options{})
			_, _, transitions, _, _ := sys.Counts()
			inspect(b, sys, model.time, func(c *machine) {
				x, dst := c.States(sys.Reach), c.States(sys.Reach)
				kerneltest.Bandwidth(b, 16*c.n, int(transitions.Int64()), func() { c.Sweep(dst, x, nil) })
			})
		})
	}
}
