package mtbdd

import (
	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/symbolic"
)

// Engine implements solve.Engine, with the numerical work done in a Storage. Its methods follow
// the rules of package dd: sets belong to the innermost open scope, and aborts unwind to a Try.
type Engine struct {
	*Algebra
	methods
	vectors []*Vector
}

var _ solve.Engine[dd.DD, Choices, *Vector] = (*Engine)(nil)

// methods hides the type of a Storage's vectors.
type methods interface {
	Solve(*solve.Run, solve.Equations[Choices, *Vector]) (solve.Accuracy, error)
	Average(*solve.Run, solve.Averages[Choices, *Vector]) (solve.Accuracy, error)
	Evolve(*solve.Run, solve.Evolution[dd.DD, *Vector]) (solve.Accuracy, error)
}

// New returns an engine whose vectors are diagrams throughout. It works on a set of states that
// holds the active ones, which alone have choices, and their successors. It borrows both sets.
func New(sys *symbolic.System, states, active dd.DD) *Engine {
	g := NewAlgebra(sys, states)
	g.active = active
	return &Engine{Algebra: g, methods: solver[*vector]{g: g, storage: newMachine, peels: true}}
}

// NewWith is New for another Storage.
func NewWith[W any](storage Storage[W], sys *symbolic.System, states, active dd.DD) *Engine {
	g := NewAlgebra(sys, states)
	g.active = active
	return &Engine{Algebra: g, methods: solver[W]{g: g, storage: storage}}
}

// A Vector is a diagram, in which a solver may have patched some states.
type Vector struct {
	base    dd.DD
	perMove []dd.DD // for the rows of an MDP: what each move adds to its state's value
	patch   Patch   // nil if there is none
	patched dd.DD
}

// Vector returns a vector over the states, with the values of a diagram.
func (e *Engine) Vector(f dd.DD) *Vector { return e.RowVector(f, nil) }

// RowVector returns a vector over the rows. Each has the value of its state, plus that of its move
// unless perMove is nil, as it must be for a chain.
func (e *Engine) RowVector(state dd.DD, perMove []dd.DD) *Vector {
	x := &Vector{base: state.Ref()}
	for _, f := range perMove {
		x.perMove = append(x.perMove, f.Ref())
	}
	e.vectors = append(e.vectors, x)
	return x
}

// Indicator returns a vector that is 1 in a set and 0 elsewhere.
func (e *Engine) Indicator(set dd.DD) *Vector { return e.Vector(set) }

// Fill gives a set of states one value.
func (e *Engine) Fill(x *Vector, where dd.DD, value float64) {
	scope := e.m.Scope()
	defer scope.Close()
	x.assign(where, e.m.Constant(value))
}

// Diagram returns the values of some states, and 0 elsewhere.
func (e *Engine) Diagram(x *Vector, states dd.DD) dd.DD { return x.diagram(states) }

// Close frees all vectors, also after an abort.
func (e *Engine) Close() {
	for _, x := range e.vectors {
		x.dropPatch()
		for _, f := range append(x.perMove, x.base) {
			f.Deref()
		}
	}
	e.vectors = nil
}

func (x *Vector) diagram(states dd.DD) dd.DD {
	scope := states.Manager().Scope()
	defer scope.Close()
	f := x.base.Times(states)
	if x.patch != nil {
		f = x.patched.Ite(x.patch.Diagram(states.And(x.patched)), f)
	}
	return scope.Keep(f)
}

func (x *Vector) assign(where, values dd.DD) {
	replace(&x.base, where.Ite(values, x.base))
	if x.patch != nil {
		replace(&x.patched, x.patched.Diff(where))
	}
}

// setPatch replaces the values of some states.
func (x *Vector) setPatch(states dd.DD, save func() Patch) {
	if x.patch != nil {
		rest := x.patched.Diff(states)
		x.assign(rest, x.patch.Diagram(rest))
		x.dropPatch()
	}
	x.patch, x.patched = save(), states.Ref()
}

func (x *Vector) dropPatch() {
	if x.patch != nil {
		x.patch.Release()
		x.patched.Deref()
		x.patch = nil
	}
}

// replace makes a field refer to another diagram.
func replace(field *dd.DD, f dd.DD) {
	old := *field
	*field = f.Ref()
	old.Deref()
}
