package mtbdd

import (
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/symbolic"
)

// Choices is a set of choices: those of some states, with exceptions. Saying what is left out
// keeps the moves without exceptions as local as they were, which saturation depends on.
type Choices struct {
	states dd.DD // each keeps at least one choice
	// banned holds, for each move, those of the states that enable it but may not take it.
	// It is nil if there are none, as always in a chain.
	banned []dd.DD
}

// diagrams lists the handles of c, and some more.
func (c Choices) diagrams(more ...dd.DD) []dd.DD {
	return append(append(more, c.states), c.banned...)
}

func (c Choices) keep(scope dd.Scope) Choices {
	for _, f := range c.diagrams() {
		scope.Keep(f)
	}
	return c
}

// Algebra implements graph.Algebra on diagrams. It holds no references: it borrows the
// diagrams that it is given, and its results belong to the innermost open scope.
type Algebra struct {
	sys              *symbolic.System
	m                *dd.Manager
	universe, active dd.DD
	chain            bool
}

var _ graph.Algebra[dd.DD, Choices] = (*Algebra)(nil)

// NewAlgebra returns the algebra of the subsets of some reachable states. They must include
// the successors of every state whose choices are asked for.
func NewAlgebra(sys *symbolic.System, universe dd.DD) *Algebra {
	sys.AssertReachable("NewAlgebra", "the universe", universe)
	return &Algebra{sys: sys, m: sys.Manager, universe: universe, active: universe, chain: sys.Model.Kind != model.MDP}
}

// Universe returns all states.
func (g *Algebra) Universe() dd.DD { return g.universe.Copy() }

// And returns the intersection of two sets.
func (*Algebra) And(a, b dd.DD) dd.DD { return a.And(b) }

// Or returns the union of two sets.
func (*Algebra) Or(a, b dd.DD) dd.DD { return a.Or(b) }

// Diff returns the states of a that are not in b.
func (*Algebra) Diff(a, b dd.DD) dd.DD { return a.Diff(b) }

// IsEmpty reports whether a set has no states.
func (*Algebra) IsEmpty(a dd.DD) bool { return a.IsZero() }

// Choices returns all choices of the given states.
func (g *Algebra) Choices(of dd.DD) Choices { return Choices{states: of.And(g.active)} }

// Owners returns the states that have one of the given choices.
func (*Algebra) Owners(of Choices) dd.DD { return of.states.Copy() }

// Earning returns the choices with a positive reward, given that of each state and,
// unless perMove is nil, that of each move.
func (g *Algebra) Earning(state dd.DD, perMove []dd.DD) Choices {
	scope := g.m.Scope()
	defer scope.Close()
	always := state.NonZero()
	if perMove == nil {
		return g.Choices(always).keep(scope)
	}
	return g.some(g.active, func(i int) dd.DD { return perMove[i].NonZero().Or(always) }).keep(scope)
}

// Without returns the choices in a that are not in b.
func (g *Algebra) Without(a, b Choices) Choices {
	scope := g.m.Scope()
	defer scope.Close()
	if b.banned == nil {
		return g.restrict(a, a.states.Diff(b.states)).keep(scope)
	}
	return g.ban(a, func(i int) dd.DD { return b.states.Diff(b.banned[i]) }).keep(scope)
}

// Staying returns those of the given choices whose successors all lie in a set.
func (g *Algebra) Staying(of Choices, in dd.DD) Choices {
	g.assertArguments("Staying", in, of)
	scope := g.m.Scope()
	defer scope.Close()
	outside := g.universe.Diff(in)
	switch {
	case outside.IsZero() || of.states.IsZero():
		return of.keep(scope)
	case g.chain:
		return Choices{states: of.states.Diff(g.sys.Pre(outside))}.keep(scope)
	}
	return g.ban(of, func(i int) dd.DD { return outside.Preimage(g.sys.Moves[i].Relation) }).keep(scope)
}

// Backward returns the least superset of to that holds every state
// of which some choice in by has a successor in it.
func (g *Algebra) Backward(to dd.DD, by Choices) dd.DD {
	g.assertArguments("Backward", to, by)
	if by.banned == nil {
		return g.sys.Backward(to, by.states)
	}
	scope := g.m.Scope()
	defer scope.Close()
	return scope.Keep(g.m.Saturate(to, g.relations(by), dd.Backward, by.states))
}

// forward returns some states and all that the choices lead to from them.
// The choices must stay among their owners.
func (g *Algebra) forward(from dd.DD, by Choices) dd.DD {
	if by.banned == nil {
		return g.sys.Forward(from, by.states)
	}
	return g.m.Saturate(from, g.relations(by), dd.Forward, by.states)
}

// Attract returns the least superset of to that holds every owner of by
// of which each choice in by has a successor in it.
func (g *Algebra) Attract(to dd.DD, by Choices) dd.DD {
	g.assertArguments("Attract", to, by)
	if g.chain || to.IsZero() {
		return g.Backward(to, by)
	}
	scope := g.m.Scope()
	defer scope.Close()
	// A state with one choice is attracted as in a chain, so saturation can rush ahead.
	forced := g.restrict(by, by.states.Diff(g.undecided(by)))
	loop := g.m.Scope()
	defer loop.Close()
	for {
		to = g.Backward(to, forced)
		caught := g.sys.Pre(to).And(by.states).Diff(to)
		for i := 0; i < len(g.sys.Moves) && !caught.IsZero(); i++ {
			if takers := g.takers(caught, by, i); !takers.IsZero() {
				caught = caught.Diff(takers.Diff(to.Preimage(g.sys.Moves[i].Relation)))
			}
		}
		if caught.IsZero() {
			return scope.Keep(to)
		}
		to = to.Or(caught)
		loop.Prune(to)
	}
}

// assertArguments checks, under dd.Options.Sanity, the primitives from which Prob0 and Prob1 are made.
func (g *Algebra) assertArguments(operation string, set dd.DD, c Choices) {
	g.sys.AssertReachable(operation, "the set", set)
	g.sys.AssertReachable(operation, "the set that owns the choices", c.states)
}

// The functions below leave their temporaries in the caller's scope.

// takers returns the states among some owners of c for which move i is a choice in c.
func (g *Algebra) takers(among dd.DD, c Choices, i int) dd.DD {
	takers := among.And(g.sys.Moves[i].Enabled)
	if c.banned == nil {
		return takers
	}
	return takers.Diff(c.banned[i])
}

// undecided returns the states that have more than one choice in c.
func (g *Algebra) undecided(c Choices) dd.DD {
	once, twice := g.m.Zero(), g.m.Zero()
	for i := range g.sys.Moves {
		takers := g.takers(c.states, c, i)
		once, twice = once.Or(takers), twice.Or(once.And(takers))
	}
	return twice
}

func (g *Algebra) relations(c Choices) []dd.Relation {
	relations := make([]dd.Relation, len(g.sys.Moves))
	for i, move := range g.sys.Moves {
		relations[i] = dd.Relation{Pairs: move.Relation.Pairs.Diff(c.banned[i]), Writes: move.Relation.Writes}
	}
	return relations
}

// restrict returns the choices in c of some of its owners.
func (g *Algebra) restrict(c Choices, states dd.DD) Choices {
	banned := make([]dd.DD, len(c.banned))
	for i := range banned {
		banned[i] = c.banned[i].And(states)
	}
	if !slices.ContainsFunc(banned, func(f dd.DD) bool { return !f.IsZero() }) {
		banned = nil
	}
	return Choices{states, banned}
}

// some returns the choices of some states for which each move i lies in allowed(i).
// In a chain, one such move suffices.
func (g *Algebra) some(states dd.DD, allowed func(i int) dd.DD) Choices {
	var banned []dd.DD
	owners := g.m.Zero()
	for i, move := range g.sys.Moves {
		enabled := states.And(move.Enabled)
		takers := enabled
		if !enabled.IsZero() {
			takers = enabled.And(allowed(i))
		}
		owners = owners.Or(takers)
		if !g.chain {
			banned = append(banned, enabled.Diff(takers))
		}
	}
	return g.restrict(Choices{banned: banned}, owners)
}

// ban returns c without each move i in the states unwanted(i).
func (g *Algebra) ban(c Choices, unwanted func(i int) dd.DD) Choices {
	return g.some(c.states, func(i int) dd.DD { return g.takers(c.states, c, i).Diff(unwanted(i)) })
}
