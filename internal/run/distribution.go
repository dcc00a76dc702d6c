package run

import (
	"cmp"
	"context"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/format"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/numfmt"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/sparse"
)

// Distributions computes and writes the probability of each state. An empty file is the Observer.
type Distributions struct {
	InitialFile               string // if set, the chain starts in this distribution
	SteadyFile, TransientFile string
	Times                     []float64 // ascending
	Spelled                   []string  // the times as the log shows them
}

// initial returns nil unless a distribution is imported.
func (x *Distributions) initial(ctx context.Context, s *Session) ([]float64, error) {
	states, err := s.checker.States()
	if err != nil || x.InitialFile == "" {
		return nil, err
	}
	return format.ReadDistribution(ctx, x.InitialFile, states.Len())
}

// SteadyState is the Step for the long run.
func (x *Distributions) SteadyState(ctx context.Context, s *Session) error {
	s.observer.Observe(DistributionStarted{"steady-state"})
	initial, err := x.initial(ctx, s)
	if err != nil {
		return err
	}
	d, err := s.checker.SteadyState(ctx, initial)
	if err != nil {
		return err
	}
	return x.write(ctx, s, x.SteadyFile, "steady-state probabilities", d, false)
}

// Transient is the Step for the Times.
func (x *Distributions) Transient(ctx context.Context, s *Session) error {
	s.observer.Observe(DistributionStarted{"transient"})
	initial, err := x.initial(ctx, s)
	if err != nil {
		return err
	}
	return s.checker.Transient(ctx, initial, x.Times, func(i int, d check.Distribution) error {
		path := x.TransientFile
		if path != "" && len(x.Times) > 1 {
			suffix := x.Spelled[i]
			if s.model.Kind == model.CTMC { // PRISM spells a continuous time as a double
				suffix = numfmt.Double(x.Times[i])
			}
			path = SplitName(path).oneOfSeveral(suffix)
		}
		return x.write(ctx, s, path, "transient probabilities (time = "+x.Spelled[i]+")", d, true)
	})
}

// write writes all the probabilities to a file, but only those that are not zero to the observer.
func (x *Distributions) write(ctx context.Context, s *Session, path, what string, d check.Distribution, numbered bool) error {
	states, err := s.checker.States()
	if err != nil {
		return err
	}
	s.observer.Observe(DistributionProved{d.Error, sparse.Negligible})
	path = cmp.Or(path, outfile.Stdout)
	return s.export(ctx, path, what, s.job.Export, func(w *format.Writer) error {
		if path == outfile.Stdout {
			return w.SparseVector(states, d.Probabilities)
		}
		return w.Vector(states.Len(), func(state uint32) string { return numfmt.Double(d.Probabilities[state]) }, numbered)
	})
}
