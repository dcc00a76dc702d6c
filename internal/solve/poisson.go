package solve

import (
	"math"
	"slices"
)

// poisson is the distribution of the number of steps that a uniformised chain takes.
// It keeps every probability that a float64 can hold, so that rare events keep their digits.
type poisson struct {
	mean  float64
	left  float64   // probabilities below this count underflow
	mass  []float64 // from left on; nil until needed, as the steps often end far before left
	above []float64 // above[i] is the probability of more than left+i steps
	share []float64 // share[i] is the part of the time that passes between step left+i and the next
	later []float64 // later[i] is the sum of share[i+1:]
}

func newPoisson(mean float64) *poisson {
	mean = min(mean, 1e300) // no count of steps comes near either
	return &poisson{mean: mean, left: max(0, math.Floor(mean-39*math.Sqrt(mean)))}
}

// right returns a count of steps beyond which all probabilities underflow.
func (p *poisson) right() float64 { return math.Ceil(p.mean + 39*math.Sqrt(p.mean) + 520) }

// rounding bounds the relative error of each probability: a few ulps for each step from the mode.
func (p *poisson) rounding() float64 { return 4 * Ulp * (p.right() - p.left) }

// stretching bounds the relative change in the weights of the first steps, and in that of all others
// together, if the mean changes by a factor of 1+by. That of k steps changes by (k - mean) * by.
func (p *poisson) stretching(steps, by float64) float64 {
	if steps < p.left {
		return by * (2 + min(steps, math.Sqrt(p.mean)))
	}
	return math.Expm1(by * (max(min(steps, p.right())-p.mean, p.mean-p.left) + math.Sqrt(p.mean) + 2))
}

func (p *poisson) tabulate() {
	size, mode := int(p.right()-p.left)+1, int(math.Floor(p.mean)-p.left)
	p.mass = make([]float64, size)
	p.mass[mode] = 0x1p500 // far from underflow until the very end
	for i := mode; i > 0; i-- {
		p.mass[i-1] = p.mass[i] * ((p.left + float64(i)) / p.mean)
	}
	for i := mode + 1; i < size; i++ {
		p.mass[i] = p.mass[i-1] * (p.mean / (p.left + float64(i)))
	}
	total := 0.0
	for _, m := range p.mass {
		total += m
	}
	p.above, p.share, p.later = make([]float64, size), make([]float64, size), make([]float64, size)
	var above, share, later float64
	for i, m := range slices.Backward(p.mass) {
		// k steps cut the time into k+1 parts. Dividing above by the mean would fail where that underflows.
		share += m / (p.left + float64(i) + 1)
		p.mass[i], p.above[i], p.share[i], p.later[i] = m/total, above/total, share/total, later/total
		later += share
		above += m
	}
}

// clock weighs the iterates of a uniformised chain for one time bound.
type clock struct {
	steps      *poisson
	rate, time float64
	cumulative bool
}

// newClock returns the weights for the value at a time or, if cumulative, for its integral until then.
func newClock(rate, time float64, cumulative bool) clock {
	return clock{newPoisson(rate * time), rate, time, cumulative}
}

// Weights returns the weight of the iterate after k steps, and that of all later ones together.
func (c clock) Weights(k float64) (weight, rest float64) {
	p := c.steps
	switch {
	case k < p.left && c.cumulative:
		return 1 / c.rate, c.time - (k+1)/c.rate
	case k < p.left:
		return 0, 1
	case k > p.right():
		return 0, 0
	case p.mass == nil:
		p.tabulate()
	}
	i := int(k - p.left)
	if c.cumulative {
		return c.time * p.share[i], c.time * p.later[i]
	}
	return p.mass[i], p.above[i]
}

// Total returns the sum of all weights.
func (c clock) Total() float64 {
	if c.cumulative {
		return c.time
	}
	return 1
}

// Mean returns the expected number of steps.
func (c clock) Mean() float64 { return c.steps.mean }

// Steps returns a number of steps after which all weights are zero.
func (c clock) Steps() float64 { return c.steps.right() }

// Rounding bounds the relative error of the weights up to some step. It covers the error of the time,
// as in Evolution.TimeError.
func (c clock) Rounding(steps, timeError float64) float64 {
	rounding := 4*Ulp + c.timing(steps, timeError)
	if steps >= c.steps.left {
		rounding += c.steps.rounding()
	}
	return rounding
}

// timing is the part of Rounding that is due to the time.
func (c clock) timing(steps, timeError float64) float64 {
	if c.time == 0 {
		return 0
	}
	return c.steps.stretching(steps, timeError+ValueError+Ulp+quantum/c.time)
}

// Underflow bounds the absolute error of a weighted sum of iterates whose entries are at most greatest,
// and each of which has taken at most so many operations. Any of them may have underflowed, and so may the weights.
func (c clock) Underflow(greatest, operations float64) float64 {
	return max(Tiny, (operations+4)*quantum*max(1, greatest)) * max(1, c.Total())
}
