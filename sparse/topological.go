package sparse

import (
	"context"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/solve"
)

// equations solves one job, component by component.
type equations struct {
	*Engine
	job  solve.Equations[Bits, []float64]
	live Bits // the rows that are not inside a collapsed component
	// errs[s] bounds the logarithm of the ratio between X[s] and the true value.
	errs    []float64
	builder *builder
}

// Solve implements solve.Engine.
func (e *Engine) Solve(run *solve.Run, job solve.Equations[Bits, []float64]) (solve.Accuracy, error) {
	e.dropIndex()
	q := equations{Engine: e, job: job, live: job.Choices, errs: pages.Make[float64](e.States())}
	if job.Inner != nil {
		q.live = e.Without(job.Choices, *job.Inner)
	}
	components := e.Components(job.Choices)
	// Errors add up along a path, and a path may visit every component.
	cyclic := 0
	for members := range components.All() {
		if len(members) > 1 {
			cyclic++
		}
	}

	var worst, abs float64
	position, warmed := 0, 0
	for members := range components.All() {
		if position >= warmed {
			if run.Context.Err() != nil {
				return solve.Unproved, context.Cause(run.Context)
			}
			warm(e.Matrix, components.states[position:], job.X)
			warm(e.Matrix, components.states[position:], q.errs)
			warmed = position + warmBatch
		}
		if position += len(members); len(members) == 1 {
			if worst = max(worst, q.single(members[0])); overflowed(job.X[members[0]]) {
				return solve.Unproved, solve.ErrRange
			}
			continue
		}
		accuracy, err := q.component(run, members, cyclic)
		if err != nil {
			return solve.Unproved, err
		}
		cyclic--
		worst, abs = max(worst, q.errs[members[0]]), abs+accuracy.Abs
	}
	return solve.Accuracy{Rel: math.Expm1(worst), Abs: (abs + solve.Tiny) * math.Exp(worst)}, nil
}

// overflowed reports whether a value is lost. It would also lose every comparison for a minimum, however unlikely its state is.
func overflowed(x float64) bool { return !(x <= math.MaxFloat64) }

// single solves for a state that is a component by itself, and returns its error.
func (q *equations) single(s uint32) float64 {
	x, errs := q.job.X, q.errs
	best, found := x[s], false
	var inherited float64
	var terms uint32
	for r, end := q.RowsOf(s); r < end; r++ {
		if !q.live.Has(r) {
			if q.job.MayStay && q.job.Inner.Has(r) && (!found || q.job.Aim.Better(x[s], best)) {
				best, found = x[s], true
			}
			continue
		}
		var sum, leaving, loop float64
		from, to := q.Rows[r], q.Rows[r+1]
		for i := from; i < to; i++ {
			t, w := q.Cols[i], q.Weight(i)
			if t == s {
				loop += w
				continue
			}
			sum += w * x[t]
			leaving += w
			if errs[t] > inherited {
				inherited = errs[t]
			}
		}
		if leaving == 0 {
			continue
		}
		if q.job.Rewards != nil {
			sum += (*q.job.Rewards)[r] * q.duration(leaving+loop)
		}
		value := sum / leaving
		if sum < solve.Rare && leaving < 1 {
			value = q.rareValue(s, r, leaving, loop)
		}
		if !found || q.job.Aim.Better(value, best) {
			best, found = value, true
		}
		terms = max(terms, to-from)
	}
	x[s], errs[s] = best, inherited+solve.Rounding(int(terms), q.WeightError)
	return errs[s]
}

// rareValue is the value of a row whose products underflow unless the weights are divided first.
func (q *equations) rareValue(s, r uint32, leaving, loop float64) (value float64) {
	for i := q.Rows[r]; i < q.Rows[r+1]; i++ {
		if t := q.Cols[i]; t != s {
			value += q.Weight(i) / leaving * q.job.X[t]
		}
	}
	if q.job.Rewards != nil {
		value += (*q.job.Rewards)[r] / leaving * q.duration(leaving+loop)
	}
	return value
}

// component solves for several states, with a share of the error that is left for so many components.
func (q *equations) component(run *solve.Run, members []uint32, remaining int) (solve.Accuracy, error) {
	if q.builder == nil {
		q.builder = newBuilder(q.Engine, q.job.Aim, q.live, q.job.Rewards)
		q.builder.known, q.builder.errs = q.job.X, q.errs
		if q.job.Inner != nil {
			q.builder.classes = q.Components(*q.job.Inner).Labels(q.States())
			q.builder.mayStay = q.job.MayStay
		}
	}
	sys := q.builder.build(members, true)
	defer q.builder.release(members)

	// A tenth is kept for the rounding in the acyclic parts.
	share := (0.9*math.Log1p(run.Epsilon) - sys.inherited) / float64(remaining)
	sub := run.Within(max(share, run.Epsilon*1e-3/float64(remaining)) * (1 - min(run.Epsilon, 0.5)))
	x := sys.newVector()
	accuracy, err := sys.solve(sub, x)
	run.Sweeps += sub.Sweeps
	if err != nil {
		return accuracy, err
	}
	if slices.ContainsFunc(x, overflowed) {
		return solve.Unproved, solve.ErrRange
	}
	accuracy.Abs += sys.lost
	total := sys.inherited - math.Log1p(-accuracy.Rel)
	for _, s := range members {
		q.job.X[s], q.errs[s] = x[q.builder.local[s]], total
	}
	return accuracy, nil
}
