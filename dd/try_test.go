package dd_test

import (
	"context"
	"errors"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/dd/ddtest"
)

// equality compares two n-bit words that lie one after the other, in 3*2^n-1 nodes.
func equality(m *dd.Manager, first, n int) dd.DD {
	s := m.Scope()
	defer s.Close()
	equal := m.One()
	for i := first; i < first+n; i++ {
		equal = equal.And(m.Var(i).Equals(m.Var(n + i)))
		s.Prune(equal)
	}
	return s.Keep(equal)
}

func TestMemoryBudget(t *testing.T) {
	options := ddtest.Options()
	options.MaxBytes = 300_000
	m := ddtest.Watch(t, dd.New(options))
	var full *dd.MemoryError
	require.ErrorAs(t, m.Try(t.Context(), 0, func() { equality(m, 0, 20) }), &full)
	for first := range 20 { // far more than fits at once
		equal := equality(m, first, 10)
		require.Equal(t, 3<<10-1, equal.NodeCount())
		equal.Deref()
	}
	require.LessOrEqual(t, m.Stats().Bytes, options.MaxBytes)
}

func TestBudgetsNest(t *testing.T) {
	m := ddtest.New(t)
	runaway := func() {
		s := m.Scope() // left for Try to close
		s.Keep(m.Var(7))
		equality(m, 0, 40)
	}
	require.NoError(t, m.Try(t.Context(), 100_000, func() {
		require.ErrorIs(t, m.Try(t.Context(), 500, runaway), dd.ErrBudget)
		require.EqualValues(t, 501, m.Work())
	}))
	require.ErrorIs(t, m.Try(t.Context(), 500, func() {
		t.Error("the inner call stopped the outer budget:", m.Try(t.Context(), 0, runaway))
	}), dd.ErrBudget)
}

func TestCancellation(t *testing.T) {
	m := ddtest.New(t)
	cause := errors.New("enough")
	ctx, cancel := context.WithCancelCause(t.Context())
	require.ErrorIs(t, m.Try(ctx, 0, func() {
		cancel(cause)
		equality(m, 0, 40)
	}), cause)
	require.PanicsWithValue(t, "other", func() { _ = m.Try(t.Context(), 0, func() { panic("other") }) })
}

func TestSaturationSurvivesAborts(t *testing.T) {
	options := ddtest.Options()
	options.CollectAlways = true
	m := ddtest.Watch(t, dd.New(options))
	defer m.Scope().Close()
	counters := []dd.Relation{increment(m, 0, 5), increment(m, 5, 5)}
	start := m.Minterm(rows(0, 10), nil)
	var reached dd.DD
	budget := int64(1)
	for m.Try(t.Context(), budget, func() { reached = m.Saturate(start, counters, dd.Forward, m.One()) }) != nil {
		budget *= 2
	}
	require.Greater(t, budget, int64(8))
	require.True(t, reached.IsOne())
}

func TestManyLevels(t *testing.T) {
	const n = 30_000
	m := ddtest.Scoped(t)
	cube := m.Cube(rows(0, n)...)
	require.Equal(t, n+2, cube.Not().NodeCount())
	require.EqualValues(t, 1, cube.Count(cube).Int64())
	small := m.Cube(rows(0, 200)...)
	want := new(big.Int).Lsh(big.NewInt(1), 200)
	require.Equal(t, want.Sub(want, big.NewInt(1)), small.Not().Count(small))
}

func TestAbortsFindTheirOwnManager(t *testing.T) {
	outer, inner := ddtest.New(t), ddtest.New(t)
	require.ErrorIs(t, outer.Try(t.Context(), 500, func() {
		t.Error("the wrong manager stopped the abort:", inner.Try(t.Context(), 0, func() {
			inner.Scope()
			inner.Var(0)
			equality(outer, 0, 40)
		}))
	}), dd.ErrBudget)
}
