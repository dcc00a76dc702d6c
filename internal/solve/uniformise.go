package solve

import (
	"math"
	"slices"
)

// Iterates are the vectors that a uniformised chain has after 0, 1, 2, … steps: of values if it is
// stepped backwards, and of probabilities if forwards. They keep one weighted sum for each time bound.
type Iterates interface {
	// Step goes on from the iterate after so many steps, of about mean.
	Step(steps, mean float64) error
	// Settled reports whether the current iterate can stand for the remaining ones, and how accurately.
	Settled(steps, remaining float64) (drift Accuracy, settled bool)
	// Add adds the current iterate to the sum for a time. It reports whether the later ones, whose
	// weight is rest, can be left out of that sum, and the relative error of everything that it lacks.
	Add(time int, steps, weight, rest float64) (cut float64, complete bool)
	// Rounding bounds the relative error of one step.
	Rounding() float64
}

// Uniformisation weighs iterates by the probability of each number of steps or, if it is
// cumulative, by the time spent between two steps (Jensen; Gross and Miller).
type Uniformisation struct {
	Rate       float64 // at least RateMargin times that at which any state is left
	Times      []float64
	TimeError  float64 // as in Evolution
	Cumulative bool
	Greatest   float64 // no iterate has a greater entry
	Gathered   float64 // the operations of a step that end up in one sum, if they are more than those of one row
}

// Sum steps until all sums are complete, and returns their accuracy.
func (u Uniformisation) Sum(iterates Iterates) (Accuracy, error) {
	clocks := make([]clock, len(u.Times))
	for i, time := range u.Times {
		clocks[i] = newClock(u.Rate, time, u.Cumulative)
	}
	longest := clocks[slices.Index(u.Times, slices.Max(u.Times))]
	for steps := 0.0; ; steps++ {
		drift, settled := iterates.Settled(steps, longest.Steps()-steps)
		cut, complete := 0.0, true
		for i, clock := range clocks {
			weight, rest := clock.Weights(steps)
			if settled {
				weight, rest = weight+rest, 0
			}
			lacking, done := iterates.Add(i, steps, weight, rest)
			cut, complete = max(cut, lacking), complete && done
		}
		if !complete {
			if err := iterates.Step(steps, longest.Mean()); err != nil {
				return Unproved, err
			}
			continue
		}

		// The probability of staying is a difference, so its error is absolute. That is an error in the
		// generator's diagonal, which grows with the time; or, step by step, one relative to the margin.
		each := iterates.Rounding()
		rounding := math.Expm1(steps*each) / (RateMargin - 1)
		if !settled {
			rounding = min(rounding, math.Expm1((steps+longest.Mean())*each))
		}
		weights := 0.0
		for _, clock := range clocks {
			weights = max(weights, clock.Rounding(steps, u.TimeError))
		}
		drift.Abs *= longest.Total()
		sums := Accuracy{Rel: rounding + 2*steps*Ulp, Abs: longest.Underflow(u.Greatest, steps*(each/Ulp+u.Gathered))}.Then(drift)
		return sums.Then(Accuracy{Rel: weights}).Then(floored(cut)), nil
	}
}
