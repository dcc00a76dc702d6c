package check

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/model"
)

// Result is the answer to a property.
type Result struct {
	Value Value
	// Upper is set if the answer is a range over several states, from Value to Upper.
	Upper *Value
	// Explanation is a log line that says what the value is, such as
	// "Value in the initial state" (to be followed by the value) or
	// "Property satisfied in 1 of 1 initial states." (a whole sentence).
	Explanation string
	// Engine lists what computed the answer, such as "sparse"; "symbolic" if no numbers were needed.
	Engine string
}

// UnprovedError reports that a number could not be proved to the accuracy asked for.
type UnprovedError struct {
	Low, High float64 // the bounds that are proved
	Cause     error   // such as context.DeadlineExceeded
	Inner     bool    // the bounds are those of a number within the property, not of its own
}

func (e *UnprovedError) Error() string {
	subject := "it"
	if e.Inner {
		subject = "a number within it"
	}
	return fmt.Sprintf("the result could not be proved (%v); %s lies in [%v, %v]", e.Cause, subject, e.Low, e.High)
}

// attribute notes, in an error that has come from a part of the property, that its bounds are not the property's.
func (p *progress) attribute(err error, part *model.Expr) error {
	if unproved, ok := errors.AsType[*UnprovedError](err); ok && part != p.property {
		unproved.Inner = true
	}
	return err
}

func (e *UnprovedError) Unwrap() error { return e.Cause }

// result evaluates a property, and sums its values in the initial states up.
func (ev *evaluation[S, N]) result(e *model.Expr) (*Result, error) {
	summary := ev.numericResult
	if e.Type == model.Bool {
		summary = ev.booleanResult
	}
	r, err := summary(e)
	if err != nil {
		return nil, err
	}
	if e.Op == model.OpFilter && uniform(e) && e.Filter != model.FilterRange {
		r.Explanation = "Value of the filter " + e.Filter.String()
	}
	if r.Value.Type, r.Engine = e.Type, "symbolic"; len(ev.engines) > 0 {
		r.Engine = strings.Join(ev.engines, ", ")
	}
	return r, nil
}

func (ev *evaluation[S, N]) booleanResult(e *model.Expr) (*Result, error) {
	holds, err := ev.holds(e, ev.Initial())
	if err != nil {
		return nil, err
	}
	return &Result{
		Value:       truth(ev.Equal(holds, ev.Initial())),
		Explanation: fmt.Sprintf("Property satisfied in %s of %s initial states.", ev.Count(holds), ev.Stats().Initial),
	}, nil
}

func (ev *evaluation[S, N]) numericResult(e *model.Expr) (_ *Result, err error) {
	states := ev.Initial()
	if e.Op == model.OpFilter && e.Filter == model.FilterRange {
		if states, err = ev.filterStates(e); err != nil {
			return nil, err
		}
		e = e.Args[0]
	}
	n, err := ev.numbers(e, states)
	if err != nil {
		return nil, err
	}
	ids := ev.Values(n)
	r := &Result{Value: ev.table.extreme(ids, model.OpMin), Explanation: "Value in the initial state"}
	if !ev.Equal(states, ev.Initial()) || ev.Count(states).BitLen() > 1 && !uniform(e) {
		r.Upper, r.Explanation = new(ev.table.extreme(ids, model.OpMax)), "Range of values"
		if err := ev.accept(r.Upper, e.Type); err != nil {
			return nil, err
		}
	}
	return r, ev.accept(&r.Value, e.Type)
}

// uniform reports whether an expression has, by its form, the same value in all states.
func uniform(e *model.Expr) bool {
	switch {
	case e.Op == model.OpFilter:
		return !slices.Contains([]model.FilterOp{model.FilterArgMin, model.FilterArgMax, model.FilterPrint, model.FilterPrintAll, model.FilterStore}, e.Filter)
	case e.Op == model.OpVar || e.Op > model.OpIf:
		return false
	}
	return !slices.ContainsFunc(e.Args, func(arg *model.Expr) bool { return !uniform(arg) })
}

// tiny is the absolute error that suffices for any value. Below it, floating point has no relative errors to offer.
const tiny = 1e-300

// accept prepares a number of some type for being shown, or returns why it may not be.
func (c *common) accept(v *Value, t model.Type) error {
	if v.Type = t; v.Exact == nil && v.isPoint() && c.options.Exact {
		v.Exact = new(big.Rat).SetFloat64(v.Float)
	}
	if v.Exact != nil || v.isPoint() {
		return nil
	}
	allowed := c.options.Epsilon
	if !c.options.Absolute {
		allowed *= max(v.Low, -v.High)
	}
	// The margin is for rounding the error up to two digits in the log.
	if distance := max(v.High-v.Float, v.Float-v.Low); distance <= 0.9*max(allowed, tiny) && !math.IsInf(distance, 0) {
		return nil
	}
	return &UnprovedError{Low: v.Low, High: v.High, Cause: errTooWide}
}
