package sparse

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
)

const (
	// cellShift makes cells of 16 states, which a front marks as occupied together.
	cellShift = 4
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
	budget := min(fastest*job.Time+plan.FewSteps, plan.ForwardSteps) * float64(len(e.Cols)) / plan.WidestFront
	top := slices.Max(f.values)

	for f.threshold > 1e-300 && f.needed > 0 {
		f.rate = min(1.25*f.needed, fastest) * solve.RateMargin
		accuracy, err = f.follow(run, top, budget)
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

// errFrontFails ends a pass whose rate, budget or threshold will not do.
var errFrontFails = errors.New("the front cannot be followed")

// pass is one run of a front from the start, as solve.Iterates.
type pass struct {
	*front
	run          *solve.Run
	top          float64 // the greatest value
	began, limit float64 // of the work

	value, earlier float64   // expected now, and at an early step
	missing        []float64 // by time: the most that the dropped mass is worth
	foreseen       float64   // the relative error of that, if an early look shows it to be too great
}

// follow runs from the start to the end of time, or until the rate or the budget proves too small.
func (f *front) follow(run *solve.Run, top, budget float64) (solve.Accuracy, error) {
	series := f.job.Series
	clear(series.Values)
	clear(f.mass)
	clear(f.occupied)
	start := f.job.Focus.First()
	f.mass[start], f.occupied[start>>cellShift], f.absorbed, f.dropped = 1, 1, 0, 0
	f.pool, f.nextPool = nil, 2*plan.FewSteps
	p := &pass{front: f, run: run, top: top, began: f.work, limit: budget, missing: make([]float64, len(series.Times)), foreseen: math.Inf(1)}
	u := solve.Uniformisation{
		Rate: f.rate, Times: series.Times, TimeError: f.job.TimeError, Cumulative: f.job.Rewards != nil,
		Greatest: top, Gathered: 4 * float64(len(f.Cols)+len(f.mass)),
	}
	var accuracy solve.Accuracy
	err := p.Step(-1, f.rate*f.job.Time) // a step gives the value before it
	if err == nil {
		accuracy, err = u.Sum(p)
	}
	if errors.Is(err, errFrontFails) {
		return solve.Accuracy{Rel: p.foreseen}, nil
	}
	// Each value is a sum over the front.
	return accuracy.Then(solve.Accuracy{Rel: float64(len(f.mass)) * solve.Ulp}), err
}

func (p *pass) Step(steps, mean float64) error {
	if p.run.Context.Err() != nil {
		return context.Cause(p.run.Context)
	} else if p.work > p.limit {
		return errFrontFails
	}
	k, before := steps+1, p.work
	gathers := p.pool == nil && k >= p.nextPool
	p.value = p.advance(k)
	// A front gets some steps of credit in which to come to rest.
	full := float64(len(p.Cols)) / plan.WidestFront
	if p.work-before > 4*full && !gathers || p.work-p.began > (k+1000)*full {
		p.work = math.Inf(1)
	}
	if p.needed*solve.RateMargin > p.rate {
		return errFrontFails
	}
	p.run.Sweeps++
	p.run.Report("step %.0f of about %.0f", k, mean)
	// Where the value has levelled off, an early look shows whether too much is being dropped.
	if look := math.Ceil(mean / 16); k == look {
		p.earlier = p.value
	} else if foreseen := 8 * p.dropped * p.top / p.value; k == 2*look && p.value < 4*p.earlier && foreseen > 10*p.run.Epsilon {
		p.foreseen = foreseen
		return errFrontFails
	}
	return nil
}

func (*pass) Settled(_, _ float64) (solve.Accuracy, bool) { return solve.Accuracy{}, false }

func (p *pass) Add(time int, _, weight, rest float64) (cut float64, complete bool) {
	sum, missing := &p.job.Series.Values[time], &p.missing[time]
	*sum += weight * p.value
	*missing += weight * p.dropped * p.top
	return solve.Relative(*missing+rest*p.top, *sum), rest*p.top <= max(*sum*p.run.Epsilon/4, *missing)
}

// Rounding counts that a state's mass is a sum over its predecessors.
func (f *front) Rounding() float64 {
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
