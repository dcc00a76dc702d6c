package space

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
)

// ErrBudget reports that work on diagrams has taken more steps, or more memory, than it was given.
var ErrBudget = errors.New("the work budget is exhausted")

// Solver is what a space needs for the queries of one attempt at a property.
type Solver struct {
	*Options
	Context context.Context
	Within  float64   // the relative error to ask of each engine
	Engines *[]string // those that have been used; may be nil
}

// NewRun returns the settings for one computation.
func (s *Solver) NewRun() *solve.Run {
	return &solve.Run{
		Context: s.Context, Epsilon: min(s.Within, 0.1), MaxSweeps: s.MaxIters,
		Method: s.Method, Omega: s.Omega, Progress: s.Log.Progressf,
	}
}

// Announce says in the log which engine has a query.
func (s *Solver) Announce(engine plan.Engine, states float64, reason string) {
	s.Log.Printf("Engine: %s, for %.0f states (%s)", engine, states, reason)
	if s.Engines != nil && !slices.Contains(*s.Engines, string(engine)) {
		*s.Engines = append(*s.Engines, string(engine))
	}
}

// Task is what is left of a request for an engine, with the outcome O.
type Task[O any] interface {
	Features() plan.Features
	// Lump returns the number of blocks of a bisimulation, or 0 if it gave up, and the number of states in them.
	// It may be called while Solve runs. Once it has succeeded, the next Solve takes the quotient.
	Lump(plan.Lumping) (blocks int, states float64, err error)
	// Solve gives up with solve.ErrStalled.
	Solve(plan.Stage, *solve.Run) (O, error)
	// Steps returns the work on diagrams so far.
	Steps() int64
}

var errLumped = errors.New("the states have been lumped")

// execution takes a task through its stages.
type execution[O any] struct {
	*Solver
	task     Task[O]
	features plan.Features
	blocks   int
	lumped   float64 // the states in them

	spent, nextLumping float64 // costs of solving
	lastTrial          int64
}

// Execute tries the stages that the planner lists for a task. The longer an engine takes, the more
// lumping would save, so that gets another try whenever the engines have become several times as costly.
func Execute[O any](s *Solver, task Task[O]) (outcome O, err error) {
	e := &execution[O]{Solver: s, task: task, features: task.Features()}
	e.nextLumping = e.features.FirstRetry()
	stages := plan.Stages(e.features, s.Settings)
	for i, stage := range stages {
		if stage.Lump {
			err = e.lump()
		} else {
			outcome, err = e.solve(stage)
		}
		switch {
		case e.blocks > 0:
			s.Log.Printf("Bisimulation: %.0f states form %d blocks", e.lumped, e.blocks)
			if e.features.Nodes > 0 {
				s.Log.Printf("The blocks were told apart by random fingerprints: a wrong merge has a chance of about %.0e for each bit of a weight.", float64(e.blocks)*0x1p-59)
			}
			s.Announce(plan.Sparse, float64(e.blocks), "the quotient is explicit")
			return task.Solve(plan.Stage{Engine: plan.Sparse}, s.NewRun())
		case stage.Lump && err == nil, errors.Is(err, solve.ErrStalled) && i < len(stages)-1:
		default:
			return outcome, err
		}
	}
	return outcome, err
}

func (e *execution[O]) lump() (err error) {
	limits := e.features.Lumping(e.Settings, e.spent)
	if limits.Trial < 2*e.lastTrial { // it would end as the last attempt did
		return nil
	}
	e.lastTrial = limits.Trial
	defer e.Log.Phase("bisimulation")()
	if e.blocks, e.lumped, err = e.task.Lump(limits); e.blocks > 0 {
		return errLumped
	}
	return err
}

func (e *execution[O]) solve(stage plan.Stage) (O, error) {
	if !stage.Tentative {
		e.Announce(stage.Engine, e.features.States, stage.Reason)
	}
	run := e.NewRun()
	run.Patience, run.OnlyFront = stage.Patience, stage.OnlyFront
	if e.features.MayLump(e.Settings) && !stage.Tentative {
		run.Watch = e.watch(stage.Engine)
	}
	outcome, err := e.task.Solve(stage, run)
	if stage.Tentative && !errors.Is(err, solve.ErrStalled) {
		e.Announce(stage.Engine, e.features.States, stage.Reason)
	}
	return outcome, err
}

// watch returns the hook that adds up an engine's cost, and tries lumping when that is due.
func (e *execution[O]) watch(engine plan.Engine) func(*solve.Run) error {
	var last *solve.Run
	var stop error
	sweeps, steps := 0, e.task.Steps()
	return func(run *solve.Run) error {
		more := 1
		if run == last {
			more = max(run.Sweeps-sweeps, 1)
		}
		e.spent += e.features.SolvingCost(engine, float64(more)*cmp.Or(float64(run.Entries), e.features.Entries), e.task.Steps()-steps)
		if e.spent >= e.nextLumping && stop == nil {
			e.nextLumping = plan.LumpingBackoff * e.spent
			stop = e.lump()
		}
		last, sweeps, steps = run, run.Sweeps, e.task.Steps()
		return stop
	}
}
