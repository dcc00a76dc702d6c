package prime_test

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/prime"
)

func TestArithmeticAgreesWithBigInt(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, f := range []*prime.Field{prime.New(101), prime.New(1<<62 - 57), prime.Random()} {
		p := new(big.Int).SetUint64(f.Prime())
		for range 500 {
			a, b := new(big.Int).Lsh(big.NewInt(r.Int64()-r.Int64()), r.UintN(99)), big.NewInt(r.Int64())
			x, y := f.FromInt(a), f.FromUint(b.Uint64())
			require.Equal(t, new(big.Int).Mod(a, p).Uint64(), f.Mul(x, 1))
			require.Equal(t, f.FromInt(new(big.Int).Add(a, b)), f.Add(x, y))
			require.Equal(t, f.FromInt(new(big.Int).Sub(a, b)), f.Sub(x, y))
			require.Equal(t, f.FromInt(new(big.Int).Mul(a, b)), f.Mul(x, y))
			require.Equal(t, x, f.Add(f.Half(x), f.Half(x)))
			require.True(t, y == 0 || f.Mul(f.Div(x, y), y) == x)
		}
	}
}

func TestWeightsAreTheFractionsThatTheyRound(t *testing.T) {
	f, eightTenths := prime.Random(), 0.8
	require.Equal(t, 61, bits.Len64(f.Prime()))
	require.Zero(t, f.FromWeight(0))
	require.Equal(t, f.FromRat(big.NewRat(1, 5)), f.FromWeight(1-eightTenths))
	require.Equal(t, f.FromWeight(0.3), f.Add(f.FromWeight(0.1), f.FromWeight(0.2)))
	require.NotEqual(t, f.FromWeight(0.3), f.FromWeight(0.3+1e-14))
	for _, x := range []float64{math.Pi, 5e-324, 1e-300, 1e300} {
		require.Equal(t, f.FromRat(new(big.Rat).SetFloat64(x)), f.FromWeight(x))
	}
}

func TestInvertAgreesWithInverse(t *testing.T) {
	f := prime.New(101)
	xs := []uint64{0, 7, 1, 0, 100, 7, 0}
	want := make([]uint64, len(xs))
	for i, x := range xs {
		want[i] = f.Inverse(x)
	}
	f.Invert(xs)
	require.Equal(t, want, xs)
}
