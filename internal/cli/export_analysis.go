package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/export"
	"github.com/refract-mc/refract/internal/numfmt"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/sparse"
)

func (x *exports) graphSwitches() []option {
	components := func(title string, find func(*explicit.Model) [][]uint32) setter {
		return x.whenBuilt(func(ctx context.Context, s *session, path string) error {
			m, err := s.explicit(ctx)
			if err != nil {
				return err
			}
			return s.export(ctx, path, title+"s", x.defaults, func(w *export.Writer) error { return w.Components(m.States, title, find(m)) })
		})
	}
	return []option{
		{"exportsccs", "FILE", "write the strongly connected components", components("SCC", (*explicit.Model).SCCs)},
		{"exportbsccs", "FILE", "write the bottom ones", components("BSCC", (*explicit.Model).BSCCs)},
		{"exportmecs", "FILE", "write the maximal end components", components("MEC", (*explicit.Model).MECs)},
	}
}

func (x *exports) distributionSwitches() []option {
	return []option{
		{"ss steadystate", "", "compute the long-run probability of each state", assign(&x.steadyState, true)},
		{"tr transient", "TIME", "compute the probability of each state at a time, or at START:STEP:END", x.setTimes},
		{"exportss exportsteadystate", "FILE", "write the probabilities of -ss", x.output(&x.steadyFile)},
		{"exporttr exporttransient", "FILE", "write the probabilities of -tr", x.output(&x.transientFile)},
		{"importinitdist", "FILE", "start -ss and -tr in this distribution", verbatim(&x.initialFile)},
	}
}

func (x *exports) setTimes(args []string) error {
	axes, err := experiment.ParseAxes(nil, "time="+args[0])
	if err != nil {
		return err
	}
	x.spelled, x.times = axes[0].Values, nil
	for _, text := range x.spelled {
		exact := experiment.Rational(text)
		if exact == nil || exact.Sign() < 0 || len(axes) > 1 {
			return fmt.Errorf("%q is not a time", args[0])
		}
		time, _ := exact.Float64()
		x.times = append(x.times, time)
	}
	if !slices.IsSorted(x.times) || x.times[len(x.times)-1] > 1e100 {
		return errors.New("the times must ascend, and stay below 1e100")
	}
	return nil
}

func (x *exports) planDistributions() error {
	switch {
	case x.transientFile != "" && x.times == nil:
		return errors.New("-exporttr needs -tr")
	case x.initialFile != "" && x.times == nil && !x.steadyState && x.steadyFile == "":
		return errors.New("-importinitdist needs -ss or -tr")
	case x.initialFile != "":
		x.inputs = append(x.inputs, x.initialFile)
	}
	if x.steadyState || x.steadyFile != "" {
		x.onBuilt = append(x.onBuilt, x.computeSteadyState)
	}
	if x.times != nil {
		x.onBuilt = append(x.onBuilt, x.computeTransient)
	}
	return nil
}

// initial returns nil unless a distribution is imported.
func (x *exports) initial(ctx context.Context, s *session) ([]float64, error) {
	states, err := s.checker.States()
	if err != nil || x.initialFile == "" {
		return nil, err
	}
	return explicit.ReadDistribution(ctx, x.initialFile, states.Len())
}

func (x *exports) computeSteadyState(ctx context.Context, s *session) error {
	s.log.Printf("\n%s\n\nComputing steady-state probabilities...", separator)
	initial, err := x.initial(ctx, s)
	if err != nil {
		return err
	}
	d, err := s.checker.SteadyState(ctx, initial)
	if err != nil {
		return err
	}
	return x.writeDistribution(ctx, s, x.steadyFile, "steady-state probabilities", d, false)
}

func (x *exports) computeTransient(ctx context.Context, s *session) error {
	s.log.Printf("\n%s\n\nComputing transient probabilities...", separator)
	initial, err := x.initial(ctx, s)
	if err != nil {
		return err
	}
	return s.checker.Transient(ctx, initial, x.times, func(i int, d check.Distribution) error {
		path := x.transientFile
		if path != "" && len(x.times) > 1 {
			path = splitName(path).oneOfSeveral(x.spelled[i])
		}
		return x.writeDistribution(ctx, s, path, "transient probabilities (time = "+x.spelled[i]+")", d, true)
	})
}

// writeDistribution writes all the probabilities to a file, but only those that are not zero to the log.
func (x *exports) writeDistribution(ctx context.Context, s *session, path, what string, d check.Distribution, numbered bool) error {
	states, err := s.checker.States()
	if err != nil {
		return err
	}
	s.log.Printf("\nEach probability is proved within a relative error of %.2g, plus %g.", 1.05*d.Error, sparse.Negligible)
	path = cmp.Or(path, outfile.Stdout)
	return s.export(ctx, path, what, x.defaults, func(w *export.Writer) error {
		if path == outfile.Stdout {
			return w.SparseVector(states, d.Probabilities)
		}
		return w.Vector(states.Len(), func(state uint32) string { return numfmt.Double(d.Probabilities[state]) }, numbered)
	})
}
