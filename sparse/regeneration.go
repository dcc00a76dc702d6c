package sparse

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
)

// regeneration reduces a stiff chain to its visits to a few regeneration points: one state in each region that it is slow to leave.
//
// Every state soon reaches a point or the exit, so iteration finds what happens until then: the reward,
// the time, and the probability of each end. All are sums of non-negative terms, and so keep their
// relative accuracy however rare they are. The stiffness is left to the elimination of the points.
type regeneration struct {
	states []uint32
	cycle  *system     // stops at the points
	rhs    [][]float64 // for each point, then for the exit or the time, then for the reward

	solved   [][]float64    // for the first so many of rhs
	guess    []float64      // for the next, from the last round of the race
	accuracy solve.Accuracy // of those solved
	atPoints float64        // their relative error in the points
}

// walker takes random steps in a chain.
type walker struct {
	*system
	random *rand.Rand
}

func (s *system) newWalker() walker { return walker{s, rand.New(rand.NewPCG(3, 4))} }

// walk returns the states of a long walk, and whether it ended early: at the exit or in a set.
func (w walker) walk(path []uint32, state uint32, ends Bits) ([]uint32, bool) {
	for range 8*w.States() + 1000 {
		if ends.Has(state) {
			return path, true
		}
		path = append(path, state)
		entry, end := w.Rows[state], w.Rows[state+1]
		for draw := w.random.Float64() / w.scales[state]; entry < end && draw >= w.Weight(entry); entry++ {
			draw -= w.Weight(entry)
		}
		if entry < end {
			state = w.state(w.Cols[entry])
		} else if w.exits != nil {
			return path, true
		}
	}
	return path, false
}

// mostVisited returns the state that the second half of a walk visits most.
func (w walker) mostVisited(path []uint32) (most uint32) {
	visits := make([]uint32, w.States())
	for _, state := range path[len(path)/2:] {
		if visits[state]++; visits[state] > visits[most] {
			most = state
		}
	}
	return most
}

// findRegenerationPoints walks from each state until it meets an earlier walk. Where that takes
// long, the walk is caught in a new region. It returns nil if there are too many.
func (s *system) findRegenerationPoints(ctx context.Context) (states []uint32) {
	w, covered := s.newWalker(), NewBits(s.States())
	var path []uint32
	for start := range uint32(s.States()) {
		var ended bool
		if path, ended = w.walk(path[:0], start, covered); !ended {
			if len(states) == plan.MaxRegenerationPoints || ctx.Err() != nil {
				return nil
			}
			states = append(states, w.mostVisited(path))
		}
		for _, state := range path {
			covered.Add(state)
		}
	}
	return states
}

// stoppingAt returns the chain that ends on entering one of some states, and each row's probability of entering each.
func (s *system) stoppingAt(states []uint32) (cycle *system, entering [][]float64) {
	stopped := *s
	stopped.times, stopped.regeneration, stopped.exits = nil, nil, make([]float64, s.States())
	copy(stopped.exits, s.exits)
	for range states {
		entering = append(entering, make([]float64, s.States()))
	}
	stopped.Matrix = s.withoutEntries(func(row, entry uint32) bool {
		i := slices.Index(states, s.state(s.Cols[entry]))
		if i >= 0 {
			p := s.Weight(entry) * s.scales[row]
			stopped.exits[row] += p
			entering[i][row] += p
		}
		return i >= 0
	})
	return &stopped, entering
}

// regenerate returns the chain of the points with all but one eliminated, and the relative error of its results.
func (s *system) regenerate(run *solve.Run) (*solve.Elimination[solve.Wide], float64, error) {
	if run.Patience < plan.FirstPatience {
		return nil, 0, solve.ErrStalled
	}
	if s.regeneration == nil {
		h := &regeneration{states: s.findRegenerationPoints(run.Context)}
		if s.regeneration = h; h.states != nil {
			h.cycle, h.rhs = s.stoppingAt(h.states)
			if s.exits != nil {
				h.rhs = append(h.rhs, s.exits, s.rhs)
			} else {
				h.rhs = append(h.rhs, s.times, s.rhs)
			}
		}
	}
	h := s.regeneration
	count := len(h.states)
	if count == 0 {
		return nil, 0, solve.ErrStalled
	}
	// An error in one row changes the results by at most twice as much; see Elimination.Rounding.
	sub := run.Within(run.Epsilon / float64(2*count+3))
	defer func() { run.Sweeps += sub.Sweeps }()
	if count == 1 && s.exits == nil && h.solved == nil {
		h.solved = append(h.solved, s.newVector()) // a self-loop is not needed
	}
	for _, rhs := range h.rhs[len(h.solved):] {
		if err := h.solve(sub, rhs); err != nil {
			return nil, 0, err
		}
	}

	chain := solve.NewElimination(solve.Wides{}, count)
	for row, point := range h.states {
		var cols []int32
		var weights []solve.Wide
		for col, x := range h.solved {
			if col == count && s.exits == nil {
				col = int(chain.Time())
			}
			if x[point] > 0 {
				cols, weights = append(cols, int32(col)), append(weights, solve.Widen(x[point], 0))
			}
		}
		chain.SetRow(int32(row), cols, weights)
	}
	if !chain.Reduce(run.Context, math.MaxInt64) {
		return nil, 0, solve.ErrStalled
	}
	relative := math.Expm1(-2*float64(count)*math.Log1p(-h.atPoints)) + 2*chain.Rounding()
	if !(relative <= run.Epsilon) {
		h.states = nil // too near to underflow
		return nil, 0, solve.ErrStalled
	}
	return chain, relative, nil
}

// solve adds the solution for one right-hand side.
func (h *regeneration) solve(run *solve.Run, rhs []float64) error {
	if h.guess == nil {
		h.guess = h.cycle.newVector()
	}
	x := h.guess
	accuracy, err := solve.FixedPoint(run, h.cycle, x, rhs)
	if err != nil {
		return err
	}
	g := h.cycle.graph()
	positive := g.Backward(Positive(rhs), g.Choices(g.Universe()))
	for _, point := range h.states {
		if positive.Has(point) {
			h.atPoints = max(h.atPoints, accuracy.Rel+(accuracy.Abs+solve.Tiny)/x[point]+h.cycle.rounding)
		} else {
			x[point] = 0
		}
	}
	h.solved, h.guess, h.accuracy = append(h.solved, x), nil, h.accuracy.Or(accuracy)
	return nil
}

// gainByRegeneration returns the long-run reward of a closed chain.
func (s *system) gainByRegeneration(run *solve.Run) (float64, solve.Accuracy, error) {
	chain, relative, err := s.regenerate(run)
	if err != nil {
		return 0, solve.Unproved, err
	}
	return chain.Gain().Float(), solve.Accuracy{Rel: relative, Abs: solve.Tiny}, nil
}

// solveByRegeneration sets x to the solution of an open chain.
func (s *system) solveByRegeneration(run *solve.Run, x []float64) (solve.Accuracy, error) {
	chain, relative, err := s.regenerate(run)
	if err != nil {
		return solve.Unproved, err
	}
	h, total := s.regeneration, 1.0
	copy(x, h.solved[len(h.solved)-1])
	for i, wide := range chain.Values() {
		value := wide.Float()
		total += value
		for state, p := range h.solved[i] {
			x[state] += p * value
		}
	}
	last := solve.Accuracy{Rel: h.accuracy.Rel + solve.Rounding(len(h.states), 0), Abs: (h.accuracy.Abs + solve.Tiny) * total}
	return solve.Accuracy{Rel: relative}.Then(last), nil
}
