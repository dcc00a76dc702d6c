package check

import (
	"errors"
	"fmt"

	"github.com/refract-mc/refract/internal/solve"
)

// finestEpsilon is the least error worth asking of floating-point iteration.
const finestEpsilon = 1e-12

// Causes of an UnprovedError that a smaller error, or exact arithmetic, may remove.
var (
	errTooClose = errors.New("a value is too close to a threshold to decide")
	errTooWide  = errors.New("rounding is too large for the accuracy asked for")
)

// precision says how operators are measured, and what has come of that.
type precision struct {
	epsilon float64 // the relative error to ask of each engine
	exact   bool    // use exact arithmetic where a value is rational

	achieved float64 // the greatest relative error that an engine has returned
	shared   bool    // a pass has served several operators
	inexact  error   // why an operator has not been measured exactly
}

// finalError is a failure that refinement has not removed, and that an enclosing one would not remove either.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// refine calls try with smaller and smaller errors, and then with exact arithmetic, until it succeeds.
// The formulas within it that have truths for values refine themselves, so a tie costs only what it takes.
func (ev *evaluation[S, N]) refine(try func() error) error {
	defer func(outer precision) { ev.precision = outer }(ev.precision)
	at := func(p precision) error {
		ev.precision = p
		return try()
	}
	var best error                       // the failure with the narrowest bounds
	feasible := 0.8 * ev.options.Epsilon // the least error that the engines have met
	for epsilon := feasible; ; {
		err := at(precision{epsilon: epsilon})
		imprecise := errors.Is(err, errTooClose) || errors.Is(err, errTooWide)
		if ev.options.Exact || errors.As(err, new(finalError)) || !imprecise && !errors.Is(err, solve.ErrStalled) {
			return err
		}
		if imprecise || best == nil {
			best, feasible = err, epsilon
		}
		switch {
		case ev.shared:
			// A shared pass has the rounding error of its longest bound, which must not spoil a short one.
			ev.series = series{}
			continue
		case imprecise && epsilon > finestEpsilon && finestEpsilon < ev.achieved && ev.achieved <= epsilon:
			ev.options.Log.Printf("The bounds are too far apart; checking again with a smaller error.")
			epsilon = max(epsilon*1e-3, finestEpsilon)
			continue
		}

		ev.options.Log.Printf("Floating point does not settle this; checking in exact arithmetic.")
		if err = at(precision{epsilon: feasible, exact: true}); err == nil {
			return nil
		} else if ev.inexact != nil && ev.ctx.Err() == nil {
			err = ev.inexact
		}
		return finalError{fmt.Errorf("%w; nor does exact arithmetic help: %w", best, err)}
	}
}

// decide returns those of some states in which a comparison holds. It refines the comparison in those that are in doubt.
// If it is with a threshold, the number compared counts as its own.
func (ev *evaluation[S, N]) decide(where S, threshold bool, compare func(doubtful S) (N, error)) (S, error) {
	holds := ev.None()
	err := ev.refine(func() error {
		verdicts, err := compare(where)
		if err != nil {
			return err
		}
		holds = ev.Or(holds, ev.having(verdicts, where, func(v Value) bool { return v.isPoint() && v.Float == 1 }))
		if where = ev.having(verdicts, where, func(v Value) bool { return v.doubt != nil }); ev.IsEmpty(where) {
			return nil
		}
		doubt := ev.table.at(ev.At(verdicts, ev.First(where))).doubt
		doubt.Inner = !threshold
		return doubt
	})
	return holds, err
}
