package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/numfmt"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/run"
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
		c.NoBuild = true
		c.OnModel = append(c.OnModel, s.writePath)
	}
	switch apmc := s.method == string(sim.APMC); {
	case !s.enabled:
		return nil
	case c.Options.Exact:
		return errors.New("-sim cannot give exact results; leave out -sim or -exact")
	case c.Options.KeepDeadlocks:
		return errors.New("-sim cannot show that there is no deadlock; leave out -sim or -nofixdl")
	case apmc && s.width > 0:
		return errors.New("the method apmc takes -simapprox, not -simwidth")
	case !apmc && s.approx > 0:
		return errors.New("-simapprox needs -simmethod apmc; the other methods take -simwidth")
	}
	c.NoBuild, c.Simulation = true, new(s.options())
	return nil
}

func (s *simulation) options() sim.Options {
	return sim.Options{
		Method: sim.Method(s.method), Samples: int64(s.samples), Alpha: s.alpha, Width: cmp.Or(s.width, s.approx),
		MaxSteps: int64(s.maxSteps), Seed: s.seed,
	}
}

func (s *simulation) writePath(ctx context.Context, session *run.Session) error {
	if session.Job().Grid.Len() > 1 && !outfile.IsStream(s.pathFile) {
		return errors.New("-simpath writes one file, so it cannot go with a range of constants; use stdout")
	}
	return session.WritePath(ctx, s.pathFile, s.path, s.options())
}

// logPath describes a random path, and warns if it ends before it should.
func logPath(log *logger, e run.PathWritten) {
	path := e.Path
	switch {
	case path.Ending == sim.Deadlocked && !e.Spec.Deadlock:
		log.Warnf("the path ends in a deadlock after %d steps", path.Steps)
	case path.Ending == sim.Looping:
		log.Warnf("the path cannot leave its state after %d steps; the option loopcheck=false extends it", path.Steps)
	case path.Ending == sim.TooLong:
		log.Warnf("the path is cut off after %d steps; -simpathlen allows more", path.Steps)
	}
	if e.Kind == model.CTMC {
		log.Printf("\nGenerated path: %d steps, total time %s", path.Steps, numfmt.Double(path.Time))
	} else {
		log.Printf("\nGenerated path: %d steps", path.Steps)
	}
}
