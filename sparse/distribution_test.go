package sparse

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/refract-mc/refract/internal/solve"
)

func distributionRun() *solve.Run { return &solve.Run{Context: context.Background(), Epsilon: 1e-6} }

// listedChain builds a chain from a function that lists the moves of each state.
func listedChain(n int, continuous bool, moves func(s int, to func(t int, weight float64))) *Engine {
	m := &Matrix{Rows: []uint32{0}}
	for s := range n {
		moves(s, func(t int, weight float64) { m.Cols, m.Weights = append(m.Cols, uint32(t)), append(m.Weights, weight) })
		m.Rows = append(m.Rows, uint32(len(m.Cols)))
	}
	m.Compress()
	return New(m, continuous)
}

func startIn(n, state int) []float64 {
	x := make([]float64, n)
	x[state] = 1
	return x
}

func requireEachWithin(t *testing.T, want func(s int) float64, x []float64, relative float64) {
	t.Helper()
	require.LessOrEqual(t, relative, 1e-6)
	for s, value := range x {
		if truth := want(s); !(math.Abs(value-truth) <= (relative+1e-10)*truth+Negligible) {
			t.Fatalf("state %d: %v, but the truth is %v and the error %v", s, value, truth, relative)
		}
	}
}

// switches are independent: bit i is set at the rate 1 and cleared at the rate i+2.
func switches(bits int) (e *Engine, at func(time float64) func(s int) float64) {
	e = listedChain(1<<bits, true, func(s int, to func(int, float64)) {
		for i := range bits {
			to(s^1<<i, float64(1+s>>i&1*(i+1)))
		}
	})
	return e, func(time float64) func(int) float64 {
		return func(s int) float64 {
			p := 1.0
			for i := range bits {
				on := -math.Expm1(-float64(i+3)*time) / float64(i+3)
				p *= [2]float64{1 - on, on}[s>>i&1]
			}
			return p
		}
	}
}

func TestStationaryOfIndependentSwitches(t *testing.T) {
	for _, bits := range []int{3, 14} {
		e, at := switches(bits)
		x, relative, err := e.Stationary(distributionRun(), startIn(1<<bits, 0))
		require.NoError(t, err)
		requireEachWithin(t, at(math.Inf(1)), x, relative)
	}
}

func TestTransientOfIndependentSwitches(t *testing.T) {
	e, at := switches(9)
	d, now := e.NewDistribution(startIn(e.States(), 0)), 0.0
	for _, time := range []float64{0, 1e-9, 0.3, 2, 1e9} {
		x, relative, err := d.Advance(distributionRun().Within(2e-7), time-now)
		require.NoError(t, err)
		requireEachWithin(t, at(time), x, relative)
		now = time
	}
}

func TestStationaryOfALongQueueKeepsRareStates(t *testing.T) {
	const n = 3000
	for _, load := range []float64{0.5, 0.999, 2} {
		e := listedChain(n, true, func(s int, to func(int, float64)) {
			to(min(s+1, n-1), load)
			to(max(s-1, 0), 1)
		})
		x, relative, err := e.Stationary(distributionRun(), startIn(n, 0))
		require.NoError(t, err)
		requireEachWithin(t, func(s int) float64 {
			ratio := load
			if load > 1 {
				ratio, s = 1/load, n-1-s
			}
			return math.Pow(ratio, float64(s)) * (1 - ratio) / (1 - math.Pow(ratio, n))
		}, x, relative)
	}
}

func TestStationaryAfterALargeTransientComponent(t *testing.T) {
	const n = 501
	e := listedChain(n, false, func(s int, to func(int, float64)) {
		if s == 0 || s == n-1 {
			to(s, 1)
			return
		}
		to(s-1, 0.5)
		to(s+1, 0.5)
	})
	x, relative, err := e.Stationary(distributionRun(), startIn(n, 100))
	require.NoError(t, err)
	requireEachWithin(t, func(s int) float64 { return map[int]float64{0: 0.8, n - 1: 0.2}[s] }, x, relative)
}

// Random chains may be periodic and have several bottom components, and their weights do not sum to 1.
func TestDistributionsOfRandomChainsMatchMatrixPowers(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		n := 1 + random.IntN(12)
		dense := mat.NewDense(n, n, nil)
		e := listedChain(n, false, func(s int, to func(int, float64)) {
			count := 1 + random.IntN(3)
			for range count {
				t := max(random.IntN(n), s-2)
				to(t, 3)
				dense.Set(s, t, dense.At(s, t)+1/float64(count))
			}
		})
		var power mat.Dense
		steps := random.IntN(200)
		power.Pow(dense, steps)
		x, relative, err := e.NewDistribution(startIn(n, 0)).Advance(distributionRun(), float64(steps))
		require.NoError(t, err)
		requireEachWithin(t, func(s int) float64 { return power.At(0, s) }, x, relative)

		for s := range n {
			dense.Set(s, s, dense.At(s, s)+1)
		}
		dense.Scale(0.5, dense)
		power.Pow(dense, 1<<18)
		x, _, err = e.Stationary(distributionRun(), startIn(n, 0))
		require.NoError(t, err)
		require.InDeltaSlice(t, power.RawRowView(0), x, 1e-9)
	}
}
