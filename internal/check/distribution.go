package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/space"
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
	if hasTinyWeights(engine.Matrix) {
		return Distribution{}, fmt.Errorf("the steady-state probabilities could not be proved: %w", errTinyWeights)
	}
	defer c.options.Log.Phase("solving")()
	run := (&space.Solver{Options: c.options, Context: ctx, Within: 0.8 * c.options.Epsilon}).NewRun()
	x, relative, err := engine.Stationary(run, start)
	if err != nil {
		return Distribution{}, fmt.Errorf("the steady-state probabilities could not be proved: %w", err)
	}
	if run.Sweeps > 0 {
		c.options.Log.Printf("Solved and proved in %d iterations", run.Sweeps)
	}
	return Distribution{c.listing.reorder(x), relative}, nil
}

// Transient passes yield the distribution at each of some ascending times, with initial as for SteadyState.
func (c *Checker) Transient(ctx context.Context, initial, times []float64, yield func(i int, d Distribution) error) error {
	for _, time := range times {
		if c.source.Model.Kind == model.DTMC && time != math.Floor(time) {
			return fmt.Errorf("the time of a DTMC is a whole number of steps, not %v", time)
		}
	}
	engine, start, err := c.forward(ctx, initial)
	if err != nil {
		return err
	}
	if hasTinyWeights(engine.Matrix) && c.underflowPerVisit()*(slices.Max(times)+1) > sparse.Negligible/2 {
		return fmt.Errorf("the transient probabilities could not be proved: %w", errTinyWeights)
	}
	defer c.options.Log.Phase("solving")()
	solver := &space.Solver{Options: c.options, Context: ctx}
	distribution, now, relative := engine.NewDistribution(start), 0.0, 0.0
	for i, time := range times {
		// Each interval gets an equal share of the error that is left.
		left := 0.8*c.options.Epsilon - relative
		solver.Within = left / float64(len(times)-i)
		var x []float64
		if x, relative, err = distribution.Advance(solver.NewRun(), time-now); err != nil {
			return fmt.Errorf("the probabilities at time %v could not be proved: %w", time, err)
		}
		if err := yield(i, Distribution{c.listing.reorder(x), relative}); err != nil {
			return err
		}
		now = time
	}
	return nil
}

var errTinyWeights = fmt.Errorf("%w: some probabilities or rates are too small for floating point", solve.ErrStalled)

func hasTinyWeights(m *sparse.Matrix) bool {
	for entry := range uint32(len(m.Cols)) {
		if m.Weight(entry) < model.SuspectWeight {
			return true
		}
	}
	return false
}

// forward returns the chain and its first distribution, both in the space's own order.
func (c *Checker) forward(ctx context.Context, initial []float64) (engine *sparse.Engine, start []float64, err error) {
	switch kind := c.source.Model.Kind; {
	case kind.Nondeterministic():
		return nil, nil, fmt.Errorf("only a DTMC or a CTMC has a distribution of its own, and the type of this model is %s", kind)
	case c.options.Exact:
		return nil, nil, errors.New("distributions are not computed in exact arithmetic")
	}
	if err := c.mayList(space.Approximate(c.Stats().Transitions)); err != nil {
		return nil, nil, err
	} else if _, err := c.States(); err != nil {
		return nil, nil, err
	}
	defer c.options.Log.Phase("extraction")()
	matrix, start, err := c.chain(ctx)
	if err != nil {
		return nil, nil, err
	}
	count := space.Approximate(c.Stats().Initial)
	for s, own := range c.listing.order {
		if start[own] /= count; initial != nil {
			start[own] = initial[s]
		}
	}
	start = append(start, make([]float64, matrix.States()-len(start))...)
	return sparse.New(matrix, c.source.Model.Kind == model.CTMC), start, nil
}

func (o *over[S, N]) chain(ctx context.Context) (matrix *sparse.Matrix, initial []float64, err error) {
	x := o.space
	abort := x.Try(ctx, 0, func() {
		initial = x.Flatten(x.Constant(1, x.Initial()))
		matrix, err = x.Matrix(&space.Solver{Options: o.options, Context: ctx})
	})
	return matrix, initial, cmp.Or(abort, err)
}
