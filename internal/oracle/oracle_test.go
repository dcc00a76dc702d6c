package oracle

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first model of each family")
	rounds    = flag.Int("rounds", 1, "how many rounds of models to check; 0 for just one model of each family")
	patience  = flag.Duration("patience", time.Minute, "when to report a check as endless, and go on")
)

// tally counts what has been compared.
type tally struct {
	Models, Claims int
	Borrowed       int // claims beyond the oracle, whose truth is that of exact arithmetic
	Unknown        int // claims beyond both, whose bounds need only overlap
	Runs           int
	Unproved       int // runs that had a good reason not to prove their answer
}

func TestBoundsHoldTheTrueValue(t *testing.T) {
	for _, f := range families {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			var count tally
			for i := range max(*rounds*f.models, 1) {
				r := trial{T: t, tally: &count, seed: *firstSeed + uint64(i), failed: map[string]bool{}}
				r.generator, r.claims = f.generate(r.seed)
				r.run()
			}
			t.Logf("%+v", count)
		})
	}
}

// enclosure is a value as it is shown, between the bounds that are said to be proved.
type enclosure struct{ low, shown, high number }

func (e enclosure) String() string { return fmt.Sprintf("%v in [%v, %v]", e.shown, e.low, e.high) }

func (e enclosure) contains(x number) bool {
	return (e.low.order(x) <= 0 || e.low.blurred(x)) && (x.order(e.high) <= 0 || e.high.blurred(x))
}

// negligible is the size below which a bound need only be absolute.
var negligible = decimal("1e-299")

// narrow reports whether the bounds are as close as was asked for.
func (e enclosure) narrow(epsilon float64) bool {
	if e.low.order(e.high) == 0 {
		return true
	}
	allowed := better(true, e.shown.times(double(epsilon*float64(e.shown.sign()))), negligible)
	return !e.high.infinite() && e.high.order(e.shown.plus(allowed)) <= 0 && e.shown.order(e.low.plus(allowed)) <= 0
}

// unprovedError says that refract cannot prove an answer.
type unprovedError struct {
	error
	bounds *enclosure // may be nil
}

var (
	errTimed  = errors.New("no rational value")
	errUnfair = errors.New("not defined under fairness")
)

// trial checks the claims about one model.
type trial struct {
	*testing.T
	*generator
	*tally
	seed   uint64
	claims []claim

	failed   map[string]bool // one report of each claim is enough
	rational []bool          // by claim: exact arithmetic has answered
	common   [][]enclosure   // by claim: what the bounds so far have in common
}

func (r *trial) fail(what string, s settings, format string, args ...any) {
	r.Helper()
	r.failed[what] = true
	r.Errorf("seed %d: %s: %s\n%+v\n%s", r.seed, what, fmt.Sprintf(format, args...), s, &r.model)
}

func (r *trial) run() {
	defer func() {
		if cause := recover(); cause != nil {
			r.Errorf("seed %d: panic: %v\n%s\n%s", r.seed, cause, &r.model, debug.Stack())
		}
	}()
	fair := r.kind == mdp && r.space != nil && r.chance(1.0/12)
	texts := make([]string, len(r.claims))
	for i := range r.claims {
		if texts[i] = r.claims[i].text; fair {
			r.claims[i].truth = nil
		}
	}
	r.rational, r.common = make([]bool, len(texts)), make([][]enclosure, len(texts))
	all := r.allSettings(fair)
	distributing := oneOf(r.generator, all...)
	for _, s := range all {
		p, err := build(r.Context(), r.String(), texts, s)
		if err != nil {
			if !s.exact || !r.irrational {
				r.fail("the model", s, "%v", err)
			}
			continue
		}
		if r.space != nil && p.states() != len(r.space.states) {
			r.fail("the model", s, "%d states, but there are %d", p.states(), len(r.space.states))
		} else {
			for i := range r.claims {
				r.check(p, i, s)
			}
			if s == distributing && !s.exact {
				r.checkDistributions(p, s)
			}
		}
		require.NoError(r, p.close())
	}
	r.Models++
	r.Claims += len(r.claims)
	for _, c := range r.claims {
		if c.truth == nil {
			r.Unknown++
		}
	}
}

func (r *trial) check(p *product, i int, s settings) {
	c := &r.claims[i]
	if r.failed[c.text] {
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), *patience)
	defer cancel()
	ask := p.check
	if c.inEveryState {
		ask = p.vector
	}
	r.Runs++
	got, err := ask(ctx, i)
	if err != nil {
		if ctx.Err() != nil && r.large && r.space == nil {
			r.Logf("seed %d: %s is slow: %+v", r.seed, c.text, s) // as a stiff, wide model may be
		} else if ctx.Err() != nil || !r.excuses(err, i, s) {
			r.fail(c.text, s, "%v, but the truth is %v", err, c.truth)
		} else if _, unproved := errors.AsType[*unprovedError](err); unproved {
			r.Unproved++
		}
		return
	}
	if s.exact {
		if r.rational[i] = true; c.truth == nil {
			r.Borrowed++
			c.truth = tabulate(len(got), func(j int) number { return got[j].shown })
		}
	}
	if r.common[i] == nil {
		r.common[i] = slices.Clone(got)
	}
	for j, e := range got {
		common := &r.common[i][j]
		switch {
		case c.truth != nil && !e.contains(c.truth[j]):
			r.fail(c.text, s, "%v, but the truth is %v (number %d of %v)", e, c.truth[j], j, c.truth)
		case !e.contains(e.shown) || !e.narrow(s.epsilon):
			r.fail(c.text, s, "%v is not as accurate as was asked", e)
		case c.truth == nil && (e.low.order(common.high) > 0 || e.high.order(common.low) < 0):
			r.fail(c.text, s, "%v, but other runs find [%v, %v]", e, common.low, common.high)
		default:
			common.low, common.high = better(true, common.low, e.low), better(false, common.high, e.high)
			continue
		}
		return
	}
}

// excuses reports whether refract may fail to answer a claim in this way.
func (r *trial) excuses(err error, i int, s settings) bool {
	c := r.claims[i]
	if errors.Is(err, errUnfair) {
		return s.fair
	}
	if s.exact {
		return r.irrational || errors.Is(err, errTimed) && r.kind == ctmc && (c.timed || c.truth == nil)
	}
	unproved, ok := errors.AsType[*unprovedError](err)
	switch {
	case !ok || r.rational[i]:
		return false
	case c.direct && c.truth != nil && unproved.bounds != nil && !slices.ContainsFunc(c.truth, unproved.bounds.contains):
		return false // the bounds must hold all the same
	}
	// Under a time bound, a large reward magnifies the absolute error of a probability that underflows.
	if c.timed && c.inEveryState && slices.ContainsFunc(c.truth, func(x number) bool { return x.sign() > 0 && x.order(negligible) < 0 }) {
		return unproved.bounds == nil || slices.ContainsFunc(c.truth, unproved.bounds.contains)
	}
	// Rounding may exceed an error that is less than the default.
	return c.truth == nil || c.delicate || c.tie && r.irrational || s.epsilon < defaultEpsilon || r.underflows && r.kind == ctmc && c.timed
}

func (r *trial) checkDistributions(p *product, s settings) {
	if r.kind == mdp || r.space == nil || len(r.space.states) > maxListedStates {
		return
	}
	unit := 1.0
	if r.rateUnit != nil {
		unit = 1 / r.rateUnit.value.float()
	}
	for _, times := range [][]float64{nil, {unit, 3 * unit}} {
		what := fmt.Sprint("the distributions at ", times)
		r.Runs++
		all, err := p.distributions(r.Context(), times)
		// Millions of steps of a stiff chain round too much, and only properties fall back on squaring.
		if _, unproved := errors.AsType[*unprovedError](err); unproved && (times != nil || r.underflows) || err != nil && s.epsilon < defaultEpsilon {
			r.Unproved++
		} else if err != nil {
			r.fail(what, s, "%v", err)
		}
		for i, got := range all {
			var truth values
			if !feasible(func() { truth = r.space.distribution(double(append(times, math.Inf(1))[i])) }) {
				continue
			}
			for state, e := range got {
				if !e.contains(truth[state]) {
					r.fail(what, s, "%v in state %d, but the truth is %v", e, state, truth[state])
				}
			}
		}
	}
}
