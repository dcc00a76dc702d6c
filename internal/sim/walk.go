package sim

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
)

// walk is a path in the making. In discrete time, a step takes one unit of time.
type walk struct {
	*explore.Walker
	ctx        context.Context
	initial    model.State
	continuous bool
	source     rand.PCG
	random     *rand.Rand

	time  float64 // at which the current state was entered
	steps int64
}

func newWalk(ctx context.Context, m *model.Model, options explore.Options) (*walk, error) {
	if m.Kind == model.PTA {
		return nil, errors.New("a PTA cannot be simulated")
	}
	w := &walk{Walker: explore.NewWalker(m, options), ctx: ctx, continuous: m.Kind == model.CTMC}
	w.random = rand.New(&w.source)
	for s, err := range w.Initial() {
		switch {
		case err != nil:
			return nil, err
		case w.initial != nil:
			return nil, errors.New("simulation needs a single initial state, and the model has several")
		}
		w.initial = append(model.State{}, s...)
	}
	if w.initial == nil {
		return nil, errors.New("the model has no initial state")
	}
	return w, nil
}

// start begins the path with the given number.
func (w *walk) start(seed, path uint64) error {
	w.source.Seed(scramble(seed), scramble(scramble(seed)+path))
	w.time, w.steps = 0, 0
	return w.Jump(w.initial)
}

// scramble is SplitMix64's output function. It keeps the streams of neighbouring numbers unrelated.
func scramble(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// departure draws the time of the next transition, which is +Inf in a deadlock.
func (w *walk) departure() float64 {
	switch {
	case w.Total() == 0:
		return math.Inf(1)
	case w.continuous:
		return w.time + w.random.ExpFloat64()/w.Total()
	}
	return w.time + 1
}

// advance takes the chosen transition at the given time.
func (w *walk) advance(time float64) error {
	w.time = time
	if w.steps++; w.steps%(1<<14) == 0 && w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	return w.Advance()
}
