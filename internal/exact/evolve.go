package exact

import (
	"errors"
	"slices"

	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/sparse"
)

// ErrTimed reports a property of a CTMC that has a time bound.
var ErrTimed = errors.New("exact arithmetic cannot check a time bound in a CTMC, as the result is not rational")

// Evolve implements solve.Engine, without a Series. A step leaves out the states
// that are too far from the focus to matter, and those whose successors have not changed.
func (e *Engine) Evolve(run *solve.Run, job solve.Evolution[sparse.Bits, []*Number]) (solve.Accuracy, error) {
	if e.continuous && !job.Jumps {
		return solve.Unproved, ErrTimed
	}
	active := e.Owners(e.Choices(job.Active))
	members, ends := e.Layers(e.And(job.Focus, active), nil, active, nil)
	ends = ends[1:]
	x, changed := job.X, e.Universe()
	next := make([]*Number, len(members))
	for step := 1.0; step <= job.Time && !e.IsEmpty(changed); step++ {
		run.Report("step %.0f of %.0f", step, job.Time)
		window := members[:ends[int(min(job.Time-step, float64(len(ends)-1)))]]
		words := 0
		for i, s := range window {
			next[i] = x[s]
			first, end := e.RowsOf(s)
			successors := e.Cols[e.Rows[first]:e.Rows[end]]
			if slices.ContainsFunc(successors, changed.Has) {
				next[i] = e.step(&job, s)
			}
			e.work += int64(len(successors))
			words += next[i].words()
			if err := e.check(2 * words); err != nil {
				return solve.Unproved, err
			}
		}
		clear(changed)
		for i, s := range window {
			if next[i] != x[s] && e.compare(next[i], x[s]) != 0 {
				x[s] = next[i]
				changed.Add(s)
			}
		}
	}
	return solve.Accuracy{}, nil
}

func (e *Engine) step(job *solve.Evolution[sparse.Bits, []*Number], s uint32) (best *Number) {
	for r, end := e.RowsOf(s); r < end; r++ {
		row := e.scaled(r)
		for i, t := range e.Successors(r) {
			e.add(row.weights[i], job.X[t])
		}
		if job.Rewards != nil {
			e.add(row.total, (*job.Rewards)[r])
		}
		best = e.best(job.Aim, best, e.over(row.total))
	}
	return best
}
