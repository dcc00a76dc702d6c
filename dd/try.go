package dd

import (
	"context"
	"errors"
	"fmt"
	"math"
)

// ErrBudget is what Try returns when its work budget runs out.
var ErrBudget = errors.New("the work budget for decision diagrams is exhausted")

// A MemoryError says that the diagrams outgrew Options.MaxBytes.
type MemoryError struct {
	MaxBytes int64
	Nodes    int // how many fit
}

func (e *MemoryError) Error() string {
	if e.MaxBytes <= 0 {
		return fmt.Sprintf("out of memory: the decision diagrams need more than %d nodes", e.Nodes)
	}
	return fmt.Sprintf("out of memory: the decision diagrams need more than the %d nodes that fit in %.1f MiB",
		e.Nodes, float64(e.MaxBytes)/(1<<20))
}

func (m *Manager) outOfMemory() {
	m.unwind(&MemoryError{MaxBytes: m.options.MaxBytes, Nodes: m.maxNodes}, innermost)
}

// tableFull is the panic that stops a recursion when the node table cannot grow.
type tableFull struct{}

// An abort is the panic that unwinds to a Try.
type abort struct {
	error
	m       *Manager
	attempt int // the depth of the Try that it is meant for
}

const innermost = math.MaxInt

func (a abort) Unwrap() error { return a.error }

// An attempt is a running Try.
type attempt struct {
	ctx   context.Context
	limit int64 // the work count at which it fails
}

// The meter counts work by burning fuel, so that a step costs one decrement and one branch.
type meter struct {
	fuel      int64
	granted   int64 // all the fuel so far
	attempts  []attempt
	unwinding bool
}

const stepsBetweenPolls = 4096

// Work returns the number of steps taken so far. A step is a subproblem that the cache did not answer.
func (m *Manager) Work() int64 { return m.granted - m.fuel }

// Charge counts steps of the caller's own work against the budgets, and aborts as an operation would.
func (m *Manager) Charge(steps int64) {
	if m.fuel -= steps; m.fuel < 0 {
		m.refuel()
	}
}

func (m *Manager) dropFuel() { m.granted, m.fuel = m.Work(), 0 }

func (m *Manager) refuel() {
	m.dropFuel()
	fuel := int64(stepsBetweenPolls)
	for depth, a := range m.attempts {
		if a.ctx.Err() != nil {
			m.unwind(context.Cause(a.ctx), depth)
		}
		if m.granted > a.limit {
			m.unwind(ErrBudget, depth)
		}
		fuel = min(fuel, a.limit-m.granted)
	}
	m.granted, m.fuel = m.granted+fuel, fuel
	m.relieveCache()
}

func (m *Manager) unwind(reason error, attempt int) {
	m.unwinding = len(m.attempts) > 0
	panic(abort{reason, m, attempt})
}

// Try calls f, and returns the reason if an operation aborts it: a *MemoryError, ErrBudget after
// budget steps (0 for no limit), the context's cause, or a *MisuseError. It then closes the scopes
// that f opened; the manager stays usable and keeps its cache.
//
// Calls nest. The budget and the context of an outer call hold inside an inner one, and unwind
// past it, except that an inner call returns the cause of its own context if that is done too.
// The aborts of another manager pass through, like any other panic.
func (m *Manager) Try(ctx context.Context, budget int64, f func()) (err error) {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	limit := int64(math.MaxInt64)
	if budget > 0 && budget < limit-m.Work() {
		limit = m.Work() + budget
	}
	depth, frames := len(m.attempts), len(m.frames)
	m.attempts = append(m.attempts, attempt{ctx, limit})
	m.dropFuel()
	defer func() {
		m.attempts = m.attempts[:depth]
		r := recover()
		if r == nil {
			return
		}
		m.unwinding = true
		m.closeScopes(frames)
		a, ok := r.(abort)
		if m.unwinding = ok && a.m == m; !m.unwinding || a.attempt < depth && (ctx.Err() == nil || errors.Is(a.error, ErrBudget)) {
			panic(r)
		}
		m.unwinding, err = false, a.error
	}()
	f()
	return nil
}

// run performs an operation and returns a handle on its result. An operation that runs out of
// memory starts again after a collection, since garbage may have been in its way.
func (m *Manager) run(operation func() NodeID) DD {
	m.safePoint()
	before := m.used
	n, ok := m.withinMemory(operation)
	if !ok {
		m.Collect()
		if m.used < before {
			n, ok = m.withinMemory(operation)
		}
	}
	if !ok {
		m.outOfMemory()
	}
	return m.own(n)
}

func (m *Manager) withinMemory(operation func() NodeID) (n NodeID, ok bool) {
	defer func() {
		if r := recover(); r != nil {
			m.pins = m.pins[:0]
			if _, full := r.(tableFull); !full {
				panic(r)
			}
		}
	}()
	return operation(), true
}
