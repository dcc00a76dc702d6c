package sparse

import (
	"context"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/solve"
)

// vanishing is the mass below which a step drops it, since subnormal numbers are slow.
// All that can be dropped in any feasible number of steps is less than Negligible.
const vanishing = 1e-300

// Distribution follows the probability of each state of a chain through time.
// All terms are non-negative, so every entry keeps its relative accuracy.
type Distribution struct {
	engine *Engine
	into   product
	rate   float64   // of uniformisation; 0 in discrete time
	own    []float64 // by state: the probability of staying, or in discrete time one over the sum of the weights
	noise  float64   // the relative error of one step

	x, previous, scaled []float64
	relative            float64

	limit      []float64 // the long-run distribution, once it has been needed
	limitError float64
}

// NewDistribution starts a chain in a distribution.
func (e *Engine) NewDistribution(initial []float64) *Distribution {
	n := e.States()
	all := e.Universe().List()
	transpose := e.transposed(all, all, !e.continuous)
	d := &Distribution{engine: e, x: slices.Clone(initial), previous: pages.Make[float64](n), own: pages.Make[float64](n)}
	d.into, d.noise = product{Matrix: &transpose, scales: pages.Make[float64](n)}, e.rounding()+transpose.rounding()
	if e.continuous {
		d.rate = max(e.fastest(e.Universe())*solve.RateMargin, vanishing)
		d.into = transpose.uniformised(d.rate, d.into.scales)
		eachIndex(d.own, func(s uint32) float64 { return 1 - e.leaving(s)/d.rate })
	} else {
		d.scaled = pages.Make[float64](n)
		kernel.Fill(d.into.scales, 1)
		eachIndex(d.own, func(s uint32) float64 { return 1 / e.total(s) })
	}
	return d
}

// Advance lets some time, or a whole number of steps, pass. It returns the probabilities, which are
// valid until the next call, and their relative error beside Negligible. That grows by at most run.Epsilon.
func (d *Distribution) Advance(run *solve.Run, time float64) (x []float64, relative float64, err error) {
	a, own := &advance{Distribution: d, run: run, nextCheck: 64}, solve.Accuracy{}
	if d.rate == 0 {
		own, err = a.discrete(time)
	} else if time > 0 {
		a.sum = make([]float64, len(d.x))
		own, err = solve.Uniformisation{Rate: d.rate, Times: []float64{time}, Greatest: 1}.Sum(a)
		d.x = a.sum
	}
	if err != nil {
		return nil, 0, err
	} else if !(own.Rel <= run.Epsilon) {
		return nil, 0, solve.ErrStalled
	}
	d.relative = solve.Accuracy{Rel: d.relative}.Then(own).Rel
	return d.x, d.relative, nil
}

// advance is one call of Advance, as solve.Iterates.
type advance struct {
	*Distribution
	run       *solve.Run
	sum       []float64
	nextCheck float64
}

func (a *advance) discrete(time float64) (drift solve.Accuracy, err error) {
	steps := 0.0
	for ; steps < time; steps++ {
		var settled bool
		if drift, settled = a.Settled(steps, time-steps); settled {
			break
		} else if err := a.Step(steps, time); err != nil {
			return solve.Unproved, err
		}
	}
	return solve.Accuracy{Rel: math.Expm1(steps * a.noise)}.Then(drift), nil
}

func (a *advance) Rounding() float64 { return a.noise }

func (a *advance) Step(steps, total float64) error {
	d, run := a.Distribution, a.run
	d.x, d.previous = d.previous, d.x
	source := d.previous
	if d.rate == 0 {
		source = d.scaled
		kernel.Mul(source, d.previous, d.own)
	}
	kernel.For(len(d.x), stateGrain, func(lo, hi int) {
		d.into.apply(d.x, source, uint32(lo), uint32(hi))
		x := d.x[lo:hi]
		if d.rate > 0 {
			kernel.MulAdd(x, d.own[lo:hi], source[lo:hi], x)
		}
		for i, mass := range x {
			if mass < vanishing {
				x[i] = 0
			}
		}
	})
	if run.Sweeps++; int(steps)%16 == 0 {
		run.Report("step %.0f of about %.0f", steps, total)
	}
	if steps*d.noise > run.Epsilon {
		return solve.ErrStalled
	}
	return context.Cause(run.Context)
}

// Add knows that an entry stays zero if no step has yet made it positive and the last made no new one so.
func (a *advance) Add(_ int, steps, weight, rest float64) (missing float64, complete bool) {
	d, sum, budget := a.Distribution, a.sum, a.run.Epsilon/4
	if weight > 0 {
		kernel.For(len(sum), kernel.Grain, func(lo, hi int) { kernel.Axpy(sum[lo:hi], weight, d.x[lo:hi]) })
	}
	if rest <= vanishing {
		return 0, true
	} else if rest > budget || steps == 0 || int(steps)%4 != 0 {
		return 0, false
	}
	for s, value := range sum {
		if d.x[s] > 0 && d.previous[s] == 0 || value > 0 && rest > budget*value {
			return 0, false
		} else if value > 0 {
			missing = max(missing, rest/value)
		}
	}
	return missing, true
}

// Settled looks only now and then. A step is linear and monotone, so it never widens the greatest relative distance between two vectors.
func (a *advance) Settled(steps, remaining float64) (solve.Accuracy, bool) {
	if steps < a.nextCheck {
		return solve.Accuracy{}, false
	}
	a.nextCheck += max(32, steps/8)
	d, run := a.Distribution, a.run
	budget, change := run.Epsilon/2, distance(d.x, d.previous, 0)
	if drift := math.Expm1(remaining * (change + d.noise/(solve.RateMargin-1))); drift <= budget {
		return solve.Accuracy{Rel: drift}, true
	}
	if d.limit == nil && change < budget && remaining > 8*steps {
		var err error
		if d.limit, d.limitError, err = d.engine.Stationary(run.Within(budget/8), d.x); err != nil {
			d.limit = []float64{}
		}
	}
	if len(d.limit) > 0 {
		// Both x and each later iterate lie that near to the limit.
		if drift := math.Expm1(2 * (distance(d.x, d.limit, 1e8*vanishing) + d.limitError)); drift <= budget {
			return solve.Accuracy{Rel: drift}, true
		}
	}
	return solve.Accuracy{}, false
}

// distance returns the greatest relative difference between the entries of two vectors,
// where one exceeds a floor. Since steps preserve mass, the others amount to an absolute error.
func distance(x, y []float64, floor float64) (most float64) {
	for i := range x {
		if max(x[i], y[i]) > floor {
			most = max(most, math.Abs(x[i]-y[i])/min(x[i], y[i]))
		}
	}
	return most
}
