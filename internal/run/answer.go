package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/report"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/syntax"
)

// Answer is the outcome of checking one property at one point of all the constants.
type Answer struct {
	Question int // into the job's Questions
	Point    experiment.Point
	Model    *model.Model // nil if it cannot be resolved
	Property *syntax.Property

	Result *check.Result // nil if there is an error
	Size   space.Stats   // of the model that was checked, if one was built
	Record report.Record
	Note   string // on the accuracy of Record.Text

	Err      error
	Stopped  bool // the context ended before there was a result
	Repeated bool // Err is a fault of the model that an earlier answer has carried
}

// query is a property at one point of its own constants.
type query struct {
	question int
	file     *syntax.PropertyFile
	index    int
	point    experiment.Point
	property *model.Property
	err      error // why there is no property
}

// queries resolves every question at every point of its constants.
func (s *Session) queries(ctx context.Context) []query {
	defer s.observer.Phase("resolve properties")()
	var queries []query
	for i, question := range s.job.Questions {
		for n := 0; n < question.Grid.Len() && ctx.Err() == nil; n++ {
			q := s.query(s.job.Properties, question.Index, question.Grid.At(n))
			q.question = i
			queries = append(queries, q)
		}
	}
	return queries
}

func (s *Session) query(file *syntax.PropertyFile, index int, point experiment.Point) query {
	q := query{file: file, index: index, point: point, err: s.broken}
	if q.err == nil {
		q.err = Guard(func() (err error) {
			q.property, err = model.ResolveProperty(s.model, file, index, point.Map())
			return err
		})
	}
	return q
}

// Ask checks a property that need not be the job's, with one value for each of some constants of its file.
func (s *Session) Ask(ctx context.Context, file *syntax.PropertyFile, index int, constants []experiment.Axis, origin string) *Answer {
	own := Spec{Model: new(syntax.ModelFile), Properties: file, Constants: constants, ConstantsOrigin: origin}
	q := s.query(file, index, own.axes(model.UndefinedInProperty(file, index)).At(0))
	q.err = cmp.Or(own.refuseRedefinitions(file.Constants), errors.Join(own.UnknownConstants()...), q.err)
	return s.answer(ctx, q, func() {})
}

// conclude answers a query of the job, and takes the steps that follow a result.
// It reports whether the job should go on.
func (s *Session) conclude(ctx context.Context, q query, anticipate func()) (proceed bool) {
	a := s.answer(ctx, q, anticipate)
	if a.Err == nil {
		steps := s.job.OnResult
		if s.job.Verbose {
			steps = append([]ResultStep{printVector}, steps...)
		}
		for _, step := range steps {
			s.fail(ctx, Guard(func() error { return step(ctx, s, q.property) }))
		}
	}
	return s.observer.Conclude(a) && !a.Stopped
}

// answer checks one query. It calls anticipate once the model is built.
func (s *Session) answer(ctx context.Context, q query, anticipate func()) *Answer {
	a := &Answer{Question: q.question, Point: slices.Concat(s.point, q.point), Model: s.model, Property: q.file.Properties[q.index]}
	a.Record = report.Record{
		Version: report.Version, Model: s.job.Model.Source.Name,
		Index: q.index + 1, Name: a.Property.Name, Property: a.Property.String(), Constants: a.Point.Map(),
	}
	s.observer.Observe(CheckStarted{a.Record.Property, s.point, q.point})
	a.Result, a.Err = s.compute(ctx, q, anticipate, a)
	if a.Err == nil {
		a.Note = a.Record.SetResult(a.Result, s.options, s.job.Simulation == nil)
	} else {
		a.Record.SetError(a.Err)
		broken := errors.Is(a.Err, s.broken)
		a.Stopped, a.Repeated = Stopped(ctx, a.Err), broken && s.announced
		s.announced = s.announced || broken
		s.outOfMemory = s.outOfMemory || OutOfMemory(a.Err)
	}
	s.observer.Observe(Checked{a})
	return a
}

// compute finds the result of a query, and notes in the answer what that took.
func (s *Session) compute(ctx context.Context, q query, anticipate func(), a *Answer) (result *check.Result, err error) {
	if q.err != nil {
		return nil, q.err
	}
	simulated := s.job.Simulation != nil
	if !simulated && s.model.Kind == model.PTA {
		return s.computeTimed(ctx, q, a)
	}
	if !simulated {
		if err := s.build(ctx); err != nil {
			return nil, err
		}
		a.Size = s.checker.Stats()
		a.Record.SetSize(a.Size)
		a.Record.BuildSeconds = s.buildTime.Seconds()
	}
	defer s.observer.Phase("check")()
	began := time.Now()
	err = Guard(func() (err error) {
		if simulated {
			result, err = s.estimate(ctx, q.property)
		} else {
			anticipate()
			result, err = s.checker.Check(ctx, q.property)
		}
		return err
	})
	a.Record.CheckSeconds = time.Since(began).Seconds()
	return result, err
}
