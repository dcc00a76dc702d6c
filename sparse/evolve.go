package sparse

import (
	"errors"
	"slices"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
)

type evolution = solve.Evolution[Bits, []float64]

// Evolve implements solve.Engine. Where it can, it avoids taking every step in every state.
func (e *Engine) Evolve(run *solve.Run, job evolution) (solve.Accuracy, error) {
	e.dropIndex()
	job.Active = e.Owners(e.Choices(job.Active))
	continuous := e.continuous && !job.Jumps
	rate, steps := 0.0, job.Time
	if continuous {
		rate = e.fastest(job.Active)
		steps *= rate
	}
	switch {
	case job.Aim == graph.Chain && e.squaringPays(job, steps):
		return e.squareOrSettle(run, job, rate)
	case job.Series == nil || steps <= plan.FewSteps && !continuous:
	case !continuous:
		return e.cone(run, job)
	case rate > 0:
		if accuracy, done, err := e.forward(run, job, rate); done {
			return accuracy, err
		}
	}
	if run.OnlyFront {
		return solve.Unproved, solve.ErrStalled
	}
	return e.stepAll(run, job, rate)
}

// stepAll takes the steps in all active states. The rate is 0 for discrete steps.
func (e *Engine) stepAll(run *solve.Run, job evolution, rate float64) (solve.Accuracy, error) {
	s := e.newStepper(job, rate)
	if e.continuous && !job.Jumps && job.Rewards != nil {
		for state := range job.Active.All() {
			job.X[state] = (*job.Rewards)[state]
		}
	}
	accuracy, err := solve.Transient(run, s, job, job.X)
	if e.continuous && job.Jumps && job.Time > 1 && err == nil {
		// Dividing a row by a small rate magnifies the underflow in its terms.
		accuracy.Abs *= max(1, greatest(job.Active, func(state uint32) float64 { return s.scales[state] }))
	}
	return accuracy, err
}

// leaving returns the weight that leads from a state of a chain to others.
func (m *Matrix) leaving(state uint32) (sum float64) {
	for i := m.Rows[state]; i < m.Rows[state+1]; i++ {
		if m.Cols[i] != state {
			sum += m.Weight(i)
		}
	}
	return sum
}

// fastest returns the greatest rate at which one of some states is left.
func (e *Engine) fastest(states Bits) float64 {
	return greatest(states, e.leaving)
}

// squaringPays compares the costs of squaring and of stepping.
func (e *Engine) squaringPays(job evolution, steps float64) bool {
	n, passes := float64(job.Active.Count()+2), 1.0
	if job.Series != nil {
		passes = float64(len(job.Series.Times))
	}
	return plan.SquaringPays(n, passes, steps, len(e.Cols)) && solve.Squarable(n-2, steps)
}

// squareOrSettle squares a chain. The rounding of that grows with the time, even after the values have come to rest.
// So where it is too great, some steps are tried, which end as soon as they do.
func (e *Engine) squareOrSettle(run *solve.Run, job evolution, rate float64) (solve.Accuracy, error) {
	trial := job
	trial.X, trial.MaxSteps = slices.Clone(job.X), plan.SettlingSteps(len(e.Cols))
	squared, err := e.square(run, job, 2*rate)
	if err != nil || squared.Rel <= run.Epsilon {
		return squared, err
	}
	if job.Series != nil {
		trial.Series = &solve.Series{Times: job.Series.Times, Values: make([]float64, len(job.Series.Times))}
	}
	stepped, err := e.stepAll(run, trial, rate)
	switch {
	case err != nil && !errors.Is(err, solve.ErrStalled):
		return solve.Unproved, err
	case err != nil || !(stepped.Rel < squared.Rel):
		return squared, nil
	case job.Series != nil:
		copy(job.Series.Values, trial.Series.Values)
	default:
		copy(job.X, trial.X)
	}
	return stepped, nil
}

// square solves a small chain by repeated squaring. The states that do not move
// become two: one with their greatest value, and one with 0.
func (e *Engine) square(run *solve.Run, job evolution, rate float64) (solve.Accuracy, error) {
	members := job.Active.List()
	n := len(members)
	local := make(map[uint32]int, n)
	chain, x, rewards := solve.NewDense(n+2), make([]float64, n+2), make([]float64, n+2)
	for i, s := range members {
		local[s], x[i] = i, job.X[s]
		if job.Rewards != nil {
			rewards[i] = (*job.Rewards)[s]
		}
	}
	top := greatest(e.Diff(e.Universe(), job.Active), func(s uint32) float64 { return job.X[s] })
	x[n], chain[n][n], chain[n+1][n+1] = top, 1, 1

	for i, s := range members {
		row, total := chain[i], rate
		if rate > 0 {
			row[i] = 1 - e.leaving(s)/rate
		} else {
			total = e.total(s)
		}
		for entry := e.Rows[s]; entry < e.Rows[s+1]; entry++ {
			t, p := e.Cols[entry], e.Weight(entry)/total
			switch j, moves := local[t]; {
			case t == s && rate > 0:
			case moves:
				row[j] += p
			case top == 0:
				row[n+1] += p
			default:
				row[n] += p * (job.X[t] / top)
				row[n+1] += p * ((top - job.X[t]) / top)
			}
		}
	}

	rounding := e.rounding()
	if job.Series == nil {
		values, accuracy, err := solve.Square(run, chain, rounding, rewards, x, rate, job.Time, job.TimeError)
		for i, s := range members {
			job.X[s] = values[i]
		}
		return accuracy, err
	}
	var worst solve.Accuracy
	for i, time := range job.Series.Times {
		values, accuracy, err := solve.Square(run, chain, rounding, rewards, x, rate, time, job.TimeError)
		if err != nil {
			return accuracy, err
		}
		job.Series.Values[i], worst = values[local[job.Focus.First()]], worst.Or(accuracy)
	}
	return worst, nil
}
