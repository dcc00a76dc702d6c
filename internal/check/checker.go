// Package check evaluates properties.
//
// A formula is evaluated only in the states where its value is needed (evaluate.go). A set of states
// is a diagram, and so is a number in each state: its terminals index a table of intervals
// (numbers.go). P, R and S become requests (operators.go), which go down one pipeline (measure.go):
// graph analysis, slicing, lumping, and at last an engine.
//
// Nothing is decided by a number without its interval. Where an interval holds a threshold, or
// arithmetic has widened it too much, the property is checked again with a smaller error, and
// finally in exact arithmetic (prove.go).
package check

import (
	"context"
	"errors"
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/refract-mc/refract/internal/exact"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/symbolic"
)

// Checker checks properties of one model. It serves one goroutine.
type Checker struct {
	options Options
	sys     *symbolic.System
	stats   Stats
	sweep   sweep
	listing listing
	exact   *exactModel // nil unless Options.Exact
	twin    *Checker    // the same model in exact arithmetic; nil until needed
}

// Build computes the reachable part of a model.
func Build(ctx context.Context, m *model.Model, options Options) (*Checker, error) {
	options.setDefaults()
	if options.Exact {
		return buildExact(ctx, m, options, exact.Limits{Bytes: options.MaxMemory})
	}
	sys, err := symbolic.Build(ctx, m, options.Symbolic())
	if err != nil {
		return nil, err
	}
	return New(ctx, sys, options)
}

// New returns a Checker for a system, which it then owns, also if it fails.
func New(ctx context.Context, sys *symbolic.System, options Options) (*Checker, error) {
	options.setDefaults()
	c := &Checker{options: options, sys: sys}
	s := &c.stats
	if err := sys.Manager.Try(ctx, 0, func() { s.States, s.Initial, s.Transitions, s.Choices, s.Deadlocks = sys.Counts() }); err != nil {
		return nil, errors.Join(err, sys.Close())
	}
	if !sys.Model.Kind.Nondeterministic() {
		s.Choices = nil
	}
	if s.Deadlocks.Sign() > 0 {
		options.Log.Warnf("Deadlocks detected and fixed in %s states", s.Deadlocks)
	}
	return c, nil
}

// Stats returns the size of the model.
func (c *Checker) Stats() Stats { return c.stats }

// System returns the model's diagrams, which stay the Checker's.
func (c *Checker) System() *symbolic.System { return c.sys }

// Close releases the model, and reports any reference to a diagram that has leaked.
func (c *Checker) Close() error {
	if c.twin != nil {
		return errors.Join(c.twin.Close(), c.sys.Close())
	}
	return c.sys.Close()
}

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
