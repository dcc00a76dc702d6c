package pinpoint

import (
	"context"
	"errors"
	"flag"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/refract-mc/refract/noise"
)

// A seed on the command line overrides this one.
func init() { _ = flag.Set("rapid.seed", "1") }

func trialOf(fails func(Set) bool) Trial {
	return func(_ context.Context, s Set, _ int) (bool, error) { return fails(s), nil }
}

func minimalSets(t require.TestingT, tester *Tester, n int) (sets []Set, rest Set) {
	rest, err := tester.MinimizeAll(context.Background(), All(n), func(s Set) error {
		sets = append(sets, s)
		return nil
	})
	require.NoError(t, err)
	return sets, rest
}

// The verdicts here are arbitrary: a set that fails may have supersets that pass.
func TestEverySetIsOneMinimal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, salt := rapid.IntRange(1, 40).Draw(t, "n"), rapid.Uint64().Draw(t, "salt")
		rarity := rapid.Uint64Range(1, 12).Draw(t, "rarity")
		fails := func(s Set) bool { return len(s) == n || len(s) > 0 && noise.Mix(salt, noise.NewID(s))%rarity == 0 }
		serial, parallel := NewTester(trialOf(fails), 1, 1), NewTester(trialOf(fails), 2, 7)
		sets, rest := minimalSets(t, serial, n)
		require.False(t, fails(rest))
		for _, s := range sets {
			require.True(t, fails(s))
			for _, part := range s {
				require.False(t, fails(s.Without(Set{part})))
			}
		}
		require.ElementsMatch(t, All(n), append(slices.Concat(sets...), rest...))

		again, _ := minimalSets(t, parallel, n)
		require.Equal(t, sets, again)
		require.Equal(t, serial.Tested(), parallel.Tested())
	})
}

func TestPlantedSetsAreFound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		order := rapid.Permutation(All(rapid.IntRange(12, 100).Draw(t, "n"))).Draw(t, "order")
		var planted []Set
		for i, size := range rapid.SliceOfN(rapid.IntRange(1, 4), 0, 3).Draw(t, "sizes") {
			planted = append(planted, slices.Sorted(slices.Values(order[4*i:][:size])))
		}
		sets, _ := minimalSets(t, NewTester(trialOf(func(s Set) bool {
			return slices.ContainsFunc(planted, func(p Set) bool { return len(p.Without(s)) == 0 })
		}), 1, 2), len(order))
		require.ElementsMatch(t, planted, sets)
	})
}

func TestOneCulpritTakesLogarithmicTrials(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 5000).Draw(t, "n")
		culprit, trials := rapid.IntRange(0, n-1).Draw(t, "culprit"), 0
		sets, _ := minimalSets(t, NewTester(trialOf(func(s Set) bool {
			trials++
			return slices.Contains(s, culprit)
		}), 1, 1), n)
		require.Equal(t, []Set{{culprit}}, sets)
		require.LessOrEqual(t, trials, 2*bits.Len(uint(n))+2)
	})
}

func TestVerdictsAreCachedAndStopAtTheFirstFailure(t *testing.T) {
	var runs []int
	tester := NewTester(func(_ context.Context, _ Set, run int) (bool, error) {
		runs = append(runs, run)
		return run == 2, nil
	}, 5, 1)
	for range 2 {
		fails, err := tester.Fails(t.Context(), All(3))
		require.NoError(t, err)
		require.True(t, fails)
	}
	require.Equal(t, []int{0, 1, 2}, runs)
}

func TestAFailureCancelsTheOtherRuns(t *testing.T) {
	fails, err := NewTester(func(ctx context.Context, _ Set, run int) (bool, error) {
		if run < 2 {
			<-ctx.Done()
		}
		return run == 2, ctx.Err()
	}, 5, 3).Fails(t.Context(), All(3))
	require.NoError(t, err)
	require.True(t, fails)
}

func TestAnErrorStopsTheSearch(t *testing.T) {
	broken := errors.New("broken")
	_, err := NewTester(func(context.Context, Set, int) (bool, error) { return false, broken }, 5, 3).Minimize(t.Context(), All(9))
	require.ErrorIs(t, err, broken)
}
