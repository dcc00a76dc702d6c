package pta_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/build"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/pta"
	"github.com/refract-mc/refract/internal/space"
)

func search(ctx context.Context, m *model.Model, p *model.Property, options pta.ZoneOptions) (*pta.Zones, error) {
	problem, err := pta.Pose(m, p)
	if err != nil {
		return nil, err
	}
	return problem.Search(ctx, options)
}

func byZones(t *testing.T, m *model.Model, property string) (float64, error) {
	z, err := search(t.Context(), m, modeltest.Property(t, m, property), pta.ZoneOptions{})
	if err != nil {
		return 0, err
	}
	checker, err := build.Listed(t.Context(), z.Model, z.MDP, z.Exactly, space.Options{})
	require.NoError(t, err)
	result, err := checker.Check(t.Context(), z.Property)
	require.NoError(t, err)
	return result.Value.Float, checker.Close()
}

func byDigitalClocks(t *testing.T, m *model.Model, property string) (float64, error) {
	d, err := pta.Translate(m, modeltest.Property(t, m, property))
	require.NoError(t, err)
	checker, err := build.Model(t.Context(), d.Model, space.Options{KeepDeadlocks: true, Road: plan.ExplicitRoad})
	if err != nil {
		return 0, err
	}
	defer func() { require.NoError(t, checker.Close()) }()
	value := func(p *model.Property) float64 {
		result, err := checker.Check(t.Context(), p)
		require.NoError(t, err)
		return result.Value.Float
	}
	for _, requirement := range d.Requirements {
		if value(requirement.Property) == 0 {
			return 0, requirement.Otherwise
		}
	}
	return value(d.Property), nil
}

// generator draws automata with two clocks, whose limits are multiples of K. s=3 is the goal, and s=4 a trap.
type generator struct {
	*rand.Rand
	closed bool // no constraint is strict or diagonal
}

func (g generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g generator) constraint() string {
	limit := g.pick("0", "K", "K", "2*K", "3*K", "s*K")
	if g.closed {
		return g.pick("x", "y") + g.pick("<=", ">=", ">=", "=") + limit
	}
	return g.pick("x", "y", "x", "y", "x-y", "y-x") + g.pick("<=", ">=", "=", "<", ">", ">", "!=") + limit
}

func (g generator) condition() string {
	if g.IntN(2) == 0 {
		return g.constraint()
	}
	return "(" + g.constraint() + g.pick("&", "|") + g.constraint() + ")"
}

func (g generator) update() string {
	return "(s'=" + g.pick("0", "1", "2", "1", "2", "3", "4") + ")" + g.pick("&(x'=0)", "&(x'=0)", "&(x'=0)&(y'=0)", "&(x'=K)", "&(x'=0)&(y'=K)", "&(y'=0)", "")
}

func (g generator) automaton() (invariant, commands string) {
	invariant = "true"
	for s := range 3 {
		bound := "x" + g.pick("<=", "<=", "<") + "3*K"
		if g.closed {
			bound = "x<=3*K"
		}
		invariant += fmt.Sprintf(" & (s=%d => %s)", s, g.pick(bound, bound, bound, bound, "true", bound+"|"+g.condition()))
		for i := range 2 + g.IntN(2) {
			guard := g.condition()
			if i == 0 {
				guard = g.pick("x>=K", "x>=2*K")
			}
			if i > 0 && g.IntN(3) == 0 {
				commands += fmt.Sprintf("[] s=%d & %s -> %s;\n", s, guard, g.update())
			} else {
				commands += fmt.Sprintf("[] s=%d & %s -> 0.5:%s + 0.3:%s + 0.2:(s'=%s);\n", s, guard, g.update(), g.update(), g.pick("3", "3", "4"))
			}
		}
	}
	return invariant, commands
}

func timedModel(invariant, commands string) string {
	return fmt.Sprintf("pta const K=1; module m s:[0..4]; x:clock; y:clock;\ninvariant %s endinvariant\n%s endmodule", invariant, commands)
}

func TestZonesAgreeWithDigitalClocksOnClosedAutomata(t *testing.T) {
	g, fractional := generator{rand.New(rand.NewPCG(1, 2)), true}, 0
	for range 400 {
		text := timedModel(g.automaton())
		m := modeltest.Model(t, text)
		bound := g.pick("", "", "<=4", "<5", "<=2.5")
		property := g.pick("Pmin=? [ F"+bound+" s=3 ]", "Pmax=? [ F"+bound+" s=3 ]", "Pmin=? [ s!=2 U"+bound+" s=3 ]",
			"Pmax=? [ G"+bound+" s!=3 ]", "Pmax=? [ "+g.condition()+" U"+bound+" s=3 & "+g.condition()+" ]")
		want, refused := byDigitalClocks(t, m, property)
		got, err := byZones(t, m, property)
		if refused == nil && err != nil { // only zones see what breaks an invariant between whole instants
			require.Regexp(t, `invariant is false: .*\d<[xy]<\d`, err.Error(), text)
			continue
		}
		require.Equal(t, refused != nil, err != nil, "%s\n%s\n%v\n%v", property, text, refused, err)
		require.InDelta(t, want, got, 1e-5, "%s\n%s", property, text)
		if 0 < want && want < 1 {
			fractional++
		}
	}
	require.Greater(t, fractional, 100, "too few of the cases depend on the probabilities")
}

// regionGraph returns the MDP of an automaton's regions (Alur and Dill), with a label for each condition. A region is
// one of its points, on a grid of eighths. Its third clock counts up to a deadline or, if that is 0, ticks at each unit.
func regionGraph(t *testing.T, invariant, commands string, deadline int64, conditions map[string]string) string {
	const unit = 8
	type region [4]int64 // s, x, y and time
	conditions["invariant"] = invariant
	text := "mdp const K=8; module m s:[0..4]; x:[0..999]; y:[0..999]; time:[0..999];" + commands + "endmodule\n"
	for name, condition := range conditions {
		text += fmt.Sprintf("label %q = %s;", name, condition)
	}
	m := modeltest.Model(t, text)
	x := explore.New(m, explore.Options{})
	holds := func(label *model.Label, r region) bool {
		value, err := model.Eval(label.Holds, r[:])
		require.NoError(t, err)
		return value != 0
	}
	fractions := func(r region) []int64 {
		return slices.Compact(slices.Sorted(slices.Values([]int64{0, r[1] % unit, r[2] % unit, r[3] % unit})))
	}
	regions, numbers := []region{{}}, map[region]int{{}: 0}
	number := func(r region) int {
		order := fractions(r)
		for i := 1; i < len(r); i++ {
			r[i] += 2*int64(slices.Index(order, r[i]%unit)) - r[i]%unit
		}
		if _, known := numbers[r]; !known {
			numbers[r], regions = len(regions), append(regions, r)
		}
		return numbers[r]
	}
	mayStay := m.Labels[slices.IndexFunc(m.Labels, func(l *model.Label) bool { return l.Name == "invariant" })]
	var graph strings.Builder
	for i := 0; i < len(regions); i++ {
		r := regions[i]
		if deadline > 0 && r[3] > deadline*unit {
			fmt.Fprintf(&graph, "[] r=%d -> true;\n", i)
			continue
		}
		moves, err := x.Moves(r[:])
		require.NoError(t, err)
		for _, move := range moves {
			var branches []string
			for _, b := range move.Branches {
				branches = append(branches, fmt.Sprintf("%v:(r'=%d)", b.Weight, number(region(b.Next))))
			}
			fmt.Fprintf(&graph, "[] r=%d -> %s;\n", i, strings.Join(branches, "+"))
		}
		delay := unit - slices.Max(fractions(r))
		if r[1]%unit*(r[2]%unit)*(r[3]%unit) == 0 {
			delay = 1
		}
		later := region{r[0], r[1] + delay, r[2] + delay, r[3] + delay}
		if deadline == 0 {
			later[3] %= unit
		}
		if holds(mayStay, later) {
			fmt.Fprintf(&graph, "[] r=%d -> (r'=%d);\n", i, number(later))
		}
	}
	graph.WriteString("endmodule\n")
	for _, label := range m.Labels {
		fmt.Fprintf(&graph, "label %q = false", label.Name)
		for i, r := range regions {
			if holds(label, r) {
				fmt.Fprintf(&graph, "|r=%d", i)
			}
		}
		graph.WriteString(";\n")
	}
	return fmt.Sprintf("mdp module m r:[0..%d];\n%s", len(regions), &graph)
}

func TestZonesAgreeWithRegionsOnStrictAndDiagonalAutomata(t *testing.T) {
	g, fractional := generator{rand.New(rand.NewPCG(3, 4)), false}, 0
	for range 120 {
		invariant, commands := g.automaton()
		left, goal := g.pick("true", "true", "s!=2", g.condition()+"|s=1"), g.pick("s=3", "s=3", "s=3 & "+g.condition(), "s=3 | s=2 & "+g.condition())
		bound, deadline := g.pick("<=3", "<3", ""), int64(3)
		inTime, diverges := "time"+bound+"*K", `F !"inTime"`
		if bound == "" { // the clocks must be bounded for the regions to be finite
			invariant, commands = invariant+" & x<=4*K & y<=4*K", commands+"[] x=4*K -> (x'=0); [] y=4*K -> (y'=0);\n"
			inTime, diverges, deadline = "true", `(G F "tick") & (G F !"tick")`, 0
		}
		optimum, truth := "Pmax", `Pmax=? [ "left" U "goal" & "inTime" ]`
		if g.IntN(2) == 0 {
			optimum, truth = "Pmin", `Pmin=? [ ("left" U "goal" & "inTime") | !(`+diverges+`) ]`
		}
		text, property := timedModel(invariant, commands), fmt.Sprintf("%s=? [ (%s) U%s (%s) ]", optimum, left, bound, goal)
		got, err := byZones(t, modeltest.Model(t, text), property)
		if err != nil {
			require.Regexp(t, "timelock|invariant is false|time diverges", err.Error())
			continue
		}
		regions := modeltest.Model(t, regionGraph(t, invariant, commands, deadline, map[string]string{"left": left, "goal": goal, "inTime": inTime, "tick": "time=0"}))
		want := valueOf(t, regions, modeltest.Property(t, regions, truth), space.Options{Road: plan.ExplicitRoad})
		require.InDelta(t, want, got, 1e-5, "%s\n%s", property, text)
		if 0 < want && want < 1 {
			fractional++
		}
	}
	require.Greater(t, fractional, 25, "too few of the cases depend on the probabilities")
}

func TestClosedForms(t *testing.T) {
	const coin = " -> 0.5:(s'=3) + 0.5:(x'=0);"
	for _, c := range []struct {
		invariant, commands, property string
		want                          float64
	}{
		// Three attempts of more than 2 take more than 6, and three of less than 3 take less than 9.
		{"s=0 => x<3", "[] s=0 & x>2" + coin, "Pmax=? [ F<=6 s=3 ]", 0.75},
		{"s=0 => x<3", "[] s=0 & x>2" + coin, "Pmax=? [ F<=6.001 s=3 ]", 0.875},
		{"s=0 => x<3", "[] s=0 & x>2" + coin, "Pmin=? [ F<9 s=3 ]", 0.875},
		{"s=0 => x<=3", "[] s=0 & x>2" + coin, "Pmin=? [ F<9 s=3 ]", 0.75},
		{"s=0 => x<=3", "[] s=0 & x>=1/3" + coin, "Pmax=? [ F<=1 s=3 ] - Pmin=? [ F<=3 s=3 ]", 0.375},
		// Any number of positive delays fit into one unit.
		{"true", "[] s=0 & x>0 & y<1" + coin, "Pmax=? [ F s=3 ]", 1},
		// y-x is when the latest attempt ended.
		{"true", "[] s=0 & x>=1 & y-x<3" + coin, "Pmax=? [ F s=3 ]", 0.875},
		{"true", "[] s=0 & x>=1 & y<=x+3" + coin, "Pmax=? [ F s=3 ]", 0.9375},
		{"true", "[] s=0 & x>=1" + coin, "Pmax=? [ F s=0 & y-x>=3 ]", 0.5},
		// No instant suits both branches, unless their windows touch.
		{"true", "[] s=0 -> 0.3:(s'=1)&(x'=0) + 0.7:(s'=2)&(x'=0); [] s=1 & y-x<1 | s=2 & y-x>=1 -> (s'=3);", "Pmax=? [ F s=3 ]", 0.7},
		{"true", "[] s=0 -> 0.3:(s'=1)&(x'=0) + 0.7:(s'=2)&(x'=0); [] s=1 & y-x<=1 | s=2 & y-x>=1 -> (s'=3);", "Pmax=? [ F s=3 ]", 1},
		// A strategy cannot avoid the goal by stopping time, or by ever shorter delays; but it can by waiting.
		{"s=0 => y<=1", "[] s=0 -> true; [] s=0 -> 0.4:(s'=3) + 0.6:(s'=4);", "Pmin=? [ F s=3 ]", 0.4},
		{"s=0 => y<1", "[] s=0 & x>0 -> (x'=0); [] s=0 -> 0.4:(s'=3) + 0.6:(s'=4);", "Pmin=? [ F s=3 ]", 0.4},
		{"s=0 => x<1", "[] s=0 & x>0 -> (x'=0); [] s=0 -> 0.4:(s'=3) + 0.6:(s'=4);", "Pmin=? [ F s=3 ]", 0},
		{"true", "", "Pmin=? [ F x=1 & y=1 ]", 1},
		{"true", "", "Pmax=? [ x<=4 U x>4 ]", 1},
		{"true", "", "Pmax=? [ x<4 U x>4 ]", 0},
		// A fault counts only where time allows it.
		{"s=0 => x<=1", "[] s=0 & y>1 -> (s'=s+9); [] s=0 -> (s'=3);", "Pmin=? [ F s=3 ]", 1},
	} {
		got, err := byZones(t, modeltest.Model(t, timedModel(c.invariant, c.commands)), c.property)
		require.NoError(t, err, c)
		assert.InDelta(t, c.want, got, 1e-6, c)
	}
}

func TestFaultsThatZonesFind(t *testing.T) {
	for _, c := range [][3]string{
		{"x<1", "[] x>=1 -> (x'=0);", "timelock, where no command is enabled and time cannot pass: from state (s=0,0<=x<1)"},
		{"s=1 => x<1", "[] x>0 -> (s'=1);", "this invariant is false: (s=1,x>=1)"},
		{"x<=1", "[] true -> true;", "time diverges"},
		{"true", "[] x>1 -> (s'=s+9);", "in state (s=0)"},
		{"true", "[] x>1 -> 0.5:(s'=1);", "sum to 0.5"},
		{"true", "[] x>mod(1,s) -> true;", "in state (s=0)"},
		{"true", "[] x+y<1 -> true;", "one clock or the difference of two"},
		{"true", "[] 2*x<1 -> true;", "one clock or the difference of two"},
		{"true", "[] x<pow(2,0.5) -> true;", "need fractions"},
		{"true", "[] x<(s+1)/2 -> true;", "whole multiple of 1 here"},
		{"true", "[] true -> (x'=9007199254740991);", "at most 2^50 times that"},
		{"true", "[] true -> (x'=y);", "cannot depend on a clock"},
	} {
		_, err := byZones(t, modeltest.Model(t, timedModel(c[0], c[1])), "Pmin=? [ F s=3 ]")
		assert.ErrorContains(t, err, c[2], c)
	}
}

// The limits share no divisor, and the search would not end if it peeled them unit by unit.
func TestZonesDoNotGrowWithTheConstants(t *testing.T) {
	sizes := func(k int64) (states []int) {
		m := modeltest.Model(t, timedModel(fmt.Sprintf("s<2 => x<=%d", 3*k+1), fmt.Sprintf(
			"[] s=0 & x>%d -> 0.5:(s'=3) + 0.25:(x'=0) + 0.25:(s'=4); [] s<2 -> (s'=1-s)&(y'=0); [] s=1 & y<1 & x-y>%d -> (s'=3);", k, 2*k)))
		for _, property := range []string{"Pmin=? [ F s=3 ]", fmt.Sprintf("Pmin=? [ F<%d s=3 ]", 10*k+k/2)} {
			z, err := search(t.Context(), m, modeltest.Property(t, m, property), pta.ZoneOptions{})
			require.NoError(t, err)
			states = append(states, z.MDP.Len())
		}
		return states
	}
	assert.Equal(t, sizes(1000), sizes(1e12))
}

// Only time bounds n, in more locations than are listed at first, and y is not read where s=1.
func TestTimeBoundsTheLocations(t *testing.T) {
	m := modeltest.Model(t, fmt.Sprintf(`pta const N=%d; module m s:[0..2]; n:int; x:clock; y:clock;
		[] s=0 & x>1 & y<N -> (s'=1) & (x'=0);
		[] s=1 -> (s'=0) & (n'=n+1);
		[] s=0 & n>=N -> (s'=3);
		endmodule`, plan.UntimedLocations))
	got, err := byZones(t, m, "Pmax=? [ F n=N-1 ] - Pmax=? [ F n=N ]")
	require.NoError(t, err)
	assert.InDelta(t, 1, got, 1e-6)
}

func TestZonesStopAtTheirLimits(t *testing.T) {
	m := modeltest.Model(t, timedModel("s=0 => x<=1", "[] s=0 & x>=1 -> 0.5:(s'=3) + 0.5:(x'=0);"))
	p := modeltest.Property(t, m, "Pmax=? [ F<=20000 s=3 ]")
	digital, err := pta.Translate(m, p)
	require.NoError(t, err)
	_, err = search(t.Context(), m, p, pta.ZoneOptions{Rival: digital})
	require.ErrorIs(t, err, pta.ErrDigitalIsCheaper)
	_, err = search(t.Context(), m, p, pta.ZoneOptions{MaxBytes: 100_000})
	require.ErrorIs(t, err, explore.ErrTooLarge)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = search(ctx, m, p, pta.ZoneOptions{})
	require.ErrorIs(t, err, context.Canceled)
}
