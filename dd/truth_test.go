package dd_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/dd/ddtest"
)

// A table is a function written out in full. Level l is bit l of the index.
type table []float64

const (
	stateBits = 4
	levels    = 2 * stateBits
	rowMask   = 0b01010101
	allLevels = 1<<levels - 1
)

func tabulate(f func(x int) float64) table {
	t := make(table, 1<<levels)
	for x := range t {
		t[x] = f(x)
	}
	return t
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func levelsOf(mask int) (list []int) {
	for l := range levels {
		if mask>>l&1 == 1 {
			list = append(list, l)
		}
	}
	return list
}

func assignment(x int) dd.Assignment {
	a := make(dd.Assignment, levels)
	for _, l := range levelsOf(x) {
		a[l] = true
	}
	return a
}

// A trial is one random case.
type trial struct {
	*testing.T
	*rand.Rand
	m *dd.Manager
}

// trials runs seeded cases. Some collect at every safe point, others share a warm cache.
func trials(t *testing.T, n int, f func(trial)) {
	t.Helper()
	options := ddtest.Options()
	options.CollectAlways = true
	managers := []*dd.Manager{dd.New(options), dd.New(dd.Options{MaxBytes: 200_000}), ddtest.New(t)}
	for _, m := range managers[:2] {
		ddtest.Watch(t, m)
	}
	for seed := range n {
		m := managers[seed%len(managers)]
		s := m.Scope()
		f(trial{t, rand.New(rand.NewPCG(uint64(seed), 1)), m})
		s.Close()
	}
}

// random returns a function of some of the levels in mask, with values drawn from the given ones.
func (c trial) random(mask int, values ...float64) (dd.DD, table) {
	mask &= c.Int() | c.Int()
	base := tabulate(func(int) float64 { return values[c.IntN(len(values))] })
	t := tabulate(func(x int) float64 { return base[x&mask] })
	return c.diagram(t), t
}

func (c trial) diagram(t table) dd.DD {
	return c.m.Build(func(b dd.Builder) dd.NodeID {
		var build func(level, x int) dd.NodeID
		build = func(level, x int) dd.NodeID {
			if level == levels {
				return b.Constant(t[x])
			}
			return b.Node(level, build(level+1, x), build(level+1, x|1<<level))
		}
		return build(0, 0)
	})
}

// agree demands both the right values and the canonical node.
func (c trial) agree(name string, got dd.DD, f func(x int) float64) {
	c.Helper()
	want := tabulate(f)
	for x, w := range want {
		if v := got.Eval(assignment(x)); v != w && (!math.IsNaN(v) || !math.IsNaN(w)) {
			c.Fatalf("%s at %08b is %v, want %v", name, x, v, w)
		}
	}
	require.True(c, got.Equal(c.diagram(want)), "%s is not canonical", name)
}

// fold combines f over all values of the levels in mask.
func fold(x, mask int, f func(x int) float64, combine func(a, b float64) float64) float64 {
	result := f(x &^ mask)
	for sub := mask; sub != 0; sub = (sub - 1) & mask {
		result = combine(result, f(x&^mask|sub))
	}
	return result
}

func sum(a, b float64) float64 { return a + b }

func TestSetOperations(t *testing.T) {
	trials(t, 60, func(c trial) {
		a, f := c.random(allLevels, 0, 1)
		b, g := c.random(allLevels, 0, 0, 1)
		v, h := c.random(allLevels, 0, 1, 2.5)
		mask := c.IntN(allLevels + 1)
		cube := c.m.Cube(levelsOf(mask)...)
		both := func(x int) float64 { return f[x] * g[x] }
		c.agree("And", a.And(b), both)
		c.agree("Or", a.Or(b), func(x int) float64 { return max(f[x], g[x]) })
		c.agree("Diff", a.Diff(b), func(x int) float64 { return f[x] * (1 - g[x]) })
		c.agree("Xor", a.Xor(b), func(x int) float64 { return truth(f[x] != g[x]) })
		c.agree("Not", a.Not(), func(x int) float64 { return 1 - f[x] })
		c.agree("Ite", a.Ite(b, v), func(x int) float64 { return f[x]*g[x] + (1-f[x])*h[x] })
		c.agree("Exists", b.Exists(cube), func(x int) float64 { return fold(x, mask, func(y int) float64 { return g[y] }, math.Max) })
		c.agree("ForAll", a.ForAll(cube), func(x int) float64 { return fold(x, mask, func(y int) float64 { return f[y] }, math.Min) })
		product := func(x int) float64 { return fold(x, mask, both, math.Max) }
		c.agree("AndExists", a.AndExists(b, cube), product)
		parts := []dd.DD{b, a.Or(v.NonZero()), a}
		c.agree("EarlyImage", c.m.EarlyImage(a.Or(b), parts, cube, nil), product)
		c.agree("MonolithicImage", c.m.MonolithicImage(a.Or(b), parts, cube, nil), product)
	})
}

func TestArithmetic(t *testing.T) {
	values := []float64{0, math.Copysign(0, -1), 1, -2, 0.5, math.Inf(1), math.NaN()}
	trials(t, 30, func(c trial) {
		a, f := c.random(allLevels, values...)
		b, g := c.random(allLevels, values...)
		c.agree("Plus", a.Plus(b), func(x int) float64 { return f[x] + g[x] })
		c.agree("Minus", a.Minus(b), func(x int) float64 { return f[x] - g[x] })
		c.agree("Times", a.Times(b), func(x int) float64 {
			if f[x] == 0 || g[x] == 0 {
				return 0
			}
			return f[x] * g[x]
		})
		c.agree("Divide", a.Divide(b), func(x int) float64 {
			if f[x] == 0 {
				return 0
			}
			return f[x] / (g[x] + 0) // adding zero turns -0 into 0
		})
		c.agree("Min", a.Min(b), func(x int) float64 { return min(f[x], g[x]) })
		c.agree("Max", a.Max(b), func(x int) float64 { return max(f[x], g[x]) })
		c.agree("Less", a.Less(b), func(x int) float64 { return truth(f[x] < g[x]) })
		c.agree("LessEq", a.LessEq(b), func(x int) float64 { return truth(f[x] <= g[x]) })
		c.agree("Equals", a.Equals(b), func(x int) float64 { return truth(f[x] == g[x]) })
		c.agree("NotEquals", a.NotEquals(b), func(x int) float64 { return truth(f[x] != g[x]) })
		c.agree("NonZero", a.NonZero(), func(x int) float64 { return truth(f[x] != 0) })
		c.agree("Above", a.Above(0.5), func(x int) float64 { return truth(f[x] > 0.5) })
		c.agree("AtLeast", a.AtLeast(0.5), func(x int) float64 { return truth(f[x] >= 0.5) })
		c.agree("Below", a.Below(0.5), func(x int) float64 { return truth(f[x] < 0.5) })
		c.agree("AtMost", a.AtMost(0.5), func(x int) float64 { return truth(f[x] <= 0.5) })
		c.agree("EqualTo", a.EqualTo(0.5), func(x int) float64 { return truth(f[x] == 0.5) })
		c.agree("Map", a.Map(c.m.Unary(math.Exp)), func(x int) float64 { return math.Exp(f[x]) })
		c.agree("Apply", a.Apply(c.m.Binary(math.Dim), b), func(x int) float64 { return math.Dim(f[x], g[x]) })
	})
}

func TestAbstractionAndSubstitution(t *testing.T) {
	trials(t, 45, func(c trial) {
		a, f := c.random(allLevels, 0, 1, -2, 7)
		b, g := c.random(allLevels, 0, 3)
		at := func(x int) float64 { return f[x] }
		mask, point, level := c.IntN(allLevels+1), c.IntN(allLevels+1), c.IntN(levels)
		cube := c.m.Cube(levelsOf(mask)...)
		c.agree("SumOver", a.SumOver(cube), func(x int) float64 { return fold(x, mask, at, sum) })
		c.agree("MinOver", a.MinOver(cube), func(x int) float64 { return fold(x, mask, at, math.Min) })
		c.agree("MaxOver", a.MaxOver(cube), func(x int) float64 { return fold(x, mask, at, math.Max) })
		c.agree("Restrict", a.Restrict(c.m.Minterm(levelsOf(mask), assignment(point))), func(x int) float64 { return f[x&^mask|point&mask] })
		c.agree("Node", c.m.Node(level, a, b), func(x int) float64 { return []table{f, g}[x>>level&1][x] })
		to := c.Perm(levels)
		c.agree("Permute", a.Permute(c.m.Permutation(levelsOf(allLevels), to)), func(x int) float64 {
			y := 0
			for from, l := range to {
				y |= x >> l & 1 << from
			}
			return f[y]
		})
	})
}

func TestQueries(t *testing.T) {
	trials(t, 45, func(c trial) {
		a, f := c.random(allLevels, 0, 0, 0, 1, 7)
		count := fold(0, allLevels, func(x int) float64 { return truth(f[x] != 0) }, sum)
		require.Equal(c, int64(count), a.Count(c.m.Cube(levelsOf(allLevels)...)).Int64())
		rebuilt := c.m.Zero()
		for path, value := range a.Paths() {
			s := c.m.Scope()
			term := c.m.Constant(value)
			for _, l := range path {
				term = term.Times(c.m.Var(l.Level).EqualTo(truth(l.Value)))
			}
			rebuilt = s.Keep(rebuilt.Plus(term))
			s.Close()
		}
		require.True(c, rebuilt.Equal(a))
		first, ok := a.Pick()
		require.Equal(c, count > 0, ok)
		require.Equal(c, ok, a.Eval(first) != 0)
		for l := range levels {
			differs := fold(0, allLevels, func(x int) float64 { return truth(f[x] != f[x^1<<l]) }, math.Max)
			require.Equal(c, differs == 1, len(c.m.Var(l).And(c.m.Cube(a.Support()...)).Support()) == len(a.Support()))
		}
	})
}
