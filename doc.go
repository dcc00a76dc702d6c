// Package refract checks probabilistic models in the PRISM language, and proves the accuracy of each number.
//
// A [Model] and a [Property] are parsed text. They never change, may be shared between goroutines, and
// need no closing. [Model.Build] gives the model's constants their values and explores it; [Import]
// reads explicit files instead. Both return a [Checker], which holds the state space until it is closed.
// [Checker.Check] returns a [Result] whose [Value] is proved to the accuracy of the [Options].
//
// A fault in the input is a [*Diagnostic] with its place, and a number that could not be proved is an
// [*UnprovedError] with the bounds that were. Both are found with [errors.As].
//
// The package prints nothing, writes no file, and changes no setting of the process.
package refract
