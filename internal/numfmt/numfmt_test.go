package numfmt

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDouble(t *testing.T) {
	for want, x := range map[string]float64{
		"1.0": 1, "0.0": 0, "-0.55": -0.55, "0.001": 1e-3, "9.9E-4": 9.9e-4, "5.0E-9": 5e-9,
		"9999999.0": 9999999, "1.0E7": 1e7, "2.954312706550834E21": 2.954312706550834e21,
		"Infinity": math.Inf(1), "-Infinity": math.Inf(-1), "NaN": math.NaN(),
	} {
		require.Equal(t, want, Double(x))
	}
	require.Equal(t, "12", Plain(12))
	require.Equal(t, "1.0E7", Plain(1e7))
}

func within(epsilon float64) func(Bounded) bool {
	return func(b Bounded) bool { return b.Relative <= epsilon }
}

func TestShorten(t *testing.T) {
	b := Shorten(0.5499999999999999, 0.5499999795, 0.55000001, within(1e-6))
	require.Equal(t, 0.55, b.Value)
	require.Equal(t, "(+/- 2.1E-8 proved; rel err 3.8E-8)", b.Note())

	// Certainty is never claimed by rounding.
	require.Less(t, Shorten(1-1e-9, 1-1e-7, 1, within(1e-6)).Value, 1.0)
	// Nor does rounding spend more than the accuracy asked for.
	require.Equal(t, 0.9999996, Shorten(0.9999996, 0.9999987, 1.0000005, within(1e-6)).Value)
	require.NotContains(t, Shorten(1e-9, 0, 3e-9, within(1e-6)).Note(), "rel err")
}

func TestStatedErrorsCoverTheInterval(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	exact := func(x float64) *big.Rat {
		r, ok := new(big.Rat).SetString(Double(x))
		require.True(t, ok)
		return r
	}
	for range 2000 {
		x := math.Ldexp(random.NormFloat64(), random.IntN(2040)-1060)
		width := math.Ldexp(math.Abs(x), -10-random.IntN(50))
		low, high := x-width*random.Float64(), math.Nextafter(x+width*random.Float64(), math.Inf(1))
		b := Shorten(x, low, high, within(1))
		require.True(t, low <= b.Value && b.Value <= high)
		for _, end := range []float64{low, high} {
			truth := new(big.Rat).SetFloat64(end)
			miss := new(big.Rat).Sub(exact(b.Value), truth)
			require.LessOrEqual(t, miss.Abs(miss).Cmp(exact(b.Absolute)), 0, "%v in [%v, %v]", x, low, high)
			if !math.IsInf(b.Relative, 0) {
				require.LessOrEqual(t, miss.Quo(miss, truth.Abs(truth)).Cmp(exact(b.Relative)), 0)
			}
		}
	}
}
