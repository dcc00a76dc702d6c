package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/pta"
	"github.com/refract-mc/refract/internal/syntax"
)

// computeTimed is compute for a PTA. Each property has an MDP of its own, and so a session.
func (s *Session) computeTimed(ctx context.Context, q query, a *Answer) (*check.Result, error) {
	if len(s.job.OnResult) > 0 {
		return nil, errors.New("the vectors and strategies of a PTA cannot be exported")
	}
	digital := *s
	digital.checker = nil
	defer digital.release()
	var err error
	if q.property, err = digital.buildTimed(ctx, q.property); err != nil {
		return nil, err
	}
	return digital.compute(ctx, q, func() {}, a)
}

// buildTimedAlone builds the MDP of a PTA for no property in particular.
func (s *Session) buildTimedAlone(ctx context.Context) error {
	if len(s.job.Questions) > 0 {
		return errors.New("a PTA has an MDP for each property; export it in a run without properties")
	}
	_, err := s.buildTimed(ctx, nil)
	return err
}

// buildTimed replaces the session's PTA by the MDP for a property, which may be nil, and builds that.
// It returns the property as it reads for the MDP.
func (s *Session) buildTimed(ctx context.Context, property *model.Property) (*model.Property, error) {
	d, err := pta.Translate(s.model, property)
	if err != nil {
		return nil, err
	}
	s.observer.Observe(ClocksDigitised{d.Unit})
	s.model, s.options.KeepDeadlocks = d.Model, true
	if err := s.build(ctx); errors.Is(err, explore.ErrDeadlock) {
		return nil, fmt.Errorf("the PTA has a timelock, where no command is enabled and time cannot pass: %w", err)
	} else if err != nil {
		return nil, err
	}
	for _, invariant := range d.Invariants {
		holds, err := s.checker.Check(ctx, invariant)
		if err != nil {
			return nil, err
		}
		if holds.Value.Float == 0 {
			return nil, syntax.Errorf(invariant.Expr.Pos, "the PTA can reach a state in which this invariant is false")
		}
	}
	return d.Property, nil
}
