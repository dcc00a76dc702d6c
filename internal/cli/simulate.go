package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/numfmt"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/sim"
)

// simulation is what the simulator's switches ask for.
type simulation struct {
	enabled           bool
	method            string
	samples, maxSteps int
	alpha             float64
	width, approx     float64
	seed              uint64

	path     *sim.PathSpec
	pathFile string
}

var errNoCommands = errors.New("an imported model has no commands to simulate")

func simulationSwitches(c *config) switchGroup {
	s := &simulation{seed: uint64(rand.Uint32())}
	return switchGroup{title: "Simulation", finish: func() error { return s.attach(c) }, switches: []option{
		{"sim", "", "estimate results from random paths, and build no state space", assign(&s.enabled, true)},
		{"simmethod", "METHOD", "ci, aci, apmc or sprt (default: sprt for a threshold on P, else ci)", parsed(&s.method, oneOf("ci", "aci", "apmc", "sprt"))},
		{"simsamples", "N", "the number of paths (default 1000)", parsed(&s.samples, positiveInt)},
		{"simconf", "X", "the probability of a wrong answer (default 0.01)", parsed(&s.alpha, positiveBelow(1))},
		{"simwidth", "X", "half the width of the interval, or of sprt's region of indifference", parsed(&s.width, positiveBelow(math.Inf(1)))},
		{"simapprox", "X", "half the width of apmc's interval", parsed(&s.approx, positiveBelow(1))},
		{"simpathlen", "N", "the most steps of a path without a bound (default 10000)", parsed(&s.maxSteps, positiveInt)},
		{"simseed", "N", "repeat the run that logged this seed", parsed(&s.seed, parseSeed)},
		{"simpath", "OPTIONS FILE", "write one random path: 10, time=7.5 or deadlock, then options", func(args []string) (err error) {
			if s.path, err = sim.ParsePathSpec(args[0]); err != nil {
				return err
			}
			return c.output(&s.pathFile)(args[1:])
		}},
	}}
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number from 0 to 2^64-1", text)
	}
	return seed, nil
}

func (s *simulation) attach(c *config) error {
	if s.path != nil {
		c.noBuild = true
		c.onModel = append(c.onModel, s.writePath)
	}
	switch apmc := s.method == string(sim.APMC); {
	case !s.enabled:
		return nil
	case c.options.Exact:
		return errors.New("-sim cannot give exact results; leave out -sim or -exact")
	case c.options.KeepDeadlocks:
		return errors.New("-sim cannot show that there is no deadlock; leave out -sim or -nofixdl")
	case apmc && s.width > 0:
		return errors.New("the method apmc takes -simapprox, not -simwidth")
	case !apmc && s.approx > 0:
		return errors.New("-simapprox needs -simmethod apmc; the other methods take -simwidth")
	}
	c.noBuild, c.estimate = true, s.estimate
	return nil
}

func (s *simulation) options(session *session) sim.Options {
	return sim.Options{
		Method: sim.Method(s.method), Samples: int64(s.samples), Alpha: s.alpha, Width: cmp.Or(s.width, s.approx),
		MaxSteps: int64(s.maxSteps), Seed: s.seed,
		Explore: explore.Options{NoProbChecks: session.options.NoProbChecks, SumRoundOff: session.options.SumRoundOff},
	}
}

func (s *simulation) estimate(ctx context.Context, session *session, p *model.Property) (*check.Result, error) {
	if session.job.config.build != nil {
		return nil, errNoCommands
	}
	log := session.log
	if kind := session.model.Kind; kind == model.MDP || kind == model.LTS {
		log.Warnf("simulation resolves nondeterminism uniformly at random, so the result is neither the minimum nor the maximum")
	}
	log.Printf("\nSimulation seed: %d", s.seed)
	began := time.Now()
	r, err := sim.Check(ctx, session.model, p, s.options(session))
	if err != nil {
		return nil, err
	}
	log.Printf("Simulation method: %s", strings.ToUpper(string(r.Method)))
	log.Printf("\nSampling complete: %d iterations in %.3f seconds", r.Paths.Count, time.Since(began).Seconds())
	log.Printf("Path length statistics: average %.4g, min %d, max %d", float64(r.Paths.Steps)/float64(r.Paths.Count), r.Paths.Shortest, r.Paths.Longest)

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
		log.Warnf("all the samples are equal, so the interval does not allow for events too rare to have been seen")
	}
	if r.Verdict != nil {
		result.Value = check.Value{Type: model.Bool}
		if *r.Verdict {
			result.Value = check.Value{Type: model.Bool, Float: 1, Low: 1, High: 1}
		}
	}
	return result, nil
}

func (s *simulation) writePath(ctx context.Context, session *session) error {
	if session.job.config.build != nil {
		return errNoCommands
	}
	if session.job.grid.Len() > 1 && !outfile.IsStream(s.pathFile) {
		return errors.New("-simpath writes one file, so it cannot go with a range of constants; use stdout")
	}
	log := session.log
	log.Printf("\nGenerating a random path with seed %d...\n", s.seed)
	var path sim.Path
	err := outfile.Write(s.pathFile, log, func(w *bufio.Writer) (err error) {
		path, err = sim.WritePath(ctx, w, session.model, s.path, s.options(session))
		return err
	})
	if err != nil {
		return err
	}
	switch {
	case path.Ending == sim.Deadlocked && !s.path.Deadlock:
		log.Warnf("the path ends in a deadlock after %d steps", path.Steps)
	case path.Ending == sim.Looping:
		log.Warnf("the path cannot leave its state after %d steps; the option loopcheck=false extends it", path.Steps)
	case path.Ending == sim.TooLong:
		log.Warnf("the path is cut off after %d steps; -simpathlen allows more", path.Steps)
	}
	if session.model.Kind == model.CTMC {
		log.Printf("\nGenerated path: %d steps, total time %s", path.Steps, numfmt.Double(path.Time))
	} else {
		log.Printf("\nGenerated path: %d steps", path.Steps)
	}
	return nil
}
