package regress

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/numfmt"
	"github.com/refract-mc/refract/internal/report"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/syntax"
)

// tolerance is the relative error that a number without the proofMark may have, beyond the result's
// bounds. Such comments are often rounded, or were recorded by a less accurate checker.
const tolerance = 1e-5

// Scope holds the constants that a comment may mention.
type Scope struct {
	Model *model.Model // nil if it could not be resolved
	File  *syntax.PropertyFile
	Given map[string]string // by -const
	Exact bool
}

// Judge compares a result, or the failure to find one, with the comments before its property.
func Judge(comments []string, scope Scope, result *check.Result, failure error) (verdict report.Verdict, reason string) {
	for _, e := range expectations(strings.Join(comments, "\n")) {
		if !scope.matches(e) {
			continue
		}
		if e.value == "?" {
			return report.Skipped, ""
		}
		if reason := scope.compare(e, result, failure); reason != "" {
			return report.Fail, reason
		}
		return report.Pass, ""
	}
	if failure != nil {
		return report.Fail, "Unexpected error: " + failure.Error()
	}
	return report.Fail, "Did not find a RESULT specification to test against"
}

func (s Scope) matches(e expectation) bool {
	for _, pair := range e.where {
		name, want := pair[0], pair[1]
		got, given := s.Given[name]
		if !given {
			got = name
		}
		x, errX := s.evaluate(got)
		y, errY := s.evaluate(want)
		if errX != nil || errY != nil || math.Abs(x.Float-y.Float) > 1e-12*math.Abs(y.Float) {
			return false
		}
	}
	return true
}

// evaluate reads a literal, or an expression over constants.
func (s Scope) evaluate(text string) (model.Value, error) {
	if x := experiment.Rational(text); x != nil {
		nearest, _ := x.Float64()
		return model.Value{Float: nearest, Exact: x}, nil
	}
	switch strings.ToLower(text) {
	case "false":
		return model.Value{}, nil
	case "true":
		return model.Value{Float: 1}, nil
	}
	switch text {
	case "NaN":
		return model.Value{Float: math.NaN()}, nil
	case "Infinity", "+Infinity", "Inf":
		return model.Value{Float: math.Inf(1)}, nil
	case "-Infinity", "-Inf":
		return model.Value{Float: math.Inf(-1)}, nil
	}
	invalid := func(cause any) (model.Value, error) {
		return model.Value{}, fmt.Errorf("%q: %v", text, cause)
	}
	e, err := syntax.ParseExpression(&syntax.Source{Name: "RESULT", Text: text})
	if err != nil {
		return invalid(err)
	}
	if s.Model == nil {
		return invalid("the model has an error")
	}
	file := &syntax.PropertyFile{Source: s.File.Source, Constants: s.File.Constants, Properties: []*syntax.Property{{Expr: e}}}
	p, err := model.ResolveProperty(s.Model, file, 0, s.Given)
	if err != nil {
		return invalid(err)
	}
	if p.Expr.Op != model.OpConst {
		return invalid("it is not constant")
	}
	return p.Expr.Value, nil
}

// compare returns why the outcome is not the one wanted, in PRISM's words, or "".
func (s Scope) compare(e expectation, result *check.Result, failure error) string {
	want := e.value
	words, wantsError := strings.CutPrefix(want, "Error")
	switch {
	case wantsError && failure == nil:
		return "Was expecting an error"
	case wantsError:
		for word := range strings.SplitSeq(strings.TrimPrefix(words, ":"), ",") {
			if !strings.Contains(strings.ToLower(cause(failure)), strings.ToLower(word)) {
				return fmt.Sprintf("Error message should contain %q", word)
			}
		}
		return ""
	case failure != nil:
		return "Unexpected error: " + failure.Error()
	}

	var shown report.Record
	shown.SetResult(result, space.Options{Exact: s.Exact}, true)
	if e.proof[0] != "" {
		return compareProofs(e, &shown)
	}
	if ok, err := s.agrees(want, result); err != nil {
		return "Invalid RESULT specification " + err.Error()
	} else if ok {
		return ""
	}
	if x, err := s.evaluate(want); err == nil && strings.ContainsAny(want, "/*(") {
		want += " = " + numfmt.Double(x.Float)
	}
	return fmt.Sprintf("Wrong result (expected %s, got %s)", want, shown.Text)
}

// compareProofs is compare for a comment with the proofMark.
func compareProofs(e expectation, result *report.Record) string {
	want, valid := parseProof(e.proof[0], e.proof[1])
	if !valid {
		return fmt.Sprintf("Invalid RESULT specification %q: what is %s must be a number or [low,high]", e.value, proofMark)
	}
	if got, bounded := proofOf(result, numfmt.Cover); bounded {
		if _, ok := want.meet(got); ok {
			return ""
		}
	}
	return fmt.Sprintf("Wrong result (expected %s, got %s)", e.value, result.Text)
}

// cause leaves out the place of an error, lest a word be found in the name of the file.
func cause(err error) string {
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return fault.Cause
	}
	return err.Error()
}

// agrees tests a result against a value or [low,high]. For a result that is a range over states,
// those are its ends; for any other they enclose the true value.
func (s Scope) agrees(want string, result *check.Result) (bool, error) {
	want, approximate := strings.CutPrefix(want, "~")
	first, last := ends(want)
	low, errLow := s.evaluate(first)
	high, errHigh := s.evaluate(last)
	if err := cmp.Or(errLow, errHigh); err != nil {
		return false, err
	}
	exact, v := s.Exact && !approximate, result.Value
	if result.Upper != nil {
		return equal(v, low, exact) && equal(*result.Upper, high, exact), nil
	}
	if isBoolean := strings.EqualFold(want, "true") || strings.EqualFold(want, "false"); isBoolean && v.Type != model.Bool ||
		v.Type == model.Bool && experiment.Rational(want) != nil {
		return false, nil
	}
	return equal(v, low, exact) || equal(v, high, exact) || low.Float < v.Float && v.Float < high.Float, nil
}

func equal(got check.Value, want model.Value, exact bool) bool {
	switch x := want.Float; {
	case math.IsNaN(x) || math.IsNaN(got.Float):
		return math.IsNaN(x) && math.IsNaN(got.Float)
	case got.Type == model.Bool || math.IsInf(x, 0) || math.IsInf(got.Float, 0):
		return got.Float == x
	case (exact || got.Type == model.Int) && got.Exact != nil && want.Exact != nil:
		return got.Exact.Cmp(want.Exact) == 0
	case got.Low <= x && x <= got.High:
		return true
	default:
		return got.Type != model.Int && math.Abs(got.Float-x) <= tolerance*math.Abs(x)
	}
}
