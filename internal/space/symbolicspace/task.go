package symbolicspace

import (
	"errors"
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/hybrid"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/mtbdd"
)

// task implements space.Task.
type task struct {
	*system
	quantity.Query[dd.DD, mtbdd.Choices]
	solver      *space.Solver
	focus       dd.DD
	qualitative bool
	series      *solve.Series

	earned      dd.DD   // in each state; nil for quantity.Until
	moveRewards []dd.DD // nil unless an MDP has transition rewards
	final       dd.DD   // see quantity.Inputs; may be nil
	inputError  float64 // relative, of these
	lifted      dd.DD   // nil, or the states of a CTMC in which a rate multiplies a suspect reward
	lift        float64 // the greatest total of such rates

	classes  *quantity.Classes[dd.DD] // nil if the engine has to find them
	active   dd.DD                    // the states whose transitions are needed
	states   dd.DD                    // these and their successors
	quotient *symbolic.Quotient       // nil until lumped; the task holds a reference to its blocks
}

func (t *task) release() {
	if t.quotient != nil {
		t.quotient.Blocks.Deref()
	}
}

func (t *task) Steps() int64 { return t.Manager.Work() }

func (t *task) Features() plan.Features {
	f := plan.Features{
		Size:  t.size(space.Approximate(t.Count(t.states)), space.Approximate(t.Count(t.active))),
		Nodes: t.active.NodeCount(), FreeBytes: t.freeBytes(t.solver),
		Chain: t.Aim == graph.Chain, Continuous: t.Continuous, Irreducible: t.Irreducible,
		Unbounded: t.Unbounded(), LongRun: t.Kind == quantity.LongRun, Qualitative: t.qualitative, FromOneState: t.series != nil,
	}
	for _, v := range t.Model.Vars {
		f.Extent = max(f.Extent, float64(v.High-v.Low+1))
	}
	return f
}

func (t *task) Lump(limits plan.Lumping) (blocks int, states float64, err error) {
	defer t.Manager.Scope().Close()
	request := symbolic.LumpRequest{
		States: t.states, Active: t.active, MoveRewards: t.moveRewards, Timed: t.Continuous,
		Trial: limits.Trial, Budget: limits.Budget, MaxBlocks: limits.MaxBlocks,
	}
	observed := []dd.DD{t.Safe, t.Goal, t.earned, t.final}
	if t.classes != nil {
		if t.Unbounded() {
			observed = observed[2:]
		}
		observed = append(observed, t.classes.One, t.classes.Infinite)
	}
	for _, f := range observed {
		if !f.IsNil() {
			request.Observed = append(request.Observed, f.Times(t.states))
		}
	}
	var quotient *symbolic.Quotient
	if _, err = t.within(t.solver, 2*(limits.Trial+limits.Budget), func() { quotient = t.System.Lump(request) }); quotient == nil {
		return 0, 0, err
	}
	t.quotient, quotient.Blocks = quotient, quotient.Blocks.Ref()
	return quotient.Size, space.Approximate(t.Count(t.states)), nil
}

func (t *task) Solve(stage plan.Stage, run *solve.Run) (o *outcome, err error) {
	switch {
	case t.quotient != nil:
		return t.solveQuotient(run)
	case stage.Engine == plan.Sparse:
		return t.solveExtracted(run)
	}
	if done, abort := t.within(t.solver, stage.Steps, func() { o, err = t.solveSymbolically(stage.Engine, run) }); abort != nil {
		return nil, abort
	} else if !done || errors.Is(err, dd.ErrBudget) {
		return nil, solve.ErrStalled
	}
	// On a small chain, squaring rounds far less than many steps do.
	if err == nil && stage.Patience > 0 && o.Accuracy.Rel > run.Epsilon && space.Approximate(t.Count(t.states)) <= plan.SquaredStates {
		return nil, solve.ErrStalled
	}
	return o, err
}

// solveSymbolically runs an engine that leaves the matrix a diagram.
func (t *task) solveSymbolically(name plan.Engine, run *solve.Run) (*outcome, error) {
	create := mtbdd.New
	if name == plan.Hybrid {
		create = hybrid.New
	}
	e := create(t.System, t.states, t.active)
	defer e.Close()
	job := newJob[mtbdd.Choices](t, t.focus, t.states.And, e.Vector)
	if !t.earned.IsNil() {
		job.Rewards, job.Earning = new(e.RowVector(t.earned, t.moveRewards)), e.Earning(t.earned, t.moveRewards)
	}
	job.Entries = t.Features().Entries
	job.Least = func(x *mtbdd.Vector, where dd.DD) float64 {
		return where.Ite(e.Diagram(x, where), t.Manager.Constant(math.Inf(1))).Terminals()[0]
	}
	solution, err := space.Run(t.solver, run, e, job)
	return outcomeOf(t, solution, func(set dd.DD) dd.DD { return set }, e.Diagram), err
}

// newJob puts a task, but for its rewards, into the terms of an engine.
func newJob[C, S, V any](t *task, focus dd.DD, set func(dd.DD) S, vector func(dd.DD) V) *space.Job[S, C, V] {
	job := &space.Job[S, C, V]{Query: space.Convert[C](t.Query, set), Qualitative: t.qualitative}
	job.Focus, job.Series = set(focus), t.series
	if !t.final.IsNil() {
		job.Final = new(vector(t.final))
	}
	if t.classes != nil {
		job.Classes = &quantity.Classes[S]{Unknown: set(t.active), One: set(t.classes.One), Infinite: set(t.classes.Infinite)}
	}
	return job
}

// outcomeOf is the way back.
func outcomeOf[S, V any](t *task, s *space.Solution[S, V], set func(S) dd.DD, diagram func(V, dd.DD) dd.DD) *outcome {
	o := &outcome{Values: t.None(), Accuracy: s.Accuracy, Above: s.Above, Below: s.Below}
	if o.Unknown = t.focus; t.classes == nil {
		o.Classes = space.ConvertClasses(s.Classes, func(states S) dd.DD { return set(states).And(t.focus) })
	}
	if s.X != nil {
		o.Values = diagram(*s.X, o.Unknown)
	}
	return o
}
