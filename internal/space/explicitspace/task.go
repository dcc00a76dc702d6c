package explicitspace

import (
	"slices"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/lump"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/sparse"
)

// task implements space.Task.
type task struct {
	*system
	problem
	outcome outcome // has its classes, whose unknown states are the focus

	solver   *space.Solver
	classes  quantity.Classes[sparse.Bits] // whose unknown states are those that the focus depends on
	series   *solve.Series
	quotient *lump.Quotient // nil until lumped
}

func (*task) Steps() int64 { return 0 }

func (t *task) Features() plan.Features {
	states := float64(t.classes.Unknown.Count())
	share := states / float64(t.Len())
	return plan.Features{
		Size:  plan.Size{States: states, Rows: share * float64(len(t.graph.Rows)-1), Entries: share * float64(len(t.Cols))},
		Chain: t.Aim == graph.Chain, Continuous: t.Continuous, Unbounded: t.Unbounded(), LongRun: t.Query.Kind == quantity.LongRun,
	}
}

func (t *task) Lump(limits plan.Lumping) (blocks int, states float64, err error) {
	active := t.classes.Unknown
	r := lump.Request{
		Matrix: t.graph.Matrix, Rates: t.Model.Kind == model.CTMC, Timed: t.Continuous,
		States: t.Or(active, t.Post(active)), Active: active, Sets: []sparse.Bits{t.classes.One, t.classes.Infinite},
		Values: t.final.Floats, Rewards: t.earnings.Floats, Work: limits.Trial, MaxBlocks: limits.MaxBlocks,
	}
	if !t.Unbounded() {
		r.Sets = append(r.Sets, t.Safe, t.Goal)
	}
	if t.quotient, err = lump.Lump(t.solver.Context, r); t.quotient == nil {
		return 0, 0, err
	}
	return len(t.quotient.States), float64(r.States.Count()), nil
}

func (t *task) Solve(_ plan.Stage, run *solve.Run) (*outcome, error) {
	engine, inputError := t.graph, t.inputError
	job := &space.ArrayJob{Query: t.Query, Classes: &t.classes}
	job.Focus, job.Series = t.outcome.Unknown, t.series
	rewards, final := t.earnings, t.final
	number := func(state uint32) uint32 { return state }
	if q := t.quotient; q != nil {
		blocks := func(set sparse.Bits) sparse.Bits { return explicit.Renumber(set, q.States) }
		engine, inputError = sparse.New(q.Matrix, t.Model.Kind == model.CTMC), inputError+q.ValueError
		job.Query, job.Classes = space.Convert[sparse.Bits](t.Query, blocks), new(space.ConvertClasses(t.classes, blocks))
		job.Focus, number = sparse.NewBits(len(q.States)), func(state uint32) uint32 { return q.Blocks[state] }
		for state := range t.outcome.Unknown.All() {
			job.Focus.Add(number(state))
		}
		rewards, final = rewards.Pick(q.Rows), final.Pick(q.States)
	}
	if !rewards.IsZero() {
		job.Rewards = &rewards.Floats
	}
	if !final.IsZero() {
		job.Final = new(slices.Clone(final.Floats))
	}
	solution, err := space.RunArrays(t.solver, run, engine, job)
	o := t.outcome
	o.Accuracy, o.Above, o.Below = space.WithInputError(solution.Accuracy, inputError), solution.Above, solution.Below
	if solution.X != nil {
		o.Values = tabulate(o.Unknown, func(state uint32) float64 { return (*solution.X)[number(state)] })
	}
	return &o, err
}
