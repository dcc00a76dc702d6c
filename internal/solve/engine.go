package solve

import "github.com/refract-mc/refract/internal/graph"

// Engine stores the matrix of a model, and vectors V over its states or over its rows.
// A row is a choice of an MDP, or a state of a chain. Vectors are mutable.
//
// In discrete time a row's weights are divided by their sum. A reward vector has, for each
// row, what it earns in one step or, in continuous time, in one unit of time.
//
// Each solving method overwrites its job's X, and returns the accuracy that it has proved,
// taking X's entries and the rewards as exact. With an error, the accuracy is still true but may be infinite.
type Engine[S, C, V any] interface {
	graph.Algebra[S, C]

	// Indicator returns a new vector over the states: 1 in a set and 0 elsewhere.
	Indicator(set S) V
	// Fill sets the entries of a set of states to 0 or 1.
	Fill(x V, where S, value float64)

	// Solve is implemented by FixedPoint.
	Solve(run *Run, job Equations[C, V]) (Accuracy, error)
	// Average is implemented by Gain, for each component.
	Average(run *Run, job Averages[C, V]) (Accuracy, error)
	// Evolve is implemented by Transient.
	Evolve(run *Run, job Evolution[S, V]) (Accuracy, error)
}

// Equations asks for the values at the owners of Choices, the unknowns, such that each is the
// best over its choices of the reward until the next move plus the expected value after it.
// The solution is unique once the end components are collapsed, and is positive.
type Equations[C, V any] struct {
	Aim     graph.Aim
	Choices C
	Rewards *V // over rows; nil for none
	X       V  // the values of the other states; 0 at the unknowns, unless MayStay

	// Inner, if not nil, is the subset of Choices that forms end components. Each is collapsed:
	// its states share one value, the best over their choices that are not in Inner.
	Inner *C
	// MayStay gives each collapsed component one more option: the value that its states have in X.
	MayStay bool
}

// Averages asks, for each end component that Inner spans, for the best long-run reward per
// step or unit of time that its choices in Inner attain. Each is positive.
type Averages[C, V any] struct {
	Aim     graph.Aim
	Inner   C
	Rewards V // over rows
	X       V // receives each component's average at its states; the others keep their values

	// Connected says that Inner is known to be one component.
	Connected bool
}

// Evolution asks for the expected value of X after some steps or time, plus the rewards
// earned until then. The states outside Active do not move, and earn nothing.
type Evolution[S, V any] struct {
	Aim     graph.Aim
	Active  S
	Rewards *V // over rows; nil for none. In continuous time X is zero if there are rewards
	X       V
	Time    float64 // steps, in discrete time
	// TimeError bounds the relative error of a continuous Time, beyond the ValueError that any may have.
	TimeError float64
	// Jumps makes a continuous-time chain take Time discrete steps, as its jump chain does.
	Jumps bool
	// MaxSteps, if positive, is how many steps Transient may take before it gives up with ErrStalled.
	MaxSteps float64

	// Focus holds the states at which the result is needed.
	Focus S
	// Series, if not nil, says that Focus is one state, and receives the results instead of X.
	Series *Series
	// Limit, if not nil, computes the values to which X moves monotonically as time grows.
	Limit func() (V, Accuracy, error)
}

// Series holds the results of an Evolution in one state, at several times up to its Time.
type Series struct {
	Times, Values []float64
}
