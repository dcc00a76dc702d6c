package check

import (
	"cmp"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/symbolic"
)

// Engine names a way to store the matrix and the vectors.
type Engine string

// The engines.
const (
	AutoEngine Engine = ""
	Sparse     Engine = "sparse"
	Hybrid     Engine = "hybrid"
	MTBDD      Engine = "mtbdd"
)

// Method names a way to guess the solution of an equation system. The proof is the same for all.
type Method string

// The methods.
const (
	AutoMethod      Method = ""
	Power           Method = "power"  // also value iteration and interval iteration
	Jacobi          Method = "jacobi" // relaxed by Options.Omega
	GaussSeidel     Method = "gauss-seidel"
	BackwardSeidel  Method = "backward gauss-seidel"
	PolicyIteration Method = "policy iteration"
)

// Choice is a setting that may be left to refract.
type Choice uint8

// The choices.
const (
	Auto Choice = iota
	Always
	Never
)

// Options configure a Checker. The zero value of every field is its default.
type Options struct {
	Epsilon  float64 // the error to prove; 1e-6 if zero
	Absolute bool    // Epsilon is absolute, not relative
	MaxIters int     // sweeps for one equation system; unlimited if zero
	Exact    bool    // compute with rationals
	Fair     bool    // consider only the fair strategies of an MDP

	KeepDeadlocks bool    // a deadlock is an error
	NoProbChecks  bool    // the probabilities of a command need not sum to 1
	SumRoundOff   float64 // how far from 1 they may sum; 1e-5 if zero

	Engine       Engine
	Method       Method
	Omega        float64 // over-relaxation; 1 if zero
	Bisimulation Choice
	NoPre        bool   // leave the graph analysis to the engine, with no symbolic attempt before it
	Image        string // "saturation" (the default), "early" or "monolithic"
	MaxMemory    int64  // bytes; what the machine and its cgroup allow if zero

	ReachInfo bool // log the progress of reachability
	// Factors on the work allowed to the graph analysis on diagrams, to the attempt at
	// bisimulation, and to the first order of the variables; 1 if zero.
	PreBudget, BisimBudget, OrderBudget float64

	DD  dd.Options // for debugging; MaxBytes follows from MaxMemory
	Log Log        // may be nil
}

func (o *Options) setDefaults() {
	o.Epsilon = cmp.Or(o.Epsilon, 1e-6)
	o.PreBudget, o.BisimBudget = cmp.Or(o.PreBudget, 1), cmp.Or(o.BisimBudget, 1)
	if o.MaxMemory == 0 {
		o.MaxMemory = AvailableMemory()
	}
	if o.Log == nil {
		o.Log = silent{}
	}
}

// Symbolic returns the options for building diagrams.
func (o Options) Symbolic() symbolic.Options {
	o.setDefaults()
	o.DD.MaxBytes = o.MaxMemory / 2
	var report func(string, ...any)
	if o.ReachInfo {
		report = o.Log.Printf
	}
	return symbolic.Options{
		DD: o.DD, Image: o.Image, OrderBudget: o.OrderBudget, Progress: o.Log.Progressf, Report: report,
		KeepDeadlocks: o.KeepDeadlocks, NoProbChecks: o.NoProbChecks, SumRoundOff: o.SumRoundOff,
	}
}

// Log receives what a Checker has to say while it works.
type Log interface {
	// Printf adds a line to the log.
	Printf(format string, args ...any)
	// Warnf adds a warning, given without the "Warning:" prefix.
	Warnf(format string, args ...any)
	// Progressf describes a long phase. It may be called often, and may be dropped.
	Progressf(format string, args ...any)
	// Phase starts a timed phase, and returns the function that ends it.
	Phase(name string) (end func())
}

type silent struct{}

func (silent) Printf(string, ...any)    {}
func (silent) Warnf(string, ...any)     {}
func (silent) Progressf(string, ...any) {}
func (silent) Phase(string) func()      { return func() {} }
