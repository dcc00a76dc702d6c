package solve

import (
	"context"
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
)

// This file finds true values: by linear algebra in fractions, and by powers of matrices in 400 bits.

func newRun(epsilon float64) *Run { return &Run{Context: context.Background(), Epsilon: epsilon} }

func fraction(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

func wide(x float64) *big.Float { return new(big.Float).SetPrec(400).SetFloat64(x) }

func widened(r *big.Rat) *big.Float { return wide(0).SetRat(r) }

func add(a, b *big.Float) *big.Float { return wide(0).Add(a, b) }
func sub(a, b *big.Float) *big.Float { return wide(0).Sub(a, b) }
func mul(a, b *big.Float) *big.Float { return wide(0).Mul(a, b) }
func quo(a, b *big.Float) *big.Float { return wide(0).Quo(a, b) }

func tabulate[T any](n int, f func(i int) T) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = f(i)
	}
	return x
}

// requireWithin checks an accuracy in its very words, without any tolerance.
func requireWithin(t *testing.T, truth *big.Float, x float64, accuracy Accuracy, about ...any) {
	t.Helper()
	require.True(t, finite(x) && finite(accuracy.Rel) && finite(accuracy.Abs), "%v within %+v: %v", x, accuracy, about)
	distance := sub(truth, wide(x))
	if distance.Abs(distance).Cmp(add(mul(wide(x), wide(accuracy.Rel)), wide(accuracy.Abs))) > 0 {
		nearest, _ := truth.Float64()
		require.Failf(t, "the accuracy does not hold", "%v within %+v, but the truth is %v: %v", x, accuracy, nearest, about)
	}
}

// gauss solves equations whose last column is the right-hand side.
func gauss(equations [][]*big.Rat) []*big.Rat {
	n := len(equations)
	for i := range n {
		for j := i; equations[i][i].Sign() == 0; j++ {
			equations[i], equations[j] = equations[j], equations[i]
		}
		for j, e := range equations {
			if j != i && e[i].Sign() != 0 {
				factor := new(big.Rat).Quo(e[i], equations[i][i])
				for k := range e {
					e[k] = new(big.Rat).Sub(e[k], new(big.Rat).Mul(factor, equations[i][k]))
				}
			}
		}
	}
	return tabulate(n, func(i int) *big.Rat { return new(big.Rat).Quo(equations[i][n], equations[i][i]) })
}

// row has a weight for each state, and one for leaving them all. It earns in proportion to them.
type row struct {
	to                 []float64
	exit, reward, time float64
}

func (r row) total() *big.Rat {
	sum := fraction(r.exit)
	for _, weight := range r.to {
		sum.Add(sum, fraction(weight))
	}
	return sum
}

// balances returns the equations of a chain, with some more columns of zeros.
func balances(chain []row, more int) [][]*big.Rat {
	return tabulate(len(chain), func(s int) []*big.Rat {
		e := tabulate(len(chain)+more, func(int) *big.Rat { return new(big.Rat) })
		for t, weight := range chain[s].to {
			e[t] = fraction(-weight)
		}
		e[s].Add(e[s], chain[s].total())
		return e
	})
}

// trueValues returns the reward until the exit.
func trueValues(chain []row) []*big.Rat {
	equations := balances(chain, 1)
	for s, e := range equations {
		e[len(chain)] = fraction(chain[s].reward)
	}
	return gauss(equations)
}

// trueGain returns the reward per unit of time. It takes the place of the first state's bias, which is 0.
func trueGain(chain []row) []*big.Rat {
	equations := balances(chain, 1)
	for s, e := range equations {
		e[0], e[len(chain)] = fraction(chain[s].time), fraction(chain[s].reward)
	}
	return gauss(equations)[:1]
}

// matrix is square.
type matrix [][]*big.Float

func identity(n int) matrix {
	m := matrix(tabulate(n, func(int) []*big.Float { return tabulate(n, func(int) *big.Float { return wide(0) }) }))
	for i := range m {
		m[i][i] = wide(1)
	}
	return m
}

func (m matrix) apply(x []*big.Float) []*big.Float {
	return tabulate(len(m), func(i int) *big.Float {
		sum := wide(0)
		for j, entry := range m[i] {
			if entry.Sign() != 0 && x[j].Sign() != 0 {
				sum = add(sum, flushed(mul(entry, x[j])))
			}
		}
		return sum
	})
}

// flushed drops what is far below any double. Adding it to a larger number would take long.
func flushed(x *big.Float) *big.Float {
	if x.MantExp(nil) < -5000 {
		return wide(0)
	}
	return x
}

func (m matrix) transposed() matrix {
	return tabulate(len(m), func(j int) []*big.Float { return tabulate(len(m), func(i int) *big.Float { return m[i][j] }) })
}

func (m matrix) times(other matrix) matrix {
	columns := other.transposed()
	return tabulate(len(m), func(i int) []*big.Float { return columns.apply(m[i]) })
}

func (m matrix) power(n int64) matrix {
	result := identity(len(m))
	for ; n > 0; n, m = n/2, m.times(m) {
		if n%2 == 1 {
			result = result.times(m)
		}
	}
	return result
}

// exponential returns exp(m*time), for entries of at most norm, by a Taylor series for a short time and squaring.
func (m matrix) exponential(time *big.Float, norm float64) matrix {
	squarings := max(0, mul(time, wide(norm)).MantExp(nil)+16)
	short := wide(0).SetMantExp(time, -squarings)
	sum, term := identity(len(m)), identity(len(m))
	for k := 1; k <= 24; k++ {
		term = term.times(m)
		for i, entries := range term {
			for j := range entries {
				entries[j] = quo(mul(entries[j], short), wide(float64(k)))
				sum[i][j] = add(sum[i][j], entries[j])
			}
		}
	}
	for range squarings {
		sum = sum.times(sum)
	}
	return sum
}

func exp(x *big.Float) *big.Float {
	return matrix{{wide(float64(x.Sign()))}}.exponential(wide(0).Abs(x), 1)[0][0]
}

// trueEvolution returns the expected value of x after some time, plus the rewards until then. One more
// state, whose value stays 1, pays them. The weights are rates if continuous, and are otherwise divided by their sum.
func trueEvolution(weights [][]float64, rewards, x []float64, continuous bool, time *big.Float) []*big.Float {
	n, norm := len(x), 0.0
	m := identity(n + 1)
	for s, entries := range weights {
		total := widened(row{to: entries}.total())
		for t, weight := range entries {
			m[s][t], norm = wide(weight), math.Max(norm, weight)
			if !continuous {
				m[s][t] = quo(m[s][t], total)
			}
		}
		if m[s][n] = wide(rewards[s]); continuous {
			m[s][s] = sub(m[s][s], total)
		}
	}
	if continuous {
		m[n][n] = wide(0)
		m = m.exponential(time, norm)
	} else {
		steps, _ := time.Int64()
		m = m.power(steps)
	}
	return m.apply(append(tabulate(n, func(s int) *big.Float { return wide(x[s]) }), wide(1)))[:n]
}
