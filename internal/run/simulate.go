package run

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/sim"
)

// simulating completes the simulator's options with the session's checks of probabilities.
func (s *Session) simulating(options sim.Options) sim.Options {
	options.Explore = explore.Options{NoProbChecks: s.options.NoProbChecks, SumRoundOff: s.options.SumRoundOff}
	return options
}

// estimate finds a result by sampling. Its bounds are a confidence interval, and are not proved.
func (s *Session) estimate(ctx context.Context, p *model.Property) (*check.Result, error) {
	if s.job.Imported != nil {
		return nil, errNoCommands
	}
	if kind := s.model.Kind; kind == model.MDP || kind == model.LTS {
		s.observer.Warnf("simulation resolves nondeterminism uniformly at random, so the result is neither the minimum nor the maximum")
	}
	s.observer.Observe(SamplingStarted{s.job.Simulation.Seed})
	began := time.Now()
	r, err := sim.Check(ctx, s.model, p, s.simulating(*s.job.Simulation))
	if err != nil {
		return nil, err
	}
	s.observer.Observe(Sampled{r, time.Since(began)})

	result := &check.Result{Engine: "simulation", Value: check.Value{Type: model.Double, Float: r.Estimate, Low: r.Low, High: r.High}}
	confidence, claim := fmt.Sprintf("%.15g", 1-r.Alpha), "the value lies in"
	if r.Normal {
		confidence = "about " + confidence
	}
	if r.Method == sim.SPRT {
		claim = "the verdict is right unless " + claim
	}
	result.Explanation = fmt.Sprintf("With confidence %s, %s [%.6g, %.6g].", confidence, claim, r.Low, r.High)
	if r.Normal && r.Low == r.High {
		s.observer.Warnf("all the samples are equal, so the interval does not allow for events too rare to have been seen")
	}
	if r.Verdict != nil {
		result.Value = check.Value{Type: model.Bool}
		if *r.Verdict {
			result.Value = check.Value{Type: model.Bool, Float: 1, Low: 1, High: 1}
		}
	}
	return result, nil
}

var errNoCommands = errors.New("an imported model has no commands to simulate")

// WritePath writes one random path to a file.
func (s *Session) WritePath(ctx context.Context, file string, spec *sim.PathSpec, options sim.Options) error {
	if s.job.Imported != nil {
		return errNoCommands
	}
	s.observer.Observe(PathStarted{options.Seed})
	var path sim.Path
	err := outfile.Write(file, s.observer, func(w *bufio.Writer) (err error) {
		path, err = sim.WritePath(ctx, w, s.model, spec, s.simulating(options))
		return err
	})
	if err == nil {
		s.observer.Observe(PathWritten{s.model.Kind, spec, path})
	}
	return err
}
