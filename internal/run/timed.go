package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/refract-mc/refract/internal/build"
	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/pta"
)

// computeTimed is compute for a PTA. Each property has an MDP of its own, and so a session.
func (s *Session) computeTimed(ctx context.Context, q query, a *Answer) (*check.Result, error) {
	if len(s.job.OnResult) > 0 {
		return nil, errors.New("the vectors and strategies of a PTA cannot be exported")
	}
	finite := *s
	finite.checker = nil
	defer finite.release()
	var err error
	if q.property, err = finite.buildTimed(ctx, q.property); err != nil {
		return nil, err
	}
	return finite.compute(ctx, q, func() {}, a)
}

// buildTimedAlone builds the MDP of a PTA for no property in particular. Only digital clocks have one;
// zones merely look for the faults of the model.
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
	digital, inexact := pta.Translate(s.model, property)
	problem, refused := pta.Pose(s.model, property)
	need := s.needForDigitalClocks(property)
	method := plan.ChooseTimedMethod(s.options.Timed, need == "" && refused == nil, inexact == nil)
	if method == plan.Zones || method == plan.EitherTimedMethod && property != nil {
		options := pta.ZoneOptions{Options: s.options.Exploring(), MaxBytes: s.options.WithDefaults().MaxMemory, Progress: s.observer.Progressf}
		if method == plan.EitherTimedMethod {
			options.Rival = digital
		}
		if translated, err := s.buildZones(ctx, problem, options); !errors.Is(err, pta.ErrDigitalIsCheaper) {
			return translated, err
		}
	}
	switch {
	case inexact == nil:
		return digital.Property, s.buildDigital(ctx, digital)
	case s.options.Timed == plan.DigitalClocks:
		return nil, inexact
	case need == "":
		return nil, refused
	}
	return nil, fmt.Errorf("%w (only digital clocks can be used with %s)", inexact, need)
}

// needForDigitalClocks names what rules out zones, if anything does.
func (s *Session) needForDigitalClocks(property *model.Property) string {
	switch {
	case property != nil && pta.AsksForRewards(property):
		return "rewards"
	case len(s.job.OnBuilt) > 0:
		return "exports"
	case s.options.Fair:
		return "fair strategies"
	case s.options.NoProbChecks:
		return "unchecked probabilities"
	}
	return ""
}

func (s *Session) buildZones(ctx context.Context, problem *pta.Problem, options pta.ZoneOptions) (*model.Property, error) {
	var zones *pta.Zones
	began := time.Now()
	err := Guard(func() (err error) {
		defer s.observer.Phase("zones")()
		zones, err = problem.Search(ctx, options)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.observer.Observe(ZonesFound{zones.Locations, zones.Reachable})
	if zones.Property == nil {
		return nil, nil
	}
	s.model = zones.Model
	return zones.Property, s.buildBy(began, func() (*check.Checker, error) {
		return build.Listed(ctx, zones.Model, zones.MDP, zones.Exactly, s.options)
	})
}

func (s *Session) buildDigital(ctx context.Context, d *pta.Digital) error {
	s.observer.Observe(ClocksDigitised{d.Unit})
	s.model, s.options.KeepDeadlocks = d.Model, true
	if err := s.build(ctx); errors.Is(err, explore.ErrDeadlock) {
		return fmt.Errorf("%w: %w", pta.ErrTimelock, err)
	} else if err != nil {
		return err
	}
	for _, requirement := range d.Requirements {
		holds, err := s.checker.Check(ctx, requirement.Property)
		if err != nil {
			return err
		}
		if holds.Value.Float == 0 {
			return requirement.Otherwise
		}
	}
	return nil
}
