package check

import (
	"errors"
	"fmt"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/symbolic"
)

// Estimates of the memory that the engines take, in bytes.
const (
	sparsePerEntry = 14
	sparsePerRow   = 50
	sparsePerState = 70
	hybridPerRow   = 24
	hybridPerState = 64
)

// size estimates the part of a system that a task needs.
type size struct{ states, rows, entries float64 }

func sizeOf(sys *symbolic.System, states, active float64) size {
	all, _, transitions, choices, _ := sys.Counts()
	share := active / approximate(all)
	return size{states, share * approximate(choices), share * approximate(transitions)}
}

func (t *task) size() size {
	return sizeOf(t.sys, approximate(t.sys.Count(t.states)), approximate(t.sys.Count(t.active)))
}

// bytes estimates the memory that an array engine takes.
func (s size) bytes(engine Engine) float64 {
	if engine == Sparse {
		return s.entries*sparsePerEntry + s.rows*sparsePerRow + s.states*sparsePerState
	}
	return s.rows*hybridPerRow + s.states*hybridPerState
}

func (ev *evaluation) fits(s size, engine Engine) bool {
	return s.states <= offset.MaxStates && (engine != Sparse || s.entries < 1<<31) &&
		s.bytes(engine) <= float64(ev.options.MaxMemory-ev.sys.Manager.Stats().Bytes)
}

// symbolicBudget returns the work that an analysis on diagrams may take before the sparse
// engine does it more quickly, or 0 if that engine will not be there to do it.
func (ev *evaluation) symbolicBudget(sys *symbolic.System) int64 {
	states, _, _, _, _ := sys.Counts()
	whole := sizeOf(sys, approximate(states), approximate(states))
	if ev.options.Engine == Hybrid || ev.options.Engine == MTBDD || !ev.fits(whole, Sparse) {
		return 0
	}
	return 1 + int64(ev.options.PreBudget*(20_000+whole.entries/4))
}

// regularity returns how many of a task's states share one node of their diagram.
func (t *task) regularity(s size) float64 { return s.states / float64(t.active.NodeCount()) }

// reduceAndRun tries the ways that may spare it the arrays, then runs an engine.
func (ev *evaluation) reduceAndRun(t *task) (*outcome, error) {
	s := t.size()
	automatic := ev.options.Engine == AutoEngine && ev.options.Bisimulation != Always
	if automatic && t.Unbounded() && t.Kind != quantity.LongRun && s.states >= 1e7 && t.regularity(s) >= 500 {
		if o, done, err := ev.tryDiagrams(t, s); done {
			return o, err
		}
	}
	if ev.options.Bisimulation == Always || automatic && ev.options.Bisimulation == Auto && !t.qualitative {
		quotient, err := ev.lump(t, s, 0)
		if err != nil {
			return nil, err
		}
		if quotient != nil {
			return ev.runQuotient(t, quotient)
		}
		if engine, reason := ev.choose(t, s); engine == Sparse {
			ev.announce(Sparse, s.states, reason)
			return ev.runOrLump(t, s)
		}
	} else if ev.options.Bisimulation == Auto && !t.qualitative {
		return ev.runRequested(t, s)
	}
	return ev.run(t, s)
}

// tryDiagrams gives the mtbdd engine a small share of the work that arrays would take.
// That is enough for a shallow model with few distinct values.
func (ev *evaluation) tryDiagrams(t *task, s size) (o *outcome, done bool, err error) {
	run := ev.newRun()
	run.Patience = 100
	done, abort := ev.within(int64(min(s.entries/12, 3e7)), func() { o, err = ev.runSymbolic(t, MTBDD, run) })
	if abort != nil {
		return nil, true, abort
	}
	if !done || errors.Is(err, solve.ErrStalled) || errors.Is(err, dd.ErrBudget) {
		return nil, false, nil
	}
	ev.announce(MTBDD, s.states, "the vectors are small as diagrams")
	return o, true, err
}

// choose returns the engine for a task, and the reason.
func (ev *evaluation) choose(t *task, s size) (engine Engine, reason string) {
	switch {
	case ev.options.Engine != AutoEngine:
		engine, reason = ev.options.Engine, "as requested"
	case t.Aim == graph.Chain && (t.Continuous && t.Kind != quantity.LongRun || t.Irreducible) && s.states >= 1e5 && t.regularity(s) >= 100:
		// Diagrams find bottom components one by one, so a chain that may have many goes to sparse.
		engine, reason = Hybrid, "a large chain whose matrix repeats itself"
	default:
		engine, reason = Sparse, "the matrix fits in memory"
	}
	if engine == Sparse && !ev.fits(s, Sparse) {
		engine, reason = Hybrid, fmt.Sprintf("the sparse engine would need %.0f MiB", s.bytes(Sparse)/(1<<20))
	}
	if engine == Hybrid && !ev.fits(s, Hybrid) {
		engine, reason = MTBDD, fmt.Sprintf("arrays would need %.3g MiB", s.bytes(Hybrid)/(1<<20))
	}
	return engine, reason
}

// run hands a task to an engine, and on to the sparse engine if iteration alone cannot solve it.
func (ev *evaluation) run(t *task, s size) (*outcome, error) {
	engine, reason := ev.choose(t, s)
	if engine == Sparse {
		ev.announce(Sparse, s.states, reason)
		return ev.runSparse(t, ev.newRun())
	}
	run := ev.newRun()
	explicit := ev.fits(s, Sparse)
	if explicit && ev.options.Engine == AutoEngine && t.series != nil {
		run.OnlyFront = true
		if o, err := ev.runSparse(t, run); !errors.Is(err, solve.ErrStalled) {
			ev.announce(Sparse, s.states, "few of them are likely at any one time")
			return o, err
		}
		run = ev.newRun()
	}
	if explicit {
		run.Patience = min(200+20*int(s.states), 1000)
		if t.Aim == graph.Chain { // for an MDP, the sparse engine has policy iteration too
			run.Patience = max(run.Patience, solve.Crossing(int(s.states)))
		}
		if engine == MTBDD {
			limitDiagrams(run, t.sys.Manager, s)
		}
	}
	ev.announce(engine, s.states, reason)
	o, err := ev.runSymbolic(t, engine, run)
	// On a small chain, squaring rounds far less than many steps do.
	imprecise := err == nil && o.accuracy.Rel > run.Epsilon && s.states <= 200
	if explicit && (imprecise || errors.Is(err, solve.ErrStalled)) {
		ev.announce(Sparse, s.states, "iteration is too slow, and the other methods need the explicit matrix")
		t.restart()
		return ev.runSparse(t, ev.newRun())
	}
	return o, err
}

func (ev *evaluation) announce(engine Engine, states float64, reason string) {
	ev.options.Log.Printf("Engine: %s, for %.0f states (%s)", engine, states, reason)
	if !slices.Contains(ev.engines, string(engine)) {
		ev.engines = append(ev.engines, string(engine))
	}
}

var methods = map[Method]solve.Method{
	Power: solve.Jacobi, Jacobi: solve.Jacobi, GaussSeidel: solve.Seidel,
	BackwardSeidel: solve.BackwardSeidel, PolicyIteration: solve.PolicyIteration,
}

func (ev *evaluation) newRun() *solve.Run {
	o := &ev.options
	return &solve.Run{
		Context: ev.ctx, Epsilon: min(ev.epsilon, 0.1), MaxSweeps: o.MaxIters,
		Method: methods[o.Method], Omega: o.Omega, Progress: o.Log.Progressf, Watch: ev.onSweeps,
	}
}
