package mtbdd

import (
	"cmp"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/symbolic"
)

// solver turns jobs into Systems, and runs the methods of package solve on them.
type solver[W any] struct {
	g       *Algebra
	storage Storage[W]
	peels   bool // the acyclic part is solved on diagrams, wave by wave
}

func (s solver[W]) continuous() bool { return s.g.sys.Model.Kind == model.CTMC }

// Solve implements solve.Engine.
func (s solver[W]) Solve(run *solve.Run, job solve.Equations[Choices, *Vector]) (solve.Accuracy, error) {
	g := s.g
	scope := g.m.Scope()
	defer scope.Close()
	unknown, choices, collapsed := job.Choices.states, job.Choices, g.m.Zero()
	if job.Inner != nil {
		choices, collapsed = g.Without(choices, *job.Inner), job.Inner.states
	}
	// A choice that only loops is in Inner, or costs infinitely much.
	if !g.chain {
		choices = g.moving(choices)
	}
	var accuracy solve.Accuracy
	if s.peels {
		p := peeler{Algebra: g, aim: job.Aim, choices: g.restrict(choices, choices.states.Diff(collapsed)), continuous: s.continuous()}
		if job.Rewards != nil {
			p.rewards = *job.Rewards
		}
		unknown, accuracy = p.peel(run, job.X, unknown)
	}
	if accuracy.Rel >= run.Epsilon {
		return solve.Unproved, solve.ErrStalled
	}
	if unknown.IsZero() {
		return accuracy, nil
	}
	rest := run.Within((run.Epsilon - accuracy.Rel) / (1 + accuracy.Rel))
	defer func() { run.Sweeps += rest.Sweeps }()
	more, err := s.iterate(rest, job, unknown, g.restrict(choices, choices.states.And(unknown)))
	if more == solve.Unproved {
		return more, err
	}
	return accuracy.Then(more), err
}

// iterate solves a job for some unknown states, whose rows are the given choices.
func (s solver[W]) iterate(run *solve.Run, job solve.Equations[Choices, *Vector], unknown dd.DD, choices Choices) (solve.Accuracy, error) {
	g := s.g
	system := g.system(job.Aim, unknown, choices, false)
	system.Method = run.Method

	given := job.X.diagram(g.universe)
	rhs := system.product(given.Times(unknown.Not()), false)
	if job.Rewards != nil {
		durations := s.durations(system)
		for k, reward := range system.rewards(*job.Rewards) {
			rhs[k] = rhs[k].Plus(reward.Times(durations[k]))
		}
	}
	if job.Inner != nil {
		for i, component := range g.components(g.moving(*job.Inner)) {
			system.Groups = component.states.Ite(g.m.Constant(float64(i+1)), system.Groups)
		}
		if job.MayStay {
			system.Layers = append(system.Layers, Layer{States: job.Inner.states, Bare: job.Inner.states})
			rhs = append(rhs, given)
		}
	}

	machine, err := s.storage(run.Context, system)
	if err != nil {
		return solve.Unproved, err
	}
	defer machine.Close()
	x := machine.States(g.m.Zero())
	accuracy, err := solve.FixedPoint[W](run, machine, x, machine.Scaled(rhs))
	job.X.setPatch(unknown, func() Patch { return machine.Save(x) })
	if accuracy != solve.Unproved {
		weight := 1.0
		for _, move := range g.sys.Moves {
			weight = min(weight, leastPositive(move.Weights))
		}
		accuracy.Abs += solve.Underflow(weight, leastPositive(given))
	}
	return accuracy, err
}

// leastPositive returns the least value of a non-negative diagram that is not zero, or 1 if that is less.
func leastPositive(f dd.DD) float64 {
	for _, value := range f.Terminals() {
		if value > 0 {
			return min(value, 1)
		}
	}
	return 1
}

// rewards returns the entries of a vector over rows, by layer. They mean nothing where there is no row.
func (s *System) rewards(x *Vector) []dd.DD {
	rows := slices.Repeat([]dd.DD{x.base}, len(s.Layers))
	if x.perMove != nil {
		for k, f := range s.perRow(func(i int, _ *symbolic.Move) dd.DD { return x.perMove[i] }) {
			rows[k] = rows[k].Plus(f)
		}
	}
	return rows
}

// durations returns what, multiplied by its scale, is the time that each row takes.
func (s solver[W]) durations(system *System) []dd.DD {
	if s.continuous() {
		return []dd.DD{s.g.m.One()}
	}
	return system.product(s.g.m.One(), true)
}

// Average implements solve.Engine.
func (s solver[W]) Average(run *solve.Run, job solve.Averages[Choices, *Vector]) (solve.Accuracy, error) {
	g := s.g
	scope := g.m.Scope()
	defer scope.Close()
	moving := g.moving(job.Inner)
	components := []Choices{moving}
	if !job.Connected || moving.states.IsZero() {
		components = g.components(moving)
	}
	// The components of one state are treated all at once: each repeats its best choice.
	if alone := job.Inner.states.Diff(moving.states); !alone.IsZero() {
		system := g.system(job.Aim, alone, g.restrict(job.Inner, alone), true)
		job.X.assign(alone, system.best(system.rewards(job.Rewards)))
	}
	accuracy := solve.Accuracy{Rel: solve.Ulp} // for the sum of a state's reward and a move's
	for i, component := range components {
		own := run.Within(run.Epsilon)
		proved, err := s.average(own, job, component.states)
		run.Sweeps += own.Sweeps
		accuracy = accuracy.Or(proved)
		if err != nil {
			if i+1 < len(components) {
				accuracy = solve.Unproved
			}
			return accuracy, err
		}
	}
	return accuracy, nil
}

func (s solver[W]) average(run *solve.Run, job solve.Averages[Choices, *Vector], states dd.DD) (solve.Accuracy, error) {
	g := s.g
	scope := g.m.Scope()
	defer scope.Close()
	system := g.system(job.Aim, states, g.restrict(job.Inner, states), job.Aim != graph.Chain)
	system.Closed, system.Method = true, run.Method
	rhs, time := system.rewards(job.Rewards), s.durations(system)
	for k := range rhs {
		rhs[k] = rhs[k].Times(time[k])
	}

	machine, err := s.storage(run.Context, system)
	if err != nil {
		return solve.Unproved, err
	}
	defer machine.Close()
	gain, accuracy, err := solve.Gain[W](run, machine, machine.States(g.m.Zero()), machine.Scaled(rhs), machine.Scaled(time))
	job.X.assign(states, g.m.Constant(gain))
	return accuracy, err
}

// Evolve implements solve.Engine.
func (s solver[W]) Evolve(run *solve.Run, job solve.Evolution[dd.DD, *Vector]) (solve.Accuracy, error) {
	g := s.g
	scope := g.m.Scope()
	defer scope.Close()
	uniform := s.continuous() && !job.Jumps
	choices := g.Choices(job.Active)
	system := g.system(job.Aim, g.universe, choices, !uniform)
	system.Closed, system.Stepping, system.Uniform = true, true, uniform
	system.Focus, system.Time = job.Focus.And(g.universe), job.Time
	var rewards []dd.DD
	if job.Rewards != nil {
		rewards = system.rewards(*job.Rewards)
		for k, layer := range system.Layers {
			rewards[k] = rewards[k].Times(layer.States)
		}
	}
	first := &system.Layers[0]
	first.Bare = g.universe.Diff(choices.states)
	first.States = first.States.Or(first.Bare)

	machine, err := s.storage(run.Context, system)
	if err != nil {
		return solve.Unproved, err
	}
	defer machine.Close()
	inner := solve.Evolution[dd.DD, W]{
		Aim: job.Aim, Active: job.Active, X: load(machine, job.X), Time: job.Time, TimeError: job.TimeError, Jumps: job.Jumps,
		Focus: job.Focus, Series: job.Series,
	}
	if job.Limit != nil {
		inner.Limit = func() (limit W, accuracy solve.Accuracy, err error) {
			x, accuracy, err := job.Limit()
			if err == nil {
				limit = load(machine, x)
			}
			return limit, accuracy, err
		}
	}
	start, perStep := inner.X, (*W)(nil)
	if rewards != nil && uniform {
		start = machine.States(rewards[0])
		inner.Rewards = &start
	} else if rewards != nil {
		rows := machine.Rows(rewards)
		inner.Rewards, perStep = &rows, &rows
	}
	stepper := machine.Stepper(perStep)
	steps := job.Time * cmp.Or(stepper.Rate(), 1)
	if run.Patience > 0 && g.chain && steps > plan.ManySteps {
		if states, _ := g.sys.Count(choices.states).Float64(); solve.Squarable(states, steps) {
			return solve.Unproved, solve.ErrStalled
		}
	}
	accuracy, err := solve.Transient(run, stepper, inner, start)
	job.X.setPatch(g.universe, func() Patch { return machine.Save(inner.X) })
	return accuracy, err
}

func load[W any](machine Machine[W], x *Vector) W {
	w := machine.States(x.base)
	if x.patch != nil {
		machine.Restore(w, x.patch, x.patched)
	}
	return w
}
