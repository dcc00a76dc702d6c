package sparse

import (
	"context"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
)

// Negligible is the absolute error that underflow may add to each probability of a distribution.
const Negligible = 1e-280

// Stationary returns the share of its time that a chain spends in each state in the long run, given
// the distribution in which it starts. Each entry is proved within the relative error returned, plus Negligible.
//
// The mass is followed through the components in topological order. Each takes one equation system, however many states it has.
func (e *Engine) Stationary(run *solve.Run, initial []float64) (x []float64, relative float64, err error) {
	n := e.States()
	components := slices.Collect(e.Components(e.Choices(e.Universe())).All())
	f := &flow{Engine: e, run: run, mass: slices.Clone(initial), errs: make([]float64, n), local: make([]uint32, n), rounding: e.rounding()}
	for s := range f.local {
		f.local[s] = outside
	}
	for _, members := range components {
		if len(members) > plan.SmallSystem {
			f.large++
		}
	}
	for i, members := range slices.Backward(components) {
		if i%1024 == 0 && run.Context.Err() != nil {
			return nil, 0, context.Cause(run.Context)
		}
		if err := f.through(members); err != nil {
			return nil, 0, err
		}
	}
	if slices.ContainsFunc(f.mass, overflowed) {
		return nil, 0, solve.ErrRange
	}
	if relative = math.Expm1(f.worst); !(relative <= run.Epsilon) {
		return nil, 0, solve.ErrStalled
	}
	return f.mass, relative, nil
}

// flow is the mass that has arrived in each state and, once its component is done, the mass that stays there.
type flow struct {
	*Engine
	run      *solve.Run
	mass     []float64
	errs     []float64 // bounds on the logarithm of the ratio to the true mass
	worst    float64   // the greatest such bound on a mass that stays
	local    []uint32
	large    int // components that may need iteration, and so a share of the error
	rounding float64
}

func (f *flow) through(members []uint32) error {
	slices.Sort(members)
	var total, inherited float64
	for i, s := range members {
		f.local[s], total, inherited = uint32(i), total+f.mass[s], max(inherited, f.errs[s])
	}
	defer func() {
		for _, s := range members {
			f.local[s] = outside
		}
	}()
	closed := !slices.ContainsFunc(members, func(s uint32) bool {
		return slices.ContainsFunc(f.Successors(s), func(t uint32) bool { return f.local[t] == outside })
	})
	if total == 0 || closed && len(members) == 1 {
		f.worst = max(f.worst, inherited)
		return nil
	}

	times, own, err := f.times(members, total, closed)
	if err != nil {
		return err
	}
	if closed {
		sum := 0.0
		for i, s := range members {
			times[i] *= f.duration(f.total(s))
			sum += times[i]
		}
		for i, s := range members {
			f.mass[s] = total * (times[i] / sum)
		}
		f.worst = max(f.worst, inherited+2*own+float64(2*len(members)+2)*solve.Ulp)
		return nil
	}
	for i, s := range members {
		f.mass[s] = 0
		for entry := f.Rows[s]; entry < f.Rows[s+1]; entry++ {
			if t := f.Cols[entry]; f.local[t] == outside {
				f.mass[t] += total * (times[i] * f.Weight(entry))
				f.errs[t] = max(f.errs[t], inherited+own) + solve.Ulp
			}
		}
	}
	return nil
}

// times solves a sojourn for a unit of mass, and bounds the logarithm of its error.
func (f *flow) times(members []uint32, total float64, closed bool) ([]float64, float64, error) {
	if len(members) == 1 {
		return []float64{1 / f.leaving(members[0])}, f.rounding, nil
	}
	job := &sojourn{Engine: f.Engine, members: members, local: f.local, rounding: f.rounding}
	run := f.run.Within(f.run.Epsilon / 3)
	if !closed {
		run.Epsilon = f.run.Epsilon / 4 / float64(max(f.large, 1))
		for _, s := range members {
			job.inflow = append(job.inflow, f.mass[s]/total)
		}
	}
	times, accuracy, err := job.solve(run)
	f.run.Sweeps += run.Sweeps
	if err != nil {
		return nil, 0, err
	}
	// A time is multiplied by rates, and so is an absolute error that does not vanish beside it.
	lost := accuracy.Abs + solve.Tiny
	for i, s := range members {
		if lost > solve.Ulp*times[i] && lost*f.leaving(s) > Negligible/float64(f.States()) {
			return nil, 0, solve.ErrRange
		}
	}
	return times, f.rounding + solve.Ulp - math.Log1p(-accuracy.Rel), nil
}
