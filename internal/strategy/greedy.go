package strategy

import (
	"slices"

	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/sparse"
)

// reader is the sparse engine, reading choices off each job that it solves.
type reader struct {
	*sparse.Engine
	picks choices
}

// Average implements solve.Engine, and picks the choices for staying in each component.
func (r *reader) Average(run *solve.Run, job solve.Averages[sparse.Bits, []float64]) (solve.Accuracy, error) {
	bias, err := r.Bias(run, job)
	if err != nil {
		return solve.Unproved, err
	}
	for s := range r.Owners(job.Inner).All() {
		var best float64
		r.picks[s] = indifferent
		for row, end := r.RowsOf(s); row < end; row++ {
			if value := job.Rewards[row] + expected(r.Matrix, row, bias); job.Inner.Has(row) && (r.picks[s] == indifferent || job.Aim.Better(value, best)) {
				r.picks[s], best = row, value
			}
		}
	}
	return r.Engine.Average(run, job)
}

// expected returns the average of x over the successors of a row.
func expected(m *sparse.Matrix, row uint32, x []float64) float64 {
	var sum, total float64
	for e := m.Rows[row]; e < m.Rows[row+1]; e++ {
		sum, total = sum+m.Weight(e)*x[m.Cols[e]], total+m.Weight(e)
	}
	return sum / total
}

// exit is the best way out of a state or of a collapsed component.
type exit struct {
	found      bool
	state, row uint32 // row is indifferent if it is best to stay
	value      float64
}

// Solve implements solve.Engine, and picks a choice for each unknown.
func (r *reader) Solve(run *solve.Run, job solve.Equations[sparse.Bits, []float64]) (solve.Accuracy, error) {
	staying := slices.Clone(job.X)
	accuracy, err := r.Engine.Solve(run, job)
	if err != nil {
		return accuracy, err
	}
	inner := sparse.NewBits(len(r.Rows) - 1)
	if job.Inner != nil {
		inner = *job.Inner
	}
	classes := r.Components(inner).Labels(r.States())
	exits := make([]exit, slices.Max(classes)+1)
	for s := range r.Owners(job.Choices).All() {
		class := classes[s]
		best := &exits[class]
		if class == 0 {
			*best = exit{}
		} else if job.MayStay && !best.found {
			*best = exit{true, s, indifferent, staying[s]}
		}
		for row, end := r.RowsOf(s); row < end; row++ {
			if !job.Choices.Has(row) {
				continue
			}
			value, leaves := r.leave(job, row, func(t uint32) bool { return t == s || class != 0 && classes[t] == class })
			if leaves && (!best.found || job.Aim.Better(value, best.value)) {
				*best = exit{true, s, row, value}
			}
		}
		if class == 0 && best.found {
			r.picks[s] = best.row
		}
	}

	doors := sparse.NewBits(r.States())
	for _, best := range exits[1:] {
		if best.found && best.row != indifferent {
			r.picks[best.state] = best.row
			doors.Add(best.state)
		}
	}
	r.Steer(r.picks, doors, inner)
	return accuracy, nil
}

// leave returns the value of taking a row again and again until it leads out of its class, if it ever does.
func (r *reader) leave(job solve.Equations[sparse.Bits, []float64], row uint32, inside func(uint32) bool) (value float64, leaves bool) {
	var sum, leaving, total float64
	for e := r.Rows[row]; e < r.Rows[row+1]; e++ {
		weight := r.Weight(e)
		if total += weight; !inside(r.Cols[e]) {
			sum, leaving = sum+weight*job.X[r.Cols[e]], leaving+weight
		}
	}
	if job.Rewards != nil {
		sum += (*job.Rewards)[row] * total
	}
	return sum / leaving, leaving > 0
}
