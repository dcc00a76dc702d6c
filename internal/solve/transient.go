package solve

import (
	"math"
	"slices"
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
	if t.rounding() > t.run.Epsilon {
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

// continuous adds up the iterates, weighted by the probability of each number of steps or,
// for rewards, by the time spent between two steps.
func (t *transient[S, V]) continuous() (Accuracy, error) {
	s, job := t.stepper, t.job
	times := []float64{job.Time}
	var sum V
	if job.Series != nil {
		times = job.Series.Times
	} else {
		sum = s.Like(t.x)
		defer s.Free(sum)
	}
	clocks := make([]Clock, len(times))
	for i, time := range times {
		clocks[i] = NewClock(s.Rate(), time, job.Rewards != nil)
	}
	longest := clocks[slices.Index(times, slices.Max(times))]
	greatest := s.Max(first, t.x, t.x)
	budget := t.run.Epsilon / 4

	var cut float64
	var settled bool
	var drift Accuracy
	for {
		settled, drift, _ = t.settled(longest.Steps()-t.steps, false)
		cut = 0
		for i, clock := range clocks {
			weight, rest := clock.Weights(t.steps)
			if settled {
				weight, rest = weight+rest, 0
			}
			if job.Series != nil {
				job.Series.Values[i] += weight * s.AtFocus(t.x)
				cut = max(cut, relative(rest*greatest, job.Series.Values[i]))
				continue
			}
			if weight > 0 {
				s.Accumulate(sum, weight, t.x)
			}
			cut = t.truncation(rest*greatest, sum, clock.Total()*greatest*budget)
		}
		if cut <= budget {
			break
		}
		if err := t.step(longest.Mean()); err != nil {
			return Unproved, err
		}
	}
	if job.Series == nil {
		s.Zip(job.X, first, sum, sum)
	}
	// The probability of staying is a difference, so its error is absolute. That is an error in the
	// generator's diagonal, which grows with the time; or, step by step, one relative to the margin.
	rounding := t.rounding() / (RateMargin - 1)
	if !settled {
		rounding = min(rounding, t.rounding()+math.Expm1(longest.Mean()*s.Rounding()))
	}
	weights := 0.0
	for _, clock := range clocks {
		weights = max(weights, clock.Rounding(t.steps, job.TimeError))
	}
	drift.Abs *= longest.Total()
	iterates := Accuracy{Rel: rounding + 2*t.steps*Ulp, Abs: longest.Underflow(greatest, t.steps*s.Rounding()/Ulp)}.Then(drift)
	return iterates.Then(Accuracy{Rel: weights}).Then(floored(cut)), nil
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
		return relative(rest, sum)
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
		if relative(now-s.AtFocus(t.previous), now) > budget || now == 0 && remaining < 16*t.steps {
			return false, Accuracy{}, 0
		}
	}

	// The step is monotone and at most homogeneous, so relative changes never grow.
	change := s.Max(func(x, previous float64) float64 { return relative(x-previous, min(x, previous)) }, t.x, t.previous)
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
	case !earning && relative(spread, low) <= budget:
		return true, floored(relative(spread, low)), 0
	}

	if t.job.Limit != nil && t.limit == nil && change < budget && remaining > 8*t.steps {
		limit, accuracy, err := t.job.Limit()
		t.job.Limit = nil
		if err == nil {
			t.limit, t.limitAccuracy = &limit, accuracy
		}
	}
	if t.limit != nil {
		gap := s.Max(func(x, limit float64) float64 { return relative(x-limit, x) }, t.x, *t.limit)
		if drift = t.limitAccuracy.Then(floored(gap)); drift.Rel <= budget {
			return true, drift, 0
		}
	}
	return false, Accuracy{}, 0
}
