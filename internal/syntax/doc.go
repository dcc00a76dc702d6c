// Package syntax turns the text of PRISM models and properties into syntax trees,
// prints those trees again, and reports errors at a place in the text.
//
// The lexer yields one token at a time and is a small value, so the parser looks
// ahead by copying it. The parser is recursive descent, with precedence climbing for
// the binary operators. It stops at the first error: a later one is too often a mere
// consequence. Trees keep parentheses and the spelling of literals, so that they print
// as they were written and decimals can be read exactly.
//
// Nothing here knows what a name refers to; that is the job of package model.
package syntax

// The limits on input. They keep time, memory and stack depth in proportion to the text.
const (
	MaxFileSize = 64 << 20 // bytes
	MaxNesting  = 10_000   // brackets, prefix operators and conditionals within each other
	MaxDepth    = 200_000  // levels of an expression tree; a+b+c has three
)
