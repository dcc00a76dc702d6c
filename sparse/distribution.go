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
	clock := solve.NewClock(d.rate, time, false)
	last, sum := time, []float64(nil)
	if d.rate > 0 {
		last, sum = clock.Steps(), make([]float64, len(d.x))
	}
	var steps, cut float64
	for nextCheck := 64.0; time > 0; steps++ {
		settled := false
		if steps == nextCheck {
			nextCheck += math.Floor(max(32, steps/8))
			cut, settled = d.settled(run, steps, last-steps)
		}
		if d.rate == 0 && (settled || steps == last) {
			break
		} else if d.rate > 0 {
			weight, rest := clock.Weights(steps)
			if settled {
				weight, rest = weight+rest, 0
			}
			if weight > 0 {
				kernel.For(len(sum), kernel.Grain, func(lo, hi int) { kernel.Axpy(sum[lo:hi], weight, d.x[lo:hi]) })
			}
			if missing, done := d.truncated(rest, sum, run.Epsilon/4, steps); done {
				d.x, cut = sum, cut+missing+clock.Rounding(steps, 0)
				break
			}
		}
		if err := d.step(run, steps, max(clock.Mean(), time)); err != nil {
			return nil, 0, err
		}
	}
	rounding := steps * d.noise
	if d.rate > 0 {
		// The probability of staying is a difference; see solve.Transient.
		rounding = min(rounding/(solve.RateMargin-1), rounding+max(steps, clock.Mean())*d.noise) + 2*steps*solve.Ulp
	}
	own := solve.Accuracy{Rel: math.Expm1(rounding)}.Then(solve.Accuracy{Rel: cut})
	if !(own.Rel <= run.Epsilon) {
		return nil, 0, solve.ErrStalled
	}
	d.relative = solve.Accuracy{Rel: d.relative}.Then(own).Rel
	return d.x, d.relative, nil
}

func (d *Distribution) step(run *solve.Run, steps, total float64) error {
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

// truncated reports whether the iterates that remain, whose weight is rest, can be left out of sum,
// and the relative error of that. An entry stays zero if no step has yet made it positive and the last made no new one so.
func (d *Distribution) truncated(rest float64, sum []float64, budget, steps float64) (missing float64, done bool) {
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

// settled reports whether x can stand for all the iterates that remain, and the relative error of that.
// A step is linear and monotone, so it never widens the greatest relative distance between two vectors.
func (d *Distribution) settled(run *solve.Run, steps, remaining float64) (drift float64, settled bool) {
	budget, change := run.Epsilon/2, distance(d.x, d.previous, 0)
	if drift = math.Expm1(remaining * (change + d.noise/(solve.RateMargin-1))); drift <= budget {
		return drift, true
	}
	if d.limit == nil && change < budget && remaining > 8*steps {
		var err error
		if d.limit, d.limitError, err = d.engine.Stationary(run.Within(budget/8), d.x); err != nil {
			d.limit = []float64{}
		}
	}
	if len(d.limit) > 0 {
		// Both x and each later iterate lie that near to the limit.
		if drift = math.Expm1(2 * (distance(d.x, d.limit, 1e8*vanishing) + d.limitError)); drift <= budget {
			return drift, true
		}
	}
	return 0, false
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
