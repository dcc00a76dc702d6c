package quantity

import (
	"math"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/solve"
)

// Inputs are the parts of a query that only an engine needs.
type Inputs[S, V any] struct {
	Rewards *V // over rows, for all kinds but Until
	Final   *V // over states: for Until, what reaching a state of Goal is worth, if not 1. Overwritten
	Focus   S  // the states whose values are wanted
	// Series, if not nil, receives the results of a query with Low = 0 or Low = High and with a
	// finite High, for several such bounds. Focus is then one state.
	Series *solve.Series
}

type computation[S, C, V any] struct {
	analysis[S, C]
	Inputs[S, V]
	engine  solve.Engine[S, C, V]
	run     *solve.Run
	classes Classes[S]
}

// Compute returns a vector that holds the values of the unknown states in Focus.
func Compute[S, C, V any](run *solve.Run, engine solve.Engine[S, C, V], q *Query[S, C], classes Classes[S], inputs Inputs[S, V]) (V, solve.Accuracy, error) {
	c := computation[S, C, V]{analysis[S, C]{engine, q}, inputs, engine, run, classes}
	switch {
	case q.Kind == Until && q.Unbounded():
		return c.unboundedUntil(run, classes)
	case q.Kind == Until:
		return c.boundedUntil()
	case q.Kind == LongRun:
		return c.longRun()
	}
	x := engine.Indicator(c.none())
	if q.Kind == Cumulative {
		job := c.evolution(classes.Unknown, x, q.High)
		job.Rewards, job.Focus, job.Series = c.Rewards, c.Focus, c.Series
		accuracy, err := engine.Evolve(run, job)
		return x, accuracy, err
	}

	job := solve.Equations[C, V]{Aim: q.Aim, Choices: c.Choices(classes.Unknown), Rewards: c.Rewards, X: x}
	if q.Aim == graph.Min {
		job.Choices = c.Staying(job.Choices, c.not(classes.Infinite))
		job.Inner = c.endComponents(c.Without(job.Choices, q.Earning))
	} else if q.Aim == graph.Max && q.Kind == Total {
		job.Inner = c.endComponents(job.Choices)
	}
	accuracy, err := engine.Solve(run, job)
	return x, accuracy, err
}

func (c *computation[S, C, V]) endComponents(by C) *C {
	inner := graph.EndComponents(c.Algebra, by)
	if c.IsEmpty(c.Owners(inner)) {
		return nil
	}
	return &inner
}

func (c *computation[S, C, V]) evolution(active S, x V, time float64) solve.Evolution[S, V] {
	return solve.Evolution[S, V]{Aim: c.valueAim(), Active: active, X: x, Time: time, Jumps: !c.Continuous, Focus: c.Universe()}
}

func (c *computation[S, C, V]) unboundedUntil(run *solve.Run, classes Classes[S]) (V, solve.Accuracy, error) {
	job := solve.Equations[C, V]{Aim: c.valueAim(), Choices: c.Choices(classes.Unknown), X: c.engine.Indicator(classes.One)}
	// Under a minimum, the states of end components have been decided.
	if c.Aim == graph.Max {
		job.Inner = c.endComponents(job.Choices)
	}
	accuracy, err := c.engine.Solve(run, job)
	return job.X, accuracy, err
}

// eventually solves the query without its bounds.
func (c *computation[S, C, V]) eventually(run *solve.Run) (V, solve.Accuracy, error) {
	q := *c.Query
	q.Low, q.High, q.Safe = 0, math.Inf(1), c.classes.Unknown
	return c.unboundedUntil(run, Classify(c.Algebra, &q))
}

// boundedUntil works backwards in time: first from High to Low, when Goal counts, then on to 0.
func (c *computation[S, C, V]) boundedUntil() (x V, accuracy solve.Accuracy, err error) {
	run := c.run
	if 0 < c.Low && c.Low < c.High {
		run = run.Within(run.Epsilon / 2)
		defer func() { c.run.Sweeps += run.Sweeps }()
	}
	evolve := func(job solve.Evolution[S, V], last bool) {
		if last {
			job.Focus, job.Series = c.Focus, c.Series
		}
		if err == nil && (job.Time > 0 || job.Series != nil) {
			var more solve.Accuracy
			more, err = c.engine.Evolve(run, job)
			accuracy = accuracy.Then(more)
		}
	}

	switch {
	case math.IsInf(c.High, 1):
		x, accuracy, err = c.eventually(run)
	case c.Final != nil:
		x = *c.Final
	case c.Complement:
		x = c.engine.Indicator(c.not(c.Goal))
	default:
		x = c.engine.Indicator(c.Goal)
	}
	if !math.IsInf(c.High, 1) && (c.Low < c.High || c.Low == 0) {
		job := c.evolution(c.Diff(c.classes.Unknown, c.Goal), x, c.High-c.Low)
		job.Limit = func() (V, solve.Accuracy, error) { return c.eventually(run.Within(run.Epsilon / 16)) }
		if c.Continuous && c.Low > 0 {
			// Each end has been rounded once, so the length of a narrow interval has few digits.
			job.TimeError = 2 * (solve.Ulp*c.High + math.SmallestNonzeroFloat64) / job.Time
		}
		evolve(job, c.Low == 0)
	}

	if c.Low > 0 {
		// Before Low, a goal that is not safe is lost. In discrete time it still counts at Low itself.
		wait, lost := c.Low, c.Diff(c.Goal, c.Safe)
		if !c.IsEmpty(lost) {
			if !c.Continuous {
				evolve(c.evolution(c.classes.Unknown, x, 1), false)
				wait--
			}
			if c.Complement {
				c.engine.Fill(x, lost, 1)
			} else {
				c.engine.Fill(x, lost, 0)
			}
		}
		evolve(c.evolution(c.classes.Unknown, x, wait), true)
	}
	if err != nil {
		accuracy = solve.Unproved
	}
	return x, accuracy, err
}

// longRun finds the average of each end component, then weighs them by the chance of ending in each.
func (c *computation[S, C, V]) longRun() (V, solve.Accuracy, error) {
	x := c.engine.Indicator(c.none())
	choices := c.Choices(c.classes.Unknown)
	averages := solve.Averages[C, V]{Aim: c.Aim, Inner: choices, Rewards: *c.Rewards, X: x, Connected: c.Irreducible}
	if c.Irreducible {
		accuracy, err := c.engine.Average(c.run, averages)
		return x, accuracy, err
	}

	run := c.run.Within(c.run.Epsilon / 2)
	defer func() { c.run.Sweeps += run.Sweeps }()
	inner := graph.EndComponents(c.Algebra, choices)
	averages.Inner = graph.Both(c.Algebra, inner, c.Choices(c.Backward(c.earners(inner), inner)))
	accuracy, err := c.engine.Average(run, averages)
	if err != nil {
		return x, solve.Unproved, err
	}
	job := solve.Equations[C, V]{Aim: c.Aim, Choices: choices, X: x, Inner: &inner, MayStay: true}
	if c.Aim == graph.Chain {
		job = solve.Equations[C, V]{Choices: c.Without(choices, inner), X: x}
	}
	if c.IsEmpty(c.Owners(job.Choices)) {
		return x, accuracy, nil
	}
	more, err := c.engine.Solve(run, job)
	return x, accuracy.Then(more), err
}
