// Package report turns the result of a check into what users see: its spelling in the log and in
// tables, and the record that -json prints.
//
// The record is a public format, described in docs/ci.md. Fields may be added to it; any other
// change needs a new Version.
package report

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/numfmt"
	"github.com/refract-mc/refract/internal/space"
)

// Version is that of the Record format.
const Version = 1

// Record is the outcome of checking one property at one setting of the constants.
type Record struct {
	Version   int               `json:"version"`
	Model     string            `json:"model"`
	Index     int               `json:"index"` // of the property in its file, from 1
	Name      string            `json:"name,omitempty"`
	Property  string            `json:"property"`
	Constants map[string]string `json:"constants"`

	Type   string   `json:"type"`            // bool, int, double, range or error
	Value  any      `json:"value,omitempty"` // a bool, a number, or the two ends of a range
	Text   string   `json:"text,omitempty"`  // the value as the log spells it
	Low    any      `json:"low,omitempty"`
	High   any      `json:"high,omitempty"`
	Ends   [][2]any `json:"ends,omitempty"` // of a range: the bounds on its least value, and those on its greatest
	Proved bool     `json:"proved"`
	Exact  bool     `json:"exact,omitempty"` // Text is the value itself, in rational arithmetic
	Error  string   `json:"error,omitempty"`

	Verdict Verdict `json:"verdict,omitempty"`
	Reason  string  `json:"reason,omitempty"`

	States       *big.Int `json:"states,omitempty"`
	Initial      *big.Int `json:"initial,omitempty"`
	Transitions  *big.Int `json:"transitions,omitempty"`
	Choices      *big.Int `json:"choices,omitempty"`
	Engine       string   `json:"engine,omitempty"`
	BuildSeconds float64  `json:"build_seconds"`
	CheckSeconds float64  `json:"check_seconds"`
}

// Verdict says how a result compares with its RESULT comment.
type Verdict string

// The verdicts.
const (
	Pass    Verdict = "pass"
	Fail    Verdict = "fail"
	Skipped Verdict = "skipped"
)

// Line spells a verdict for the log.
func (v Verdict) Line(reason string) string {
	switch v {
	case Pass:
		return "PASS"
	case Fail:
		return "FAIL: " + reason
	}
	return "NOT TESTED"
}

// SetSize records the size of the model.
func (r *Record) SetSize(s space.Stats) {
	r.States, r.Initial, r.Transitions, r.Choices = s.States, s.Initial, s.Transitions, s.Choices
}

// SetResult records a result, and returns the note on its accuracy that follows it in the log.
func (r *Record) SetResult(result *check.Result, options space.Options, proved bool) (note string) {
	shown := spell(result.Value, options, proved)
	r.Type, r.Value, r.Text, r.Engine, r.Proved = shown.kind, shown.value, shown.text, result.Engine, proved
	r.Exact = options.Exact && result.Value.Exact != nil
	if shown.kind != "bool" {
		r.Low, r.High = bounds(result.Value)
	}
	if result.Upper == nil {
		return shown.note
	}
	upper := spell(*result.Upper, options, proved)
	low, high := bounds(*result.Upper)
	r.Ends = [][2]any{{r.Low, r.High}, {low, high}}
	r.Type, r.Value, r.High = "range", []any{shown.value, upper.value}, high
	r.Text = "[" + shown.text + "," + upper.text + "]"
	if slack := max(shown.slack, upper.slack); slack > 0 {
		return "(each end +/- " + numfmt.Double(slack) + " proved)"
	}
	return ""
}

// SetError records a failure, with the bounds that were reached before it.
func (r *Record) SetError(err error) {
	r.Type, r.Error = "error", err.Error()
	if unproved, ok := errors.AsType[*check.UnprovedError](err); ok && !unproved.Inner {
		r.Low, r.High = number(unproved.Low), number(unproved.High)
	}
}

// Cell spells the outcome for a table.
func (r *Record) Cell() string {
	if r.Type == "error" {
		return "Error: " + r.Error
	}
	return strings.TrimSuffix(r.Text, ".0")
}

// bounds encloses a value. An exact one comes with the nearest double, which may lie on either side.
func bounds(v check.Value) (low, high any) {
	if v.Exact != nil {
		v.Low, v.High = numfmt.Enclose(v.Exact)
	}
	return number(v.Low), number(v.High)
}

// number stands for x in JSON, which has only strings for the numbers that are not finite.
func number(x float64) any {
	if !finite(x) {
		return numfmt.Double(x)
	}
	return x
}

// Float reads a bound of a Record, also one that has been through JSON. It is NaN if there is none.
func Float(bound any) float64 {
	x, err := strconv.ParseFloat(fmt.Sprint(bound), 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

func finite(x float64) bool { return !math.IsInf(x, 0) && !math.IsNaN(x) }
