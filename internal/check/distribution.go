package check

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/sparse"
)

// Distribution has a probability for each of the States.
type Distribution struct {
	Probabilities []float64
	Error         float64 // relative, of each; beside the absolute sparse.Negligible
}

// SteadyState returns the share of time spent in each state in the long run. The chain
// starts in a distribution over the States or, if that is nil, evenly in its initial states.
func (c *Checker) SteadyState(ctx context.Context, initial []float64) (Distribution, error) {
	engine, start, err := c.forward(ctx, initial)
	if err != nil {
		return Distribution{}, err
	}
	defer c.options.Log.Phase("solving")()
	run := (&evaluation{Checker: c, ctx: ctx, epsilon: 0.8 * c.options.Epsilon}).newRun()
	x, relative, err := engine.Stationary(run, start)
	if err != nil {
		return Distribution{}, fmt.Errorf("the steady-state probabilities could not be proved: %w", err)
	}
	if run.Sweeps > 0 {
		c.options.Log.Printf("Solved and proved in %d iterations", run.Sweeps)
	}
	return Distribution{c.listing.renumber(x), relative}, nil
}

// Transient passes yield the distribution at each of some ascending times, with initial as for SteadyState.
func (c *Checker) Transient(ctx context.Context, initial, times []float64, yield func(i int, d Distribution) error) error {
	for _, time := range times {
		if c.sys.Model.Kind == model.DTMC && time != math.Floor(time) {
			return fmt.Errorf("the time of a DTMC is a whole number of steps, not %v", time)
		}
	}
	engine, start, err := c.forward(ctx, initial)
	if err != nil {
		return err
	}
	defer c.options.Log.Phase("solving")()
	ev := &evaluation{Checker: c, ctx: ctx}
	distribution, now, relative := engine.NewDistribution(start), 0.0, 0.0
	for i, time := range times {
		// Each interval gets an equal share of the error that is left.
		left := 0.8*c.options.Epsilon - relative
		ev.epsilon = left / float64(len(times)-i)
		var x []float64
		if x, relative, err = distribution.Advance(ev.newRun(), time-now); err != nil {
			return fmt.Errorf("the probabilities at time %v could not be proved: %w", time, err)
		}
		if err := yield(i, Distribution{c.listing.renumber(x), relative}); err != nil {
			return err
		}
		now = time
	}
	return nil
}

// forward returns the chain and its first distribution, both in the order of the listing's index.
func (c *Checker) forward(ctx context.Context, initial []float64) (engine *sparse.Engine, start []float64, err error) {
	switch kind := c.sys.Model.Kind; {
	case kind.Nondeterministic():
		return nil, nil, fmt.Errorf("only a DTMC or a CTMC has a distribution of its own, and the type of this model is %s", kind)
	case c.exact != nil:
		return nil, nil, errors.New("distributions are not computed in exact arithmetic")
	}
	if err := c.mayList(approximate(c.stats.Transitions)); err != nil {
		return nil, nil, err
	}
	if err := c.relate(); err != nil {
		return nil, nil, err
	}
	defer c.options.Log.Phase("extraction")()
	l := &c.listing
	var matrix *sparse.Matrix
	abort := c.sys.Manager.Try(ctx, 0, func() {
		defer c.sys.Manager.Scope().Close()
		start = l.index.Vector(c.sys.Init)
		matrix, err = l.index.Extract(ctx, c.sys, c.sys.Reach)
	})
	if err = errors.Join(abort, err); err != nil {
		return nil, nil, err
	}
	count := approximate(c.stats.Initial)
	for i, s := range l.numbers {
		if start[i] /= count; initial != nil {
			start[i] = initial[s]
		}
	}
	return sparse.New(matrix, c.sys.Model.Kind == model.CTMC), start, nil
}
