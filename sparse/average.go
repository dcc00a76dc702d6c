package sparse

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/solve"
)

// Average implements solve.Engine.
func (e *Engine) Average(run *solve.Run, job solve.Averages[Bits, []float64]) (solve.Accuracy, error) {
	e.dropIndex()
	b := newBuilder(e, job.Aim, job.Inner, &job.Rewards)
	b.timed, b.keepLoops = true, job.Aim != graph.Chain
	var components = slices.Values([][]uint32{e.Owners(job.Inner).list()})
	if !job.Connected {
		components = e.Components(job.Inner).All()
	}
	worst := solve.Accuracy{Rel: solve.Rounding(1)}
	for members := range components {
		gain, accuracy, err := 0.0, worst, error(nil)
		if len(members) == 1 {
			gain = e.loopGain(job, members[0])
		} else {
			sub := run.Within(run.Epsilon)
			gain, accuracy, err = b.build(members, !job.Connected).gain(sub)
			b.release(members)
			run.Sweeps += sub.Sweeps
		}
		for _, s := range members {
			job.X[s] = gain
		}
		worst = worst.Or(accuracy)
		if err != nil && !job.Connected {
			return solve.Unproved, err
		} else if err != nil {
			return worst, err
		}
	}
	return worst, nil
}

// loopGain returns the best reward among the self-loops of a state.
func (e *Engine) loopGain(job solve.Averages[Bits, []float64], state uint32) (best float64) {
	found := false
	for r, end := e.RowsOf(state); r < end; r++ {
		if job.Inner.Has(r) && (!found || better(job.Aim, job.Rewards[r], best)) {
			best, found = job.Rewards[r], true
		}
	}
	return best
}

// gain returns the long-run reward of a closed system.
func (s *system) gain(run *solve.Run) (gain float64, accuracy solve.Accuracy, err error) {
	s.method, run.Entries = run.Method, len(s.Cols)
	bias := s.newVector()
	if s.aim != graph.Chain {
		// What takes longer than a random walk needs to cross the component is stiff, and left to exact arithmetic.
		n := min(s.States(), 1000)
		run.Patience = min(32*firstPatience+20*n*n, lastPatience)
		return solve.Gain(run, s, bias, s.rhs, s.times)
	}
	direct := &eliminator{system: s, rewards: s.rhs}
	eliminated, err := s.race(run, direct, false, func() (err error) {
		before := run.Sweeps
		gain, accuracy, err = solve.Gain(run, s, bias, s.rhs, s.times)
		// Giving up early means that rounding in the bias hides a small gain.
		if errors.Is(err, solve.ErrStalled) && (run.Sweeps-before < run.Patience || run.Patience > max(firstPatience, solve.Crossing(s.States()))) {
			if ratio, proved, err := s.regenerate(run); !errors.Is(err, solve.ErrStalled) {
				gain, accuracy = ratio, proved
				return err
			}
		}
		return err
	})
	if eliminated {
		gain, accuracy = direct.gain()
	}
	return gain, accuracy, err
}

// regenerate finds the gain of a chain as the reward between two visits to a state over the time
// between them. Both are sums of non-negative terms, so a rare event keeps its digits.
func (s *system) regenerate(run *solve.Run) (float64, solve.Accuracy, error) {
	home := s.frequentState()
	cycle := *s
	cycle.times, cycle.exits = nil, make([]float64, s.States())
	cycle.Matrix = s.withoutEntries(func(row, entry uint32) bool {
		returns := s.state(s.Cols[entry]) == home
		if returns {
			cycle.exits[row] += s.Weight(entry) * s.scales[row]
		}
		return returns
	})
	sub := run.Within(run.Epsilon / 2.5)
	defer func() { run.Sweeps += sub.Sweeps }()

	reward, time := s.newVector(), s.newVector()
	defer s.Free(reward, time)
	a, err := solve.FixedPoint(sub, &cycle, time, s.times)
	if err != nil {
		return 0, solve.Unproved, err
	}
	b, err := solve.FixedPoint(sub, &cycle, reward, s.rhs)
	if err != nil {
		return 0, solve.Unproved, err
	}
	a.Rel += a.Abs/time[home] + solve.Ulp
	return reward[home] / time[home], solve.Accuracy{Rel: (a.Rel + b.Rel) / (1 - a.Rel), Abs: 2 * b.Abs / time[home]}, nil
}

// frequentState returns the state that a random walk visits most.
func (s *system) frequentState() uint32 {
	random := rand.New(rand.NewPCG(3, 4))
	visits := make([]uint32, s.States())
	var state, most uint32
	for range 4*s.States() + 1000 {
		entry := s.Rows[state]
		for draw := random.Float64() / s.scales[state]; entry+1 < s.Rows[state+1] && draw >= s.Weight(entry); entry++ {
			draw -= s.Weight(entry)
		}
		state = s.state(s.Cols[entry])
		if visits[state]++; visits[state] > visits[most] {
			most = state
		}
	}
	return most
}

// withoutEntries returns a copy of the matrix that lacks some entries.
func (m *Matrix) withoutEntries(drop func(row, entry uint32) bool) Matrix {
	rows := uint32(len(m.Rows) - 1)
	rest := m.blank(0, rows, uint32(len(m.Cols)), false)
	rest.Choices = m.Choices
	kept := uint32(0)
	for r := range rows {
		for i := m.Rows[r]; i < m.Rows[r+1]; i++ {
			if !drop(r, i) {
				rest.Cols[kept] = m.Cols[i]
				rest.copyWeight(kept, m, i)
				kept++
			}
		}
		rest.Rows[r+1] = kept
	}
	rest.Cols = rest.Cols[:kept]
	return rest
}
