package sparse

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/solve"
)

type entry struct {
	to     int
	weight float64
}

// matrixOf returns a matrix with the rows that choices gives each state.
func matrixOf(n int, mdp bool, choices func(s int) [][]entry) *Matrix {
	m := &Matrix{Choices: []uint32{0}, Rows: []uint32{0}}
	for s := range n {
		for _, row := range choices(s) {
			for _, e := range row {
				m.Cols, m.Weights = append(m.Cols, uint32(e.to)), append(m.Weights, e.weight)
			}
			m.Rows = append(m.Rows, uint32(len(m.Cols)))
		}
		m.Choices = append(m.Choices, uint32(len(m.Rows)-1))
	}
	if !mdp {
		m.MergeChoices()
	}
	m.Compress()
	return m
}

func newRun() *solve.Run { return &solve.Run{Context: context.Background(), Epsilon: 1e-6} }

func only(n, s int) Bits {
	set := NewBits(n)
	set.Add(uint32(s))
	return set
}

func requireProved(t *testing.T, truth, x float64, accuracy solve.Accuracy) {
	t.Helper()
	require.LessOrEqual(t, accuracy.Rel, 1e-6)
	require.InDelta(t, truth, x, x*(accuracy.Rel+1e-12)+accuracy.Abs)
}

// ladder is a walk on a grid: up with the weight given, down with 1, and sideways at random.
// Its height alone is a birth-death chain, but it is too wide for a quick elimination.
func ladder(height, width int, up float64, s int) []entry {
	level, side := s/width, s%width
	row := []entry{{level*width + (side+1)%width, 1}, {level*width + (side*7+3)%width, 1}}
	if level > 0 {
		row = append(row, entry{s - width, 1})
	}
	if level < height {
		row = append(row, entry{s + width, up})
	}
	return row
}

// ruin returns the chance of climbing a ladder from each state before falling off it.
func ruin(t *testing.T, run *solve.Run, height, width int, ups ...float64) ([]float64, solve.Accuracy) {
	t.Helper()
	n := (height + 1) * width
	e := New(matrixOf(n, len(ups) > 1, func(s int) (rows [][]entry) {
		for _, up := range ups {
			if s >= width && s < n-width {
				rows = append(rows, ladder(height, width, up, s))
			}
		}
		return rows
	}), false)
	job := solve.Equations[Bits, []float64]{Choices: e.Choices(e.Universe()), X: make([]float64, n)}
	if len(ups) > 1 {
		job.Aim = graph.Max
	}
	for s := n - width; s < n; s++ {
		job.X[s] = 1
	}
	accuracy, err := e.Solve(run, job)
	require.NoError(t, err)
	return job.X, accuracy
}

func TestGamblersRuin(t *testing.T) {
	for _, c := range []struct {
		name          string
		height, width int
		method        solve.Method
		ups           []float64
	}{
		{"small", 10, 3, solve.Auto, []float64{0.5}},
		{"wide", 30, 400, solve.Auto, []float64{1.1}},
		{"long", 3000, 1, solve.Auto, []float64{1.001}},
		{"rare", 140, 20, solve.Auto, []float64{0.01}},
		{"jacobi", 8, 20, solve.Jacobi, []float64{0.7}},
		{"backward", 8, 20, solve.BackwardSeidel, []float64{0.7}},
		{"choices", 60, 30, solve.Auto, []float64{1.05, 0.9, 1.04}},
		{"policies", 8, 20, solve.PolicyIteration, []float64{0.7, 0.2}},
	} {
		t.Run(c.name, func(t *testing.T) {
			run := newRun()
			run.Method = c.method
			x, accuracy := ruin(t, run, c.height, c.width, c.ups...)
			odds := -math.Log(c.ups[0])
			for level := 1; level < c.height; level++ {
				requireProved(t, math.Expm1(odds*float64(level))/math.Expm1(odds*float64(c.height)), x[level*c.width], accuracy)
			}
		})
	}
}

func TestResultsIgnoreTheNumberOfThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone, _ := ruin(t, newRun(), 12, 3000, 1.1)
	runtime.GOMAXPROCS(4)
	together, _ := ruin(t, newRun(), 12, 3000, 1.1)
	require.Equal(t, alone, together)
}

func TestLongRunShareOfTheTopLevel(t *testing.T) {
	for _, c := range []struct {
		height, width int
		up            float64
	}{{5, 2, 0.5}, {12, 500, 0.9}, {12, 500, 0.01}, {1200, 1, 2}} {
		n := (c.height + 1) * c.width
		e := New(matrixOf(n, false, func(s int) [][]entry { return [][]entry{ladder(c.height, c.width, c.up, s)} }), true)
		job := solve.Averages[Bits, []float64]{Inner: e.Universe(), Rewards: make([]float64, n), X: make([]float64, n)}
		for s := n - c.width; s < n; s++ {
			job.Rewards[s] = 1
		}
		accuracy, err := e.Average(newRun(), job)
		require.NoError(t, err)
		requireProved(t, (1-1/c.up)/(1-math.Pow(c.up, -float64(c.height+1))), job.X[0], accuracy)
	}
}

// A counter that ticks at rate 1 while a switch flips much faster: each way of taking steps meets it.
func TestPoissonCounter(t *testing.T) {
	for _, c := range []struct {
		length     int
		flip, time float64
		series     bool
	}{{30, 1, 2, false}, {30, 1, 2, true}, {4000, 1, 3900, true}, {5, 1e9, 0.5, true}, {5, 1e9, 0.5, false}} {
		n := 2*c.length + 2
		e := New(matrixOf(n, false, func(s int) [][]entry {
			if s >= n-2 {
				return nil
			}
			return [][]entry{{{s + 2, 1}, {s ^ 1, c.flip}}}
		}), true)
		job := evolution{Active: e.Universe(), X: make([]float64, n), Time: c.time, Focus: only(n, 0)}
		job.X[n-1], job.X[n-2] = 1, 1
		result := job.X
		if c.series {
			job.Series = &solve.Series{Times: []float64{c.time}, Values: make([]float64, 1)}
			result = job.Series.Values
		}
		accuracy, err := e.Evolve(newRun(), job)
		require.NoError(t, err)
		tail := 0.0
		for k := float64(c.length); k < float64(c.length)+2000; k++ {
			factorial, _ := math.Lgamma(k + 1)
			tail += math.Exp(k*math.Log(c.time) - c.time - factorial)
		}
		requireProved(t, tail, result[0], accuracy.Then(solve.Accuracy{Rel: 1e-10}))
	}
}

func randomMDP(random *rand.Rand, n int) *Matrix {
	return matrixOf(n, true, func(s int) (rows [][]entry) {
		for range 1 + random.IntN(2) {
			near := func() int { return min(max(s+random.IntN(6)-2, 0), n-1) }
			rows = append(rows, []entry{{near(), 1}, {near(), float64(1 + random.IntN(3))}})
		}
		return rows
	})
}

func TestWindowMatchesFullSteps(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 50 {
		const n = 120
		e := New(randomMDP(random, n), false)
		job := evolution{Aim: graph.Max, Active: FullBits(n), Time: float64(40 + random.IntN(100)), Focus: only(n, 0)}
		goal := only(n, 60+random.IntN(60))
		job.Active, job.X = e.Diff(job.Active, goal), e.Indicator(goal)
		full, err := e.Evolve(newRun(), job)
		require.NoError(t, err)
		truth := job.X[0]
		job.X, job.Series = e.Indicator(goal), &solve.Series{Times: []float64{job.Time}, Values: make([]float64, 1)}
		accuracy, err := e.Evolve(newRun(), job)
		require.NoError(t, err)
		requireProved(t, truth, job.Series.Values[0], accuracy.Then(full))
	}
}

func TestComponentsAreTheClassesOfMutualReachability(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 50 {
		const n = 40
		g := NewGraph(randomMDP(random, n))
		all := g.Choices(g.Universe())
		labels := g.Components(all).Labels(n)
		reaching := make([]Bits, n)
		for s := range reaching {
			reaching[s] = g.Backward(only(n, s), all)
		}
		for s := range uint32(n) {
			for u := range uint32(n) {
				forth, back := reaching[u].Has(s), reaching[s].Has(u)
				require.Equal(t, forth && back, labels[s] == labels[u])
				require.True(t, !forth || labels[u] <= labels[s], "a component comes after those that it reaches")
			}
		}
	}
}

// A queue that is nearly always short: its front comes to rest, and slowly leaks into an absorbing state.
func TestPooledFrontMatchesFullSteps(t *testing.T) {
	const n = 20_000
	e := New(matrixOf(n+1, false, func(s int) [][]entry {
		if s == n {
			return nil
		}
		return [][]entry{{{min(s+1, n-1), 1}, {max(s-1, 0), 3}, {n, 1e-4 * float64(min(s, 5))}}}
	}), true)
	job := evolution{Active: e.Universe(), X: e.Indicator(only(n+1, n)), Time: 300, Focus: only(n+1, 0)}
	full, err := e.Evolve(newRun(), job)
	require.NoError(t, err)
	truth := job.X[0]
	run := newRun()
	run.OnlyFront = true
	job.X, job.Series = e.Indicator(only(n+1, n)), &solve.Series{Times: []float64{job.Time}, Values: make([]float64, 1)}
	accuracy, err := e.Evolve(run, job)
	require.NoError(t, err)
	requireProved(t, truth, job.Series.Values[0], accuracy.Or(full))
}
