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
	later []float64 // later[i] is the sum of above[i+1:]
}

func newPoisson(mean float64) *poisson {
	return &poisson{mean: mean, left: max(0, math.Floor(mean-39*math.Sqrt(mean)))}
}

// right returns a count of steps beyond which all probabilities underflow.
func (p *poisson) right() float64 { return math.Ceil(p.mean + 39*math.Sqrt(p.mean) + 520) }

// rounding bounds the relative error of each probability: a few ulps for each step from the mode.
func (p *poisson) rounding() float64 { return 4 * Ulp * (p.right() - p.left) }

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
	p.above, p.later = make([]float64, size), make([]float64, size)
	above, later := 0.0, 0.0
	for i, m := range slices.Backward(p.mass) {
		p.mass[i], p.above[i], p.later[i] = m/total, above/total, later/total
		later += above
		above += m
	}
}

// at returns the probability of exactly k steps, that of more than k,
// and the expected number of steps after step k+1.
func (p *poisson) at(k float64) (mass, above, later float64) {
	if k < p.left {
		return 0, 1, p.mean - k - 1
	}
	if p.mass == nil {
		p.tabulate()
	}
	i := int(k - p.left)
	if i >= len(p.mass) {
		return 0, 0, 0
	}
	return p.mass[i], p.above[i], p.later[i]
}

// Clock weighs the iterates of a uniformised chain for one time bound.
type Clock struct {
	steps      *poisson
	rate, time float64
	cumulative bool
}

// NewClock returns the weights for the value at a time or, if cumulative, for its integral until then.
func NewClock(rate, time float64, cumulative bool) Clock {
	return Clock{newPoisson(rate * time), rate, time, cumulative}
}

// Weights returns the weight of the iterate after k steps, and that of all later ones together.
func (c Clock) Weights(k float64) (weight, rest float64) {
	mass, above, later := c.steps.at(k)
	if c.cumulative {
		return above / c.rate, later / c.rate
	}
	return mass, above
}

// Total returns the sum of all weights.
func (c Clock) Total() float64 {
	if c.cumulative {
		return c.time
	}
	return 1
}

// Mean returns the expected number of steps.
func (c Clock) Mean() float64 { return c.steps.mean }

// Steps returns a number of steps after which all weights are zero.
func (c Clock) Steps() float64 { return c.steps.right() }

// Rounding bounds the relative error of each weight.
func (c Clock) Rounding() float64 {
	if c.steps.mass == nil {
		return 4 * Ulp
	}
	return c.steps.rounding()
}
