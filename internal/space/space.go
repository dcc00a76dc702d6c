// Package space is what the logics know of a model: sets of states S, functions N from states to
// numbers, and the quantities that can be measured in them.
//
// There are two spaces. In symbolicspace both are decision diagrams, and in explicitspace they are
// arrays. What both do alike is written here: the stages of a query (stages.go), its way through an
// engine (run.go), and the search for cycles that meet an automaton's condition (accept.go).
package space

import (
	"context"
	"math/big"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/ltl"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/sparse"
)

// Sets operates on sets of reachable states. No operation changes its arguments.
type Sets[S any] interface {
	All() S
	None() S
	Initial() S
	Deadlocks() S
	And(a, b S) S
	Or(a, b S) S
	Diff(a, b S) S
	IsEmpty(a S) bool
	Equal(a, b S) bool
	Count(a S) *big.Int

	// Has may be called from several goroutines while nothing else uses the space.
	Has(a S, state model.State) bool
	Singleton(state model.State) S
	// First and List go by PRISM's order of the states.
	First(a S) model.State
	List(a S) []model.State

	Pre(a S) S
	Post(a S) S
	// Forward returns some states and all that they reach by entering only states within a set.
	Forward(from, within S) S
	// Backward returns some states and all that get to them by leaving only states within a set.
	Backward(to, within S) S
	// Path returns a shortest path on which all states but the last are within a set, or nil.
	Path(from, to, within S) []explore.Arrival
	// Action returns that of a step from one of some states to another state. There must be one.
	Action(from S, to model.State) string

	// Scope opens a scope, for a loop that makes many sets.
	Scope() Scope[S]
}

// Scope owns the sets and functions that are made while it is the innermost one.
type Scope[S any] interface {
	// Prune gives up all of them but some sets.
	Prune(keep ...S)
	// Keep hands a set to the enclosing scope.
	Keep(S) S
	Close()
}

// Functions operates on functions from states to float64, which are zero outside their domains.
type Functions[S, N any] interface {
	Constant(x float64, where S) N
	Tabulate(where S, f func(model.State) float64) N
	// Map applies f to the values in some states, zeros too. It may call f once for equal values.
	Map(n N, where S, f func(float64) float64) N
	// Zip combines two functions with one domain, in which neither is zero.
	Zip(a, b N, f func(x, y float64) float64) N
	// Join unites two functions with disjoint domains.
	Join(a, b N) N
	Support(n N) S
	At(n N, state model.State) float64
	// Values returns those other than zero, each once, in ascending order. Counts has the number of states for each.
	Values(n N) []float64
	Counts(n N) []*big.Int
}

// System is a model, or its product with a memory.
type System[S, N any] interface {
	Sets[S]
	Functions[S, N]

	// Measure answers a request. With an error there may still be an outcome, whose bounds are too wide.
	Measure(*Solver, *Request[S]) (*Outcome[S, N], error)

	// Accepting returns states in which a condition is met with probability 1, among them all those of the end components that meet it.
	Accepting(*Solver, Acceptance, []S) (S, error)
	// Regions returns, for each alternative, the greatest set within another in which each state has a
	// successor, and can reach the response to its requests.
	Regions(s *Solver, within S, alternatives []ltl.Streett, marks []S) ([]S, error)
}

// Space is the reachable part of a model. It serves one goroutine.
type Space[S, N any] interface {
	System[S, N]
	Stats() Stats

	// Try runs work, in which alone sets and functions may be used, and returns why it was aborted if it was.
	// That is ErrBudget after some steps on diagrams or their like, unless they are zero.
	Try(ctx context.Context, steps int64, work func()) error
	Close() error

	// Holds and Eval evaluate a plain expression in some states. id says what stands for a number, which is not zero.
	Holds(e *model.Expr, where S) (S, error)
	Eval(e *model.Expr, where S, id func(real.Number) float64) (N, error)
	// Atom returns a set for Watch that agrees with a plain expression in the reachable states.
	Atom(e *model.Expr) (S, error)
	// Label returns the states of a label of an imported model.
	Label(index int) S

	// Watch and Unfold return products, as far as some states reach them.
	Watch(s *Solver, automaton *ltl.Automaton, atoms []S, from S) (*Watched[S, N], error)
	Unfold(s *Solver, counter Counter, from S) (*Unfolded[S, N], error)
	// Amounts lists the rewards of a structure: those of states, and those of moves. One may come several times.
	Amounts(*Solver, *model.Rewards) (states, moves []*big.Rat, err error)

	// Numbered lists all states, in an order of the space's own. Flatten and Matrix keep to it.
	Numbered() (*explore.States, error)
	Flatten(n N) []float64
	// Leaks reports whether some probability is missing under Options.NoProbChecks.
	Leaks(*Solver) bool
	// Matrix may have one more state, which takes the probability that is missing under Options.NoProbChecks.
	Matrix(*Solver) (*sparse.Matrix, error)
}

// Stats is the size of a model's reachable part.
type Stats struct {
	States, Initial, Transitions *big.Int
	Choices                      *big.Int // nil for chains
	Deadlocks                    *big.Int
}

// Request is a query about some states.
type Request[S any] struct {
	quantity.Query[S, struct{}]
	Focus       S
	Qualitative bool // only the classes are wanted, and under a time bound they are to be complete

	// Rewards are what is earned. If that is nil, a reward is 1 for each step or unit of time in Counted.
	Rewards *model.Rewards
	Counted S
	// Instant makes a request of the kind Until one for the state reward at its time. It has no Goal.
	Instant bool
	// Series is as in quantity.Inputs. The outcome then has no values.
	Series *solve.Series
}

// Outcome is the answer to a request, in its focus.
type Outcome[S, N any] struct {
	quantity.Classes[S]
	Values    N          // in the unknown states; where one is zero under a time bound, the true value may be so
	Fractions []*big.Rat // in exact arithmetic, the value i stands for the i-th of these, counting from 1
	Accuracy  solve.Accuracy
	// Where nothing else is proved, the unknown values lie at least so far above 0 and, as probabilities, below 1.
	Above, Below float64

	// In these states, in the focus or not, a weight or a reward may have been raised
	// to model.LeastWeight. Accuracy takes no account of that.
	TinyWeights, TinyRewards S
	Lift                     float64 // the most by which the rates of a CTMC multiply such a reward in one state
}

// Product is a system whose states are those of a space with the values of some registers, which start at 0.
type Product[S, N any] struct {
	System[S, N]
	// Lift returns the states of the product that stand for some of the space.
	Lift func(S) S
	// Project returns a function's values in the initial states of the product, as one on the space.
	Project func(N) N
}

// Watched is the product with the monitors of an automaton, which are about to read the model's state.
type Watched[S, N any] struct {
	Product[S, N]
	Won, Lost S   // the states in which the path so far decides the condition; they absorb
	Marks     []S // by monitor
}

// Counter adds up steps, or rewards in whole units.
type Counter struct {
	Rewards *model.Rewards // nil for steps
	Units   func(amount *big.Rat) int64
	Top     int64 // the count does not go beyond it
	Stops   bool  // the states with that count absorb
}

// Unfolded is the product with a Counter.
type Unfolded[S, N any] struct {
	Product[S, N]
	AtLeast func(count int64) S
}

// Approximate rounds a count.
func Approximate(n *big.Int) float64 {
	x, _ := n.Float64()
	return x
}
