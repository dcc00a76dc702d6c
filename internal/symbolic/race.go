package symbolic

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
)

// race searches for the reachable states in several orders of the variables, each with a manager
// of its own, and returns the one that needs least work, or nil if all have been outrun. The searches run side by
// side in laps of doubling length. All decisions rest on their work, never on which ran first.
func race(ctx context.Context, m *model.Model, options Options) *racer {
	w := newToolkit(m, options)
	p := newPlanner(m, w.shapes)
	var finish atomic.Int64 // the least work in which a search has ended
	finish.Store(math.MaxInt64)
	first := newRacer(ctx, w.newSearch(p.favourite()), 1)
	racers := []*racer{first}
	defer func() {
		for _, r := range racers {
			r.stop()
		}
	}()

	// No order saves the work of translating commands and tables, so that does not count.
	_, branches := m.Size()
	limit := int64(0)
	alone := 1 + int64(plan.HeadStart*cmp.Or(options.OrderBudget, 1))
	for {
		next := alone + plan.StepsPerBranch*int64(branches) + plan.StepsPerTableEntry*first.search.domains.size()
		if next <= limit {
			break
		}
		limit = next
		if first.advance(limit, &finish); first.done {
			return first
		} else if first.outrun() {
			return nil
		}
	}
	for _, rival := range p.rivals() {
		racers = append(racers, newRacer(ctx, newToolkit(m, options).newSearch(rival), plan.Handicap))
	}
	for open := limit - alone + plan.OpenRace; ; limit *= 2 {
		var lap kernel.Group
		for _, r := range racers {
			lap.Go(func() { r.advance(limit, &finish) })
		}
		lap.Wait()
		if winner := winnerOf(racers); winner != nil {
			return winner
		} else if !slices.ContainsFunc(racers, func(r *racer) bool { return !r.outrun() && !r.outOfMemory() }) {
			return nil
		}
		racers = thinOut(racers, limit >= open, options.DD.MaxBytes)
		options.Progress("reachable states: %d steps so far, in %d variable order(s)", limit, len(racers))
	}
}

// racer is a search that can pause.
type racer struct {
	search   *search
	handicap int64
	resume   func() (struct{}, bool)
	stop     func()
	done     bool
	err      error
}

// pausing is a context that hands control back whenever it is polled,
// which a manager does every few thousand steps.
type pausing struct {
	context.Context
	pause func()
}

func (p pausing) Err() error {
	p.pause()
	return p.Context.Err()
}

func newRacer(ctx context.Context, s *search, handicap int64) *racer {
	r := &racer{search: s, handicap: handicap}
	r.resume, r.stop = iter.Pull(func(yield func(struct{}) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		r.err = s.try(pausing{ctx, func() {
			if ctx.Err() == nil && !yield(struct{}{}) {
				cancel()
			}
		}}, s.run)
		r.done = true
	})
	return r
}

func (r *racer) work() int64 { return r.handicap * r.search.Manager.Work() }

// advance runs until the work reaches a limit, or shows that another search has won.
func (r *racer) advance(limit int64, finish *atomic.Int64) {
	for !r.done && r.work() < limit && r.work() <= finish.Load() && !r.outrun() {
		r.resume()
		runtime.Gosched()
	}
	for r.done && !r.outOfMemory() {
		if best := finish.Load(); best <= r.work() || finish.CompareAndSwap(best, r.work()) {
			return
		}
	}
}

func (r *racer) outrun() bool { return r.search.options.Outrun(r.work()) }

func (r *racer) outOfMemory() bool {
	_, is := errors.AsType[*dd.MemoryError](r.err)
	return is
}

// winnerOf returns the racer that ended with least work, or the first if all ran out of memory.
func winnerOf(racers []*racer) *racer {
	if !slices.ContainsFunc(racers, func(r *racer) bool { return !r.outOfMemory() }) {
		return racers[0]
	}
	var winner *racer
	for _, r := range racers {
		if r.done && !r.outOfMemory() && (winner == nil || r.work() < winner.work()) {
			winner = r
		}
	}
	return winner
}

// thinOut stops the racers that do not pay, or for which the next lap may leave no memory.
// Of searches that have worked equally long, the one with fewer nodes is taken to be ahead.
func thinOut(racers []*racer, closing bool, maxBytes int64) []*racer {
	racers = slices.DeleteFunc(racers, (*racer).outOfMemory)
	slices.SortStableFunc(racers[1:], func(a, b *racer) int {
		return cmp.Compare(a.search.Manager.Stats().Nodes, b.search.Manager.Stats().Nodes)
	})
	var bytes int64
	for i, r := range racers {
		bytes += r.search.Manager.Stats().Bytes
		if closing && i >= 2 || i >= 1 && maxBytes > 0 && bytes > maxBytes/4 {
			for _, dropped := range racers[i:] {
				dropped.stop()
			}
			return slices.Delete(racers, i, len(racers))
		}
	}
	return racers
}
