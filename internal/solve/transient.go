package solve

import (
	"math"
)

// Transient runs an Evolution. In continuous time, x must hold the rewards if there are any,
// and is otherwise job.X; in discrete time it is job.X. It is overwritten.
//
// All terms are non-negative, so each step adds its relative rounding error and no more.
func Transient[S, V any](run *Run, stepper Stepper[V], job Evolution[S, V], x V) (Accuracy, error) {
	t := transient[S, V]{run: run, stepper: stepper, job: job, x: x, previous: stepper.Like(x)}
	defer stepper.Free(t.previous)
	stepper.Zip(t.previous, first, x, x)
	if stepper.Rate() == 0 {
		return t.discrete()
	}
	return t.continuous()
}

type transient[S, V any] struct {
	run         *Run
	stepper     Stepper[V]
	job         Evolution[S, V]
	x, previous V
	steps       float64
	nextCheck   float64

	sum      V       // of the iterates, in continuous time without a series
	greatest float64 // of their entries

	limit         *V
	limitAccuracy Accuracy
}

func (t *transient[S, V]) step(total float64) error {
	t.x, t.previous = t.previous, t.x
	t.stepper.Step(t.x, t.previous)
	t.steps++
	t.run.Sweeps++
	if int(t.steps)%16 != 0 {
		return nil
	}
	t.run.Report("step %.0f of at most %.0f", t.steps, total)
	if t.rounding() > t.run.Epsilon || 0 < t.job.MaxSteps && t.job.MaxSteps < t.steps {
		return errRounding
	}
	return t.run.interrupted()
}

func (t *transient[S, V]) rounding() float64 { return math.Expm1(t.steps * t.stepper.Rounding()) }

func (t *transient[S, V]) discrete() (Accuracy, error) {
	s, job := t.stepper, t.job
	var drift Accuracy
	var slope float64
	record := func(settled bool) {
		if job.Series == nil {
			return
		}
		for i, time := range job.Series.Times {
			if time == t.steps || settled && time > t.steps {
				job.Series.Values[i] = s.AtFocus(t.x) + (time-t.steps)*slope
			}
		}
	}
	for record(false); t.steps < job.Time; record(false) {
		if err := t.step(job.Time); err != nil {
			return Unproved, err
		}
		var settled bool
		if settled, drift, slope = t.settled(job.Time-t.steps, job.Rewards != nil); settled {
			record(true)
			break
		}
	}
	// An entry that has overflowed loses every comparison for a minimum, however unlikely its state is.
	if job.Rewards != nil && !finite(s.Max(first, t.x, t.x)) {
		return Unproved, ErrRange
	}
	rest := (job.Time - t.steps) * slope
	s.Zip(job.X, func(x, _ float64) float64 { return x + rest }, t.x, t.x)
	underflow := Tiny
	if slope > 0 {
		underflow = max(Tiny, job.Time*s.Rounding()/Ulp*quantum) // the slope's, for each step
	}
	return Accuracy{Rel: t.rounding(), Abs: underflow}.Then(drift), nil
}

func (t *transient[S, V]) continuous() (Accuracy, error) {
	s, job := t.stepper, t.job
	u := Uniformisation{Rate: s.Rate(), TimeError: job.TimeError, Cumulative: job.Rewards != nil, Greatest: s.Max(first, t.x, t.x)}
	t.greatest = u.Greatest
	if job.Series != nil {
		u.Times = job.Series.Times
		return u.Sum(t)
	}
	u.Times, t.sum = []float64{job.Time}, s.Like(t.x)
	defer s.Free(t.sum)
	accuracy, err := u.Sum(t)
	if err == nil {
		s.Zip(job.X, first, t.sum, t.sum)
	}
	return accuracy, err
}

func (t *transient[S, V]) Step(_, mean float64) error { return t.step(mean) }
func (t *transient[S, V]) Rounding() float64          { return t.stepper.Rounding() }

func (t *transient[S, V]) Settled(_, remaining float64) (Accuracy, bool) {
	settled, drift, _ := t.settled(remaining, false)
	return drift, settled
}

func (t *transient[S, V]) Add(time int, _, weight, rest float64) (cut float64, complete bool) {
	budget := t.run.Epsilon / 4
	if series := t.job.Series; series != nil {
		series.Values[time] += weight * t.stepper.AtFocus(t.x)
		cut = Relative(rest*t.greatest, series.Values[time])
		return cut, cut <= budget
	}
	if weight > 0 {
		t.stepper.Accumulate(t.sum, weight, t.x)
	}
	total := 1.0
	if t.job.Rewards != nil {
		total = t.job.Time
	}
	cut = t.truncation(rest*t.greatest, t.sum, total*t.greatest*budget)
	return cut, cut <= budget
}

// truncation returns the relative error of leaving at most rest out of each entry of sum.
// Entries that are zero stay so once no more entries become positive.
func (t *transient[S, V]) truncation(rest float64, sum V, hopeless float64) float64 {
	if rest == 0 {
		return 0
	}
	if rest > hopeless || t.steps == 0 || int(t.steps)%4 != 0 {
		return math.Inf(1)
	}
	spreading := t.stepper.Max(func(x, previous float64) float64 {
		if x > 0 && previous == 0 {
			return 1
		}
		return 0
	}, t.x, t.previous)
	if spreading > 0 {
		return math.Inf(1)
	}
	return t.stepper.Max(func(sum, _ float64) float64 {
		if sum == 0 {
			return 0
		}
		return Relative(rest, sum)
	}, sum, sum)
}

// settled reports whether the remaining iterates are known without computing them: each is
// x plus slope for each further step, within drift. It looks only now and then.
func (t *transient[S, V]) settled(remaining float64, earning bool) (settled bool, drift Accuracy, slope float64) {
	if t.steps < max(t.nextCheck, 16) || remaining < 16 {
		return false, Accuracy{}, 0
	}
	t.nextCheck = t.steps + max(32, t.steps/4)
	s, budget := t.stepper, t.run.Epsilon/4
	if t.job.Series != nil && !earning {
		// The one state that matters shows cheaply when it is too early to look at all.
		now := s.AtFocus(t.x)
		if Relative(now-s.AtFocus(t.previous), now) > budget || now == 0 && remaining < 16*t.steps {
			return false, Accuracy{}, 0
		}
	}

	// The step is monotone and at most homogeneous, so relative changes never grow.
	change := s.Max(func(x, previous float64) float64 { return Relative(x-previous, min(x, previous)) }, t.x, t.previous)
	noise := s.Rounding()
	if s.Rate() > 0 {
		noise /= RateMargin - 1
	}
	if growth := math.Expm1(remaining * (change + noise)); growth <= budget {
		return true, floored(growth), 0
	}

	// Each step takes averages: of the values or, where rewards are earned, of their increments.
	measure, slack := first, 0.0
	if earning {
		measure, slack = minus, noise*s.Max(first, t.x, t.x)
	}
	high := s.Max(measure, t.x, t.previous) + slack
	low := -s.Max(func(x, previous float64) float64 { return -measure(x, previous) }, t.x, t.previous) - slack
	switch spread := high - low; {
	case earning && low > 0 && spread <= budget*low:
		return true, Accuracy{Rel: spread / low}, (low + high) / 2
	case !earning && Relative(spread, low) <= budget:
		return true, floored(Relative(spread, low)), 0
	}

	if t.job.Limit != nil && t.limit == nil && change < budget && remaining > 8*t.steps {
		limit, accuracy, err := t.job.Limit()
		t.job.Limit = nil
		if err == nil {
			t.limit, t.limitAccuracy = &limit, accuracy
		}
	}
	if t.limit != nil {
		gap := s.Max(func(x, limit float64) float64 { return Relative(x-limit, x) }, t.x, *t.limit)
		if drift = t.limitAccuracy.Then(floored(gap)); drift.Rel <= budget {
			return true, drift, 0
		}
	}
	return false, Accuracy{}, 0
}
