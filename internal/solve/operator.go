package solve

import "github.com/refract-mc/refract/internal/graph"

// Vectors is arithmetic on whole vectors, which are over either states or rows.
// It concerns only the unknowns of one system: other entries are zero and stay so.
// A destination may be one of the arguments.
type Vectors[V any] interface {
	// Like returns a new zero vector of the same shape as x.
	Like(x V) V
	// Free gives vectors up.
	Free(xs ...V)
	// Zip sets each entry of dst to f of the entries of x and y. f is pure.
	Zip(dst V, f func(x, y float64) float64, x, y V)
	// Max returns the greatest f of the entries of x and y. A NaN counts as +Inf.
	Max(f func(x, y float64) float64, x, y V) float64
}

// Operator is the map F(x) = best over the rows of (rhs + P x), where P is non-negative, its rows
// sum to at most 1, and x is over the unknowns. What a row gains from states that are not
// unknowns is part of rhs, which is over rows. Both x and rhs may have negative entries.
//
// Dividing a row by the weight that leaves its state, and dropping its self-loop, does not
// change the fixed point, and speeds convergence.
type Operator[V any] interface {
	Vectors[V]
	Aim() graph.Aim
	// Rounding returns the package's Rounding for the longest row.
	Rounding() float64

	// Sweep sets dst to F(x), or to the result of a Gauss-Seidel pass from x. dst may be x.
	// A nil rhs stands for zero. It is a guess, so it may round as it likes.
	Sweep(dst, x V, rhs *V)
	// Residual sets each row of dst to a bound on rhs + P x - x, where the last x is that of the
	// row's state: an upper bound if side is +1, a lower one if it is -1. The bound covers
	// rounding, and a relative error of Rounding in rhs and the error of the weights.
	// It may leave out the underflow of a scaled row. dst may be rhs.
	Residual(dst, x, rhs V, side float64)
	// Best sets each state's entry to the best of its rows, or of those of its collapsed component.
	Best(states, rows V)
	// Spread sets each row's entry to that of its state.
	Spread(rows, states V)
}

// Stepper takes the steps of an Evolution: those of a discrete-time model,
// or those of the uniformised chain of a continuous-time one.
type Stepper[V any] interface {
	Vectors[V] // over all states
	// Step sets each active state's entry in dst to the best over its rows of the row's reward
	// plus the expected value of x. In continuous time it leaves the rewards out.
	// dst is not x, and already equals it at the other states. A term that underflows is not scaled up much afterwards.
	Step(dst, x V)
	// Accumulate adds weight*x to sum. It need only be right at the job's Focus.
	Accumulate(sum V, weight float64, x V)
	// AtFocus returns the entry of the one state in the job's Focus.
	AtFocus(x V) float64
	// Rate returns the uniformisation rate, or 0 in discrete time. It exceeds every active
	// state's rate of leaving by the factor RateMargin.
	Rate() float64
	// Rounding returns the package's Rounding for the longest row.
	Rounding() float64
}

// rowUnderflow bounds what underflow does to a row's rhs and residual once they are scaled. The proofs
// count it for each visit to the row, of which a stiff chain has enough for that to matter.
const rowUnderflow = 8 * quantum

// RateMargin keeps the probability of staying in a state of a uniformised chain away from 0,
// where it would lose its relative accuracy, and makes the chain aperiodic.
const RateMargin = 1.02
