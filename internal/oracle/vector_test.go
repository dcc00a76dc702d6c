package oracle

import (
	"errors"
	"flag"
	"fmt"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/sparse"
)

var tinyModels = flag.Int("tiny", 60, "how many tiny models to check in every state")

// A result shows little of what goes on far from the initial states, such as in an end component.
func TestEveryStateOfTinyModels(t *testing.T) {
	var count tally
	for seed := *firstSeed; count.Models < *tinyModels; seed++ {
		r := newTrial(t, seed, New(seed), &count)
		if r.fair = false; r.Large {
			continue
		}
		m := modeltest.Model(t, r.Model)
		if force := newBrute(m); len(force.states) <= maxDenseStates {
			r.everyState(m, force)
			count.Models++
		}
	}
	t.Logf("%+v", count)
}

// order returns the brute force's number for each state in PRISM's order.
func (b *brute) order() []int {
	numbers := make([]int, len(b.states))
	for s := range numbers {
		numbers[s] = s
	}
	slices.SortFunc(numbers, func(s, t int) int { return slices.Compare(b.states[s], b.states[t]) })
	return numbers
}

func (r *trial) everyState(m *model.Model, force *brute) {
	options := []check.Options{{Exact: true, MaxMemory: memory}, r.configurations()[r.random.IntN(4)]}
	var checkers []*check.Checker
	for _, o := range options {
		checker, err := check.Build(r.Context(), m, o)
		require.NoError(r, err, r.Model)
		defer func() { require.NoError(r, checker.Close()) }()
		checkers = append(checkers, checker)
	}
	for range propertiesPerModel {
		// Those without a bound are the ones that depend on end components.
		text := r.query(0)
		if r.chance(0.3) {
			text = fmt.Sprintf("R{%q}%s=? [ F %s=%d ]", oneOf(r.Generator, "r", "q"), r.optimum(), r.vars[0].name, r.vars[0].size-1)
		}
		p := modeltest.Property(r, m, text)
		var want values
		bounded := false
		model.Walk(func(e *model.Expr) { bounded = bounded || e.Bound != nil }, p.Expr)
		if bounded || !force.can(func() { want = force.evaluate(p.Expr) }) {
			continue
		}
		r.Cases++
		for i, checker := range checkers {
			r.Runs++
			got, err := checker.Vector(r.Context(), p)
			require.NoError(r, err, "seed %d: %s", r.seed, text)
			for place, s := range force.order() {
				if v := got.At(uint32(place)); !contains(v, want[s], false) {
					r.fail(text, describe(options[i]), "%+v in %s, but the value is %v", v, m.Format(force.states[s]), want[s])
				}
			}
		}
	}
	if m.Kind != model.MDP {
		r.distributions(checkers[1], options[1], force)
	}
}

func (r *trial) distributions(checker *check.Checker, options check.Options, force *brute) {
	// compare takes the value of being in a state, and averages it over the initial ones.
	compare := func(name string, got check.Distribution, worth func(at values) values) {
		r.Cases++
		for place, s := range force.order() {
			var x values
			if !force.can(func() { x = worth(force.each(func(t int) *big.Rat { return indicator(t == s) })) }) {
				return
			}
			want := filter(model.FilterAvg, x, force.each(func(t int) *big.Rat { return indicator(t < force.initial) }))
			p := got.Probabilities[place]
			margin := p*(got.Error+1e-15) + sparse.Negligible
			if !contains(check.Value{Low: p - margin, High: p + margin}, want, force.rounded) {
				r.fail(name, describe(options), "%v within %v in %v, but the value is %v", p, got.Error, force.states[s], float(want))
			}
		}
	}
	if got, err := checker.SteadyState(r.Context(), nil); err != nil {
		r.fail("steady state", describe(options), "%v", err)
	} else {
		compare("steady state", got, func(at values) values {
			return force.overStrategies(true, func(s int, _ choice) *big.Rat { return at[s] }, dense.longRun)
		})
	}
	times := []float64{1, 3}
	err := checker.Transient(r.Context(), nil, times, func(i int, got check.Distribution) error {
		compare("transient", got, func(at values) values { return force.advance(true, at, force.constant(1), nothing, times[i]) })
		return nil
	})
	// Millions of steps of a stiff chain round too much, and only properties fall back on squaring.
	if errors.Is(err, solve.ErrStalled) || err != nil && options.Epsilon < 1e-6 {
		r.Undecided++
	} else if err != nil {
		r.fail("transient", describe(options), "%v", err)
	}
}
