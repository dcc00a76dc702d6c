package explicitspace

import (
	"context"
	"errors"
	"fmt"

	"github.com/refract-mc/refract/internal/exact"
	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/space"
)

// Source is where a model comes from: its commands, or explicit files. It makes the model's explicit spaces.
type Source struct {
	Model   *model.Model // of an import, its declarations
	Options *space.Options

	// Imported is nil unless the model was read from files. Reread reads them again, with fractions for numbers.
	Imported *explicit.Import
	Reread   func(context.Context) (*explicit.Import, error)
	reread   *explicit.Import
}

// Whole lists all reachable states, and returns the work of that too. The arguments are as in explore.Search.
func (s *Source) Whole(ctx context.Context, maxBytes int64, watch func(work int64, states int) error, alone func() bool) (*Space, int64, error) {
	var x *Space
	var work int64
	if s.Imported != nil {
		x = newSpace(s, s.Imported.Model, s.Imported)
	} else {
		e := explicit.Exploration{Options: s.Options.Exploring(), Exact: s.Options.Exact, MaxBytes: maxBytes, Watch: watch, Alone: alone}
		m, spent, err := explicit.Explore(ctx, s.Model, e)
		if work = spent; err != nil {
			return nil, work, err
		}
		x = newSpace(s, m, nil)
	}
	if stuck := x.Deadlocks(); s.Options.KeepDeadlocks && !x.IsEmpty(stuck) {
		path := x.Path(x.Initial(), stuck, x.all)
		if path == nil {
			path = []explore.Arrival{{State: x.First(stuck)}}
		}
		return nil, work, explore.WithPath(explore.DeadlockError(s.Model, stuck.Count(), path[len(path)-1].State), s.Model, path)
	}
	return x, work, nil
}

// Exactly returns at least a part of the model in exact arithmetic, which has not been asked for and so is limited in its cost.
func (s *Source) Exactly(ctx context.Context, part explicit.Part) (x *Space, err error) {
	defer s.Options.Log.Phase("exact exploration")()
	if s.Imported != nil {
		imported, err := s.exactImport(ctx)
		if err != nil {
			return nil, err
		}
		x = newSpace(s, imported.Model, imported)
	} else {
		bytes := min(plan.UnaskedExactBytes, s.Options.MaxMemory/2)
		m, _, err := explicit.Explore(ctx, s.Model, explicit.Exploration{Options: s.Options.Exploring(), Exact: true, Part: part, MaxBytes: bytes})
		if errors.Is(err, explore.ErrTooLarge) {
			return nil, fmt.Errorf("%w: %w", exact.ErrTooCostly, err)
		} else if err != nil {
			return nil, err
		}
		x = newSpace(s, m, nil)
	}
	x.work = plan.UnaskedExactWork
	return x, nil
}

func (s *Source) exactImport(ctx context.Context) (_ *explicit.Import, err error) {
	if s.Imported.Exact() {
		return s.Imported, nil
	}
	if s.reread == nil {
		s.reread, err = s.Reread(ctx)
	}
	return s.reread, err
}

// InOrder returns the space with its states in the order of exports: PRISM's or, for an import, its own.
func (x *Space) InOrder() *Space {
	if x.imported != nil {
		return x
	}
	return newSpace(x.source, x.Renumbered(x.States.Order()), nil)
}
