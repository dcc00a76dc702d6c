package model

import (
	"math"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/syntax"
)

// Kind is the type of a model.
type Kind uint8

// The kinds of model. An LTS is an MDP whose commands all have one branch.
// A PTA has no finite state space until package pta translates it to an MDP.
const (
	DTMC Kind = iota
	CTMC
	MDP
	LTS
	PTA
)

var kindNames = [...]string{"DTMC", "CTMC", "MDP", "LTS", "PTA"}

// String returns the kind's name in capitals.
func (k Kind) String() string { return kindNames[k] }

// Nondeterministic reports whether the moves enabled in a state are separate choices.
// In a chain they are added up into one row.
func (k Kind) Nondeterministic() bool { return k == MDP || k == LTS || k == PTA }

// Model is a resolved model: constants and formulas are substituted, renamed
// modules are copied out, and the parallel composition is flattened into events.
type Model struct {
	Kind    Kind
	Vars    []*Var // in PRISM's order: the globals, then module by module
	Modules []string
	Actions []string // the named actions of the composed system
	Events  []*Event
	Init    *Expr // holds in exactly the initial states, also where there is no init block
	Labels  []*Label
	Rewards []*Rewards

	Invariants []*Expr    // of a PTA's modules
	Constants  []Constant // those that have a value, in order of declaration

	// File and Settings are what the model was resolved from. File is nil for a model built otherwise.
	File     *syntax.ModelFile
	Settings Settings

	scope    Scope        // of a model in another language
	drifting []syntax.Pos // the ranges and initial values that plain doubles compute otherwise
}

// Size returns the numbers of variables, and of branches in all events.
func (m *Model) Size() (variables, branches int) {
	for _, e := range m.Events {
		for _, part := range e.Parts {
			for _, c := range part.Commands {
				branches += len(c.Branches)
			}
		}
	}
	return len(m.Vars), branches
}

// MostBranches bounds the number of branches that all the moves of one state have together.
func (m *Model) MostBranches() float64 {
	if m.Events == nil {
		return math.MaxInt32 // in explicit files
	}
	total := 1.0
	for _, e := range m.Events {
		combinations := 1.0
		for _, part := range e.Parts {
			branches := 0
			for _, c := range part.Commands {
				branches += len(c.Branches)
			}
			combinations *= float64(branches)
		}
		total += combinations
	}
	return total
}

// Constant is a named constant.
type Constant struct {
	Name  string
	Type  Type
	Value Value
}

// State holds one value for each variable, with false as 0 and true as 1.
type State []int64

// Format returns a state as in "(x=1,b=true)".
func (m *Model) Format(s State) string {
	items := make([]string, len(m.Vars))
	for i, v := range m.Vars {
		items[i] = v.Name + "=" + v.Format(s[i])
	}
	return "(" + strings.Join(items, ",") + ")"
}

// Var is a state variable with the values Low to High.
type Var struct {
	Name      string
	Type      Type
	Low, High int64
	Unbounded bool // declared as plain int; only methods that build no state space accept it
	Clock     bool // a clock of a PTA; it is an unbounded Int
	Module    int  // index into Model.Modules, or -1 for a global
	Pos       syntax.Pos
}

// Format returns a value of the variable as the language spells it.
func (v *Var) Format(value int64) string {
	if v.Type == Bool {
		return strconv.FormatBool(value != 0)
	}
	return strconv.FormatInt(value, 10)
}

// Event is one way for the system to move: a module's unlabelled commands, or an
// action taken by a fixed group of modules. One move picks one enabled command from
// every part, multiplies their weights and joins their assignments.
type Event struct {
	Action string // after renaming and hiding; "" if unlabelled
	Parts  []Part // at least one; no two assign the same variable
}

// Part is what one module contributes to an event.
type Part struct {
	Module   int
	Commands []*Command
}

// Command is a guarded command.
type Command struct {
	Guard    *Expr
	Branches []Branch
	Pos      syntax.Pos
}

// Branch is one probabilistic outcome of a command.
type Branch struct {
	Weight  *Expr // a probability or a rate
	Assigns []Assign
}

// Assign gives a variable its next value.
type Assign struct {
	Var   int // index into Model.Vars
	Value *Expr
	Pos   syntax.Pos
}

// Label names a set of states.
type Label struct {
	Name  string
	Holds *Expr
}
