package strategy

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
)

// bounded works backwards from the last step that the bounds tell apart. The values that it compares
// are those of the choices that it has made, so nothing but rounding separates them from the optimum.
func (p Problem) bounded(run *solve.Run) (*Strategy, error) {
	n, horizon := p.Matrix.States(), p.High
	aim, won := p.Aim, 1.0
	if p.Complement {
		aim, won = aim.Opposite(), 0
	}
	s, x := &Strategy{matrix: p.Matrix}, make([]float64, n)
	switch {
	case math.IsInf(p.High, 1):
		rest := p
		rest.Low, horizon = 0, p.Low
		var err error
		if s, x, err = rest.memoryless(run.Within(run.Epsilon / 2)); err != nil {
			return nil, err
		}
	case p.Final != nil:
		copy(x, p.Final)
	case p.Kind == quantity.Until:
		kernel.Fill(x, 1-won)
		for goal := range p.Goal.All() {
			x[goal] = won
		}
	}
	if horizon*float64(4*n+24) > float64(p.MaxBytes) {
		return nil, fmt.Errorf("a strategy for %.0f steps in %d states does not fit in memory", horizon, n)
	}

	s.steps = make([]choices, int(horizon))
	next := make([]float64, n)
	for step := range slices.Backward(s.steps) {
		picks := newChoices(n)
		kernel.For(n, kernel.Grain, func(lo, hi int) {
			for state := uint32(lo); state < uint32(hi); state++ {
				switch until := p.Kind == quantity.Until; {
				case until && float64(step) >= p.Low && p.Goal.Has(state):
					next[state] = won
				case until && !p.Safe.Has(state):
					next[state] = 1 - won
				default:
					picks[state], next[state] = p.best(aim, state, x)
				}
			}
		})
		s.steps[step], x, next = picks, next, x
		if err := context.Cause(run.Context); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// best returns the row of a state with the best reward plus expected value of x.
func (p *Problem) best(aim graph.Aim, state uint32, x []float64) (pick uint32, best float64) {
	pick = indifferent
	for row, end := p.Matrix.RowsOf(state); row < end; row++ {
		value := expected(p.Matrix, row, x)
		if p.Rewards != nil {
			value += p.Rewards[row]
		}
		if pick == indifferent || aim.Better(value, best) {
			pick, best = row, value
		}
	}
	return pick, best
}
