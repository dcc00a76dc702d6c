package sparse

import (
	"context"
	"errors"
	"math"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
)

// race runs an iteration and an elimination in turns, with about equal and growing
// amounts of work, until one succeeds. Iteration is quick on most large chains, and
// elimination on those that are long and thin or stiff, where iteration stalls.
func (s *system) race(run *solve.Run, direct *eliminator, directFirst bool, iterate func() error) (eliminated bool, err error) {
	if (directFirst || s.States() <= plan.SmallSystem && run.Method == solve.Auto) && direct.reduce(run.Context, math.MaxInt64) {
		return true, nil
	}
	defer func(patience int) { run.Patience = patience }(run.Patience)
	if run.Method == solve.Auto && len(s.Cols) <= 2*s.States() {
		// So few entries suggest a line, on which sweeps crawl and elimination fills nothing in.
		run.Patience = plan.ShortPatience
		if err := iterate(); !errors.Is(err, solve.ErrStalled) {
			return false, err
		} else if direct.thin(run.Context) {
			return true, nil
		}
	}
	start := run.Sweeps
	for run.Patience = max(plan.FirstPatience, plan.Crossing(s.States())); run.Patience <= plan.LastPatience; run.Patience *= 4 {
		if err := iterate(); !errors.Is(err, solve.ErrStalled) {
			return false, err
		}
		if direct.reduce(run.Context, int64(max(run.Patience, run.Sweeps-start))*int64(len(s.Cols)+4*s.States())/2) {
			return true, nil
		}
		if run.Context.Err() != nil {
			return false, context.Cause(run.Context)
		}
	}
	return false, solve.ErrStalled
}

// solve sets x, which is zero, to the system's solution.
func (s *system) solve(run *solve.Run, x []float64) (accuracy solve.Accuracy, err error) {
	if s.subnormal {
		return solve.Unproved, solve.ErrRange
	}
	s.method, run.Entries = run.Method, len(s.Cols)
	if s.aim != graph.Chain {
		return solve.FixedPoint(run, s, x, s.rhs)
	}
	direct := &eliminator{system: s, rewards: s.rhs}
	eliminated, err := s.race(run, direct, false, func() (err error) {
		accuracy, err = solve.FixedPoint(run, s, x, s.rhs)
		if errors.Is(err, solve.ErrStalled) && !direct.thin(run.Context) {
			accuracy, err = s.solveByRegeneration(run, x)
		}
		return err
	})
	if eliminated {
		return direct.values(x), run.Charge(plan.EliminationCost * len(s.Cols))
	}
	return accuracy, err
}

// eliminator eliminates the states of a chain in float64 or, if that underflows, with wider exponents.
type eliminator struct {
	*system
	rewards []float64
	record  func(to, from int32, factor float64) // for narrow; may be nil
	floats  solve.Floats
	narrow  *solve.Elimination[float64]
	wide    *solve.Elimination[solve.Wide]
}

func (e *eliminator) reduce(ctx context.Context, budget int64) bool {
	if e.wide == nil {
		if e.narrow == nil {
			e.narrow = elimination(e, &e.floats, func(x float64) float64 { return x })
			e.narrow.Record = e.record
		}
		if done := e.narrow.Reduce(ctx, budget); !e.floats.OutOfRange {
			return done
		}
		e.narrow, e.wide = nil, elimination(e, solve.Wides{}, func(x float64) solve.Wide { return solve.Widen(x, 0) })
	}
	return e.wide.Reduce(ctx, budget)
}

// thin reports whether the elimination ends with little fill-in.
func (e *eliminator) thin(ctx context.Context) bool {
	return e.reduce(ctx, 64*int64(len(e.Cols)+4*e.States()))
}

func elimination[T any](e *eliminator, field solve.Field[T], convert func(float64) T) *solve.Elimination[T] {
	chain := solve.NewElimination(field, e.States())
	var cols []int32
	var weights []T
	add := func(col int32, weight float64) {
		if weight != 0 {
			cols, weights = append(cols, col), append(weights, convert(weight))
		}
	}
	for r := range uint32(e.States()) {
		cols, weights = cols[:0], weights[:0]
		for i := e.Rows[r]; i < e.Rows[r+1]; i++ {
			add(int32(e.state(e.Cols[i])), e.Weight(i)*e.scales[r])
		}
		add(chain.Reward(), e.rewards[r])
		if e.times != nil {
			add(chain.Time(), e.times[r])
		}
		if e.exits != nil {
			add(chain.Exit(), e.exits[r])
		}
		chain.SetRow(int32(r), cols, weights)
	}
	return chain
}

// accuracy adds the error with which the rows were built to that of their elimination.
func (e *eliminator) accuracy(rounding float64) solve.Accuracy {
	return solve.Accuracy{Rel: rounding + 2*float64(e.States())*e.rounding, Abs: solve.Tiny}
}

func (e *eliminator) values(x []float64) solve.Accuracy {
	if e.wide == nil {
		copy(x, e.narrow.Values())
		return e.accuracy(e.narrow.Rounding())
	}
	for i, value := range e.wide.Values() {
		x[i] = value.Float()
	}
	return e.accuracy(e.wide.Rounding())
}

// durations follows values, for a system that has both times and exits.
func (e *eliminator) durations(x []float64) {
	if e.wide == nil {
		copy(x, e.narrow.Times())
		return
	}
	for i, value := range e.wide.Times() {
		x[i] = value.Float()
	}
}

func (e *eliminator) gain() (float64, solve.Accuracy) {
	if e.wide == nil {
		return e.narrow.Gain(), e.accuracy(e.narrow.Rounding())
	}
	return e.wide.Gain().Float(), e.accuracy(e.wide.Rounding())
}
