package check

import (
	"errors"
	"fmt"
	"slices"

	"github.com/refract-mc/refract/internal/offset"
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
	return 20_000 + int64(whole.entries/4)
}

// reduceAndRun lumps a task where that pays, and runs an engine on it.
func (ev *evaluation) reduceAndRun(t *task) (*outcome, error) {
	s := t.size()
	if ev.options.Bisimulation == Always || ev.options.Bisimulation == Auto && ev.options.Engine == AutoEngine && !t.qualitative {
		quotient, err := ev.lump(t, s)
		if err != nil {
			return nil, err
		}
		if quotient != nil {
			return ev.runQuotient(t, quotient)
		}
	}
	return ev.run(t, s)
}

// choose returns the engine for a task, and the reason.
func (ev *evaluation) choose(s size) (Engine, string) {
	switch {
	case ev.options.Engine != AutoEngine:
		return ev.options.Engine, "as requested"
	case ev.fits(s, Sparse):
		return Sparse, "the matrix fits in memory"
	case ev.fits(s, Hybrid):
		return Hybrid, "the vectors fit in memory, the matrix does not"
	}
	return MTBDD, "the vectors do not fit in memory"
}

// run hands a task to an engine, or to a leaner one if memory is short,
// or to the sparse engine if iteration alone cannot solve it.
func (ev *evaluation) run(t *task, s size) (*outcome, error) {
	engine, reason := ev.choose(s)
	if engine == Sparse && !ev.fits(s, Sparse) {
		engine, reason = Hybrid, fmt.Sprintf("the sparse engine would need %.0f MiB", s.bytes(Sparse)/(1<<20))
	}
	if engine == Hybrid && !ev.fits(s, Hybrid) {
		engine, reason = MTBDD, fmt.Sprintf("arrays would need %.3g MiB", s.bytes(Hybrid)/(1<<20))
	}
	ev.announce(engine, s.states, reason)
	if engine == Sparse {
		return ev.runSparse(t)
	}
	run := ev.newRun()
	fallback := ev.fits(s, Sparse)
	if fallback {
		run.Patience = 5000
	}
	o, err := ev.runSymbolic(t, engine, run)
	if fallback && errors.Is(err, solve.ErrStalled) {
		ev.announce(Sparse, s.states, "iteration stalls, and elimination needs the explicit matrix")
		return ev.runSparse(t)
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
		Method: methods[o.Method], Omega: o.Omega, Progress: o.Log.Progressf,
	}
}
