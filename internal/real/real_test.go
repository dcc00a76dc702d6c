package real_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/real"
)

func rat(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

func number(text string) real.Number { return real.FromRat(rat(text)) }

func requireEncloses(t *testing.T, i real.Interval, r *big.Rat) {
	t.Helper()
	require.True(t, math.IsInf(i.Low, -1) || new(big.Rat).SetFloat64(i.Low).Cmp(r) <= 0, "%v", i)
	require.True(t, math.IsInf(i.High, 1) || new(big.Rat).SetFloat64(i.High).Cmp(r) >= 0, "%v", i)
}

// randomFraction computes one number twice, through every form and across the limits between them.
func randomFraction(r *rand.Rand, depth int) (real.Number, *big.Rat) {
	if depth == 0 {
		x := big.NewRat(r.Int64()>>r.IntN(64)*int64(1-2*r.IntN(2)), 1+r.Int64()>>(1+r.IntN(63)))
		if r.IntN(8) == 0 {
			f := math.Ldexp(r.NormFloat64(), r.IntN(200)-100)
			return real.FromFloat(f), x.SetFloat64(f)
		}
		return real.FromRat(x), x
	}
	x, a := randomFraction(r, depth-1)
	y, b := randomFraction(r, r.IntN(depth))
	switch op := r.IntN(7); {
	case op == 0:
		return x.Sub(y), new(big.Rat).Sub(a, b)
	case op == 1:
		return x.Mul(y), new(big.Rat).Mul(a, b)
	case op == 2 && b.Sign() != 0:
		return x.Quo(y), new(big.Rat).Quo(a, b)
	case op == 3:
		return x.Add(y).Sub(x), b
	case op == 4 && depth <= 2:
		n := big.NewInt(r.Int64N(60))
		return x.Pow(real.Int(n.Int64())), new(big.Rat).SetFrac(new(big.Int).Exp(a.Num(), n, nil), new(big.Int).Exp(a.Denom(), n, nil))
	case op == 5:
		return x.Floor(), new(big.Rat).SetInt(new(big.Int).Div(a.Num(), a.Denom()))
	}
	return x.Add(y), new(big.Rat).Add(a, b)
}

func TestFractionsAgreeWithBigRat(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range 3000 {
		x, want := randomFraction(r, i%5)
		sign, err := x.Sign()
		require.NoError(t, err)
		require.Equal(t, want.Sign(), sign)
		nearest, _ := want.Float64()
		require.Equal(t, nearest, x.Float())
		requireEncloses(t, x.Enclosure(), want)
		got, ok := x.Rat()
		require.True(t, ok)
		require.Equal(t, want.String(), got.String())
		y, other := randomFraction(r, 0)
		order, err := x.Cmp(y)
		require.NoError(t, err)
		require.Equal(t, want.Cmp(other), order)
		if i%5 == 0 {
			require.Equal(t, real.FromRat(want).Key(), x.Key())
		}
	}
}

func TestDecimalsDoNotAllocate(t *testing.T) {
	p, q := number("0.3"), number("1e-12")
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		x := real.Int(1).Sub(real.Int(7).Quo(real.Int(100))).Mul(p.Pow(real.Int(2))).Sub(q)
		_, _ = x.Float(), x.Key()
	}))
}

func TestKnownDigits(t *testing.T) {
	one, half := real.Int(1), number("1/2")
	for want, x := range map[string]real.Number{
		"1.4142135623730950488016887242096980785697":    real.Int(2).Pow(half),
		"0.3010299956639811952137388947244930267682":    real.Int(2).Log(real.Int(10)),
		"-1.5849625007211561814537389439478165087598":   real.Int(3).Log(half),
		"2.6651441426902251886502972498731398482742":    real.Int(2).Pow(real.Int(2).Pow(half)),
		"1.1999999928006000287928003136431936074872e-8": one.Sub(one.Sub(number("1e-12")).Pow(real.Int(12000))),
		"4.5377233958961173094377338332962484051588e-5": number("0.9999").Pow(real.Int(100000)),
		"2.7182818284590452353602874713526624977572":    one.Add(number("1e-50")).Pow(number("1e50")),
	} {
		nearest, _ := rat(want).Float64()
		assert.Equal(t, nearest, x.Float(), want)
		requireEncloses(t, x.Enclosure(), rat(want))
		assert.Less(t, math.Abs(x.Quo(number(want)).Sub(one).Float()), 1e-38, want)
	}
}

// A root to the power of its index is known, though no step on the way is exact.
func TestPowersAndLogarithmsEncloseTheTruth(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		base, n := big.NewRat(1+r.Int64N(1<<r.IntN(40)), 1+r.Int64N(1<<r.IntN(40))), 2+r.Int64N(5)
		x := real.FromRat(base)
		root := x.Pow(real.FromRat(big.NewRat(1, n)))
		i := root.Enclosure()
		low, high := big.NewRat(1, 1), big.NewRat(1, 1)
		for range n {
			low.Mul(low, new(big.Rat).SetFloat64(i.Low))
			high.Mul(high, new(big.Rat).SetFloat64(i.High))
		}
		require.True(t, low.Cmp(base) <= 0 && base.Cmp(high) <= 0)
		back := real.Int(7).Pow(x.Log(real.Int(7)))
		require.Equal(t, x.Float(), back.Float())
		require.InEpsilon(t, 1e-60, back.Quo(x).Sub(real.Int(1)).Add(number("1e-60")).Float(), 1e-15)
	}
}

func TestIdentitiesAreExact(t *testing.T) {
	one, two, half := real.Int(1), real.Int(2), number("1/2")
	root, ten := two.Pow(half), real.Int(10)
	p := number("2.718281828459045").Pow(number("-1/360"))
	huge := number("0.9999").Pow(real.Int(1e9))
	for i, c := range []struct {
		x    real.Number
		want string
	}{
		{real.Int(8).Pow(number("1/3")), "2"},
		{number("4/9").Pow(number("-3/2")), "27/8"},
		{real.Int(9).Log(real.Int(27)), "2/3"},
		{number("0.001").Log(ten), "-3"},
		{real.Int(-2).Pow(real.Int(-3)), "-1/8"},
		{real.Int(-1).Pow(number("1000000000000000000001")), "-1"},
		{root.Pow(two), "2"},
		{root.Mul(root), "2"},
		{root.Mul(root).Floor(), "2"},
		{root.Neg().Floor(), "-2"},
		{real.Int(8).Pow(half).Quo(root), "2"},
		{one.Add(root).Pow(two).Sub(two.Mul(root)), "3"},
		{one.Sub(p).Sub(one.Sub(p)), "0"},
		{p.Quo(one.Add(p)).Add(one.Quo(p.Add(one))), "1"},
		{huge.Add(one.Sub(huge)), "1"},
		{two.Log(ten).Add(real.Int(5).Log(ten)), "1"},
		{root.Log(two), "1/2"},
	} {
		order, err := c.x.Cmp(number(c.want))
		require.NoError(t, err, i)
		assert.Zero(t, order, i)
		got, ok := c.x.Rat()
		require.True(t, ok, i)
		assert.Equal(t, c.want, got.RatString(), i)
	}
	_, ok := root.Rat()
	assert.False(t, ok)
	assert.Equal(t, root.Key(), two.Pow(half).Key())
	assert.NotEqual(t, root.Key(), half.Pow(two.Pow(half)).Key())
}

func TestTinyNumbersKeepTheirSigns(t *testing.T) {
	one := real.Int(1)
	for _, exponent := range []string{"1100", "100000.5", "1e15"} {
		tiny := number("1/2").Pow(number(exponent))
		sign, err := tiny.Sign()
		require.NoError(t, err)
		assert.Equal(t, 1, sign)
		assert.Equal(t, real.Interval{High: math.SmallestNonzeroFloat64}, tiny.Enclosure())
		assert.Equal(t, 1.0, one.Sub(tiny).Float())
		order, err := one.Sub(tiny).Cmp(one)
		require.NoError(t, err, exponent)
		assert.Equal(t, -1, order)
	}
}

func TestWhatCannotBeDecidedIsNotGuessed(t *testing.T) {
	half := number("1/2")
	root := real.Int(2).Pow(half)
	zero := real.Int(3).Add(root.Add(root)).Pow(half).Sub(root).Sub(real.Int(1))
	for _, x := range []real.Number{zero, real.Int(1).Quo(zero), zero.Floor(), zero.Pow(half).Add(half)} {
		_, err := x.Sign()
		require.ErrorIs(t, err, real.ErrUndecided)
		assert.True(t, math.IsNaN(x.Float()))
	}
	assert.Equal(t, 0.5, zero.Add(half).Float())
}

func TestSpecialValuesFollowFloatingPoint(t *testing.T) {
	values := []float64{math.Inf(-1), -3, -2, -1, -0.5, 0, 0.25, 1, 2, 3, math.Inf(1), math.NaN()}
	for _, a := range values {
		for _, b := range values {
			x, y := real.FromFloat(a), real.FromFloat(b)
			want := []float64{a + b, a - b, a * b, a / b, math.Pow(a, b), math.Log(a) / math.Log(b)}
			for i, got := range []real.Number{x.Add(y), x.Sub(y), x.Mul(y), x.Quo(y), x.Pow(y), x.Log(y)} {
				f := got.Float()
				same := f == want[i] || got.IsNaN() && math.IsNaN(want[i]) || math.Abs(f-want[i]) < 1e-14
				assert.True(t, same, "operation %d of %v and %v gives %v", i, a, b, f)
			}
		}
	}
}

func TestGoroutinesMayShareANumber(t *testing.T) {
	root := real.Int(2).Pow(number("1/2"))
	x := root.Mul(root).Sub(real.Int(2)).Add(number("1e-300"))
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			assert.Equal(t, 1e-300, x.Float())
			assert.Equal(t, 1e300, real.Int(1).Quo(x).Float())
		})
	}
	all.Wait()
}
