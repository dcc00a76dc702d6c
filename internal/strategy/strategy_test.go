package strategy

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/sparse"
)

func newRun() *solve.Run { return &solve.Run{Context: context.Background(), Epsilon: 1e-6} }

// randomProblem is rich in end components, ties and choices that earn nothing.
func randomProblem(random *rand.Rand, kind quantity.Kind) Problem {
	n := 2 + random.IntN(5)
	m := &sparse.Matrix{Choices: []uint32{0}, Rows: []uint32{0}}
	p := Problem{Matrix: m, MaxBytes: 1 << 20}
	p.Kind, p.Aim, p.High = kind, graph.Min+graph.Aim(random.IntN(2)), math.Inf(1)
	p.Safe, p.Goal = sparse.FullBits(n), sparse.NewBits(n)
	for s := range n {
		for range 1 + random.IntN(3) {
			for _, weight := range [][]float64{{1}, {1}, {0.5, 0.5}, {0.25, 0.75}}[random.IntN(4)] {
				m.Cols, m.Weights = append(m.Cols, uint32(max(random.IntN(n), s-1))), append(m.Weights, weight)
			}
			m.Rows = append(m.Rows, uint32(len(m.Cols)))
			if kind != quantity.Until {
				p.Rewards = append(p.Rewards, float64(max(0, random.IntN(6)-2)))
			}
		}
		m.Choices = append(m.Choices, uint32(len(m.Rows)-1))
		if (kind == quantity.Until || kind == quantity.Reach) && random.IntN(4) == 0 {
			p.Goal.Add(uint32(s))
		} else if kind == quantity.Until && random.IntN(5) == 0 {
			p.Safe.Remove(uint32(s))
		}
	}
	p.Complement = kind == quantity.Until && random.IntN(2) == 0
	return p
}

// chainValues solves the chain of some rows with no help from the engines: it squares
// the lazy form of its matrix, in which a step takes two on average, until nothing moves.
func chainValues(p Problem, rows []uint32) []float64 {
	n := len(rows)
	power, earned := make([][]float64, n), make([]float64, n)
	for s, row := range rows {
		power[s] = make([]float64, n)
		if power[s][s] = 1; p.Goal.Has(uint32(s)) || !p.Safe.Has(uint32(s)) {
			continue
		}
		power[s][s] = 0.5
		for e := p.Matrix.Rows[row]; e < p.Matrix.Rows[row+1]; e++ {
			power[s][p.Matrix.Cols[e]] += p.Matrix.Weights[e] / 2
		}
		if p.Rewards != nil {
			earned[s] = p.Rewards[row] / 2
		}
	}
	first := append([]float64(nil), earned...)
	for range 20 {
		next, sum := make([][]float64, n), append([]float64(nil), earned...)
		for s := range n {
			next[s] = make([]float64, n)
			for via, weight := range power[s] {
				sum[s] += weight * earned[via]
				for t := range n {
					next[s][t] += weight * power[via][t]
				}
			}
		}
		power, earned = next, sum
	}
	values := make([]float64, n)
	for s := range n {
		var reached, rate float64
		for t, weight := range power[s] {
			if rate += 2 * weight * first[t]; p.Goal.Has(uint32(t)) {
				reached += weight
			}
		}
		switch {
		case p.Kind == quantity.Until:
			values[s] = reached
		case p.Kind == quantity.LongRun:
			values[s] = rate
		case p.Kind == quantity.Reach && reached < 1-1e-7, p.Kind == quantity.Total && rate > 1e-7:
			values[s] = math.Inf(1)
		default:
			values[s] = earned[s]
		}
	}
	return values
}

// eachStrategy visits all the memoryless strategies.
func eachStrategy(m *sparse.Matrix, rows []uint32, visit func([]uint32)) {
	if len(rows) == m.States() {
		visit(rows)
		return
	}
	for row, end := m.RowsOf(uint32(len(rows))); row < end; row++ {
		eachStrategy(m, append(rows, row), visit)
	}
}

func TestInducedChainAttainsTheBestOfAllStrategies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 2000 {
		p := randomProblem(random, []quantity.Kind{quantity.Until, quantity.Reach, quantity.Total, quantity.LongRun}[round%4])
		s, err := Optimal(newRun(), p)
		require.NoError(t, err, "round %d", round)
		// Where the choice is said not to matter, any must do.
		rows := make([]uint32, p.Matrix.States())
		for state := range uint32(len(rows)) {
			row, matters := s.Pick(state, 0)
			if rows[state] = row; !matters {
				rows[state] += random.Uint32N(p.Matrix.Choices[state+1] - row)
			}
		}
		attained := chainValues(p, rows)
		eachStrategy(p.Matrix, nil, func(other []uint32) {
			for state, value := range chainValues(p, other) {
				if p.Aim.Better(value, attained[state]) {
					require.InDelta(t, attained[state], value, 1e-6*value+1e-8, "round %d, state %d: %v beats %v", round, state, other, rows)
				}
			}
		})
	}
}

// unfold returns the value of a bounded problem along all paths, under a strategy or else under the best choices.
func unfold(p Problem, s *Strategy, state uint32, step int) (best float64) {
	until := p.Kind == quantity.Until
	switch {
	case until && float64(step) >= p.Low && p.Goal.Has(state):
		return 1
	case float64(step) == p.High || !p.Safe.Has(state):
		return 0
	}
	from, to := p.Matrix.RowsOf(state)
	if s != nil {
		from, _ = s.Pick(state, step)
		to = from + 1
	}
	for row := from; row < to; row++ {
		var value float64
		if !until {
			value = p.Rewards[row]
		}
		for e := p.Matrix.Rows[row]; e < p.Matrix.Rows[row+1]; e++ {
			value += p.Matrix.Weights[e] * unfold(p, s, p.Matrix.Cols[e], step+1)
		}
		if row == from || p.Aim.Better(value, best) {
			best = value
		}
	}
	return best
}

func TestBoundedStrategyAttainsTheBestOverAllPaths(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 600 {
		p := randomProblem(random, []quantity.Kind{quantity.Until, quantity.Cumulative}[round%2])
		if p.High = float64(random.IntN(5)); p.Kind == quantity.Until {
			p.Low = float64(random.IntN(int(p.High) + 1))
		}
		s, err := Optimal(newRun(), p)
		require.NoError(t, err)
		for state := range uint32(p.Matrix.States()) {
			require.InDelta(t, unfold(p, nil, state, 0), unfold(p, s, state, 0), 1e-12, "round %d", round)
		}
	}
}
