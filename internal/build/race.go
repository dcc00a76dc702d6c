package build

import (
	"context"
	"errors"
	"math"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/space/explicitspace"
	"github.com/refract-mc/refract/internal/symbolic"
)

// never is the work of a builder that has not finished.
const never = math.MaxInt64

// race runs both builders, and returns the result or the error of the one that finishes with less work.
// Each stops once it has done more than the other took, so the winner does not depend on which ran faster.
// Each has half of the memory. If that suffices for neither, the explicit builder gets all of it.
func race(ctx context.Context, source *explicitspace.Source) (*symbolic.System, *explicitspace.Space, error) {
	var symbolicWork, explicitWork atomic.Int64
	symbolicWork.Store(never)
	explicitWork.Store(never)
	translation := plan.TranslationWork(source.Model.Size())
	cost := func(steps int64) int64 { return translation + plan.DiagramWork(steps) }

	var sys *symbolic.System
	var symbolicErr error
	var rival kernel.Group
	var running atomic.Bool
	var hopeless atomic.Bool // a model of the size found is sure to cost the explicit builder more
	start := sync.OnceFunc(func() {
		options := diagramOptions(source.Options)
		options.Outrun = func(steps int64) bool { return cost(steps) >= explicitWork.Load() }
		running.Store(true)
		rival.Go(func() {
			defer running.Store(false)
			var steps int64
			sys, steps, symbolicErr = symbolic.BuildCounting(ctx, source.Model, options)
			if !errors.Is(symbolicErr, symbolic.ErrOutrun) && !errors.As(symbolicErr, new(*dd.MemoryError)) {
				symbolicWork.Store(cost(steps))
			}
			if sys != nil {
				states, _, transitions, _, _ := sys.Counts()
				size := plan.Size{States: space.Approximate(states), Entries: space.Approximate(transitions)}
				hopeless.Store(size.LeastWork(len(sys.Model.Vars)) > float64(cost(steps)))
			}
		})
	})

	listed, work, explicitErr := source.Whole(ctx, source.Options.MaxMemory/2, func(work int64, _ int) error {
		if work > symbolicWork.Load() || hopeless.Load() {
			return symbolic.ErrOutrun
		} else if work > translation {
			start()
		}
		return nil
	}, func() bool { return running.Load() && kernel.Workers() <= 2 })
	if errors.Is(explicitErr, explore.ErrTooLarge) {
		start()
	} else if !errors.Is(explicitErr, symbolic.ErrOutrun) {
		explicitWork.Store(work)
	}
	rival.Wait()

	if explicitWork.Load() == never && symbolicWork.Load() == never {
		debug.FreeOSMemory()
		if listed, _, explicitErr = source.Whole(ctx, source.Options.MaxMemory, nil, nil); !errors.Is(explicitErr, explore.ErrTooLarge) {
			return nil, listed, explicitErr
		}
	}
	if explicitWork.Load() == never || symbolicWork.Load() < explicitWork.Load() {
		return sys, nil, symbolicErr
	} else if sys != nil {
		explicitErr = errors.Join(explicitErr, sys.Close())
	}
	return nil, listed, explicitErr
}
