package check

import (
	"fmt"
	"math/big"

	"github.com/refract-mc/refract/internal/model"
)

// Stats is the size of a model's reachable part.
type Stats struct {
	States, Initial, Transitions *big.Int
	Choices                      *big.Int // nil for chains
	Deadlocks                    *big.Int
}

// Value is a Boolean or a number, with the interval in which the true value is proved to lie.
type Value struct {
	Type      model.Type
	Float     float64 // the value to show; 0 or 1 for a Boolean
	Low, High float64
	Exact     *big.Rat // set for counts, and for finite numbers in exact arithmetic
}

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
}

func (e *UnprovedError) Error() string {
	return fmt.Sprintf("the result could not be proved (%v); it lies in [%v, %v]", e.Cause, e.Low, e.High)
}

func (e *UnprovedError) Unwrap() error { return e.Cause }
