package kernel

import (
	"math"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// integers returns values on which all arithmetic below is exact.
func integers(rng *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = float64(rng.IntN(200) - 100)
	}
	return v
}

func TestVectorsMatchPortableTwins(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for n := range 70 {
		x, y, z := integers(rng, n), integers(rng, n), integers(rng, n)
		same := func(fast, twin func(dst []float64)) {
			t.Helper()
			got, want := append(append([]float64{}, z...), 7), append(append([]float64{}, z...), 7)
			fast(got[:n])
			twin(want[:n])
			require.Equal(t, want, got)
		}
		same(func(d []float64) { Axpy(d, 3, x) }, func(d []float64) { combineGo(d, 1, z, 3, x) })
		same(func(d []float64) { Scale(d, 3, x) }, func(d []float64) { scaleGo(d, 3, x) })
		same(func(d []float64) { Combine(d, 3, x, 5, y) }, func(d []float64) { combineGo(d, 3, x, 5, y) })
		same(func(d []float64) { Mul(d, x, y) }, func(d []float64) { mulGo(d, x, y) })
		same(func(d []float64) { MulAdd(d, x, y, d) }, func(d []float64) { mulAddGo(d, x, y, z) })
		require.Equal(t, dotGo(x, y), Dot(x, y))
		for i := 0; i < n; i += 3 {
			x[i] = math.NaN()
		}
		same(func(d []float64) { Raise(d, x) }, func(d []float64) { raiseGo(d, x) })
		same(func(d []float64) { Lower(d, x) }, func(d []float64) { lowerGo(d, x) })
	}
}

func TestNestedLoopsVisitEachIndexOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for n := range 100 {
		visits := make([]atomic.Int32, 5*n)
		For(n, 7, func(lo, hi int) {
			Tasks(5*(hi-lo), func(_, i int) { visits[5*lo+i].Add(1) })
		})
		for i := range visits {
			require.EqualValues(t, 1, visits[i].Load())
		}
	}
}

func TestSumIgnoresThreadCount(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	x := make([]float64, 10000)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	sum := func(threads int) float64 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		return Reduce(len(x), 100, func(lo, hi int) float64 { return Dot(x[lo:hi], x[lo:hi]) }, func(a, b float64) float64 { return a + b })
	}
	require.Equal(t, sum(1), sum(3))
	require.InEpsilon(t, dotGo(x, x), sum(2), 1e-12)
}

func BenchmarkTasksLatency(b *testing.B) {
	for b.Loop() {
		Tasks(4, func(_, _ int) {})
	}
}

func BenchmarkAxpy(b *testing.B) {
	x, y := make([]float64, 1024), make([]float64, 1024)
	b.SetBytes(3 * 8 * 1024)
	for b.Loop() {
		Axpy(y, 0.5, x)
	}
}
