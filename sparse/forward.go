package sparse

import (
	"context"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/solve"
)

const (
	// cellShift makes cells of 16 states, which a front marks as occupied together.
	cellShift = 4
	// forwardSteps is the number of full steps whose work a forward pass may take at most.
	// Beyond it, the backward pass's chance of ending early is worth more.
	forwardSteps = 20_000
	// widestFront is how many times quicker the backward pass handles an entry, on all cores and without branches.
	widestFront = 16
)

// front is the distribution of a uniformised chain that starts in one state. Most of a large chain
// is nearly impossible to be in at any one time, so a front drops the probabilities below a threshold.
// What it has dropped is an absolute error. As the fastest states tend to be among the unlikely
// ones, it also makes do with a rate that suffices for the states that it keeps.
type front struct {
	*Engine
	job       evolution
	values    []float64 // whose expectation is wanted
	rate      float64
	threshold float64

	mass, next          []float64
	occupied, occupying []byte  // by cell
	absorbed            float64 // the value of the mass that has stopped moving
	dropped             float64
	needed              float64 // the greatest rate of a state that was kept
	work                float64

	pool        *pool   // holds the mass, if not nil
	nextPool    float64 // the step at which to try one
	lastDropped float64
}

// forward runs an evolution of one state in continuous time, unless that turns out to be the slower way.
func (e *Engine) forward(run *solve.Run, job evolution, fastest float64) (accuracy solve.Accuracy, done bool, err error) {
	n := e.States()
	f := &front{Engine: e, job: job, values: job.X, threshold: run.Epsilon * 1e-10}
	if job.Rewards != nil {
		f.values = make([]float64, n)
		for s := range job.Active.All() {
			f.values[s] = (*job.Rewards)[s]
		}
	}
	cells := (n>>cellShift + 8) &^ 7
	f.mass, f.next = pages.Make[float64](cells<<cellShift), pages.Make[float64](cells<<cellShift)
	f.occupied, f.occupying = make([]byte, cells), make([]byte, cells)
	f.needed = e.leaving(job.Focus.First())
	budget := min(fastest*job.Time+fewSteps, forwardSteps) * float64(len(e.Cols)) / widestFront
	top := slices.Max(f.values)

	for f.threshold > 1e-300 && f.needed > 0 {
		f.rate = min(1.25*f.needed, fastest) * solve.RateMargin
		accuracy, err = f.pass(run, top, budget)
		switch {
		case err != nil || accuracy.Rel <= run.Epsilon:
			return accuracy, true, err
		case f.work > budget:
			f.threshold = 0
		case f.needed*solve.RateMargin <= f.rate:
			f.threshold *= max(run.Epsilon/accuracy.Rel/100, 1e-40)
		}
	}
	clear(job.Series.Values)
	return accuracy, false, nil
}

// pass runs from the start to the end of time, or until the rate or the budget proves too small.
func (f *front) pass(run *solve.Run, top, budget float64) (solve.Accuracy, error) {
	series := f.job.Series
	clear(series.Values)
	clear(f.mass)
	clear(f.occupied)
	start := f.job.Focus.First()
	f.mass[start], f.occupied[start>>cellShift], f.absorbed, f.dropped = 1, 1, 0, 0
	f.pool, f.nextPool = nil, 2*fewSteps
	began := f.work
	clocks, missing := make([]solve.Clock, len(series.Times)), make([]float64, len(series.Times))
	for i, time := range series.Times {
		clocks[i] = solve.NewClock(f.rate, time, f.job.Rewards != nil)
	}
	longest := clocks[slices.Index(series.Times, f.job.Time)]
	look, earlier := math.Ceil(longest.Mean()/16), 0.0

	for k := 0.0; f.work <= budget; k++ {
		before := f.work
		if run.Context.Err() != nil {
			return solve.Unproved, context.Cause(run.Context)
		}
		gathers := f.pool == nil && k >= f.nextPool
		value := f.advance(k)
		// A front gets some steps of credit in which to come to rest.
		full := float64(len(f.Cols)) / widestFront
		if f.work-before > 4*full && !gathers || f.work-began > (k+1000)*full {
			f.work = math.Inf(1)
		}
		if f.needed*solve.RateMargin > f.rate {
			break
		}
		run.Sweeps++
		run.Report("step %.0f of about %.0f", k, longest.Mean())
		// Where the value has levelled off, an early look shows whether too much is being dropped.
		if k == 2*look && value < 4*earlier {
			if foreseen := 8 * f.dropped * top / value; foreseen > 10*run.Epsilon {
				return solve.Accuracy{Rel: foreseen}, nil
			}
		} else if k == look {
			earlier = value
		}
		finished, worst := true, 0.0
		for i, clock := range clocks {
			weight, rest := clock.Weights(k)
			series.Values[i] += weight * value
			missing[i] += weight * f.dropped * top
			finished = finished && rest*top <= max(series.Values[i]*run.Epsilon/4, missing[i])
			worst = max(worst, (missing[i]+rest*top)/(series.Values[i]+solve.Tiny))
		}
		if finished {
			// A state's mass is a sum over its predecessors, and each value one over the front.
			rounding := math.Expm1((k+longest.Mean())*f.gathering()) + float64(len(f.mass))*solve.Ulp
			weights := 0.0
			for _, clock := range clocks {
				weights = max(weights, clock.Rounding(k, f.job.TimeError))
			}
			return solve.Accuracy{Rel: rounding + weights, Abs: longest.Underflow(top, 4*k*float64(len(f.Cols)+len(f.mass)))}.Then(solve.Accuracy{Rel: worst, Abs: worst * solve.Tiny}), nil
		}
	}
	return solve.Unproved, nil
}

// gathering bounds the relative error that one step adds.
func (f *front) gathering() float64 {
	inflow := make([]uint32, f.States())
	for _, t := range f.Cols {
		inflow[t]++
	}
	return f.rounding() + float64(slices.Max(inflow))*solve.Ulp
}

// step moves the mass on, and returns the expected value before that.
func (f *front) step() float64 {
	value, inverse := f.absorbed, 1/f.rate
	mass, next, occupying := f.mass, f.next, f.occupying
	absorbed := 0.0
	entries, visited := uint32(0), 0
	for cell, occupied := range f.occupied {
		if occupied == 0 {
			continue
		}
		f.occupied[cell], visited = 0, visited+1
		for s := uint32(cell) << cellShift; s < uint32(cell+1)<<cellShift; s++ {
			p := mass[s]
			if p == 0 {
				continue
			}
			mass[s] = 0
			value += p * f.values[s]
			if !f.job.Active.Has(s) {
				absorbed += p * f.values[s]
				continue
			}
			if p < f.threshold {
				f.dropped += p
				continue
			}
			leaving := 0.0
			from, to := f.Rows[s], f.Rows[s+1]
			for i := from; i < to; i++ {
				if t, w := f.Cols[i], f.Weight(i); t != s {
					next[t] += p * (w * inverse) // p*inverse might underflow
					occupying[t>>cellShift] = 1
					leaving += w
				}
			}
			next[s] += p * (1 - leaving*inverse)
			occupying[cell] = 1
			entries += to - from
			if leaving > f.needed {
				f.needed = leaving
			}
		}
	}
	f.absorbed += absorbed
	f.mass, f.next, f.occupied, f.occupying = next, mass, occupying, f.occupied
	f.work += float64(entries) + float64(4*visited+len(occupying)/4)
	return value
}
