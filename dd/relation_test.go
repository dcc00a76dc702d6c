package dd_test

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/dd/ddtest"
)

// A matrix is the table of a diagram over rows and written columns.
type matrix struct {
	table
	written int
}

func (w matrix) at(s, t int) float64 {
	if (s^t)&rowMask&^w.written != 0 {
		return 0
	}
	return w.table[s&rowMask|(t&w.written)<<1]
}

func (c trial) randomMatrix(values ...float64) (dd.Relation, matrix) {
	written := c.Int() & rowMask
	pairs, t := c.random(rowMask&(c.Int()|written)|written<<1, values...)
	return dd.Relation{Pairs: pairs, Writes: c.m.Cube(levelsOf(written)...)}, matrix{t, written}
}

func TestProducts(t *testing.T) {
	trials(t, 90, func(c trial) {
		r, w := c.randomMatrix(0, 0, 1, 2, 5)
		v, f := c.random(rowMask, 0, 1, 3)
		forward := func(t int) float64 { return fold(t, rowMask, func(s int) float64 { return f[s] * w.at(s, t) }, sum) }
		backward := func(s int) float64 { return fold(s, rowMask, func(t int) float64 { return w.at(s, t) * f[t] }, sum) }
		c.agree("Multiply", v.Multiply(r.Pairs, r.Writes), backward)
		c.agree("MultiplyTransposed", v.MultiplyTransposed(r.Pairs, r.Writes), forward)

		field := c.m.Semiring(
			func(a, b float64) float64 { return math.Mod(a+b, 7) },
			func(a, b float64) float64 { return math.Mod(a*b, 7) })
		c.agree("MultiplyIn", v.MultiplyIn(field, r.Pairs, r.Writes), func(x int) float64 { return math.Mod(backward(x), 7) })
		c.agree("MultiplyTransposedIn", v.MultiplyTransposedIn(field, r.Pairs, r.Writes), func(x int) float64 { return math.Mod(forward(x), 7) })

		r.Pairs = r.Pairs.NonZero()
		c.agree("Image", v.NonZero().Image(r), func(x int) float64 { return truth(forward(x) > 0) })
		c.agree("Preimage", v.NonZero().Preimage(r), func(x int) float64 { return truth(backward(x) > 0) })
	})
}

func TestSaturate(t *testing.T) {
	trials(t, 300, func(c trial) {
		var relations []dd.Relation
		var matrices []matrix
		for range c.IntN(5) {
			r, w := c.randomMatrix(0, 0, 0, 0, 1)
			relations, matrices = append(relations, r), append(matrices, w)
		}
		set, start := c.random(rowMask, 0, 0, 0, 0, 1)
		within, allowed := c.random(rowMask, 0, 1, 1, 1, 1)
		for _, direction := range []dd.Direction{dd.Forward, dd.Backward} {
			reached := slices.Clone(start)
			var visit func(s int)
			visit = func(s int) {
				for t := range reached {
					linked := func(w matrix) bool { return []float64{w.at(s, t), w.at(t, s)}[direction] != 0 }
					if t&^rowMask == 0 && reached[t] == 0 && allowed[t] == 1 && slices.ContainsFunc(matrices, linked) {
						reached[t] = 1
						visit(t)
					}
				}
			}
			for s := range start {
				if s&^rowMask == 0 && start[s] == 1 {
					visit(s)
				}
			}
			c.agree("Saturate", c.m.Saturate(set, relations, direction, within), func(x int) float64 { return reached[x&rowMask] })
		}
	})
}

func rows(from, n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = 2 * (from + i)
	}
	return list
}

// increment adds one to the number in n bits, the most significant first, unless it overflows.
func increment(m *dd.Manager, from, n int) dd.Relation {
	carry, done := m.One(), m.Zero()
	for _, row := range slices.Backward(rows(from, n)) {
		done = m.Node(row, m.Node(row+1, done, carry), m.Node(row+1, m.Zero(), done))
		carry = m.Node(row, m.Zero(), m.Node(row+1, carry, m.Zero()))
	}
	return dd.Relation{Pairs: done, Writes: m.Cube(rows(from, n)...)}
}

func TestSaturateCountsInLogarithmicDepth(t *testing.T) {
	const bits = 60
	m := ddtest.Scoped(t)
	count := increment(m, 1, bits)
	count.Pairs = count.Pairs.Diff(m.Var(0)) // a guard above the counter
	var reached dd.DD
	require.NoError(t, m.Try(t.Context(), 100_000, func() {
		reached = m.Saturate(m.Minterm(rows(0, bits+1), nil), []dd.Relation{count}, dd.Forward, m.One())
	}))
	require.Equal(t, big.NewInt(1<<bits), reached.Count(m.Cube(rows(0, bits+1)...)))
}

// Each of n free bits guards a flag far below it, so the flags' events could sink in 2^n ways.
func TestSaturateWithDistantGuards(t *testing.T) {
	const n = 24
	m := ddtest.Watch(t, dd.New(dd.Options{}))
	defer m.Scope().Close()
	var steps []dd.Relation
	want := m.One()
	for i := range n {
		guard, flag := 2*i, 2*(n+i)
		steps = append(steps, dd.Relation{Pairs: m.Cube(guard, flag+1), Writes: m.Cube(flag)})
		if i%8 == 7 {
			want = want.Diff(m.Var(guard)).Diff(m.Var(flag))
		} else {
			steps = append(steps, dd.Relation{Pairs: m.One(), Writes: m.Cube(guard)})
		}
	}
	require.NoError(t, m.Try(t.Context(), 5_000_000, func() {
		require.True(t, m.Saturate(m.Minterm(rows(0, 2*n), nil), steps, dd.Forward, m.One()).Equal(want))
	}))
}
