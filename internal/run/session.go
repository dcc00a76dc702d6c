package run

import (
	"context"
	"sync"
	"time"

	"github.com/refract-mc/refract/internal/build"
	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/space"
)

// Session answers questions at one point of the model's constants. It serves one goroutine.
type Session struct {
	job      *Job
	observer Observer
	options  space.Options
	point    experiment.Point

	model       *model.Model   // nil if it cannot be resolved
	checker     *check.Checker // nil until built
	buildTime   time.Duration
	broken      error // why the model cannot be resolved or built
	announced   bool  // an answer has carried broken
	outOfMemory bool
}

// Open returns the session at a point of the job's Grid. It must be closed.
func (j *Job) Open(index int, o Observer) *Session {
	s := &Session{job: j, observer: o, options: j.Options, point: j.Grid.At(index)}
	s.options.Log, s.options.DD.Log = o, o
	s.model, s.broken = j.First, j.firstErr
	if index > 0 {
		s.model, s.broken = j.resolve(s.point, o)
	}
	return s
}

// Job returns the job to which the session belongs.
func (s *Session) Job() *Job { return s.job }

// run takes the job's steps, answers its questions and closes the session.
// It reports whether the job should go on to the next point.
func (s *Session) run(ctx context.Context) (proceed bool) {
	defer s.release()
	j := s.job
	if s.broken == nil {
		s.take(ctx, j.OnModel)
	}
	idle := len(j.Questions) == 0
	if len(j.OnBuilt) > 0 || idle && !j.NoBuild {
		if len(s.point) > 0 {
			s.observer.Observe(PointStarted{s.point})
		}
		if s.build(ctx) == nil {
			s.take(ctx, j.OnBuilt)
		}
	}
	if idle {
		s.fail(ctx, s.broken)
	}

	queries := s.queries(ctx)
	anticipate := sync.OnceFunc(func() {
		var properties []*model.Property
		for _, q := range queries {
			if q.err == nil {
				properties = append(properties, q.property)
			}
		}
		s.checker.Anticipate(properties)
	})
	for _, q := range queries {
		if ctx.Err() != nil || !s.conclude(ctx, q, anticipate) {
			return false
		}
	}
	return ctx.Err() == nil
}

func (s *Session) take(ctx context.Context, steps []Step) {
	for _, step := range steps {
		if ctx.Err() == nil {
			s.fail(ctx, Guard(func() error { return step(ctx, s) }))
		}
	}
}

// fail reports an error, if there is one. Whoever stopped the run needs no word of that.
func (s *Session) fail(ctx context.Context, err error) {
	if err != nil && !Stopped(ctx, err) {
		s.outOfMemory = s.outOfMemory || OutOfMemory(err)
		s.observer.Observe(Failed{err})
	}
}

// Prepare does the work that all properties share, and returns the size of the model.
// A timed automaton has none, since its MDP depends on the property.
func (s *Session) Prepare(ctx context.Context) (space.Stats, error) {
	if s.broken != nil || s.model.Kind == model.PTA {
		return space.Stats{}, s.broken
	}
	if err := s.build(ctx); err != nil {
		return space.Stats{}, err
	}
	return s.checker.Stats(), nil
}

// build builds the model, unless that has been tried.
func (s *Session) build(ctx context.Context) error {
	if s.checker != nil || s.broken != nil {
		return s.broken
	}
	if s.model.Kind == model.PTA {
		s.broken = s.buildTimedAlone(ctx)
		return s.broken
	}
	return s.buildBy(time.Now(), func() (*check.Checker, error) {
		if imported := s.job.Imported; imported != nil {
			return build.Import(ctx, s.model, imported, s.options)
		}
		return build.Model(ctx, s.model, s.options)
	})
}

// buildBy gives the session the checker that a function builds, and reports on that.
func (s *Session) buildBy(began time.Time, builder func() (*check.Checker, error)) error {
	defer s.observer.Phase("build")()
	s.observer.Observe(BuildStarted{})
	s.broken = Guard(func() (err error) {
		s.checker, err = builder()
		return err
	})
	if s.broken != nil {
		return s.broken
	}
	s.buildTime = time.Since(began)
	s.observer.Observe(Built{s.model.Kind, s.checker.Stats(), s.buildTime})
	return nil
}

// Close releases the model.
func (s *Session) Close() error {
	if s.checker == nil {
		return nil
	}
	return Guard(s.checker.Close)
}

// release is Close for a session that no client holds.
func (s *Session) release() {
	if err := s.Close(); err != nil {
		s.observer.Observe(ReleaseFailed{err})
	}
}
