package space

import (
	"cmp"
	"context"
	"errors"

	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/sparse"
)

// Job is a request in the terms of one engine.
type Job[S, C, V any] struct {
	quantity.Query[S, C]
	quantity.Inputs[S, V]
	Classes     *quantity.Classes[S] // nil if the engine has to find them
	Qualitative bool

	Entries float64 // of the matrix
	// Least returns the least value of a vector in some states. If it is nil, a failure leaves no bounds.
	Least func(x V, where S) float64
}

// Solution is an Outcome in the terms of one engine.
type Solution[S, V any] struct {
	quantity.Classes[S]    // in the focus
	X                   *V // nil unless it holds proved values
	Accuracy            solve.Accuracy
	Above, Below        float64
}

// Convert returns a query with its sets in another form, and no Earning.
func Convert[D, S, C, T any](q quantity.Query[S, C], set func(S) T) quantity.Query[T, D] {
	return quantity.Query[T, D]{
		Kind: q.Kind, Aim: q.Aim, Safe: set(q.Safe), Goal: set(q.Goal), Low: q.Low, High: q.High,
		Continuous: q.Continuous, Complement: q.Complement, Irreducible: q.Irreducible,
	}
}

// ConvertClasses returns classes with their sets in another form.
func ConvertClasses[S, T any](c quantity.Classes[S], set func(S) T) quantity.Classes[T] {
	return quantity.Classes[T]{Unknown: set(c.Unknown), One: set(c.One), Infinite: set(c.Infinite)}
}

// Run is the one path from a job to its solution, on every engine.
func Run[S, C, V any](s *Solver, run *solve.Run, engine solve.Engine[S, C, V], job *Job[S, C, V]) (*Solution[S, V], error) {
	defer s.Log.Phase("solving")()
	var classes quantity.Classes[S]
	if job.Classes != nil {
		classes = *job.Classes
	} else {
		classes = quantity.Classify(engine, &job.Query)
	}
	found := &Solution[S, V]{Classes: ConvertClasses(classes, func(set S) S { return engine.And(set, job.Focus) })}
	if job.Qualitative || engine.IsEmpty(found.Unknown) {
		return found, nil
	}
	if job.Series != nil {
		clear(job.Series.Values) // of what an engine that gave up has written
	}

	x, accuracy, err := quantity.Compute(run, engine, &job.Query, classes, job.Inputs)
	if found.Accuracy = accuracy; accuracy != solve.Unproved && job.Series == nil {
		found.X = &x // bounds are worth reporting after an interruption too
	}
	if err == nil && run.Sweeps > 0 {
		s.Log.Printf("Solved and proved in %d iterations", run.Sweeps)
	}
	handsOver := errors.Is(err, errLumped) || errors.Is(err, solve.ErrStalled) && run.Patience > 0
	steps := min(cmp.Or(run.MaxSweeps, plan.BracketSteps), plan.AffordableSteps(job.Entries))
	if accuracy != solve.Unproved || !job.Unbounded() || handsOver || job.Least == nil || steps == 0 {
		return found, err
	}

	// A few plain steps bound what could not be solved. They must be quick: time may be up.
	last := &solve.Run{Context: context.WithoutCancel(run.Context), Epsilon: 1e-6}
	value, complement, accuracy := quantity.Bracket(last, engine, &job.Query, classes, job.Inputs, steps)
	least := func(x *V) float64 {
		if x == nil {
			return 0
		}
		return max(job.Least(*x, found.Unknown)*(1-accuracy.Rel-2*solve.ValueError)-accuracy.Abs, 0)
	}
	found.Above, found.Below = least(value), least(complement)
	return found, err
}

// ArrayJob is a Job for the sparse engine.
type ArrayJob = Job[sparse.Bits, sparse.Bits, []float64]

// RunArrays is Run for the sparse engine.
func RunArrays(s *Solver, run *solve.Run, engine *sparse.Engine, job *ArrayJob) (*Solution[sparse.Bits, []float64], error) {
	if job.Entries = float64(len(engine.Cols)); job.Rewards != nil {
		job.Earning = sparse.Positive(*job.Rewards)
	}
	job.Least = func(x []float64, where sparse.Bits) float64 {
		least := x[where.First()]
		for state := range where.All() {
			least = min(least, x[state])
		}
		return least
	}
	return Run(s, run, engine, job)
}

// WithInputError adds a relative error in the rewards, or in the final values, to an accuracy.
// Each quantity is monotone and homogeneous in them.
func WithInputError(accuracy solve.Accuracy, relative float64) solve.Accuracy {
	if accuracy == solve.Unproved {
		return accuracy
	}
	return solve.Accuracy{Rel: relative}.Then(accuracy)
}
