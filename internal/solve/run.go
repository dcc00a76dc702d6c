// Package solve holds the numerical methods and the proofs of their results.
//
// The rule is "guess fast, then prove". Any method may produce a vector. It counts only once
// one more pass over the matrix, with every rounding error pushed outward, has shown that a
// vector slightly above it is an upper bound and one slightly below it a lower bound.
//
// The methods see a matrix only as an Operator or a Stepper, which work on whole vectors.
// An Engine provides those for the equation systems that package quantity poses.
package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
)

// Ulp is the largest relative error of one floating-point operation.
const Ulp = 0x1p-53

// ValueError bounds the relative error with which a reward or a time bound is computed from its text.
const ValueError = 16 * Ulp

// Tiny bounds the absolute error that underflow causes in a result.
const Tiny = 1e-310

// leastNormal is the least double whose rounding is relative. Below it, the doubles lie quantum apart.
const (
	leastNormal = 0x1p-1022
	quantum     = math.SmallestNonzeroFloat64
)

// Subnormal reports whether a positive quantity has lost digits in being computed as x.
func Subnormal(x float64) bool { return x < leastNormal }

// Rare is the size below which a product may lose digits to underflow.
const Rare = 1e-300

// Underflow bounds the absolute error that a solution gets from the product of a weight and a known value.
// The product's error counts once for each visit to its row, and that weight leads out at most once.
func Underflow(weight, value float64) float64 {
	if value == 0 || weight*value >= Rare {
		return 0
	}
	return 4 * quantum / weight
}

// Rounding bounds the relative error of a sum of products of weights with non-negative values,
// divided by the sum of the weights. Each weight has a relative error of its own.
func Rounding(terms int, weightError float64) float64 { return float64(2*terms+6)*Ulp + 2*weightError }

// Accuracy says that each true value lies within Rel*x + Abs of the computed value x.
type Accuracy struct{ Rel, Abs float64 }

// Unproved is the accuracy of a value about which nothing is known.
var Unproved = Accuracy{Rel: math.Inf(1)}

// Then returns the accuracy of a monotone, homogeneous computation
// that has accuracy b itself and takes inputs of accuracy a.
func (a Accuracy) Then(b Accuracy) Accuracy {
	if !finite(a.Rel) || !finite(b.Rel) {
		return Unproved
	}
	return Accuracy{Rel: a.Rel + b.Rel + a.Rel*b.Rel, Abs: a.Abs + b.Abs*(1+a.Rel)}
}

// Or returns the accuracy of a value that has either of two.
func (a Accuracy) Or(b Accuracy) Accuracy { return Accuracy{max(a.Rel, b.Rel), max(a.Abs, b.Abs)} }

// Method names a way to guess. The proof is the same for all.
type Method uint8

// The methods. An engine that cannot update in place uses Jacobi sweeps for the Seidel methods.
const (
	Auto Method = iota
	Jacobi
	Seidel
	BackwardSeidel
	PolicyIteration
)

// ErrStalled reports that a method makes no useful progress. Another engine, or exact
// arithmetic, may still succeed.
var ErrStalled = errors.New("the iteration does not converge")

// errRounding is the ErrStalled of a time bound that takes too many steps.
var errRounding = fmt.Errorf("%w: so many steps round by more than the error allowed", ErrStalled)

// ErrRange is the ErrStalled of a computation that needs numbers beyond the range of a double.
var ErrRange = fmt.Errorf("%w: its numbers are too large or too small for floating point", ErrStalled)

// LimitError reports that a system needed more sweeps than the user allowed.
type LimitError struct{ Sweeps int }

func (e *LimitError) Error() string {
	return fmt.Sprintf("no convergence within %d iterations", e.Sweeps)
}

// Run holds the settings of one computation. It serves one goroutine.
type Run struct {
	Context   context.Context
	Epsilon   float64 // the relative error to prove
	MaxSweeps int     // for one system; unlimited if zero
	Method    Method
	Omega     float64 // relaxation, if not 0 or 1
	// Patience is the number of sweeps after which a guess gives up with ErrStalled, so that
	// another method or engine can take over; unlimited if zero.
	Patience int
	// OnlyFront makes an evolution give up with ErrStalled rather than take every step in every state.
	OnlyFront bool
	// Watch, if not nil, sees the run after each sweep over equations, and now and then in an evolution.
	// Its error ends the run.
	Watch    func(*Run) error
	Progress func(format string, args ...any) // may be nil

	Entries int // of the equations being swept, if the engine says
	Sweeps  int // passes over a matrix so far
}

// Within returns a copy of r that proves another error, with its own count of sweeps.
func (r *Run) Within(epsilon float64) *Run {
	sub := *r
	sub.Epsilon, sub.Sweeps = epsilon, 0
	return &sub
}

// tick counts a sweep, and reports whether the run must stop.
func (r *Run) tick() error {
	r.Sweeps++
	if r.MaxSweeps > 0 && r.Sweeps > r.MaxSweeps {
		return &LimitError{r.MaxSweeps}
	}
	return r.interrupted()
}

// Charge shows Watch other work, as one sweep over so many entries.
func (r *Run) Charge(entries int) error {
	r.Entries = entries
	return r.interrupted()
}

func (r *Run) interrupted() error {
	if err := context.Cause(r.Context); err != nil || r.Watch == nil {
		return err
	}
	return r.Watch(r)
}

// deadline returns the count of sweeps at which a guess that starts now gives up.
func (r *Run) deadline() int {
	if r.Patience == 0 {
		return math.MaxInt
	}
	return r.Sweeps + r.Patience
}

// Report describes the progress made.
func (r *Run) Report(format string, args ...any) {
	if r.Progress != nil {
		r.Progress(format, args...)
	}
}
