package cli

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/report"
)

// session answers all the questions of a job at one point of the model's constants.
type session struct {
	job     *job
	log     *logger
	options check.Options
	point   experiment.Point
	emit    func(entry)

	model     *model.Model   // nil if it cannot be resolved
	checker   *check.Checker // nil until built
	buildTime time.Duration
	broken    error // why the model cannot be resolved or built
	announced bool  // broken is in the log
	starved   bool  // memory ran out
}

// entry is a record with its place in the job.
type entry struct {
	Question int // into job.questions
	Point    experiment.Point
	Record   report.Record
	Stopped  bool // the run ended before there was a result
}

// query is a question at one point of its own constants.
type query struct {
	question int
	point    experiment.Point
	property *model.Property
	err      error // why there is no property
}

func (j *job) newSession(index int, log *logger, emit func(entry)) *session {
	s := &session{job: j, log: log, options: j.config.options, point: j.grid.At(index), emit: emit}
	s.options.Log, s.options.DD.Log = log, log
	if s.model, s.broken = j.first, j.firstErr; index > 0 {
		s.model, s.broken = j.resolve(s.point, log)
	}
	return s
}

// run reports whether the run should go on to the next point.
func (s *session) run(ctx context.Context) (proceed bool) {
	defer s.close()
	c := s.job.config
	if s.broken == nil {
		s.runHooks(ctx, c.onModel)
	}
	if idle := len(s.job.questions) == 0; len(c.onBuilt) > 0 || idle && !c.noBuild {
		if len(s.point) > 0 {
			s.log.Printf("\n%s\n\nModel constants: %s", separator, s.point)
		}
		if s.build(ctx) == nil {
			s.runHooks(ctx, c.onBuilt)
		}
	}
	if len(s.job.questions) == 0 && s.broken != nil {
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
		if ctx.Err() != nil || !s.answer(ctx, q, anticipate) {
			return false
		}
	}
	return ctx.Err() == nil
}

var separator = strings.Repeat("-", 69)

func (s *session) runHooks(ctx context.Context, hooks []func(context.Context, *session) error) {
	for _, hook := range hooks {
		if ctx.Err() == nil {
			s.fail(ctx, guard(func() error { return hook(ctx, s) }))
		}
	}
}

// fail logs an error, if there is one. That the run was stopped is said once, at its end.
func (s *session) fail(ctx context.Context, err error) {
	if err != nil && !stopped(ctx, err) {
		s.starved = s.starved || isOutOfMemory(err)
		s.log.fail(err)
	}
}

// stopped reports whether err only says that ctx is done.
func stopped(ctx context.Context, err error) bool {
	return ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx)))
}

// queries resolves every property at every point of its constants.
func (s *session) queries(ctx context.Context) []query {
	defer s.log.Phase("resolve properties")()
	var queries []query
	for i, question := range s.job.questions {
		for n := 0; n < question.grid.Len() && ctx.Err() == nil; n++ {
			q := query{question: i, point: question.grid.At(n), err: s.broken}
			if q.err == nil {
				q.err = guard(func() (err error) {
					q.property, err = model.ResolveProperty(s.model, s.job.properties, question.index, q.point.Map())
					return err
				})
			}
			queries = append(queries, q)
		}
	}
	return queries
}

// build builds the model, unless that has been tried.
func (s *session) build(ctx context.Context) error {
	if s.checker != nil || s.broken != nil {
		return s.broken
	}
	if s.model.Kind == model.PTA {
		s.broken = s.buildTimedAlone(ctx)
		return s.broken
	}
	defer s.log.Phase("build")()
	s.log.Printf("\nBuilding model...")
	began := time.Now()
	s.broken = guard(func() (err error) {
		if build := s.job.config.build; build != nil {
			s.checker, err = build(ctx, s, s.options)
		} else {
			s.checker, err = check.Build(ctx, s.model, s.options)
		}
		return err
	})
	if s.broken != nil {
		return s.broken
	}
	s.buildTime = time.Since(began)
	stats := s.checker.Stats()
	s.log.Printf("\nTime for model construction: %.3f seconds.", s.buildTime.Seconds())
	s.log.Printf("\nType:        %s", s.model.Kind)
	s.log.Printf("States:      %s (%s initial)", stats.States, stats.Initial)
	s.log.Printf("Transitions: %s", stats.Transitions)
	if stats.Choices != nil {
		s.log.Printf("Choices:     %s", stats.Choices)
	}
	return nil
}

func (s *session) close() {
	if s.checker != nil {
		if err := judgeLeaks(guard(s.checker.Close), s.options.DD, s.log.Warnf); err != nil {
			s.log.fail(err)
		}
	}
}
