package space

import (
	"cmp"
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
)

// Options say how a model is built and checked. The zero value of every field is its default.
type Options struct {
	Epsilon  float64 // the error to prove; 1e-6 if zero
	Absolute bool    // Epsilon is absolute, not relative
	MaxIters int     // sweeps for one equation system; unlimited if zero
	Exact    bool    // compute with rationals
	Fair     bool    // consider only the fair strategies of an MDP

	KeepDeadlocks bool    // a deadlock is an error
	NoProbChecks  bool    // the probabilities of a command need not sum to 1
	SumRoundOff   float64 // how far from 1 they may sum; 1e-5 if zero

	Road plan.Road
	plan.Settings
	Method    solve.Method // of guessing; the proof is the same for all
	Omega     float64      // over-relaxation; 1 if zero
	MaxMemory int64        // bytes; what the machine and its cgroup allow if zero

	// Each of these is about diagrams, and so asks for the symbolic road.
	NoPre       bool       // leave the graph analysis to the engine, with no attempt on diagrams before it
	Image       string     // "saturation" (the default), "early" or "monolithic"
	OrderBudget float64    // a factor on the work allowed to the first order of the variables; 1 if zero
	ReachInfo   bool       // log the progress of reachability
	DD          dd.Options // for debugging; MaxBytes follows from MaxMemory

	Log Log // may be nil
}

// WithDefaults returns the options with their defaults filled in.
func (o Options) WithDefaults() Options {
	o.Epsilon = cmp.Or(o.Epsilon, 1e-6)
	if o.MaxMemory == 0 {
		o.MaxMemory = AvailableMemory()
	}
	if o.Log == nil {
		o.Log = silent{}
	}
	return o
}

// Exploring returns the options for finding a state's moves.
func (o *Options) Exploring() explore.Options {
	return explore.Options{NoProbChecks: o.NoProbChecks, SumRoundOff: cmp.Or(o.SumRoundOff, 1e-5)}
}

// Log receives what there is to say about the work.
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

// AvailableMemory returns the bytes that the machine, the process's cgroup and ulimit allow.
func AvailableMemory() int64 {
	limit := uint64(math.MaxInt64)
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := provider(); err == nil {
			limit = min(limit, bytes)
		}
	}
	if bytes, limited := pages.Allowance(); limited {
		limit = min(limit, uint64(bytes))
	}
	return int64(limit / 10 * 8)
}
