package solve

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func eliminationOf[T any](field Field[T], convert func(float64) T, chain []row) *Elimination[T] {
	e := NewElimination(field, len(chain))
	for s, r := range chain {
		var cols []int32
		var weights []T
		for col, weight := range append(r.to[:len(r.to):len(r.to)], r.exit, r.reward, r.time) {
			if weight != 0 {
				cols, weights = append(cols, int32(col)), append(weights, convert(weight))
			}
		}
		e.SetRow(int32(s), cols, weights)
	}
	return e
}

// results returns the values of an open chain, or the gain of a closed one.
func results[T any](t *testing.T, e *Elimination[T], open bool) []T {
	require.True(t, e.Reduce(t.Context(), math.MaxInt64))
	if open {
		return e.Values()
	}
	return []T{e.Gain()}
}

func narrowly(x float64) float64 { return x }
func widely(x float64) Wide      { return Widen(x, 0) }

// requireWideWithin compares fractions, as the exponent may be beyond that of a double.
func requireWideWithin(t *testing.T, truth *big.Float, x Wide, rounding float64, about any) {
	t.Helper()
	requireWithin(t, wide(0).SetMantExp(truth, -x.Exponent), x.Fraction, Accuracy{Rel: rounding}, about)
}

func TestEliminationHoldsItsRoundingHoweverStiff(t *testing.T) {
	outOfRange := 0
	for seed := range uint64(80) {
		random, open := rand.New(rand.NewPCG(seed, 0)), seed%2 == 0
		chain := randomRows(random, 2+random.IntN(6), 1, []float64{1, 30, 140, 300}[seed/2%4], open)
		truth := map[bool]func([]row) []*big.Rat{true: trueValues, false: trueGain}[open](chain)

		e := eliminationOf(Wides{}, widely, chain)
		for s, x := range results(t, e, open) {
			requireWideWithin(t, widened(truth[s]), x, e.Rounding(), seed)
		}
		require.Less(t, e.Rounding(), 1e-12)

		var floats Floats
		narrow := eliminationOf(&floats, narrowly, chain)
		x := results(t, narrow, open)
		if floats.OutOfRange {
			outOfRange++
			continue
		}
		for s := range x {
			requireWithin(t, widened(truth[s]), x[s], Accuracy{Rel: narrow.Rounding(), Abs: Tiny}, seed)
		}
	}
	require.Positive(t, outOfRange)
	require.Less(t, outOfRange, 40)
}

// The gambler's ruin: from s, a walk that rises with 1 and falls with 2 tops n with the chance (2^s-1)/(2^n-1).
func TestEliminationOfALongLine(t *testing.T) {
	const n = 5000
	e := NewElimination(Wides{}, n-1)
	for s := range int32(n - 1) {
		cols, weights := []int32{s - 1, s + 1}, []Wide{widely(2), widely(1)}
		switch s {
		case 0:
			cols[0] = e.Exit()
		case n - 2:
			cols, weights = []int32{s - 1, e.Exit(), e.Reward()}, append(weights, widely(1))
		}
		e.SetRow(s, cols, weights)
	}
	require.False(t, e.Reduce(t.Context(), 100), "the budget is too small")
	ways := func(s int) *big.Float { return sub(wide(0).SetMantExp(wide(1), s), wide(1)) }
	for s, x := range results(t, e, true) {
		requireWideWithin(t, quo(ways(s+1), ways(n)), x, e.Rounding(), s)
	}
	require.Less(t, e.Rounding(), 1e-9)
}

func TestRecordedEliminationServesOtherRewards(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	chain := randomRows(random, 7, 1, 10, true)
	e, x := eliminationOf(new(Floats), narrowly, chain), make([]float64, len(chain))
	for s := range chain {
		x[s] = spread(random, 3)
		chain[s].reward = x[s]
	}
	e.Record = func(to, from int32, factor float64) {
		if to == from {
			x[to] /= factor
		} else {
			x[to] += factor * x[from]
		}
	}
	results(t, e, true)
	for s, truth := range trueValues(chain) {
		requireWithin(t, widened(truth), x[s], Accuracy{Rel: e.Rounding()})
	}
	for s := range chain {
		chain[s].reward = chain[s].time
	}
	times := e.Times()
	for s, truth := range trueValues(chain) {
		requireWithin(t, widened(truth), times[s], Accuracy{Rel: e.Rounding()})
	}
}

func TestSumRoundsTwiceAtMost(t *testing.T) {
	terms := append([]float64{1}, tabulate(100_000, func(int) float64 { return 0.7 * Ulp })...)
	truth := add(wide(1), mul(wide(100_000), wide(terms[1])))
	requireWithin(t, truth, new(Floats).Sum(terms), Accuracy{Rel: 2 * Ulp})
	requireWideWithin(t, truth, Wides{}.Sum(tabulate(len(terms), func(i int) Wide { return widely(terms[i]) })), 2*Ulp, nil)
}
