package cli

import (
	"errors"
	"os"

	"github.com/refract-mc/refract/internal/report"
	"github.com/refract-mc/refract/internal/run"
	"github.com/refract-mc/refract/internal/tool/regress"
)

// checkGates refuses a -test or an -assert that has nothing to judge, since it could only pass.
func (c *config) checkGates(j *run.Job) error {
	switch {
	case c.test != noTest && len(j.Questions) == 0 && os.Getenv(regress.PropertiesOptional) == "":
		return errors.New("there is no property to test; give a properties file with // RESULT: comments")
	case c.assert && len(j.Questions) == 0:
		return errors.New("-assert: there is no property to judge")
	case c.assert && j.OnlyNumbers():
		return errors.New("-assert: no property is true or false; give a bound, as in P>=0.99 [ ... ] for P=? [ ... ]")
	}
	return nil
}

// Conclude judges an answer for -test and -assert, and passes its record on.
func (o *observer) Conclude(a *run.Answer) (proceed bool) {
	c, record := o.config, a.Record
	if a.Stopped {
		o.emit(entry{a.Question, a.Point, record, true})
		return false
	}
	var outcome tally
	if c.test != noTest {
		scope := regress.Scope{Model: a.Model, File: c.Properties, Given: record.Constants, Exact: c.Options.Exact}
		record.Verdict, record.Reason = regress.Judge(a.Property.Comments, scope, a.Result, a.Err)
		o.Printf("Testing result: %s", record.Verdict.Line(record.Reason))
	}
	switch {
	case record.Verdict == report.Fail:
		outcome.Failures++
	case a.Err != nil && record.Verdict != report.Pass:
		outcome.Errors++
	case c.assert && record.Value == false:
		o.Printf("Assertion failed: %s", record.Property)
		outcome.Failures++
	}
	o.count(outcome)
	o.emit(entry{a.Question, a.Point, record, false})
	if record.Verdict == report.Fail && c.test == testUntilFailure {
		o.Printf("\nError: Testing failed.")
		return false
	}
	return true
}
