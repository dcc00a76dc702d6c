// Package run takes parsed inputs to results. The command line and the public API are its clients.
//
// A Spec says what to check, and how. From it comes a Job: a grid of values for the model's constants,
// and the properties to check at each. A Session handles one point of that grid, and builds its model
// at most once; only a timed automaton has a model for each property (timed.go). Exports are Steps that
// a session takes when its model is resolved, when it is built, and after each result.
//
// Sessions run side by side (parallel.go) or on a cluster (slurm.go), and are shown in order all the
// same. A client may also open one session and put its own questions to it.
//
// The package prints nothing. It tells an Observer what happens, as typed events (events.go).
package run
