package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/regress"
	"github.com/refract-mc/refract/internal/report"
)

// answer checks one query, logs the outcome and emits its record.
// It reports whether the run should go on.
func (s *session) answer(ctx context.Context, q query, anticipate func()) (proceed bool) {
	c, index := s.job.config, s.job.questions[q.question].index
	property, point := s.job.properties.Properties[index], slices.Concat(s.point, q.point)
	record := report.Record{
		Version: report.Version, Model: s.job.model.Source.Name,
		Index: index + 1, Name: property.Name, Property: property.String(), Constants: point.Map(),
	}
	s.log.Printf("\n%s\n\nModel checking: %s", separator, record.Property)
	if len(s.point) > 0 {
		s.log.Printf("Model constants: %s", s.point)
	}
	if len(q.point) > 0 {
		s.log.Printf("Property constants: %s", q.point)
	}

	result, err := s.compute(ctx, q, anticipate, &record)
	if err == nil {
		s.logResult(result, &record)
		for _, hook := range c.onResult {
			s.fail(ctx, guard(func() error { return hook(ctx, s, q.property, result) }))
		}
	} else if s.logError(ctx, err, &record); stopped(ctx, err) {
		s.emit(entry{q.question, point, record, true})
		return false
	}

	var outcome tally
	if c.test != noTest {
		scope := regress.Scope{Model: s.model, File: s.job.properties, Given: record.Constants, Exact: s.options.Exact}
		record.Verdict, record.Reason = regress.Judge(property.Comments, scope, result, err)
		s.log.Printf("Testing result: %s", record.Verdict.Line(record.Reason))
	}
	switch {
	case record.Verdict == report.Fail:
		outcome.Failures++
	case err != nil && record.Verdict != report.Pass:
		outcome.Errors++
	case c.assert && record.Value == false:
		s.log.Printf("Assertion failed: %s", record.Property)
		outcome.Failures++
	}
	s.log.count(outcome)
	s.emit(entry{q.question, point, record, false})
	if record.Verdict == report.Fail && c.test == testUntilFailure {
		s.log.Printf("\nError: Testing failed.")
		return false
	}
	return true
}

// compute finds the result of a query, and notes in the record what that took.
func (s *session) compute(ctx context.Context, q query, anticipate func(), record *report.Record) (result *check.Result, err error) {
	if q.err != nil {
		return nil, q.err
	}
	estimate := s.job.config.estimate
	if estimate == nil && s.model.Kind == model.PTA {
		return s.computeTimed(ctx, q, record)
	}
	if estimate == nil {
		if err := s.build(ctx); err != nil {
			return nil, err
		}
		record.SetSize(s.checker.Stats())
		record.BuildSeconds = s.buildTime.Seconds()
	}
	defer s.log.Phase("check")()
	began := time.Now()
	err = guard(func() (err error) {
		if estimate != nil {
			result, err = estimate(ctx, s, q.property)
		} else {
			anticipate()
			result, err = s.checker.Check(ctx, q.property)
		}
		return err
	})
	record.CheckSeconds = time.Since(began).Seconds()
	return result, err
}

func (s *session) logResult(result *check.Result, record *report.Record) {
	note := record.SetResult(result, s.options, s.job.config.estimate == nil)
	if text := result.Explanation; strings.HasSuffix(text, ".") {
		s.log.Printf("\n%s", text)
	} else if text != "" {
		s.log.Printf("\n%s: %s", text, record.Text)
	}
	s.log.Printf("\nTime for model checking: %.3f seconds.", record.CheckSeconds)
	s.log.Printf("\nResult: %s", strings.TrimSpace(record.Text+" "+note))
}

// logError leaves the counting to its caller, since a test may expect the error.
func (s *session) logError(ctx context.Context, err error, record *report.Record) {
	record.SetError(err)
	s.starved = s.starved || isOutOfMemory(err)
	_, bounded := errors.AsType[*check.UnprovedError](err)
	switch broken := errors.Is(err, s.broken); {
	case stopped(ctx, err) && !bounded:
	case broken && s.announced:
		s.log.Printf("\nError: the model has an error, as shown above")
	default:
		fmt.Fprint(s.log, "\n", describe(err))
		s.announced = s.announced || broken
	}
}
