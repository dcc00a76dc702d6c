// Package model gives meaning to syntax trees: it resolves names, checks types, and
// defines what every scalar operator computes.
//
// Resolve substitutes constants and formulas, copies out renamed modules and flattens the
// parallel composition into events, so that later stages see only variables, guarded commands
// and typed expressions. ResolveProperty does the same for one property of a resolved model.
//
// Apply is the one floating-point semantics, and ApplyExact its rational counterpart. Constant
// subexpressions are computed in rationals and rounded once, so 0.1+0.2 is 0.3. An operator
// that faults on constants is left in the expression: it is an error only where it is evaluated.
package model

// The limits on a model, beside those of package syntax.
const (
	MaxVars      = 1 << 16
	MaxExpansion = 20_000_000 // operators in one expression with its formulas written out
	MaxCopies    = 5_000_000  // operators in all renamed modules together
	MaxEvents    = 1 << 20    // parts of the events that a system block makes
)
