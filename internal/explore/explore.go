// Package explore computes the moves of one state at a time, and searches for the states that they reach.
//
// The moves are written once, over an arithmetic: Explorer has floating-point weights and Exact has
// fractions. Expressions are compiled, a dispatcher finds the few commands that may be enabled
// (dispatch.go), and a successor is its state's packed key with some bits patched (layout.go).
// An explorer reuses its buffers, so a step allocates nothing.
//
// Search (search.go) is the one search for a state space. It takes any Generator: an explorer, or
// the product of a matrix with an automaton, a counter or a strategy.
//
// A fault in a guard always counts. A fault in a weight counts where the command is part of
// a move, and one in an update where, besides, its branch has a weight other than zero.
package explore

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
)

// Options say how strictly probabilities are checked.
type Options struct {
	NoProbChecks bool    // the probabilities of a command need not sum to 1
	SumRoundOff  float64 // how far from 1 they may sum; 1e-5 if zero
}

// Of explores a model with weights of type W. It serves one goroutine.
type Of[W any] struct {
	*Layout
	Actions []string // those of the events; the first is ""

	model      *model.Model
	options    Options
	compiler   *model.Compiler
	arithmetic arithmetic[W]
	events     []event[W]
	commands   []*command[W]
	dispatcher *dispatcher // of all commands; nil until needed
	rewards    map[*model.Expr]func(model.State) (W, error)

	// What is known of the current state.
	visit   uint64
	work    int
	state   model.State
	found   []uint32
	touched []*part[W]
	ready   []int // events

	// The buffers behind the result of Moves.
	batch    Batch[W]
	key      []uint64
	moves    []Move[W]
	branches []Branch[W]
	values   []int64
}

// Explorer explores a model in floating point.
type Explorer = Of[float64]

// Exact explores a model in fractions. The weights it returns are shared: do not change them.
type Exact = Of[*big.Rat]

// Move is one enabled command from each part of an event. In an MDP it is one choice.
type Move[W any] struct {
	Event    int // index into Model.Events
	Action   string
	Branches []Branch[W] // at least one; several may lead to the same state
}

// Branch is one outcome of a move.
type Branch[W any] struct {
	Weight W // positive
	Next   model.State
}

// New returns an explorer that computes in floating point.
func New(m *model.Model, options Options) *Explorer { return newOf[float64](m, options, &floats{}) }

// NewExact returns an explorer that computes in fractions.
func NewExact(m *model.Model, options Options) *Exact {
	return newOf[*big.Rat](m, options, &fractions{})
}

func newOf[W any](m *model.Model, options Options, template arithmetic[W]) *Of[W] {
	options.SumRoundOff = cmp.Or(options.SumRoundOff, 1e-5)
	x := &Of[W]{Layout: NewLayout(m.Vars), model: m, options: options, compiler: model.NewCompiler(m.Vars)}
	x.arithmetic = template.With(x.compiler)
	return x
}

// discrete compiles a Boolean or integer expression.
func (x *Of[W]) discrete(e *model.Expr) model.Func {
	if x.model.Settings.Exact {
		return x.compiler.CompileExact(e)
	}
	return x.compiler.Compile(e)
}

// Fork implements Generator.
func (x *Of[W]) Fork() Generator[W] { return newOf(x.model, x.options, x.arithmetic) }

// Compile prepares the commands, and lists the Actions. The methods that need them call it.
func (x *Of[W]) Compile() {
	if x.dispatcher == nil {
		x.compileEvents()
		x.dispatcher = x.dispatcherOf(x.commands)
	}
}

// Expand implements Generator. A row's label is the index of its action,
// and the moves of a DTMC share the probability equally.
func (x *Of[W]) Expand(key []uint64, into *Batch[W]) error {
	rows, entries := len(into.Rows), len(into.Weights)
	x.state = x.Unpack(x.state[:0], key)
	if err := x.expand(x.state, key, into); err != nil {
		return err
	}
	moves := into.Moves[rows:]
	for i, event := range moves {
		moves[i] = x.events[event].action
	}
	if len(moves) > 1 && x.model.Kind == model.DTMC {
		x.arithmetic.Share(into.Weights[entries:], len(moves))
	}
	return nil
}

// Moves returns the moves of a state, in the order of the events; none for a deadlock. The result is
// valid until the next call, so s must not be a part of the last one. The error is as for Fault.
func (x *Of[W]) Moves(s model.State) ([]Move[W], error) {
	b := &x.batch
	b.reset()
	x.key = x.Pack(x.key[:0], s)
	if err := x.expand(s, x.key, b); err != nil {
		return nil, err
	}
	x.moves, x.branches, x.values = x.moves[:0], x.branches[:0], x.values[:0]
	for i, weight := range b.Weights {
		x.values = x.Unpack(x.values, b.Keys[i*x.Width:])
		x.branches = append(x.branches, Branch[W]{weight, slices.Clip(x.values[len(x.values)-len(s):])})
	}
	start := uint32(0)
	for r, end := range b.Rows {
		event := int(b.Moves[r])
		x.moves, start = append(x.moves, Move[W]{event, x.model.Events[event].Action, x.branches[start:end:end]}), end
	}
	return x.moves, nil
}

// Fault returns the first fault of a state's moves as a *syntax.Error that shows the state, or nil.
func (x *Of[W]) Fault(s model.State) error {
	if err := x.findEvents(s); err != nil {
		return err
	}
	for _, i := range x.ready {
		if _, err := x.prepare(&x.events[i], s); err != nil {
			return err
		}
	}
	return nil
}

// expand adds the rows of a state, labelled with their events.
func (x *Of[W]) expand(s model.State, key []uint64, into *Batch[W]) error {
	if err := x.findEvents(s); err != nil {
		return err
	}
	first := len(into.Weights)
	for _, i := range x.ready {
		entries, err := x.prepare(&x.events[i], s)
		if err == nil && entries > plan.MaxChunkEntries && into.Afford != nil {
			err = into.Afford(entries)
		}
		if err == nil && entries > 0 {
			err = x.choose(i, 0, s, key, into)
		}
		if err != nil {
			return err
		}
	}
	into.Work += int64(x.work + len(s))
	if x.model.Kind == model.CTMC && x.arithmetic.Overflows(into.Weights[first:]) {
		return x.faultAt(x.commands[x.found[0]].source.Pos, s, "the total rate is infinite")
	}
	return nil
}

// findEvents lists, in order, the events whose first part has a command that meets its conditions.
func (x *Of[W]) findEvents(s model.State) error {
	x.Compile()
	x.visit++
	x.found, x.work = x.dispatcher.candidates(x.found[:0], s)
	x.touched, x.ready = x.touched[:0], x.ready[:0]
	for _, i := range x.found {
		c := x.commands[i]
		if p := c.part; p.visit == x.visit {
			p.enabled = append(p.enabled, c)
		} else {
			p.visit, p.confirmed, p.enabled = x.visit, p.simple, append(p.enabled[:0], c)
			x.touched = append(x.touched, p)
		}
	}
	sorted := true
	for _, p := range x.touched {
		if p.mayFault {
			if err := x.confirm(p, s); err != nil {
				return err
			}
		}
		for _, event := range p.leads {
			sorted = sorted && (len(x.ready) == 0 || x.ready[len(x.ready)-1] < event)
			x.ready = append(x.ready, event)
		}
	}
	if x.work += 2 * len(x.found); !sorted {
		slices.Sort(x.ready)
	}
	return nil
}

// prepare evaluates the enabled commands of an event, and returns the number of its entries: 0 if a part blocks it.
func (x *Of[W]) prepare(e *event[W], s model.State) (entries float64, err error) {
	for _, p := range e.parts {
		if p.visit != x.visit {
			return 0, nil
		}
	}
	for _, p := range e.parts {
		if !p.confirmed {
			err = x.confirm(p, s)
		}
		if err != nil || len(p.enabled) == 0 {
			return 0, err
		}
	}
	entries = 1
	for _, p := range e.parts {
		outcomes := 0
		for _, c := range p.enabled {
			if c.visit != x.visit && (!c.constant || !c.weighed || c.updates) {
				if err := x.evaluate(c, s); err != nil {
					return 0, err
				}
			}
			outcomes += len(c.outcomes)
		}
		entries *= float64(outcomes)
	}
	return entries, nil
}

const ratesOutOfRange = "the product of the rates is beyond the range of floating point"

// choose adds a row for each way to choose a command from the parts of an event from index on.
func (x *Of[W]) choose(event, index int, s model.State, key []uint64, into *Batch[W]) error {
	parts := x.events[event].parts
	for ; index < len(parts); index++ {
		p := parts[index]
		for _, c := range p.enabled[:len(p.enabled)-1] {
			p.chosen = c
			if err := x.choose(event, index+1, s, key, into); err != nil {
				return err
			}
		}
		p.chosen = p.enabled[len(p.enabled)-1]
	}

	first := len(into.Weights)
	for _, b := range parts[0].chosen.outcomes {
		if len(key) == 1 { // spares most models a call of memmove
			into.Keys = append(into.Keys, key[0])
		} else {
			into.Keys = append(into.Keys, key...)
		}
		into.Weights = append(into.Weights, b.weight)
		b.apply(into.Keys[len(into.Keys)-len(key):])
	}
	for _, p := range parts[1:] {
		if !x.combine(into, first, p.chosen.outcomes) {
			return x.faultAt(p.chosen.source.Pos, s, ratesOutOfRange)
		}
	}
	if len(into.Weights) > first {
		into.EndRow(uint32(event))
	}
	return nil
}

func (b *branch[W]) apply(key []uint64) {
	for i := range b.patches {
		p := &b.patches[i]
		key[p.word] = key[p.word]&p.keep | p.bits
	}
}

// combine replaces each entry from first on by one for each of some outcomes, and reports whether it could multiply their weights.
func (x *Of[W]) combine(into *Batch[W], first int, outcomes []*branch[W]) bool {
	width, count, n := x.Width, len(into.Weights)-first, len(outcomes)
	if n != 1 {
		end := first + count*n
		into.Keys, into.Weights = slices.Grow(into.Keys, count*n*width)[:end*width], slices.Grow(into.Weights, count*n)[:end]
	}
	keys, weights := into.Keys[first*width:], into.Weights[first:]
	for from := count - 1; from >= 0; from-- {
		for j := n - 1; j >= 0; j-- {
			b, to := outcomes[j], from*n+j
			if to != from {
				copy(keys[to*width:][:width], keys[from*width:])
			}
			b.apply(keys[to*width:])
			weight, ok := weights[from], true
			if !b.certain {
				weight, ok = x.arithmetic.Multiply(weight, b.weight)
			}
			if weights[to] = weight; !ok && x.model.Kind == model.CTMC {
				return false
			}
		}
	}
	return true
}
