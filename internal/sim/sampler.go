package sim

import (
	"context"
	"math"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/model"
)

// sampler draws the values of paths on all cores, and hands them out in the order of the paths.
type sampler struct {
	ctx       context.Context
	seed      uint64
	newWorker func() (*worker, error)
	workers   []*worker // each is made when first needed

	drawn int64
	batch []sample
	next  int // index into batch
	stats PathStats
}

type worker struct {
	walk  *walk
	query query
}

type sample struct {
	value float64
	steps int64
	err   error
}

// The sizes of a batch. It starts small, since a sequential test may need only a few paths.
const (
	minBatch      = 16
	maxBatch      = 1 << 16
	tasksPerBatch = 64
)

func newSampler(ctx context.Context, m *model.Model, e *model.Expr, options Options) (*sampler, error) {
	s := &sampler{ctx: ctx, seed: options.Seed, workers: make([]*worker, kernel.Workers()), stats: PathStats{Shortest: math.MaxInt64}}
	s.newWorker = func() (*worker, error) {
		w, err := newWalk(ctx, m, options.Explore)
		if err != nil {
			return nil, err
		}
		q, err := queryCompiler{w, m, options.MaxSteps}.compile(e)
		return &worker{w, q}, err
	}
	var err error
	s.workers[0], err = s.newWorker()
	return s, err
}

// draw returns the value of the next path. At most wanted more will be asked for.
func (s *sampler) draw(wanted int64) (float64, error) {
	if s.next == len(s.batch) {
		if s.ctx.Err() != nil {
			return 0, context.Cause(s.ctx)
		}
		s.refill(int(min(max(s.drawn, minBatch), maxBatch, wanted)))
	}
	sample := s.batch[s.next]
	s.next++
	s.stats = PathStats{s.stats.Count + 1, s.stats.Steps + sample.steps, min(s.stats.Shortest, sample.steps), max(s.stats.Longest, sample.steps)}
	return sample.value, sample.err
}

func (s *sampler) refill(n int) {
	if n > cap(s.batch) {
		s.batch = make([]sample, n)
	}
	s.batch, s.next = s.batch[:n], 0
	tasks := min(n, tasksPerBatch)
	kernel.Tasks(tasks, func(worker, task int) {
		for i := task * n / tasks; i < (task+1)*n/tasks; i++ {
			if s.batch[i] = s.run(worker, uint64(s.drawn)+uint64(i)); s.batch[i].err != nil {
				s.workers[worker] = nil // its walk is broken; and nobody reads past an error
				return
			}
		}
	})
	s.drawn += int64(n)
}

func (s *sampler) run(index int, path uint64) (result sample) {
	if s.workers[index] == nil {
		if s.workers[index], result.err = s.newWorker(); result.err != nil {
			return result
		}
	}
	w := s.workers[index]
	if result.err = w.walk.start(s.seed, path); result.err == nil {
		result.value, result.err = w.query()
	}
	result.steps = w.walk.steps
	return result
}

// summary holds the moments of some samples.
type summary struct {
	n, sum  float64
	squares float64 // the sum of the squared deviations from the mean
}

// add is Welford's update.
func (s *summary) add(x float64) {
	before := x - s.sum/max(s.n, 1)
	s.n, s.sum = s.n+1, s.sum+x
	s.squares += before * (x - s.mean())
}

func (s summary) mean() float64     { return s.sum / s.n }
func (s summary) variance() float64 { return s.squares / (s.n - 1) }

// infinite reports whether a sample is. Its path has a positive probability, so then the expectation is too.
func (s summary) infinite() bool { return math.IsInf(s.sum, 1) }

// summarize draws n more samples, or up to an infinite one.
func (s *sampler) summarize(n int64) (total summary, err error) {
	for ; n > 0 && !total.infinite(); n-- {
		value, err := s.draw(n)
		if err != nil {
			return total, err
		}
		total.add(value)
	}
	return total, nil
}
