package exact_test

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/exact"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/sparse"
)

type (
	entry struct {
		to     int
		weight *big.Rat
	}
	row struct {
		reward  int64
		entries []entry
	}
	// process lists the rows of each state.
	process [][]row
	query   = quantity.Query[sparse.Bits, sparse.Bits]
)

func to(state int, num, den int64) entry      { return entry{state, big.NewRat(num, den)} }
func move(reward int64, entries ...entry) row { return row{reward, entries} }
func stay(state int) []row                    { return []row{move(0, to(state, 1, 1))} }

func power(base, exponent int64) *big.Rat {
	return new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(base), big.NewInt(exponent), nil))
}

func lessOne(x *big.Rat) *big.Rat { return new(big.Rat).Sub(x, big.NewRat(1, 1)) }

// solve answers a query in every state. The value is nil where it is infinite.
func (p process) solve(ctx context.Context, q query, limits exact.Limits, goal ...int) ([]*big.Rat, error) {
	m := &sparse.Matrix{Choices: []uint32{0}, Rows: []uint32{0}}
	var fractions, rewards []*big.Rat
	var earned []float64
	for _, rows := range p {
		for _, r := range rows {
			for _, e := range r.entries {
				approximate, _ := e.weight.Float64()
				m.Cols, m.Weights, fractions = append(m.Cols, uint32(e.to)), append(m.Weights, approximate), append(fractions, e.weight)
			}
			m.Rows, rewards, earned = append(m.Rows, uint32(len(m.Cols))), append(rewards, big.NewRat(r.reward, 1)), append(earned, float64(r.reward))
		}
		m.Choices = append(m.Choices, uint32(len(rewards)))
	}
	if q.Aim == graph.Chain {
		m.Choices = nil
	}
	all := sparse.FullBits(len(p))
	q.Safe, q.Goal = all, sparse.NewBits(len(p))
	for _, s := range goal {
		q.Goal.Add(uint32(s))
	}
	inputs := quantity.Inputs[sparse.Bits, []*exact.Number]{Focus: all}
	if q.Kind != quantity.Until {
		q.Earning, inputs.Rewards = sparse.Positive(earned), new(exact.Vector(rewards))
	}
	engine := exact.New(ctx, sparse.NewGraph(m), fractions, q.Continuous, limits)
	classes := quantity.Classify(engine, &q)
	var x []*exact.Number
	if !engine.IsEmpty(classes.Unknown) {
		var err error
		if x, _, err = quantity.Compute(&solve.Run{Context: ctx, Epsilon: 1e-6}, engine, &q, classes, inputs); err != nil {
			return nil, err
		}
	}
	values := make([]*big.Rat, len(p))
	for s := range all.All() {
		switch {
		case classes.Unknown.Has(s):
			values[s] = x[s].Rat()
		case classes.One.Has(s):
			values[s] = big.NewRat(1, 1)
		case !classes.Infinite.Has(s):
			values[s] = new(big.Rat)
		}
	}
	return values, nil
}

var roomy = exact.Limits{Bytes: 1 << 30}

func (p process) values(t *testing.T, q query, goal ...int) []*big.Rat {
	t.Helper()
	values, err := p.solve(t.Context(), q, roomy, goal...)
	require.NoError(t, err)
	return values
}

func unbounded(kind quantity.Kind, aim graph.Aim) query {
	return query{Kind: kind, Aim: aim, High: math.Inf(1)}
}

func requireEqual(t *testing.T, want, got *big.Rat, context ...any) {
	t.Helper()
	require.NotNil(t, got, context...)
	require.Equal(t, want.RatString(), got.RatString(), context...)
}

// walk goes from 0 to n, and has a row for each pair of weights up and down. Each step earns 1.
func walk(n int, odds ...[2]int64) process {
	p := process{stay(0)}
	for s := 1; s < n; s++ {
		var rows []row
		for _, o := range odds {
			rows = append(rows, move(1, to(s+1, o[0], o[0]+o[1]), to(s-1, o[1], o[0]+o[1])))
		}
		p = append(p, rows)
	}
	return append(p, stay(n))
}

// winning is the chance to get from s to n rather than 0, where a step down is thrice as likely as one up.
func winning(s, n int) *big.Rat {
	return new(big.Rat).Quo(lessOne(power(3, int64(s))), lessOne(power(3, int64(n))))
}

func TestGamblersRuin(t *testing.T) {
	const n = 150
	biased := walk(n, [2]int64{1, 3}).values(t, unbounded(quantity.Until, graph.Chain), n)
	duration := walk(n, [2]int64{1, 1}).values(t, unbounded(quantity.Reach, graph.Chain), 0, n)
	choice := walk(n, [2]int64{2, 3}, [2]int64{1, 1}, [2]int64{1, 3})
	worst, best := choice.values(t, unbounded(quantity.Until, graph.Min), n), choice.values(t, unbounded(quantity.Until, graph.Max), n)
	for s := range n + 1 {
		requireEqual(t, winning(s, n), biased[s], s)
		requireEqual(t, big.NewRat(int64(s*(n-s)), 1), duration[s], s)
		requireEqual(t, winning(s, n), worst[s], s)
		requireEqual(t, big.NewRat(int64(s), n), best[s], s)
	}
}

func TestCouponCollectorInStepsAndInTime(t *testing.T) {
	const n = 60
	var draws, decay process
	harmonic := new(big.Rat)
	for s := range n {
		left := int64(n - s)
		harmonic.Add(harmonic, big.NewRat(1, left))
		draw := move(1, to(s+1, left, n))
		if s > 0 {
			draw.entries = append(draw.entries, to(s, n-left, n))
		}
		draws, decay = append(draws, []row{draw}), append(decay, []row{move(1, to(s+1, left, 1), to(s, 7, 1))})
	}
	q := unbounded(quantity.Reach, graph.Chain)
	requireEqual(t, new(big.Rat).Mul(harmonic, big.NewRat(n, 1)), append(draws, stay(n)).values(t, q, n)[0])
	q.Continuous = true
	requireEqual(t, harmonic, append(decay, stay(n)).values(t, q, n)[0])
}

// With arrivals at half the rate of service, the queue is full for the share 1/(2^(n+1)-1) of the time.
func TestAQueueInTheLongRun(t *testing.T) {
	const n = 100
	queue := process{{move(0, to(1, 3, 2))}}
	for s := 1; s < n; s++ {
		queue = append(queue, []row{move(0, to(s+1, 3, 2), to(s-1, 3, 1))})
	}
	queue = append(queue, []row{move(1, to(n-1, 3, 1))})
	q := unbounded(quantity.LongRun, graph.Chain)
	q.Continuous = true
	for _, value := range queue.values(t, q) {
		requireEqual(t, new(big.Rat).Inv(lessOne(power(2, n+1))), value)
	}
}

func TestBoundedSteps(t *testing.T) {
	const steps = 200
	retry := process{{move(1, to(0, 2, 3), to(1, 1, 3))}, stay(1)}
	done := new(big.Rat).Neg(lessOne(new(big.Rat).Quo(power(2, steps), power(3, steps))))
	requireEqual(t, done, retry.values(t, query{High: steps}, 1)[0])
	requireEqual(t, done.Mul(done, big.NewRat(3, 1)), retry.values(t, query{Kind: quantity.Cumulative, High: steps})[0])

	_, err := retry.solve(t.Context(), query{High: 1, Continuous: true}, roomy, 1)
	require.ErrorIs(t, err, exact.ErrTimed)
}

func TestChoicesThatDoublesCannotTellApart(t *testing.T) {
	tilted := func(by int64) row {
		win := new(big.Rat).Add(big.NewRat(1, 2), new(big.Rat).Quo(big.NewRat(by, 1), power(10, 40)))
		return move(0, entry{1, win}, entry{2, new(big.Rat).Neg(lessOne(win))})
	}
	p := process{{tilted(0), tilted(2), tilted(-1), tilted(1)}, stay(1), stay(2)}
	requireEqual(t, tilted(2).entries[0].weight, p.values(t, unbounded(quantity.Until, graph.Max), 1)[0])
	requireEqual(t, tilted(-1).entries[0].weight, p.values(t, unbounded(quantity.Until, graph.Min), 1)[0])
}

// Positional strategies suffice for these quantities, so the optimum is the best among their chains.
func TestTheOptimumIsThatOfTheBestStrategy(t *testing.T) {
	const n = 5
	random := rand.New(rand.NewPCG(13, 14))
	for range 60 {
		p := make(process, n)
		for s := range p {
			for range 2 {
				r, share := move(random.Int64N(4), to(random.IntN(n), 1, 1)), 1+random.Int64N(6)
				if random.IntN(3) > 0 {
					r.entries = []entry{to(random.IntN(n), share, 7), to(random.IntN(n), 7-share, 7)}
				}
				p[s] = append(p[s], r)
			}
		}
		for kind, goal := range map[quantity.Kind][]int{quantity.Until: {0}, quantity.Reach: {0}, quantity.LongRun: nil} {
			least, most := p.values(t, unbounded(kind, graph.Min), goal...), p.values(t, unbounded(kind, graph.Max), goal...)
			var attained [n][2]bool
			for strategy := range 1 << n {
				chain := make(process, n)
				for s := range chain {
					chain[s] = []row{p[s][strategy>>s&1]}
				}
				for s, value := range chain.values(t, unbounded(kind, graph.Chain), goal...) {
					below, above := compare(least[s], value), compare(value, most[s])
					require.True(t, below <= 0 && above <= 0, "kind %v: %v, %v, %v in %v", kind, least[s], value, most[s], p)
					attained[s] = [2]bool{attained[s][0] || below == 0, attained[s][1] || above == 0}
				}
			}
			for _, both := range attained {
				require.Equal(t, [2]bool{true, true}, both, "kind %v in %v", kind, p)
			}
		}
	}
}

// compare takes nil for infinity.
func compare(a, b *big.Rat) int {
	switch {
	case a != nil && b != nil:
		return a.Cmp(b)
	case a == b:
		return 0
	case a == nil:
		return 1
	}
	return -1
}

func TestLimitsAndCancellationStopTheWork(t *testing.T) {
	p, q := walk(2000, [2]int64{1, 3}), unbounded(quantity.Until, graph.Chain)
	_, err := p.solve(t.Context(), q, exact.Limits{Bytes: 1 << 30, Work: 1000}, 2000)
	require.ErrorIs(t, err, exact.ErrTooCostly)
	_, err = p.solve(t.Context(), q, exact.Limits{Bytes: 1000}, 2000)
	require.ErrorIs(t, err, exact.ErrTooCostly)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = p.solve(ctx, q, roomy, 2000)
	require.ErrorIs(t, err, context.Canceled)
}
