package sparse

import (
	"errors"
	"slices"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/solve"
)

// Average implements solve.Engine.
func (e *Engine) Average(run *solve.Run, job solve.Averages[Bits, []float64]) (solve.Accuracy, error) {
	e.dropIndex()
	b := newBuilder(e, job.Aim, job.Inner, &job.Rewards)
	b.timed, b.keepLoops = true, job.Aim != graph.Chain
	var components = slices.Values([][]uint32{e.Owners(job.Inner).List()})
	if !job.Connected {
		components = e.Components(job.Inner).All()
	}
	worst := solve.Accuracy{}
	for members := range components {
		var gain float64
		accuracy, err := worst, error(nil)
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
		if job.Inner.Has(r) && (!found || job.Aim.Better(job.Rewards[r], best)) {
			best, found = job.Rewards[r], true
		}
	}
	return best
}

// gain returns the long-run reward of a closed system.
func (s *system) gain(run *solve.Run) (gain float64, accuracy solve.Accuracy, err error) {
	if s.subnormal {
		return 0, solve.Unproved, solve.ErrRange
	}
	s.method, run.Entries = run.Method, len(s.Cols)
	bias := s.newVector()
	if s.aim != graph.Chain {
		return s.bestGain(run, bias)
	}
	direct := &eliminator{system: s, rewards: s.rhs}
	eliminated, err := s.race(run, direct, false, func() (err error) {
		gain, accuracy, err = solve.Gain(run, s, bias, s.rhs, s.times)
		if errors.Is(err, solve.ErrStalled) && !direct.thin(run.Context) {
			if ratio, proved, err := s.gainByRegeneration(run); !errors.Is(err, solve.ErrStalled) {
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
