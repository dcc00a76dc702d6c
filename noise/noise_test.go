package noise

import (
	"flag"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"
)

// A seed on the command line overrides this one.
func init() { _ = flag.Set("rapid.seed", "1") }

func sample(b Backend, op Op, x, y float64) []float64 {
	values := make([]float64, 10000)
	for i := range values {
		values[i] = b.Apply(op, x, y, Mix(uint64(i)))
	}
	return values
}

func mca(mode Mode, precision int) Backend {
	return Backend{Kind: MCA, Mode: mode, Mask: Random, Precision: precision}
}

func TestWideAgainstExactArithmetic(t *testing.T) {
	exact := func(w wide) *big.Rat {
		return new(big.Rat).Add(new(big.Rat).SetFloat64(w.high), new(big.Rat).SetFloat64(w.low))
	}
	rapid.Check(t, func(t *rapid.T) {
		draw := func() wide {
			high := rapid.Float64Range(1e-6, 1e6).Draw(t, "high")
			return sum(high, high*rapid.Float64Range(-1e-16, 1e-16).Draw(t, "low"))
		}
		x, y := draw(), draw()
		for op, truth := range map[Op]func(z, x, y *big.Rat) *big.Rat{
			Add: (*big.Rat).Add, Sub: (*big.Rat).Sub, Mul: (*big.Rat).Mul, Div: (*big.Rat).Quo,
		} {
			z := op.wide(x, y, nil)
			miss, _ := new(big.Rat).Sub(exact(z), truth(new(big.Rat), exact(x), exact(y))).Float64()
			size := math.Abs(z.high)
			if op == Sub {
				size = max(x.high, y.high)
			}
			require.LessOrEqual(t, math.Abs(miss), 0x1p-100*size)
		}
	})
}

func TestNoiseHasTheStatedSize(t *testing.T) {
	const x, unit = 5.1, 0x1p-7 // e = 2 and t = 10
	for mode, variance := range map[Mode]float64{Operands: 1. / 12, Result: 1. / 12, Both: 2. / 12} {
		mean, v := stat.MeanVariance(sample(mca(mode, 10), Add, x, 0), nil)
		require.InDelta(t, x, mean, unit/50, mode)
		require.InEpsilon(t, variance*unit*unit, v, 0.05, mode)
	}
	values := sample(mca(Result, 10), Add, x, 0)
	require.InDelta(t, x-unit/2, floats.Min(values), unit/500)
	require.InDelta(t, x+unit/2, floats.Max(values), unit/500)
}

func TestRandomRoundingIsUnbiased(t *testing.T) {
	for _, c := range []struct{ y, rounded float64 }{{0x1p-54, 1 + 0x1p-52}, {-0x1p-55, 1 - 0x1p-53}} {
		values := sample(mca(Result, 53), Add, 1, c.y)
		require.InDelta(t, 2500, floats.Count(func(v float64) bool { return v == c.rounded }, values), 150)
		require.InDelta(t, 7500, floats.Count(func(v float64) bool { return v == 1 }, values), 150)
	}
	require.Zero(t, stat.Variance(sample(mca(Result, 10), Mul, 1.5, 2), nil), "an exact result stays")
}

// The relative error of the base is multiplied by the exponent, and that of a logarithm's argument divided by it.
func TestConditioning(t *testing.T) {
	const deviation = 0x1p-53 / 3.4641 // of a uniform variable, one unit below 1 wide
	require.InEpsilon(t, 1e6*deviation, stat.StdDev(sample(mca(Operands, 53), Pow, 1-1e-12, 1e6), nil), 0.05)
	require.InEpsilon(t, deviation/math.Ln2, stat.StdDev(sample(mca(Operands, 53), Log, 1-1e-12, 2), nil), 0.05)
	require.InEpsilon(t, -8, mca(Both, 20).Apply(Pow, -2, 3, 1), 1e-4)
	require.Zero(t, mca(Both, 20).Apply(Pow, 0, 0.5, 1))
	require.Zero(t, mca(Both, 20).Apply(Mul, 0, 0.3, 1))
	require.True(t, math.IsInf(mca(Both, 20).Apply(Div, 1, 0, 1), 1))
}

func TestCancellation(t *testing.T) {
	b := New(Cancellation)
	b.Cancelled = 10
	require.Zero(t, stat.Variance(sample(b, Sub, 1+0x1p-10, 1), nil))
	require.Equal(t, 0x1p-40, b.Apply(Mul, 0x1p-20, 0x1p-20, 1))
	values := sample(b, Add, 1+0x1p-11, -1)
	require.InEpsilon(t, 0x1p-52, floats.Max(values)-floats.Min(values), 0.01)
}

func TestBitmask(t *testing.T) {
	b := Backend{Kind: Bitmask, Mode: Result, Mask: Zeros, Precision: 4}
	require.Equal(t, 0.3125, b.Apply(Div, 1, 3, 0)) // 0.01010 in binary
	b.Mask = Ones
	require.Equal(t, math.Nextafter(0.34375, 0), b.Apply(Div, 1, 3, 0))
	b.Mask = Random
	values := sample(b, Div, 1, 3)
	require.InDelta(t, 0.3125, floats.Min(values), 1e-4)
	require.InDelta(t, 0.34375, floats.Max(values), 1e-4)
	b.Mode, b.Mask = Operands, Zeros
	require.Equal(t, 1./18, b.Apply(Div, 1, 19, 0))
}

func TestParseBackends(t *testing.T) {
	b, seed, err := ParseBackends("libinterflop_ieee.so; /lib/libinterflop_mca.so -m RR --precision-binary64 20 --seed=7")
	require.NoError(t, err)
	require.Equal(t, mca(Result, 20), b)
	require.Equal(t, uint64(7), *seed)
	for _, b := range []Backend{{}, New(Cancellation), mca(Operands, 3), {Bitmask, Both, Ones, 9, 0}, {Cancellation, Both, Random, 9, 4}} {
		again, seed, err := ParseBackends(b.String())
		require.NoError(t, err)
		require.Nil(t, seed)
		require.Equal(t, b, again)
	}
	for _, bad := range []string{"libinterflop_vprec.so", "mca --daz", "mca -p 0", "mca -m x", "mca 3", "mca; bitmask"} {
		_, _, err := ParseBackends(bad)
		require.ErrorContains(t, err, BackendsVariable, bad)
	}
}

func TestReadSites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "list")
	want := []Site{{42, "1-p", `C:\a at b.pm`, 3, 7}, {0x40136c, "f", "f.c", 16, 0}, {ID: 1, Where: "?? ??:0"}}
	text := "\uFEFF" + want[0].String() + "\r\n\r\n0x40136c: f at f.c:16 (discriminator 3)\n0x2a\n0x1: ?? ??:0"
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	sites, err := ReadSites(path)
	require.NoError(t, err)
	require.Equal(t, want, sites)
}

func TestProtocol(t *testing.T) {
	run := func() (first, second float64) {
		n, err := Start()
		require.NoError(t, err)
		first, second = n.Div(1, 3), n.Div(1, 3)
		require.NoError(t, n.Close())
		return first, second
	}
	noisy := func() [2]bool {
		first, second := run()
		return [2]bool{first != 1./3, second != 1./3}
	}
	list := filepath.Join(t.TempDir(), "list")
	require.Equal(t, [2]bool{}, noisy())
	t.Setenv(ListVariable, list)
	require.Equal(t, [2]bool{}, noisy())
	sites, err := ReadSites(list)
	require.NoError(t, err)
	require.Len(t, sites, 2)
	require.Equal(t, "noise_test.go", filepath.Base(sites[0].File))

	t.Setenv(ListVariable, "")
	t.Setenv(BackendsVariable, mca(Both, 10).String()+" -s 1")
	require.Equal(t, [2]bool{true, true}, noisy())
	first, _ := run()
	again, _ := run()
	require.Equal(t, first, again)

	require.NoError(t, os.WriteFile(list, FormatSites(sites[:1]), 0o666))
	t.Setenv(IncludeVariable, list)
	require.Equal(t, [2]bool{true, false}, noisy())
	t.Setenv(ExcludeVariable, list)
	require.Equal(t, [2]bool{}, noisy())
	t.Setenv(IncludeVariable, "")
	require.Equal(t, [2]bool{false, true}, noisy())
}
