package quantity

import (
	"github.com/refract-mc/refract/internal/solve"
)

// Bracket returns what a number of steps shows about a query whose equations were not solved:
// a lower bound on each unknown value and, for a probability, one on its complement.
// A vector is nil where the steps show nothing.
func Bracket[S, C, V any](run *solve.Run, engine solve.Engine[S, C, V], q *Query[S, C], classes Classes[S], inputs Inputs[S, V], steps int) (value, complement *V, accuracy solve.Accuracy) {
	a := analysis[S, C]{engine, q}
	evolve := func(job solve.Evolution[S, V]) *V {
		job.Active, job.Time, job.Jumps, job.Focus = classes.Unknown, float64(steps), true, inputs.Focus
		more, err := engine.Evolve(run, job)
		if err != nil {
			return nil
		}
		accuracy = accuracy.Or(more)
		return &job.X
	}
	switch {
	case q.Kind == Until && q.Unbounded():
		zero := a.not(a.Or(classes.Unknown, classes.One))
		value = evolve(solve.Evolution[S, V]{Aim: q.valueAim(), X: engine.Indicator(classes.One)})
		complement = evolve(solve.Evolution[S, V]{Aim: q.valueAim().Opposite(), X: engine.Indicator(zero)})
	case (q.Kind == Reach || q.Kind == Total) && !q.Continuous:
		value = evolve(solve.Evolution[S, V]{Aim: q.Aim, Rewards: inputs.Rewards, X: engine.Indicator(a.none())})
	}
	return value, complement, accuracy
}
