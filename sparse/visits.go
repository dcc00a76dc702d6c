package sparse

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
)

// transposed returns, for each of some states of a chain, the weights that lead to it from the others.
// local numbers these states, and is outside elsewhere. Self-loops are kept only if asked for.
func (m *Matrix) transposed(members, local []uint32, loops bool) Matrix {
	each := func(visit func(from, to, entry uint32)) {
		for from, s := range members {
			for i := m.Rows[s]; i < m.Rows[s+1]; i++ {
				if to := local[m.Cols[i]]; to != outside && (loops || to != uint32(from)) {
					visit(uint32(from), to, i)
				}
			}
		}
	}
	next := pages.Make[uint32](len(members) + 1)
	each(func(_, to, _ uint32) { next[to+1]++ })
	t := m.blank(0, uint32(len(members)), kernel.RunningTotals(next), false)
	copy(t.Rows, next)
	each(func(from, to, entry uint32) {
		t.Cols[next[to]] = from
		t.copyWeight(next[to], m, entry)
		next[to]++
	})
	return t
}

// balance is the operator of a system whose rows hold what flows into each state. They may sum to
// more than 1, but the powers of the matrix still vanish, which is all that the proof of a bound needs.
type balance struct{ *system }

// Guess implements solve.Guesser.
func (b balance) Guess(run *solve.Run, x, rhs, scale []float64, tolerance float64) error {
	return solve.Iterate(run, b, x, rhs, scale, tolerance)
}

// Residual implements solve.Operator.
func (b balance) Residual(dst, x, rhs []float64, side float64) {
	full := b.fillGhosts(x, x)
	kernel.For(len(x), stateGrain, func(lo, hi int) {
		for r := lo; r < hi; r++ {
			var sum, size float64
			for i := b.Rows[r]; i < b.Rows[r+1]; i++ {
				term := b.Weight(i) * full[b.Cols[i]]
				sum, size = sum+term, size+math.Abs(term)
			}
			size = size*b.scales[r] + math.Abs(x[r]) + math.Abs(rhs[r])
			dst[r] = sum*b.scales[r] + (rhs[r] - x[r]) + side*b.rounding*size
		}
	})
}

// sojourn asks how long a chain stays in each state of one component. The answer x is such
// that x times the weight that leaves a state equals what flows into it.
//
// A closed component is opened at one state, its regeneration point: what returns there counts as leaving. The times
// are then those between two visits to it, and are in proportion to the long-run probabilities.
type sojourn struct {
	*Engine
	members, local []uint32
	inflow         []float64 // from outside, by local number; nil if the component is closed
	point          uint32    // outside, unless it is closed
	rounding       float64

	elimination *solve.Elimination[solve.Wide]
	steps       []eliminationStep
}

type eliminationStep struct {
	to, from int32
	factor   solve.Wide
}

// solve returns the times, which for a closed component are right only up to a common factor.
// As in system.race, iteration and elimination take turns.
func (j *sojourn) solve(run *solve.Run) ([]float64, solve.Accuracy, error) {
	if j.point = outside; len(j.members) <= plan.SmallSystem {
		if j.inflow == nil {
			j.point = 0
		}
		if j.eliminate(run.Context, math.MaxInt64) {
			return j.replay()
		}
	}
	op, x := j.equations(run)
	for run.Patience = plan.FirstPatience; run.Patience <= plan.LastPatience && run.Context.Err() == nil; run.Patience *= 4 {
		if accuracy, err := solve.FixedPoint(run, op, x, op.rhs); !errors.Is(err, solve.ErrStalled) {
			return x, accuracy, err
		}
		if j.eliminate(run.Context, int64(run.Patience)*int64(len(op.Cols)+4*len(x))/8) {
			return j.replay()
		}
	}
	if err := context.Cause(run.Context); err != nil {
		return nil, solve.Unproved, err
	}
	return nil, solve.Unproved, solve.ErrStalled
}

// equations returns the system, and a first guess.
func (j *sojourn) equations(run *solve.Run) (balance, []float64) {
	n := len(j.members)
	s := &system{Matrix: j.transposed(j.members, j.local, false), Arrays: new(solve.Arrays), aim: graph.Chain, method: run.Method}
	s.scales, s.rhs, s.rounding = pages.Make[float64](n), pages.Make[float64](n), j.rounding+s.Matrix.rounding()
	eachIndex(s.scales, func(i uint32) float64 { return 1 / j.leaving(j.members[i]) })
	guess := make([]float64, n)
	if j.inflow != nil {
		kernel.Mul(s.rhs, j.inflow, s.scales)
	} else {
		copy(guess, s.scales)
		closed := product{Matrix: &s.Matrix, scales: s.scales}
		for i := 0; i < plan.WarmSweeps && run.Context.Err() == nil; i++ {
			closed.apply(guess, guess, 0, uint32(n))
		}
		j.point = 0
		for i, x := range guess {
			if x/s.scales[i] > guess[j.point]/s.scales[j.point] {
				j.point = uint32(i)
			}
		}
		s.Matrix = s.withoutEntries(func(row, _ uint32) bool { return row == j.point })
		s.rhs[j.point] = guess[j.point]
	}
	s.partition()
	x := s.newVector()
	copy(x, guess)
	return balance{s}, x
}

// eliminate works on the equations of the chain itself, not on their transpose, since only they need no subtraction.
func (j *sojourn) eliminate(ctx context.Context, budget int64) bool {
	if j.elimination == nil {
		j.elimination = solve.NewElimination(solve.Wides{}, len(j.members))
		j.elimination.Record = func(to, from int32, factor solve.Wide) { j.steps = append(j.steps, eliminationStep{to, from, factor}) }
		var cols []int32
		var weights []solve.Wide
		for row, s := range j.members {
			cols, weights = cols[:0], weights[:0]
			for i := j.Rows[s]; i < j.Rows[s+1]; i++ {
				col := j.local[j.Cols[i]]
				if col == outside || col == j.point && int(col) != row {
					col = uint32(j.elimination.Exit())
				}
				cols, weights = append(cols, int32(col)), append(weights, solve.Widen(j.Weight(i), 0))
			}
			j.elimination.SetRow(int32(row), cols, weights)
		}
	}
	return j.elimination.Reduce(ctx, budget)
}

// replay applies the transpose of the map by which the elimination turns rewards into values:
// its steps in the opposite order, each with its two states exchanged.
func (j *sojourn) replay() ([]float64, solve.Accuracy, error) {
	j.elimination.Values()
	var field solve.Wides
	wide := make([]solve.Wide, len(j.members))
	for i, mass := range j.inflow {
		wide[i] = solve.Widen(mass, 0)
	}
	if j.inflow == nil {
		wide[j.point] = solve.Widen(1, 0)
	}
	for _, step := range slices.Backward(j.steps) {
		if step.to == step.from {
			wide[step.to] = field.Div(wide[step.to], step.factor)
		} else {
			wide[step.from] = field.Add(wide[step.from], field.Mul(step.factor, wide[step.to]))
		}
	}
	unit := solve.Widen(1, 0)
	if j.inflow == nil {
		unit = field.Sum(wide)
	}
	x := make([]float64, len(wide))
	for i, time := range wide {
		x[i] = field.Div(time, unit).Float()
	}
	return x, solve.Accuracy{Rel: j.elimination.Rounding() + float64(2*len(j.steps)+4)*solve.Ulp + float64(2*len(x))*j.rounding}, nil
}
