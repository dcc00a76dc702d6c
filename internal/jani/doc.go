// Package jani reads and writes JANI, the JSON format for networks of automata (Budde, Dehnert, Hahn,
// Hartmanns, Junges and Turrini, TACAS 2017).
//
// Parse indexes the text, and turns the properties into syntax trees whose leaves stay JANI. The
// rest waits for model.Resolve, since the sizes of arrays and of distributions rest on constants.
// That lowers the network to the flat model:
//
//   - A location is the value of a variable, and an array is one variable for each element.
//   - Functions are expanded where they are called.
//   - The assignments of a destination are executed symbolically, level by level, so that each new value
//     is an expression over the source state. A sample makes branches, and a selection makes commands.
//   - A synchronisation vector is an event. Automata whose assignments interfere become one part of it.
//   - Transient variables take no room in a state. A model's rewards go by action, so edges that give
//     them different values get different actions.
//
// Errors are raised as a *syntax.Error by panic. What is wrong only in some states, such as an index
// out of range, becomes an expression that fails there.
package jani

// The limits on input. JSON nests at most 10,000 deep, which is the limit of encoding/json.
const (
	MaxFileSize = 256 << 20 // bytes, after decompression
	MaxGrowth   = 5_000_000 // operators, elements and branches that lowering makes, beyond two for each JSON value
	MaxCalls    = 1_000     // functions being expanded within each other
	MaxTrials   = 1_000     // of a binomial distribution
	MaxAutomata = 4_096     // elements of the system
)
