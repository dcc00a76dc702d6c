package pta

import (
	"fmt"
	"slices"

	"github.com/refract-mc/refract/internal/pta/zone"
)

// states holds a set of valuations for each location. Only its reachable part has a meaning.
type states []zone.Set

func (a *automaton) statesWhere(valuations func(*location) zone.Set) states {
	s := make(states, len(a.locations))
	for i, l := range a.locations {
		a.spend(1)
		s[i] = valuations(l)
	}
	return s
}

// corridors holds, for each location, the valuations that a path may pass through.
type corridors []zone.Corridor

// reaching returns the states from which some path leads to a target, which lies within the corridors.
// It takes each move only where guard allows, which is within them too.
func (a *automaton) reaching(target states, within corridors, guard func(*move) zone.Set) states {
	found := make(states, len(a.locations))
	var queue []symbolic
	add := func(l *location, z *zone.Zone) {
		if z == nil {
			return
		}
		for _, earlier := range within[l.index].Past(z) {
			a.spend(len(found[l.index]))
			if earlier = a.trim(l, earlier); earlier != nil && !found[l.index].Subsumes(earlier) {
				found[l.index], queue = found[l.index].With(earlier), append(queue, symbolic{l, earlier})
			}
		}
	}
	for i, l := range a.locations {
		for _, z := range target[i] {
			add(l, z)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; slices.Contains(found[s.index], s.zone) {
			for _, in := range s.arrivals {
				for _, g := range guard(in.move) {
					add(in.from, g.Intersect(s.zone.Before(in.resets())))
				}
			}
		}
	}
	return found
}

// progressing is reaching, by a path that takes some time. Any fixed positive time will do.
func (a *automaton) progressing(target states, within corridors, guard func(*move) zone.Set) states {
	late := a.statesWhere(func(l *location) zone.Set {
		return target[l.index].Map(func(z *zone.Zone) *zone.Zone { return z.Where(zone.Constraint{Y: a.timer(), Bound: zone.AtMost(-1)}) })
	})
	found := a.reaching(late, within, guard)
	return a.statesWhere(func(l *location) zone.Set {
		return found[l.index].Map(func(z *zone.Zone) *zone.Zone { return z.Before([]zone.Reset{{Clock: a.timer()}}) })
	})
}

// checkDivergence makes sure that from each reachable state some strategy lets time diverge almost surely.
// There is one if each has a path that takes some time: it follows such paths again and again.
func (a *automaton) checkDivergence() {
	var invariants corridors
	for _, l := range a.locations {
		invariants = append(invariants, l.invariant)
	}
	everywhere := a.statesWhere(func(l *location) zone.Set { return l.invariant.Set })
	live := a.progressing(everywhere, invariants, func(m *move) zone.Set { return zone.Set{m.guard} })
	for i, l := range a.locations {
		if stuck := l.reachable.Minus(live[i]); len(stuck) > 0 {
			panic(stop{fmt.Errorf("%w: %s", ErrZeno, a.format(l.state, stuck[0]))})
		}
	}
}

// diverging returns the states from which a strategy can stay within the corridors for ever while time diverges,
// almost surely. It is the greatest set in which each state has a path that takes some time, ends in the set,
// and risks no branch that leaves it (after Kwiatkowska, Norman, Sproston and Wang).
//
// That condition alone would peel x<=1000 in a thousand rounds. So each round first asks what divergence
// needs of each clock: a path to a reset, or to where the clock has no bound.
func (a *automaton) diverging(within corridors) states {
	set := a.statesWhere(func(l *location) zone.Set { return within[l.index].Set })
	guards := make([]zone.Set, a.moves)
	guard := func(m *move) zone.Set { return guards[m.index] }
	for shrunk := true; shrunk; {
		shrunk = false
		for _, l := range a.locations {
			for _, m := range l.moves {
				guards[m.index] = a.staying(m, within[l.index].Map(m.guard.Intersect), set)
			}
		}
		keep := func(part states) {
			for i, l := range a.locations {
				a.spend(len(l.reachable) * (1 + len(set[i])*len(part[i])))
				if len(set[i].Intersect(l.reachable).Minus(part[i])) > 0 {
					set[i], shrunk = set[i].Intersect(part[i]).Merged(), true
				}
			}
		}
		for clock := 1; clock < a.timer(); clock++ {
			keep(a.reaching(a.statesWhere(func(l *location) zone.Set { return releasing(l, clock, set[l.index], guard) }), within, guard))
		}
		keep(a.progressing(set, within, guard))
	}
	return set
}

// staying returns the part of a guard from which all branches of a move lead into a set.
func (a *automaton) staying(m *move, guard zone.Set, set states) zone.Set {
	for _, b := range m.branches {
		a.spend(len(guard) * len(set[b.to.index]))
		guard = guard.Intersect(set[b.to.index].Map(func(z *zone.Zone) *zone.Zone { return z.Before(b.resets) }))
	}
	return guard
}

// releasing returns the zones of a set that do not bound a clock, and the guards of the moves that may reset it.
func releasing(l *location, clock int, set zone.Set, guard func(*move) zone.Set) zone.Set {
	set = slices.DeleteFunc(slices.Clone(set), func(z *zone.Zone) bool { return z.Bound(clock, 0) != zone.Unbounded })
	for _, m := range l.moves {
		if slices.ContainsFunc(m.branches, func(b branch) bool { return resetsClock(b.resets, clock) }) {
			set = set.Union(guard(m))
		}
	}
	return set
}
