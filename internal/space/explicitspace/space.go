// Package explicitspace is the space whose states are listed: a set has a bit for each, and the
// transitions are the matrix that the sparse engine takes. In exact arithmetic it is the only space.
package explicitspace

import (
	"context"
	"errors"
	"math/big"
	"slices"
	"sync"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/ltl"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/sparse"
)

// system implements space.System.
type system struct {
	*explicit.Model
	graph   *sparse.Engine
	all     sparse.Bits
	attempt *attempt
	work    int64 // that exact arithmetic may take for a query; unlimited if zero

	valuations  func() *explore.States
	indexed     func() *explore.States // the same, ready for looking states up
	rewards     func(*model.Rewards) (explicit.Rewards, error)
	tinyWeights func() sparse.Bits
	withSink    *system // see completed; nil until needed
}

func newSystem(m *explicit.Model, a *attempt, valuations func() *explore.States) *system {
	x := &system{Model: m, graph: sparse.New(m.ForSolving(), m.Kind == model.CTMC), all: sparse.FullBits(m.Len()), attempt: a}
	x.valuations, x.tinyWeights = sync.OnceValue(valuations), sync.OnceValue(x.findTinyWeights)
	x.indexed = sync.OnceValue(func() *explore.States {
		x.valuations().Index()
		return x.valuations()
	})
	return x
}

// Space implements space.Space.
type Space struct {
	*system
	source   *Source
	imported *explicit.Import // nil unless it is the model
	stats    func() space.Stats

	// The latest reward structure, which the next property is likely to use too.
	structure *model.Rewards
	evaluated explicit.Rewards
}

var _ space.Space[sparse.Bits, Function] = (*Space)(nil)

func newSpace(source *Source, m *explicit.Model, imported *explicit.Import) *Space {
	x := &Space{system: newSystem(m, &attempt{ctx: context.Background()}, func() *explore.States { return m.States }), source: source, imported: imported}
	x.rewards = x.Rewards
	x.stats = sync.OnceValue(func() space.Stats {
		count := func(n int) *big.Int { return big.NewInt(int64(n)) }
		s := space.Stats{States: count(m.Len()), Initial: x.Count(m.Initial), Transitions: count(m.Transitions()), Deadlocks: x.Count(m.Deadlocks)}
		if m.Kind.Nondeterministic() {
			s.Choices = count(len(m.Moves))
		}
		return s
	})
	return x
}

// Stats implements space.Space.
func (x *Space) Stats() space.Stats { return x.stats() }

// Close implements space.Space.
func (*Space) Close() error { return nil }

// explain adds a path to the error of a state.
func (x *Space) explain(err error) error {
	if failure, inState := errors.AsType[*explicit.StateError](err); inState {
		if path := x.Path(x.Initial(), x.Singleton(x.States.At(failure.State, nil)), x.all); path != nil {
			return explore.WithPath(failure.Err, x.source.Model, path)
		}
		return failure.Err
	}
	return err
}

func (x *Space) explorer() *explore.Explorer { return explore.New(x.source.Model, explore.Options{}) }

// Holds implements space.Space.
func (x *Space) Holds(e *model.Expr, where sparse.Bits) (sparse.Bits, error) {
	set := x.None()
	if e.Op == model.OpConst {
		if e.Value.Float != 0 {
			return where, nil
		}
		return set, nil
	}
	return set, x.explain(x.Visit(x.attempt.ctx, where, func() explicit.Visitor {
		holds := x.explorer().Evaluator(e)
		return func(s uint32, state model.State) error {
			truth, err := holds(state)
			if truth != 0 {
				set.Add(s)
			}
			return err
		}
	}))
}

// Eval implements space.Space.
func (x *Space) Eval(e *model.Expr, where sparse.Bits, id func(real.Number) float64) (Function, error) {
	evaluate, ids := x.explorer().RealEvaluator(e), map[real.Key]float64{}
	var state model.State
	var failure error
	n := tabulate(where, func(s uint32) float64 {
		if failure != nil {
			return 0
		}
		state = x.States.At(s, state)
		value, err := evaluate(state)
		if err != nil {
			failure = &explicit.StateError{State: s, Err: err}
			return 0
		}
		key := value.Key()
		if ids[key] == 0 {
			ids[key] = id(value)
		}
		return ids[key]
	})
	return n, x.explain(failure)
}

// Atom implements space.Space.
func (x *Space) Atom(e *model.Expr) (sparse.Bits, error) { return x.Holds(e, x.all) }

// Label implements space.Space.
func (x *Space) Label(index int) sparse.Bits { return x.imported.Labels[index].States }

// Rewards evaluates a reward structure.
func (x *Space) Rewards(structure *model.Rewards) (explicit.Rewards, error) {
	if i := slices.Index(x.source.Model.Rewards, structure); x.imported != nil && i >= 0 {
		return x.imported.Rewards[i], nil
	}
	if structure != x.structure {
		rewards, err := x.Evaluate(x.attempt.ctx, x.source.Model, structure, x.Exact())
		if err != nil {
			return rewards, x.explain(err)
		}
		x.structure, x.evaluated = structure, rewards
	}
	return x.evaluated, nil
}

// Numbered implements space.Space.
func (x *Space) Numbered() (*explore.States, error) { return x.States, nil }

// Flatten implements space.Space.
func (x *Space) Flatten(n Function) []float64 {
	values := make([]float64, x.Len())
	for i, s := range n.states {
		values[s] = n.values[i]
	}
	return values
}

// Leaks implements space.Space.
func (x *Space) Leaks(s *space.Solver) bool { return x.completed(s) != x.system }

// Matrix implements space.Space.
func (x *Space) Matrix(s *space.Solver) (*sparse.Matrix, error) {
	return x.completed(s).graph.Matrix, nil
}

func (x *system) Accepting(_ *space.Solver, a space.Acceptance, marks []sparse.Bits) (sparse.Bits, error) {
	return space.AcceptingStates(x.graph, a, marks), nil
}

func (x *system) Regions(_ *space.Solver, within sparse.Bits, alternatives []ltl.Streett, marks []sparse.Bits) ([]sparse.Bits, error) {
	return space.RegionsOnMatrix(*x.graph.Matrix, within, alternatives, marks), nil
}
