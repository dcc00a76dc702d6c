package pta

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/pta/zone"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/syntax"
)

// kept is the value that a clock has in the state of a location. So a successor shows which clocks a move resets.
const kept = model.MaxInt

// location is a valuation of the variables that are no clocks.
type location struct {
	index     int
	state     model.State
	expanded  bool // its invariant and its moves are known
	invariant zone.Corridor
	moves     []*move
	arrivals  []arrival
	fault     error // counts only if the location is reachable

	ceilings  []int64  // by clock, the greatest number that it may meet before its next reset, or -1
	reachable zone.Set // these valuations, and some that behave alike
}

// move is one command from each part of an event, in one location and in one zone of their guards.
type move struct {
	index    int
	from     *location
	guard    *zone.Zone
	joint    *joint
	branches []branch
	fault    error // counts only if the move can be taken
	taken    bool  // it can
}

type branch struct {
	to     *location
	resets []zone.Reset
}

// arrival is a branch, seen from where it leads.
type arrival struct {
	*move
	branch int
}

func (a arrival) resets() []zone.Reset { return a.branches[a.branch].resets }

// joint is a model in which one command from each part of an event is always enabled, and nothing else.
type joint struct {
	model  *model.Model
	floats *explore.Explorer
	exact  *explore.Exact
}

// start is an initial state.
type start struct {
	*location
	values model.State
	clocks *zone.Zone // one point, with the timer at 0
}

// automaton is a PTA with its locations listed. Its methods raise errors by panic.
type automaton struct {
	*conditions
	*meter
	options ZoneOptions

	vars      []*model.Var // the PTA's, with clocks as integers up to kept
	starts    []start
	locations []*location
	moves     int
	diagonals []zone.Constraint

	byState map[string]*location
	joints  map[string]*joint
}

// listLocations follows, for a while, every move whose guard some valuation meets, whether or not that is reachable.
func (a *automaton) listLocations() {
	a.byState, a.joints, a.vars = map[string]*location{}, map[string]*joint{}, slices.Clone(a.pta.Vars)
	for _, i := range a.clocks {
		clock := *a.vars[i]
		clock.Clock, clock.Unbounded, clock.Low, clock.High = false, false, 0, kept
		a.vars[i] = &clock
	}
	for s, err := range explore.New(&model.Model{Kind: model.MDP, Vars: a.vars, Init: a.pta.Init, Settings: a.pta.Settings}, a.options.Options).Initial() {
		if err != nil {
			panic(stop{err})
		}
		b := a.branchTo(s, a.pta.Init.Pos)
		a.starts = append(a.starts, start{b.to, s, a.all.At(a.timer(), 0).After(b.resets)})
	}
	if len(a.starts) == 0 {
		panic(syntax.Errorf(a.pta.Init.Pos, "no state satisfies the initial condition"))
	}
	for i := 0; i < min(len(a.locations), plan.UntimedLocations); i++ {
		a.expand(a.locations[i])
	}
}

// branchTo splits a state into its location and the clocks that have a value.
func (a *automaton) branchTo(s model.State, pos syntax.Pos) (b branch) {
	s = slices.Clone(s)
	for i, v := range a.clocks {
		if s[v] != kept {
			b.resets, s[v] = append(b.resets, zone.Reset{Clock: i + 1, Value: a.scaled(real.Int(s[v]), pos)}), kept
		}
	}
	var key []byte
	for _, value := range s {
		key = binary.AppendVarint(key, value)
	}
	if b.to = a.byState[string(key)]; b.to == nil {
		b.to = &location{index: len(a.locations), state: s, ceilings: slices.Repeat([]int64{-1}, a.timer()+1)}
		b.to.ceilings[0] = 0
		a.byState[string(key)], a.locations = b.to, append(a.locations, b.to)
		a.store(1)
	}
	return b
}

// enabled is a command and the valuations that meet its guard.
type enabled struct {
	index int
	guard zone.Set
}

func (a *automaton) expand(l *location) {
	defer syntax.Catch(&l.fault)
	l.expanded = true
	note := func(c zone.Constraint) {
		if c.X != 0 && c.Y != 0 {
			if c.X != c.Y && !slices.Contains(a.diagonals, c) {
				a.diagonals = append(a.diagonals, c)
			}
			return
		}
		limit := c.Bound.Limit()
		l.ceilings[c.X+c.Y] = max(l.ceilings[c.X+c.Y], limit, -limit)
	}
	invariant := zone.Set{a.all}
	for _, e := range a.pta.Invariants {
		invariant = invariant.Intersect(a.where(e, l.state, note))
	}
	l.invariant = zone.NewCorridor(invariant)
	for event, e := range a.pta.Events {
		parts := make([][]enabled, len(e.Parts))
		for i, part := range e.Parts {
			a.spend(len(part.Commands))
			for index, c := range part.Commands {
				if guard := a.where(c.Guard, l.state, note); len(guard) > 0 {
					parts[i] = append(parts[i], enabled{index, guard})
				}
			}
		}
		a.combine(l, parts, []int{event}, l.invariant.Set)
	}
}

// combine adds the moves that extend a choice, which is an event and a command for each of its first parts.
func (a *automaton) combine(l *location, parts [][]enabled, choice []int, guard zone.Set) {
	if len(guard) == 0 {
		return
	}
	if len(parts) > 0 {
		for _, c := range parts[0] {
			a.combine(l, parts[1:], append(choice, c.index), guard.Intersect(c.guard))
		}
		return
	}
	j := a.jointOf(choice)
	branches, err := a.branchesOf(j, l)
	for _, z := range guard.Merged() {
		a.store(1 + len(branches))
		l.moves = append(l.moves, &move{index: a.moves, from: l, guard: z, joint: j, branches: branches, fault: err})
		a.moves++
	}
}

func (a *automaton) jointOf(choice []int) *joint {
	key := fmt.Sprint(choice)
	if j := a.joints[key]; j != nil {
		return j
	}
	event := *a.pta.Events[choice[0]]
	event.Parts = slices.Clone(event.Parts)
	for i, part := range event.Parts {
		command := *part.Commands[choice[i+1]]
		command.Guard, command.Branches = model.NewBool(true, command.Pos), a.belowKept(command.Branches)
		event.Parts[i].Commands = []*model.Command{&command}
	}
	m := *a.pta
	m.Kind, m.Vars, m.Events = model.MDP, a.vars, []*model.Event{&event}
	a.joints[key] = &joint{&m, explore.New(&m, a.options.Options), explore.NewExact(&m, a.options.Options)}
	return a.joints[key]
}

// belowKept returns branches in which no reset can pass for none. Zones refuse the value that it gets instead, too.
func (a *automaton) belowKept(branches []model.Branch) []model.Branch {
	branches = slices.Clone(branches)
	for i := range branches {
		assigns := slices.Clone(branches[i].Assigns)
		for j, assign := range assigns {
			if a.pta.Vars[assign.Var].Clock {
				assigns[j].Value = model.NewExpr(model.OpMin, model.Int, assign.Pos, assign.Value, model.NewInt(kept-1, assign.Pos))
			}
		}
		branches[i].Assigns = assigns
	}
	return branches
}

func (a *automaton) branchesOf(j *joint, l *location) (branches []branch, err error) {
	defer syntax.Catch(&err)
	add := func(next model.State, _ explicit.Number) {
		branches = append(branches, a.branchTo(next, j.model.Events[0].Parts[0].Commands[0].Pos))
	}
	err = a.outcomes(j, l, a.pta.Settings.Exact, add)
	return branches, err
}

// outcomes visits the branches of a joint command in a location. Their order is the same in both arithmetics.
func (a *automaton) outcomes(j *joint, l *location, exact bool, visit func(model.State, explicit.Number)) (err error) {
	if exact {
		err = visitBranches(j.exact, l.state, explicit.Exactly, visit)
	} else {
		err = visitBranches(j.floats, l.state, func(w float64) explicit.Number { return explicit.Number{Float: w} }, visit)
	}
	if fault, ok := errors.AsType[*syntax.Error](err); ok { // its clocks have no values to show
		return syntax.Errorf(fault.Pos, "%s", strings.Replace(fault.Cause, j.model.Format(l.state), a.format(l.state, nil), 1))
	}
	return err
}

func visitBranches[W any](x *explore.Of[W], s model.State, number func(W) explicit.Number, visit func(model.State, explicit.Number)) error {
	moves, err := x.Moves(s)
	for _, m := range moves {
		for _, b := range m.Branches {
			visit(b.Next, number(b.Weight))
		}
	}
	return err
}
