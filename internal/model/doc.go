// Package model gives meaning to syntax trees: it resolves names, checks types, and
// defines what every scalar operator computes.
//
// Resolve substitutes constants and formulas, copies out renamed modules and flattens the
// parallel composition into events, so that later stages see only variables, guarded commands
// and typed expressions. ResolveProperty does the same for one property of a resolved model.
//
// Literals are the decimals written, and operators are those of the reals: ApplyReal is that one
// semantics, and ApplyInterval encloses it. Constant subexpressions are folded without rounding. An
// operator that faults on constants is left in the expression: it is an error only where it is evaluated.
//
// A Compiler gives the same answers faster. It runs in doubles what a static analysis clears
// (analysis.go), and the rest on real numbers, remembered by the values of the variables read.
// Divergences finds where a checker that computes everything in doubles sees another model.
package model

// The limits on a model, beside those of package syntax.
const (
	MaxVars      = 1 << 16
	MaxExpansion = 20_000_000 // operators in one expression with its formulas written out
	MaxCopies    = 5_000_000  // operators in all renamed modules together
	MaxEvents    = 1 << 20    // parts of the events that a system block makes
)
