// Package ltl translates linear temporal logic to deterministic automata.
//
// An Automaton is not one transition table but several small Monitors that read the same word,
// with a Boolean Condition on their verdicts. Their product is left to the user's diagrams, which
// build only the part that a model reaches. Together they are an Emerson-Lei automaton.
//
// A monitor serves a formula in which no U lies below a W. It follows what remains to be shown
// after each letter, up to propositional equivalence, and keeps checking the part of it that is a
// safety property. Each time that check fails it marks the transition and starts again, so the
// formula holds exactly if the marks are finitely many (monitor.go). For a co-safe formula this is
// a DFA. Every formula is a Boolean combination of such formulas and their negations, and the
// rewrite rules of Esparza, Rubio and Sickert find one (translate.go). Most formulas that people
// write need none of the rules.
package ltl
