package sparse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
)

// Kind says what the weights of a matrix are.
type Kind uint8

// The kinds. Each row of probabilities is divided by its sum.
const (
	DTMC Kind = iota // probabilities
	CTMC             // rates
	MDP              // probabilities, in a matrix with Choices
)

// The range of the weights and rewards that a Model takes. Within it, no product of two leaves that of a float64.
const leastInput, greatestInput = 1e-150, 1e150

// ErrUnproved is wrapped by the error for values whose accuracy could not be proved.
var ErrUnproved = errors.New("the accuracy could not be proved")

// Model answers queries about a matrix. It serves one goroutine at a time, and uses all cores.
type Model struct {
	Epsilon  float64 // the relative error to prove; 1e-6 if zero
	Minimise bool    // in an MDP, find the least value over all strategies, and not the greatest

	engine *Engine
}

// Values are those of each state. A true value v has |X[s] - v| <= Relative*X[s] + Absolute.
type Values struct {
	X                  []float64
	Relative, Absolute float64
}

// NewModel checks a matrix, which must not change while the model is in use. Each state needs a row,
// each row an entry, and each weight must lie between 1e-150 and 1e150.
func NewModel(kind Kind, m *Matrix) (*Model, error) {
	ascends := func(starts []uint32, end int) bool {
		return len(starts) > 1 && starts[0] == 0 && int(starts[len(starts)-1]) == end &&
			slices.IsSorted(starts) && len(slices.Compact(slices.Clone(starts))) == len(starts)
	}
	switch {
	case kind > MDP || (kind == MDP) != (m.Choices != nil):
		return nil, errors.New("an MDP needs Choices, and a DTMC or CTMC must have none")
	case len(m.Cols) >= math.MaxInt32:
		return nil, errors.New("a matrix must have fewer than 2^31 - 1 entries")
	case !ascends(m.Rows, len(m.Cols)):
		return nil, errors.New("the starts in Rows must rise strictly from 0 to the length of Cols")
	case kind == MDP && !ascends(m.Choices, len(m.Rows)-1):
		return nil, errors.New("the starts in Choices must rise strictly from 0 to the number of rows")
	case int(slices.Max(m.Cols)) >= m.States():
		return nil, fmt.Errorf("there is no state %d", slices.Max(m.Cols))
	case m.Codes == nil && len(m.Weights) != len(m.Cols),
		m.Codes != nil && (len(m.Codes) != len(m.Cols) || int(slices.Max(m.Codes)) >= len(m.Weights)):
		return nil, errors.New("each entry needs one weight")
	case slices.ContainsFunc(m.Weights, outOfRange) || !(m.WeightError >= 0):
		return nil, fmt.Errorf("each weight must lie between %g and %g, and WeightError must not be negative", leastInput, greatestInput)
	}
	own := *m
	if own.Codes == nil {
		own.Compress()
	}
	return &Model{engine: New(&own, kind == CTMC)}, nil
}

func outOfRange(x float64) bool { return !(leastInput <= x && x <= greatestInput) }

// Probability returns that of reaching a goal through safe states, within a number of steps or, in a CTMC,
// a time. That bound may be infinite. A nil safe stands for all states.
func (m *Model) Probability(ctx context.Context, safe, goal Bits, within float64) (Values, error) {
	return m.compute(ctx, quantity.Query[Bits, Bits]{Kind: quantity.Until, Safe: safe, Goal: goal, High: within}, nil)
}

// RewardUntil returns the expected reward until a goal is reached, which is infinite where that may never happen.
// Each row has a reward: for one step or, in a CTMC, for a unit of time. It is 0, or in the range of the weights.
func (m *Model) RewardUntil(ctx context.Context, rewards []float64, goal Bits) (Values, error) {
	return m.compute(ctx, quantity.Query[Bits, Bits]{Kind: quantity.Reach, Goal: goal, High: math.Inf(1)}, rewards)
}

// RewardWithin returns the expected reward in a number of steps or in a time, which may be infinite.
func (m *Model) RewardWithin(ctx context.Context, rewards []float64, within float64) (Values, error) {
	q := quantity.Query[Bits, Bits]{Kind: quantity.Cumulative, High: within}
	if math.IsInf(within, 1) {
		q.Kind = quantity.Total
	}
	return m.compute(ctx, q, rewards)
}

// LongRun returns the reward for each step, or unit of time, in the long run.
func (m *Model) LongRun(ctx context.Context, rewards []float64) (Values, error) {
	return m.compute(ctx, quantity.Query[Bits, Bits]{Kind: quantity.LongRun, High: math.Inf(1)}, rewards)
}

func (m *Model) compute(ctx context.Context, q quantity.Query[Bits, Bits], rewards []float64) (Values, error) {
	e, epsilon := m.engine, cmp.Or(m.Epsilon, 1e-6)
	all := e.Universe()
	if q.Safe == nil {
		q.Safe = all
	}
	if q.Goal == nil {
		q.Goal = NewBits(e.States())
	}
	switch {
	case len(q.Safe) != len(all) || len(q.Goal) != len(all) || !e.IsEmpty(e.Diff(e.Or(q.Safe, q.Goal), all)):
		return Values{}, fmt.Errorf("a set must come from NewBits(%d), and hold only states", e.States())
	case q.High != 0 && !(q.High >= leastInput) || !e.continuous && q.High != math.Floor(q.High):
		return Values{}, fmt.Errorf("%v is no bound on the time or the steps", q.High)
	case !(0 < epsilon && epsilon < 1):
		return Values{}, errors.New("the error to prove must lie between 0 and 1")
	case q.Kind != quantity.Until && len(rewards) != len(e.Rows)-1,
		slices.ContainsFunc(rewards, func(x float64) bool { return x != 0 && outOfRange(x) }):
		return Values{}, fmt.Errorf("each row needs one reward, which is 0 or lies between %g and %g", leastInput, greatestInput)
	}
	if q.Continuous = e.continuous; e.Matrix.Choices != nil && m.Minimise {
		q.Aim = graph.Min
	} else if e.Matrix.Choices != nil {
		q.Aim = graph.Max
	}
	inputs := quantity.Inputs[Bits, []float64]{Focus: all}
	if rewards != nil {
		inputs.Rewards, q.Earning = &rewards, Positive(rewards)
	}

	classes := quantity.Classify(e, &q)
	values := Values{X: e.Indicator(classes.One)}
	e.Fill(values.X, classes.Infinite, math.Inf(1))
	if e.IsEmpty(classes.Unknown) {
		return values, nil
	}
	x, accuracy, err := quantity.Compute(&solve.Run{Context: ctx, Epsilon: 0.8 * epsilon}, e, &q, classes, inputs)
	switch {
	case ctx.Err() != nil:
		return Values{}, context.Cause(ctx)
	case err != nil:
		return Values{}, fmt.Errorf("%w: %w", ErrUnproved, err)
	case !(accuracy.Rel <= epsilon):
		return Values{}, ErrUnproved
	}
	values.Relative, values.Absolute = accuracy.Rel, accuracy.Abs
	for s := range classes.Unknown.All() {
		if values.X[s] = x[s]; !(x[s] <= math.MaxFloat64) {
			return Values{}, fmt.Errorf("%w: %w", ErrUnproved, solve.ErrRange)
		}
	}
	return values, nil
}
