package check

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/solve"
)

// finestEpsilon is the least error worth asking of floating-point iteration.
const finestEpsilon = 1e-12

// Causes of an UnprovedError that a smaller error, or exact arithmetic, may remove.
var (
	errTooClose = errors.New("a value is too close to a threshold to decide")
	errTooWide  = errors.New("rounding is too large for the accuracy asked for")
)

// Check returns the value of a property in the initial states.
func (c *Checker) Check(ctx context.Context, p *model.Property) (*Result, error) {
	return prove(ctx, c, p, (*evaluation).result)
}

// prove calls answer with smaller and smaller errors, and then in exact arithmetic, until it succeeds.
func prove[T any](ctx context.Context, c *Checker, p *model.Property, answer func(*evaluation, *model.Expr) (T, error)) (T, error) {
	var best error // the failure with the narrowest bounds
	for epsilon := 0.8 * c.options.Epsilon; ; epsilon = max(epsilon*1e-3, finestEpsilon) {
		c.sweep.shared = false
		result, achieved, err := attempt(ctx, c, p.Expr, epsilon, answer)
		if c.sweep.shared && (errors.Is(err, errTooClose) || errors.Is(err, errTooWide) || errors.Is(err, solve.ErrStalled)) {
			// A shared pass has the rounding error of its longest bound, which must not spoil a short one.
			c.sweep.expected = nil
			result, achieved, err = attempt(ctx, c, p.Expr, epsilon, answer)
		}
		imprecise := errors.Is(err, errTooClose) || errors.Is(err, errTooWide)
		if c.exact != nil || !imprecise && !errors.Is(err, solve.ErrStalled) {
			return result, err
		}
		if imprecise || best == nil {
			best = err
		}
		if imprecise && epsilon > finestEpsilon && finestEpsilon < achieved && achieved <= epsilon {
			c.options.Log.Printf("The bounds are too far apart; checking again with a smaller error.")
			continue
		}

		exact, p, err := c.exactTwin(ctx, p)
		if err != nil {
			return result, fmt.Errorf("%w; nor does exact arithmetic help: %v", best, err) //nolint:errorlint // the bounds are the result
		}
		c.options.Log.Printf("Floating point does not settle this; checking in exact arithmetic.")
		result, _, err = attempt(ctx, exact, p.Expr, epsilon, answer)
		if err != nil {
			err = fmt.Errorf("%w; nor does exact arithmetic help: %w", best, err)
		}
		return result, err
	}
}

// attempt makes one evaluation, and returns the greatest relative error of its numerical results too.
func attempt[T any](ctx context.Context, c *Checker, e *model.Expr, epsilon float64, answer func(*evaluation, *model.Expr) (T, error)) (result T, achieved float64, err error) {
	ev := &evaluation{Checker: c, ctx: ctx, property: e, epsilon: epsilon, table: newTable(c.sys.Manager, c.exact != nil)}
	abort := c.sys.Manager.Try(ctx, 0, func() {
		defer c.sys.Manager.Scope().Close()
		result, err = answer(ev, e)
	})
	if abort != nil {
		return result, 0, abort
	}
	if err == nil {
		for _, line := range ev.printed {
			c.options.Log.Printf("%s", line)
		}
	}
	return result, ev.achieved, err
}

// result evaluates a property, and sums its values in the initial states up.
func (ev *evaluation) result(e *model.Expr) (*Result, error) {
	r := &Result{Explanation: "Value in the initial state"}
	init := ev.sys.Init
	over := init
	if e.Op == model.OpFilter && e.Filter == model.FilterRange {
		var err error
		if over, err = ev.filterStates(e); err != nil {
			return nil, err
		}
		e = e.Args[0]
	}
	values, err := ev.evaluate(e, over)
	if err != nil {
		return nil, err
	}

	single := ev.sys.Count(over).BitLen() == 1 && over.Equal(init)
	switch {
	case e.Type == model.Bool:
		r.Value = truth(values.Equal(init))
		r.Explanation = fmt.Sprintf("Property satisfied in %s of %s initial states.", ev.sys.Count(values), ev.stats.Initial)
	case single || over.Equal(init) && uniform(e):
		r.Value = ev.table.extreme(values, model.OpMin)
	default:
		upper := ev.table.extreme(values, model.OpMax)
		upper.Type = e.Type
		r.Value, r.Upper, r.Explanation = ev.table.extreme(values, model.OpMin), &upper, "Range of values"
		if err := ev.accept(upper); err != nil {
			return nil, err
		}
	}
	if e.Op == model.OpFilter && uniform(e) {
		r.Explanation = "Value of the filter " + e.Filter.String()
	}
	r.Value.Type = e.Type
	r.Engine = "symbolic"
	if len(ev.engines) > 0 {
		r.Engine = strings.Join(ev.engines, ", ")
	}
	return r, ev.accept(r.Value)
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

// accept returns an error unless a value may be shown.
func (ev *evaluation) accept(v Value) error {
	if v.isPoint() {
		return nil
	}
	allowed := ev.options.Epsilon
	if !ev.options.Absolute {
		allowed *= max(v.Low, -v.High)
	}
	// The margin is for rounding the error up to two digits in the log.
	if distance := max(v.High-v.Float, v.Float-v.Low); distance <= 0.9*allowed && !math.IsInf(distance, 0) {
		return nil
	}
	return &UnprovedError{Low: v.Low, High: v.High, Cause: errTooWide}
}
