package quantity_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/sparse"
)

var forever = math.Inf(1)

// choice has a weight for each state, and a reward.
type choice struct {
	to     []float64
	reward float64
}

// model has the choices of each state.
type model struct {
	choices    [][]choice
	continuous bool
}

func to(weights ...float64) choice { return choice{to: weights} }

func (c choice) earning(reward float64) choice { return choice{c.to, reward} }

func chain(rows ...choice) (m model) {
	for _, row := range rows {
		m.choices = append(m.choices, []choice{row})
	}
	return m
}

func timed(rows ...choice) model { return model{chain(rows...).choices, true} }

// question is a query whose sets are lists of states, with its answer in each state.
type question struct {
	name       string
	kind       quantity.Kind
	aim        graph.Aim
	unsafe     []uint32
	goal       []uint32
	low, high  float64
	complement bool
	final      []float64
	want       []float64
}

type (
	query  = quantity.Query[sparse.Bits, sparse.Bits]
	inputs = quantity.Inputs[sparse.Bits, []float64]
	engine = solve.Engine[sparse.Bits, sparse.Bits, []float64]
)

func (m model) pose(q question) (engine, *query, inputs) {
	matrix := &sparse.Matrix{Choices: []uint32{0}, Rows: []uint32{0}, WeightError: solve.Ulp}
	var rewards []float64
	for _, choices := range m.choices {
		for _, c := range choices {
			for t, weight := range c.to {
				if weight > 0 {
					matrix.Cols, matrix.Weights = append(matrix.Cols, uint32(t)), append(matrix.Weights, weight)
				}
			}
			matrix.Rows, rewards = append(matrix.Rows, uint32(len(matrix.Cols))), append(rewards, c.reward)
		}
		matrix.Choices = append(matrix.Choices, uint32(len(rewards)))
	}
	if q.aim == graph.Chain {
		matrix.MergeChoices()
	}
	e := sparse.New(matrix, m.continuous)
	set := func(states []uint32) sparse.Bits {
		bits := sparse.NewBits(len(m.choices))
		for _, s := range states {
			bits.Add(s)
		}
		return bits
	}
	posed := &query{
		Kind: q.kind, Aim: q.aim, Safe: e.Diff(e.Universe(), set(q.unsafe)), Goal: set(q.goal), Low: q.low, High: q.high,
		Continuous: m.continuous, Complement: q.complement, Earning: sparse.Positive(rewards),
	}
	in := inputs{Focus: e.Universe()}
	if q.kind != quantity.Until {
		in.Rewards = &rewards
	}
	if q.final != nil {
		final := slices.Clone(q.final)
		in.Final, posed.Goal = &final, sparse.Positive(final)
	}
	return e, posed, in
}

// sloppy is an engine whose every result is too small by most of the error that it may have.
type sloppy struct{ engine }

func shrink(run *solve.Run, x []float64, where sparse.Bits, accuracy solve.Accuracy) solve.Accuracy {
	for s := range where.All() {
		x[s] /= 1 + 0.6*run.Epsilon
	}
	return accuracy.Then(solve.Accuracy{Rel: 0.6*run.Epsilon + 4*solve.Ulp})
}

func (s sloppy) Solve(run *solve.Run, job solve.Equations[sparse.Bits, []float64]) (solve.Accuracy, error) {
	accuracy, err := s.engine.Solve(run.Within(run.Epsilon/3), job)
	return shrink(run, job.X, s.Owners(job.Choices), accuracy), err
}

func (s sloppy) Average(run *solve.Run, job solve.Averages[sparse.Bits, []float64]) (solve.Accuracy, error) {
	accuracy, err := s.engine.Average(run.Within(run.Epsilon/3), job)
	return shrink(run, job.X, s.Owners(job.Inner), accuracy), err
}

func (s sloppy) Evolve(run *solve.Run, job solve.Evolution[sparse.Bits, []float64]) (solve.Accuracy, error) {
	accuracy, err := s.engine.Evolve(run.Within(run.Epsilon/3), job)
	return shrink(run, job.X, job.Active, accuracy), err
}

// requireWithin allows for the few roundings of a closed form in doubles.
func requireWithin(t *testing.T, want, x float64, accuracy solve.Accuracy, about ...any) {
	t.Helper()
	require.InDelta(t, want, x, x*(accuracy.Rel+8*solve.Ulp)+accuracy.Abs, "%+v: %v", accuracy, about)
}

// check holds Classify, Positive and Compute to the answers.
func (m model) check(t *testing.T, questions ...question) {
	for _, q := range questions {
		t.Run(q.name, func(t *testing.T) {
			for _, wrap := range []func(engine) engine{func(e engine) engine { return e }, func(e engine) engine { return sloppy{e} }} {
				e, posed, in := m.pose(q)
				classes, positive := quantity.Classify(e, posed), quantity.Positive(e, posed)
				x, accuracy, err := quantity.Compute(&solve.Run{Context: t.Context(), Epsilon: 1e-6}, wrap(e), posed, classes, in)
				require.NoError(t, err)
				require.LessOrEqual(t, accuracy.Rel, 1e-6)
				for i, want := range q.want {
					s, about := uint32(i), fmt.Sprint("state ", i)
					require.Equal(t, want > 0, positive.Has(s), about)
					switch {
					case classes.Unknown.Has(s):
						requireWithin(t, want, x[s], accuracy, about)
						require.False(t, posed.Unbounded() && (want == 0 || want == 1 && q.kind == quantity.Until), "the graph decides %s", about)
					case classes.One.Has(s):
						require.Equal(t, 1.0, want, about)
					case classes.Infinite.Has(s):
						require.Equal(t, forever, want, about)
					default:
						require.Zero(t, want, about)
					}
				}
			}
		})
	}
}

// retry succeeds with 1/4, fails with 1/4 and otherwise tries again. A success lapses into failure.
var retry = chain(to(2, 1, 1).earning(3), to(0, 0, 1).earning(1), to(0, 0, 1))

func TestDiscreteChain(t *testing.T) {
	won := []uint32{1}
	retry.check(t,
		question{name: "eventually", goal: won, high: forever, want: []float64{0.5, 1, 0}},
		question{name: "never", goal: won, high: forever, complement: true, want: []float64{0.5, 0, 1}},
		question{name: "at once", goal: won, want: []float64{0, 1, 0}},
		question{name: "within 3 steps", goal: won, high: 3, want: []float64{7.0 / 16, 1, 0}},
		question{name: "not within 3 steps", goal: won, high: 3, complement: true, want: []float64{9.0 / 16, 0, 1}},
		question{name: "within 10^12 steps", goal: won, high: 1e12, want: []float64{0.5, 1, 0}},
		question{name: "next", goal: won, low: 1, high: 1, want: []float64{0.25, 0, 0}},
		question{name: "in step 2 or 3", goal: won, low: 2, high: 3, want: []float64{3.0 / 16, 0, 0}},
		question{name: "from step 3 on", goal: won, low: 3, high: forever, want: []float64{1.0 / 8, 0, 0}},
		question{name: "an unsafe goal counts in the first step allowed", unsafe: []uint32{2}, goal: []uint32{2}, low: 2, high: 3, want: []float64{3.0/8 + 3.0/16, 0, 0}},
		question{name: "and so does its complement", unsafe: []uint32{2}, goal: []uint32{2}, low: 2, high: 3, complement: true, want: []float64{7.0 / 16, 1, 1}},
		question{name: "an instantaneous reward", low: 2, high: 2, final: []float64{3, 1, 0}, want: []float64{7.0 / 8, 0, 0}},
		question{name: "the reward until a sure goal", kind: quantity.Reach, goal: []uint32{2}, high: forever, want: []float64{6.5, 1, 0}},
		question{name: "the reward until a goal that may be missed", kind: quantity.Reach, goal: won, high: forever, want: []float64{forever, 0, forever}},
		question{name: "the reward of 2 steps", kind: quantity.Cumulative, high: 2, want: []float64{4.75, 1, 0}},
		question{name: "the reward of no step", kind: quantity.Cumulative, want: []float64{0, 0, 0}},
		question{name: "the total reward", kind: quantity.Total, high: forever, want: []float64{6.5, 1, 0}},
		question{name: "no reward in the long run", kind: quantity.LongRun, high: forever, want: []float64{0, 0, 0}},
	)
}

func TestSmallComplementsKeepTheirDigits(t *testing.T) {
	chain(to(0, 1, 1e-40), to(0, 1, 0), to(0, 0, 1)).check(t,
		question{name: "never", goal: []uint32{1}, high: forever, complement: true, want: []float64{1e-40, 0, 1}},
		question{name: "not soon", goal: []uint32{1}, high: 9, complement: true, want: []float64{1e-40, 0, 1}},
		question{name: "not later", goal: []uint32{1}, low: 4, high: forever, complement: true, want: []float64{1e-40, 0, 1}},
	)
}

func TestLongRunWeighsTheComponents(t *testing.T) {
	// A periodic pair that earns 2 on average, a state that earns 8, and one that earns nothing.
	chain(to(0, 2, 0, 1, 1).earning(100), to(0, 0, 1).earning(4), to(0, 1), to(0, 0, 0, 1).earning(8), to(0, 0, 0, 0, 1)).check(t,
		question{name: "average", kind: quantity.LongRun, high: forever, want: []float64{3, 2, 2, 8, 0}},
		question{name: "total", kind: quantity.Total, high: forever, want: []float64{forever, forever, forever, forever, 0}},
	)
}

func TestContinuousChain(t *testing.T) {
	// State 0 is left at rate 2, for state 1, which is left at rate 1.
	first := func(t float64) float64 { return math.Exp(-2 * t) }
	second := func(t float64) float64 { return 2 * (math.Exp(-t) - math.Exp(-2*t)) }
	middle := []uint32{1}
	timed(to(0, 2).earning(1), to(0, 0, 1), to(0, 0, 1)).check(t,
		question{name: "within", goal: middle, high: 0.5, want: []float64{1 - first(0.5), 1, 0}},
		question{name: "within next to no time", goal: middle, high: 1e-200, want: []float64{2e-200, 1, 0}},
		question{name: "within more steps than a double counts", goal: middle, high: 1e308, want: []float64{1, 1, 0}},
		question{name: "not within", goal: middle, high: 256, complement: true, want: []float64{first(256), 0, 1}},
		question{name: "at", goal: middle, low: 2, high: 2, want: []float64{second(2), math.Exp(-2), 0}},
		question{name: "between", goal: middle, low: 1, high: 2, want: []float64{second(1) + first(1) - first(2), math.Exp(-1), 0}},
		question{name: "after", goal: middle, low: 1, high: forever, want: []float64{second(1) + first(1), math.Exp(-1), 0}},
		question{name: "an unsafe goal must not come early", unsafe: middle, goal: middle, low: 1, high: 2, want: []float64{first(1) - first(2), 0, 0}},
		question{name: "and so its complement", unsafe: middle, goal: middle, low: 1, high: 2, complement: true, want: []float64{1 - first(1) + first(2), 1, 1}},
		question{name: "the time until", kind: quantity.Reach, goal: []uint32{2}, high: forever, want: []float64{0.5, 0, 0}},
		question{name: "the time within", kind: quantity.Cumulative, high: 1, want: []float64{(1 - first(1)) / 2, 0, 0}},
	)
	timed(to(0, 3).earning(1), to(1)).check(t, question{name: "the share of time", kind: quantity.LongRun, high: forever, want: []float64{0.25, 0.25}})
}

// The chance of staying through an interval magnifies the error in its length by the jumps that it has room for.
func TestNarrowIntervalCountsTheRoundingOfItsEnds(t *testing.T) {
	for _, low := range []string{"30.2", "30000.2", "3000000.2", "500000000.7"} {
		from, _ := new(big.Rat).SetString(low)
		q := question{goal: []uint32{1}, complement: true}
		q.low, _ = from.Float64()
		q.high, _ = from.Add(from, big.NewRat(1, 10)).Float64()
		e, posed, in := timed(to(0, 5000), to(5000)).pose(q)
		x, accuracy, err := quantity.Compute(&solve.Run{Context: t.Context(), Epsilon: 1e-9}, e, posed, quantity.Classify(e, posed), in)
		require.NoError(t, err)
		requireWithin(t, math.Exp(-500)/2, x[0], accuracy, low)
		require.Less(t, accuracy.Rel, max(q.low*1e-11, 1e-8))
	}
}

// detour may circle between 0 and 1 for free, gamble from 0, or pay to leave safely from 1. State 2 wins and 3 loses.
var detour = model{choices: [][]choice{
	{to(0, 1), to(0, 0, 1, 3).earning(1)},
	{to(1), to(1, 0, 2, 1).earning(6)},
	{to(0, 0, 1)},
	{to(0, 0, 0, 1)},
}}

func TestEndComponents(t *testing.T) {
	won, ended := []uint32{2}, []uint32{2, 3}
	detour.check(t,
		question{name: "at most", aim: graph.Max, goal: won, high: forever, want: []float64{2.0 / 3, 2.0 / 3, 1, 0}},
		question{name: "at least", aim: graph.Min, goal: won, high: forever, want: []float64{0, 0, 1, 0}},
		question{name: "one minus the most", aim: graph.Max, goal: won, high: forever, complement: true, want: []float64{1.0 / 3, 1.0 / 3, 0, 1}},
		question{name: "surely", aim: graph.Max, goal: ended, high: forever, want: []float64{1, 1, 1, 1}},
		question{name: "at most in 2 steps", aim: graph.Max, goal: won, high: 2, want: []float64{0.5, 0.5625, 1, 0}},
		question{name: "circling does not reach a goal", kind: quantity.Reach, aim: graph.Min, goal: ended, high: forever, want: []float64{1, 1, 0, 0}},
		question{name: "circling is infinitely costly", kind: quantity.Reach, aim: graph.Max, goal: ended, high: forever, want: []float64{forever, forever, 0, 0}},
		question{name: "circling is free in total", kind: quantity.Total, aim: graph.Min, high: forever, want: []float64{0, 0, 0, 0}},
		question{name: "the most in total", kind: quantity.Total, aim: graph.Max, high: forever, want: []float64{8, 8, 0, 0}},
		question{name: "the least in 5 steps", kind: quantity.Cumulative, aim: graph.Min, high: 5, want: []float64{0, 0, 0, 0}},
		question{name: "the most in 2 steps", kind: quantity.Cumulative, aim: graph.Max, high: 2, want: []float64{6, 6.25, 0, 0}},
	)
}

func TestLongRunMayStayOrLeave(t *testing.T) {
	// State 0 earns 3 for as long as it likes, or gambles for 8 against 1. State 3 circles for 2, or joins state 0.
	model{choices: [][]choice{
		{to(1).earning(3), to(0, 1, 1)}, {to(0, 1).earning(8)}, {to(0, 0, 1).earning(1)}, {to(0, 0, 0, 1).earning(2), to(1)},
	}}.check(t,
		question{name: "at most", kind: quantity.LongRun, aim: graph.Max, high: forever, want: []float64{4.5, 8, 1, 4.5}},
		question{name: "at least", kind: quantity.LongRun, aim: graph.Min, high: forever, want: []float64{3, 8, 1, 2}},
	)
}

func TestBracketLiesOnBothSidesOfTheValue(t *testing.T) {
	bracket := func(q question) (value, complement *[]float64, accuracy solve.Accuracy) {
		e, posed, in := retry.pose(q)
		return quantity.Bracket(&solve.Run{Context: t.Context(), Epsilon: 1e-6}, e, posed, quantity.Classify(e, posed), in, 3)
	}
	value, complement, accuracy := bracket(question{goal: []uint32{1}, high: forever})
	requireWithin(t, 7.0/16, (*value)[0], accuracy)
	requireWithin(t, 7.0/16, (*complement)[0], accuracy)

	value, complement, accuracy = bracket(question{kind: quantity.Total, high: forever})
	requireWithin(t, 5.625, (*value)[0], accuracy)
	require.Nil(t, complement)

	value, _, _ = bracket(question{kind: quantity.LongRun, high: forever})
	require.Nil(t, value)
}
