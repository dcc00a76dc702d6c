package real

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTrigonometryAgreesWithDoubles(t *testing.T) {
	require.Equal(t, math.E, E.Float())
	require.Equal(t, math.Pi, Pi.Float())
	for _, x := range []float64{1e-200, 1e-9, 0.5, 1, 1.5, 3, 4, 100.25} {
		for _, x := range []float64{x, -x} {
			require.InEpsilon(t, math.Sin(x), FromFloat(x).Sin().Float(), 1e-14, x)
			require.InEpsilon(t, math.Atan(x), FromFloat(x).Atan().Float(), 1e-14, x)
		}
	}
	require.Equal(t, math.Pi/2, FromFloat(math.Inf(1)).Atan().Float())
	require.True(t, FromFloat(math.Inf(1)).Sin().IsNaN())
}

func TestRationalSinesAreExact(t *testing.T) {
	for sixths, halves := range map[int64]int64{0: 0, 1: 1, 3: 2, 5: 1, 6: 0, 7: -1, 9: -2, -1: -1, 600: 0} {
		sine, ok := Pi.Mul(Int(sixths)).Quo(Int(6)).Sin().Rat()
		require.True(t, ok, sixths)
		require.Zero(t, big.NewRat(halves, 2).Cmp(sine), sixths)
	}
}

// Machin's formula and sin²+cos²=1 hold exactly, so a sound enclosure holds 0, and a useful one little else.
func TestTrigonometricEnclosures(t *testing.T) {
	inverse := func(n int64) Number { return one.Quo(Int(n)) }
	sine, cosine := Int(7).Sin(), Int(7).Add(Pi.Quo(Int(2))).Sin()
	for _, zero := range []Number{
		Int(16).Mul(inverse(5).Atan()).Sub(Int(4).Mul(inverse(239).Atan())).Sub(Pi),
		sine.Mul(sine).Add(cosine.Mul(cosine)).Sub(one),
	} {
		s := zero.enclose(cheapPrecision)
		require.True(t, s.low.Sign() <= 0 && s.high.Sign() >= 0)
		require.Less(t, s.size(), 30-cheapPrecision)
	}
}
