package explicit

import (
	"context"
	"errors"
	"iter"
	"math/big"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/syntax"
)

// Exploration says what to explore, and how.
type Exploration struct {
	explore.Options
	Exact bool
	Part

	// These are as in explore.Search.
	MaxBytes int64
	Watch    func(work int64, states int) error
	Alone    func() bool
}

// Part is a part of a state space. The zero Part is the whole.
type Part struct {
	From  []model.State          // where it starts, if not in the initial states
	Stop  func(model.State) bool // if not nil, the states that absorb. Goroutines share it
	Depth int                    // if positive, the distance at which all do
}

// Explore lists the states of a model, and returns the work that this took too. A fault in one
// of them is a *syntax.Error that shows the state and a shortest path to it.
func Explore(ctx context.Context, source *model.Model, e Exploration) (*Model, int64, error) {
	w := &weights{exact: e.Exact}
	if !e.Exact {
		return exploreWith(ctx, source, e, explore.New(source, e.Options), w, 1, w.floats.Append)
	}
	e.MaxBytes /= plan.FractionBytes
	return exploreWith(ctx, source, e, explore.NewExact(source, e.Options), w, oneFraction, func(fractions []*big.Rat) {
		for _, r := range fractions {
			w.add(Exactly(r))
		}
	})
}

func exploreWith[W any](ctx context.Context, source *model.Model, e Exploration, x *explore.Of[W], w *weights, one W, collect func([]W)) (*Model, int64, error) {
	x.Compile()
	search := explore.Search[W]{
		Layout: x.Layout, Generator: x, Initial: x.InitialKeys(), One: one, Collect: collect,
		Depth: e.Depth, MaxBytes: e.MaxBytes, Watch: e.Watch, Alone: e.Alone,
	}
	if e.From != nil {
		search.Initial = keysOf(x.Layout, e.From)
	}
	if e.Stop != nil {
		search.Generator = &stopping[W]{Generator: x, layout: x.Layout, stop: e.Stop}
	}
	g, err := search.Run(ctx)
	if failure, inState := errors.AsType[*explore.StateError](err); inState && errors.As(err, new(*syntax.Error)) {
		states, moves := failure.Graph.PathTo(failure.State)
		path := make([]explore.Arrival, len(states))
		for i, s := range states {
			if path[i].State = failure.Graph.At(s, nil); i > 0 {
				path[i].Action = x.Actions[moves[i-1]]
			}
		}
		return nil, failure.Graph.Work, explore.WithPath(failure.Err, source, path)
	} else if err != nil {
		return nil, 0, err
	}
	if g.Initial == 0 {
		return nil, g.Work, syntax.Errorf(source.Init.Pos, "no state satisfies the initial condition")
	}
	m := fromGraph(g, w)
	m.Kind, m.Names, m.WeightError = source.Kind, x.Actions, x.WeightError()
	return m, g.Work, nil
}

func keysOf(layout *explore.Layout, states []model.State) iter.Seq2[[]uint64, error] {
	return func(yield func([]uint64, error) bool) {
		var key []uint64
		for _, state := range states {
			if key = layout.Pack(key[:0], state); !yield(key, nil) {
				return
			}
		}
	}
}

// stopping is a generator that gives some states no moves.
type stopping[W any] struct {
	explore.Generator[W]
	layout *explore.Layout
	stop   func(model.State) bool
	state  model.State
}

func (g *stopping[W]) Expand(key []uint64, into *explore.Batch[W]) error {
	if g.state = g.layout.Unpack(g.state[:0], key); g.stop(g.state) {
		return nil
	}
	return g.Generator.Expand(key, into)
}

func (g *stopping[W]) Fork() explore.Generator[W] {
	return &stopping[W]{Generator: g.Generator.Fork(), layout: g.layout, stop: g.stop}
}
