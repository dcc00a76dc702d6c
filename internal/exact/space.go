// Package exact computes with rational numbers.
//
// A model is explored state by state, and becomes a symbolic.System like any other (space.go). The
// terminals of its diagrams are names of rationals (names.go). Whatever only moves weights about or asks
// whether they are zero works on it unchanged: graph analysis, products with automata, extraction.
//
// Engine is the solve.Engine for an extracted matrix of names. It solves component by component
// (solve.go), with policy iteration where there are choices (policy.go, average.go). A linear system is
// eliminated once modulo a prime, and its solution lifted digit by digit (lift.go). Floating point only
// gives hints: a first policy, and which states share a value (chain.go). Every solution is checked
// against its equations in integers.
package exact

import (
	"context"
	"errors"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/internal/syntax"
)

// Space is the reachable part of a model with rational semantics. The caller closes its System.
type Space struct {
	System *symbolic.System

	names    *names
	explorer *explore.Exact
	index    *offset.Index
	states   []model.State // in the order of index
}

// Build explores a model.
func Build(ctx context.Context, m *model.Model, options symbolic.Options, limits Limits) (*Space, error) {
	s := &Space{names: newNames(), explorer: explore.NewExact(m, explore.Options{NoProbChecks: options.NoProbChecks, SumRoundOff: options.SumRoundOff})}
	b := &search{Space: s, model: m, numbers: map[string]uint32{}, moves: map[moveKey]uint32{}}
	if err := b.run(ctx, limits.Bytes, options.Progress); err != nil {
		return nil, err
	}
	return s.complete(ctx, m, b.Explicit, options)
}

// FromRows is Build for a model that is given state by state. rational says what
// the weights stand for; they are overwritten. No successor may repeat within a row.
func FromRows(ctx context.Context, m *model.Model, x symbolic.Explicit, rational func(float64) *big.Rat, options symbolic.Options) (*Space, error) {
	s := &Space{names: newNames(), explorer: explore.NewExact(m, explore.Options{})}
	for i, weight := range x.Rows.Weights {
		x.Rows.Weights[i] = s.names.of(rational(weight))
	}
	return s.complete(ctx, m, x, options)
}

// complete turns rows of names into diagrams.
func (s *Space) complete(ctx context.Context, m *model.Model, x symbolic.Explicit, options symbolic.Options) (*Space, error) {
	var err error
	if s.System, err = symbolic.FromRows(ctx, bounded(m, x.States), x, options); err != nil {
		return nil, err
	}
	if s.index, err = offset.NewIndex(s.System, s.System.Reach); err != nil {
		return nil, errors.Join(err, s.System.Close())
	}
	s.states = make([]model.State, len(x.States))
	for _, state := range x.States {
		i, _ := s.index.Number(s.System.Encode(state))
		s.states[i] = state
	}
	return s, nil
}

// bounded returns a model whose unbounded variables have the ranges that they take in some states.
func bounded(m *model.Model, states []model.State) *model.Model {
	narrowed := *m
	narrowed.Vars = slices.Clone(m.Vars)
	for i, declared := range m.Vars {
		if declared.Unbounded {
			v := *declared
			v.Unbounded, v.Low, v.High = false, states[0][i], states[0][i]
			for _, state := range states {
				v.Low, v.High = min(v.Low, state[i]), max(v.High, state[i])
			}
			narrowed.Vars[i] = &v
		}
	}
	return &narrowed
}

// Rational returns the number for which a terminal of the system's weights or rewards stands.
func (s *Space) Rational(name float64) *big.Rat { return s.names.values[name] }

// Name is the inverse of Rational.
func (s *Space) Name(r *big.Rat) float64 { return s.names.of(r) }

// tabulate returns the diagram of a function in some states, or its first error.
func (s *Space) tabulate(where dd.DD, f func(model.State) (float64, error)) (dd.DD, error) {
	var failure error
	values := s.index.Diagram(where, func(i int) (value float64) {
		if failure == nil {
			value, failure = f(s.states[i])
		}
		return value
	})
	return values, failure
}

// Holds returns those of some reachable states that satisfy a plain Boolean expression.
func (s *Space) Holds(e *model.Expr, where dd.DD) (dd.DD, error) {
	return s.tabulate(where, s.explorer.Evaluator(e))
}

// Eval evaluates a plain numeric expression in some reachable states. terminal says what stands for a value.
func (s *Space) Eval(e *model.Expr, where dd.DD, terminal func(*big.Rat) float64) (dd.DD, error) {
	return s.tabulate(where, func(state model.State) (float64, error) {
		value, err := model.EvalExact(e, state)
		if placed, ok := errors.AsType[*syntax.Error](err); ok {
			return 0, syntax.Errorf(placed.Pos, "%s, in state %s", placed.Cause, s.System.Model.Format(state))
		}
		return terminal(value), nil
	})
}

// Rewards is symbolic.System.Rewards, with names for terminals.
func (s *Space) Rewards(r *model.Rewards) (state dd.DD, perMove []dd.DD, err error) {
	sys := s.System
	named := func(reward *big.Rat, err error) (float64, error) {
		if err != nil {
			return 0, err
		}
		return s.names.of(reward), nil
	}
	state, err = s.tabulate(sys.Reach, func(state model.State) (float64, error) { return named(s.explorer.StateReward(r, state)) })
	if err != nil || len(r.Transitions) == 0 {
		return state, nil, err
	}
	for _, move := range sys.Moves {
		earned := sys.Manager.Zero()
		if !move.Loop && slices.ContainsFunc(r.Transitions, func(item model.Reward) bool { return item.Action == move.Action }) {
			earned, err = s.tabulate(move.Enabled, func(state model.State) (float64, error) {
				return named(s.explorer.TransitionReward(r, state, move.Action))
			})
			if err != nil {
				return state, nil, err
			}
		}
		perMove = append(perMove, earned)
	}
	return state, perMove, nil
}
