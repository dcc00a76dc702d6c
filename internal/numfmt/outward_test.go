package numfmt

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEnclose(t *testing.T) {
	for text, want := range map[string][2]float64{
		"0": {0, 0}, "1/2": {0.5, 0.5}, "1/3": {0.3333333333333333, 0.33333333333333337}, "-1/10": {-0.1, -0.09999999999999999},
		"1e-400": {0, 5e-324}, "1e400": {math.MaxFloat64, math.Inf(1)}, "9007199254740993": {1 << 53, 1<<53 + 2},
	} {
		x, _ := new(big.Rat).SetString(text)
		low, high := Enclose(x)
		require.Equal(t, want, [2]float64{low, high}, text)
	}
}

func TestBoundsHoldAsDoublesAndAsDecimals(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	exactly := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	encloses := func(low, high float64, from, to *big.Rat) {
		require.True(t, exactly(low).Cmp(from) <= 0 && decimal(low).Cmp(from) <= 0, "%v is above %v", low, from)
		require.True(t, exactly(high).Cmp(to) >= 0 && decimal(high).Cmp(to) >= 0, "%v is below %v", high, to)
	}
	for range 1000 {
		x := big.NewRat(random.Int64N(2000)-1000, 1+random.Int64N(1000))
		low, high := Enclose(x)
		encloses(low, high, x, x)

		from := math.Ldexp(random.NormFloat64(), random.IntN(1800)-900)
		to := from + math.Ldexp(math.Abs(from), -random.IntN(60))
		low, high = Widen(from, to)
		encloses(low, high, exactly(from), exactly(to))
		require.LessOrEqual(t, high-low, 1.04*(to-from)+math.Abs(from)*0x1p-49)
	}
}

func TestWidenDropsTheDigitsThatSayNothing(t *testing.T) {
	low, high := Widen(0.5499999795123456, 0.5500000101234567)
	require.Equal(t, [2]float64{0.5499999793, 0.5500000104}, [2]float64{low, high})
	low, high = Widen(0, 1)
	require.Equal(t, [2]float64{0, 1}, [2]float64{low, high})
}
