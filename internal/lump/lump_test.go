package lump

import (
	"context"
	"math"
	"math/big"
	"math/bits"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/prime"
	"github.com/refract-mc/refract/sparse"
)

func mustLump(t testing.TB, r Request) *Quotient {
	t.Helper()
	q, err := Lump(t.Context(), r)
	require.NoError(t, err)
	require.NotNil(t, q)
	return q
}

func TestBlocksAreThoseOfTheDefinition(t *testing.T) {
	for seed := range uint64(200) {
		x := randomExample(seed)
		q := mustLump(t, x.Request)
		require.Equal(t, x.naive(), q.Blocks, "seed %d", seed)
		require.Equal(t, q, mustLump(t, x.Request), "seed %d, with other labels", seed)
		requireQuotient(t, x, q)
	}
}

// requireQuotient checks that each state offers just what the rows of its block were made from.
func requireQuotient(t *testing.T, x *example, q *Quotient) {
	t.Helper()
	require.True(t, slices.IsSorted(q.States))
	require.Len(t, q.States, q.Matrix.States())
	offers := make([][]string, len(q.States))
	for block, s := range q.States {
		require.EqualValues(t, block, q.Blocks[s])
		for row, end := q.Matrix.RowsOf(uint32(block)); row < end; row++ {
			cols := q.Matrix.Successors(row)
			if !x.Active.Has(s) {
				require.Nil(t, q.Matrix.Choices)
				require.Empty(t, cols)
				continue
			}
			require.True(t, slices.IsSorted(cols))
			require.Len(t, slices.Compact(slices.Clone(cols)), len(cols))
			if x.Matrix.Moves != nil {
				require.Equal(t, x.Matrix.Moves[q.Rows[row]], q.Matrix.Moves[row])
			}
			offers[block] = append(offers[block], x.describe(s, q.Rows[row], q.Blocks))
		}
		slices.Sort(offers[block])
	}
	for s := range x.States.All() {
		require.Equal(t, x.offers(s, q.Blocks), offers[q.Blocks[s]])
	}
}

// image returns a quotient as a model of its own, whose numbers are exactly its doubles.
func (x *example) image(q *Quotient) *example {
	y := &example{Request: Request{Matrix: q.Matrix, Rates: x.Rates, Timed: x.Timed, Active: sparse.NewBits(len(q.States))}}
	exactly := func(f float64) *big.Rat { return new(big.Rat).SetFloat64(f) }
	for e := range q.Matrix.Cols {
		y.weights = append(y.weights, exactly(q.Matrix.Weight(uint32(e))))
	}
	for block, s := range q.States {
		if x.Active.Has(s) {
			y.Active.Add(uint32(block))
		}
		if x.Values != nil {
			y.values = append(y.values, exactly(x.Values[s]))
		}
	}
	for _, row := range q.Rows {
		if x.Rewards != nil {
			y.rewards = append(y.rewards, exactly(x.Rewards[row]))
		}
	}
	return y
}

// earnings returns the most that each state can earn in some steps, with a bonus for ending in a set.
// Rates are uniformised, and unless time alone counts, each jump earns 1.
func (x *example) earnings(steps int, bonus func(state uint32) bool) []*big.Float {
	wide := func(r *big.Rat) *big.Float { return new(big.Float).SetPrec(200).SetRat(r) }
	one, zero, rate := wide(big.NewRat(1, 1)), new(big.Rat), wide(big.NewRat(16, 1))
	values := make([]*big.Float, x.Matrix.States())
	for s := range values {
		values[s] = wide(zero)
		if bonus(uint32(s)) {
			values[s].Set(one)
		}
		if x.values != nil {
			values[s].Add(values[s], wide(x.values[s]))
		}
	}
	for range steps {
		next := slices.Clone(values)
		for s := range x.Active.All() {
			next[s] = wide(zero)
			for row, end := x.Matrix.RowsOf(s); row < end; row++ {
				sum, total := wide(zero), wide(zero)
				for e := x.Matrix.Rows[row]; e < x.Matrix.Rows[row+1]; e++ {
					weight := wide(x.weights[e])
					total.Add(total, weight)
					sum.Add(sum, weight.Mul(weight, values[x.Matrix.Cols[e]]))
				}
				if x.Rates {
					if !x.Timed {
						sum.Add(sum, total)
					}
					sum.Add(sum, total.Mul(total.Sub(rate, total), values[s]))
					total = rate
				}
				sum.Quo(sum, total)
				if x.rewards != nil {
					sum.Add(sum, wide(x.rewards[row]))
				}
				if sum.Cmp(next[s]) > 0 {
					next[s] = sum
				}
			}
		}
		values = next
	}
	return values
}

func TestSolutionsAgreeWithinTheStatedError(t *testing.T) {
	const steps = 6
	for seed := range uint64(60) {
		x := randomExample(seed)
		q := mustLump(t, x.Request)
		require.Less(t, q.Matrix.WeightError, 2e-15)
		truth := x.earnings(steps, x.Sets[0].Has)
		lumped := x.image(q).earnings(steps, func(block uint32) bool { return x.Sets[0].Has(q.States[block]) })
		bound := big.NewFloat(2*steps*q.Matrix.WeightError + q.ValueError + 0x1p-53)
		for s := range x.States.All() {
			gap := new(big.Float).Sub(truth[s], lumped[q.Blocks[s]])
			require.LessOrEqual(t, gap.Abs(gap).Cmp(new(big.Float).Mul(bound, truth[s])), 0, "seed %d, state %d", seed, s)
		}
	}
}

func TestCollisionsNeverMergeStatesThatDiffer(t *testing.T) {
	refused := 0
	for seed := range uint64(150) {
		x := randomExample(seed)
		q, err := lump(t.Context(), x.Request, prime.New([]uint64{3, 11, 101, 1009}[seed%4]))
		require.NoError(t, err)
		if q == nil {
			refused++
			continue
		}
		truth := x.naive()
		for s := range x.States.All() {
			require.Equal(t, truth[q.States[q.Blocks[s]]], truth[s], "seed %d", seed)
		}
	}
	require.Positive(t, refused)
}

func TestChoicesCountAsASetWithTheirRewards(t *testing.T) {
	choose := func(target int, reward int64) row {
		return row{[]entry{{target, big.NewRat(1, 1)}}, big.NewRat(reward, 1)}
	}
	x := newExample([][]row{
		{choose(4, 1), choose(5, 2)},
		{choose(5, 2), choose(4, 1)},               // the actions are swapped
		{choose(4, 1), choose(5, 2), choose(4, 1)}, // one is repeated
		{choose(4, 2), choose(5, 1)},               // only the rewards are swapped
		{choose(4, 0)},
		{choose(5, 0)},
	}, true)
	x.Active.Remove(5)
	q := mustLump(t, x.Request)
	require.Equal(t, []uint32{0, 0, 0, 1, 2, 3}, q.Blocks)
	require.Equal(t, []uint32{0, 1, 7, 8, 9}, q.Rows)
	require.Equal(t, []uint32{0, 2, 4, 5, 5}, q.Matrix.Choices)
}

func TestErrorsCoverWhatWasTakenAsEqual(t *testing.T) {
	const terms = 100_000
	eightTenths := 0.8
	numbers := []float64{0.2, 1 - eightTenths, 0.2 * (1 + 0x1p-51), 0.2 * (1 + 1e-14)}
	r := generate(6, false, func(s int, row func(...arc)) {
		if s < len(numbers) {
			row(arc{5, numbers[s]})
		} else {
			row(slices.Repeat([]arc{{5, 0.1}}, terms)...)
		}
	})
	r.Rates = true
	r.Active.Remove(5)
	q := mustLump(t, r)
	require.Equal(t, []uint32{0, 0, 0, 1, 2, 3}, q.Blocks)
	require.InEpsilon(t, numbers[2], q.Matrix.Weight(0), q.Matrix.WeightError)
	require.InEpsilon(t, terms/10, q.Matrix.Weight(2), q.Matrix.WeightError)
	require.Less(t, q.Matrix.WeightError, 2e-15)
	require.Zero(t, q.ValueError)

	r.Active, r.Values = sparse.NewBits(6), append(numbers, -0.2, math.Inf(1))
	q = mustLump(t, r)
	require.Equal(t, []uint32{0, 0, 0, 1, 2, 3}, q.Blocks)
	require.InEpsilon(t, numbers[2], numbers[0], q.ValueError)
	require.Less(t, q.ValueError, 1e-15)
}

func TestWorkIsNearlyLinearOnLines(t *testing.T) {
	const length = 20_000
	for _, mdp := range []bool{false, true} {
		for _, timed := range []bool{false, true} {
			r := lines(length, mdp)
			r.Rates, r.Timed = timed, timed
			q := mustLump(t, r)
			require.Len(t, q.States, length+1)
			require.Less(t, q.Work, int64(len(r.Matrix.Cols)*2*bits.Len(length)))
		}
	}
}

// The two choosers gain the same choice when the end of the line is split off.
// They differ only in that one keeps its way into the sinks, whose label never changes.
func TestAChoiceThatIsLostSeparatesStates(t *testing.T) {
	const length, sinks = 50, 200
	const end, chooser = length - 1, length + sinks
	q := mustLump(t, towardsZero(generate(chooser+2, true, func(s int, row func(...arc)) {
		switch {
		case s < length:
			row(arc{max(s-1, 0), 1})
		case s < chooser:
			row(arc{s, 1})
		case s == chooser:
			row(arc{end, 1})
			row(arc{length, 1})
		default:
			row(arc{end, 1})
			row(arc{end, 1})
		}
	})))
	require.Len(t, q.States, length+3)
}

func TestTheLargestPartKeepsItsLabel(t *testing.T) {
	for _, keys := range [][]uint64{{1}, {1, 1, 1, 1, 1}, {1, 2, 2, 2, 2, 2}, {2, 2, 1, 2, 2, 2}} {
		p := newPartition(prime.Random(), 6, sparse.FullBits(6).List(), 0)
		label := p.labels[0]
		require.True(t, p.split(p.states[:len(keys)], keys))
		require.Equal(t, 1, p.relabelled)
		require.Equal(t, label, p.labels[p.blockOf[1]])
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, mdp := range []bool{false, true} {
		r := counters(3, 36, mdp)
		runtime.GOMAXPROCS(1)
		alone := mustLump(t, r)
		require.Len(t, alone.States, 38*37*36/6) // the multisets of three values
		runtime.GOMAXPROCS(4)
		require.Equal(t, alone, mustLump(t, r))
	}
}

func TestLimits(t *testing.T) {
	r := counters(2, 30, false)
	q := mustLump(t, r)
	gives := func(work int64, blocks int) bool {
		r.Work, r.MaxBlocks = work, blocks
		limited, err := Lump(t.Context(), r)
		require.NoError(t, err)
		return limited != nil
	}
	require.True(t, gives(q.Work, len(q.States)))
	require.False(t, gives(0, len(q.States)-1))
	require.False(t, gives(0, 1))
	for work := int64(1); work < q.Work*3/4; work += 1 + work/4 {
		require.False(t, gives(work, 0))
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Lump(ctx, r)
	require.ErrorIs(t, err, context.Canceled)
}

func TestNoStatesMakeNoBlocks(t *testing.T) {
	for _, mdp := range []bool{false, true} {
		r := counters(2, 3, mdp)
		r.States, r.Active, r.Sets = sparse.NewBits(9), sparse.NewBits(9), nil
		require.Zero(t, mustLump(t, r).Matrix.States())
	}
}

func TestRefineSeparatesByEachTerm(t *testing.T) {
	f := prime.Random()
	elements := func(numbers ...uint64) []uint64 {
		for i, n := range numbers {
			numbers[i] = f.FromUint(n)
		}
		return numbers
	}
	sys := &System{
		Shape: generate(6, false, func(_ int, row func(...arc)) { row(arc{5, 1}) }).Matrix, Field: f,
		Weights:   elements(1, 2, 1, 1, 1, 0),
		Leaving:   elements(3, 6, 4, 3, 3, 0),
		Scales:    elements(2, 1, 2, 1, 2, 0),
		Constants: elements(7, 7, 7, 7, 8, 0),
	}
	sys.Shape.Codes = nil
	require.Equal(t, []uint32{0, 0, 1, 2, 3, 4}, sys.Refine(t.Context(), 0, 0))
	require.Nil(t, sys.Refine(t.Context(), 0, 4))
}
