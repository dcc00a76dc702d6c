package pta

import (
	"fmt"
	"slices"

	"github.com/refract-mc/refract/internal/pta/zone"
	"github.com/refract-mc/refract/internal/syntax"
)

// link gives each location the branches that lead to it, of the moves that keep accepts. The others are dropped.
func (a *automaton) link(keep func(*move) bool) {
	for _, l := range a.locations {
		l.arrivals, l.moves = nil, slices.DeleteFunc(l.moves, func(m *move) bool { return !keep(m) })
	}
	for _, l := range a.locations {
		for _, m := range l.moves {
			for i, b := range m.branches {
				b.to.arrivals = append(b.to.arrivals, arrival{m, i})
			}
		}
	}
}

func resetsClock(resets []zone.Reset, clock int) bool {
	return slices.ContainsFunc(resets, func(r zone.Reset) bool { return r.Clock == clock })
}

// raiseCeilings hands each ceiling back along the branches that keep its clock. Once one clock of a diagonal
// constraint is reset, that constraint compares the other with a number; so both have a ceiling everywhere.
func (a *automaton) raiseCeilings() {
	var greatestReset int64
	for _, l := range a.locations {
		for _, in := range l.arrivals {
			for _, r := range in.resets() {
				greatestReset = max(greatestReset, r.Value)
			}
		}
	}
	for _, d := range a.diagonals {
		ceiling := max(d.Bound.Limit(), -d.Bound.Limit()) + greatestReset
		for _, l := range a.locations {
			l.ceilings[d.X], l.ceilings[d.Y] = max(l.ceilings[d.X], ceiling), max(l.ceilings[d.Y], ceiling)
		}
	}
	for queue := slices.Clone(a.locations); len(queue) > 0; queue = queue[1:] {
		a.spend(len(queue[0].arrivals))
		for _, in := range queue[0].arrivals {
			raised := false
			for clock, ceiling := range queue[0].ceilings {
				if ceiling > in.from.ceilings[clock] && !resetsClock(in.resets(), clock) {
					in.from.ceilings[clock], raised = ceiling, true
				}
			}
			if raised {
				queue = append(queue, in.from)
			}
		}
	}
}

// symbolic is a set of states.
type symbolic struct {
	*location
	zone *zone.Zone
}

// forward is one search for the reachable valuations. It is exact if it meets no new location. Otherwise the
// ceilings may have been too low, so that it finds too much, and the faults that it meets need not be real.
type forward struct {
	*automaton
	queue     []symbolic
	allowance int // of new locations, since too low a ceiling may let it find infinitely many
	inexact   bool
}

func (f *forward) run() {
	for _, l := range f.locations {
		l.reachable = nil
		for _, m := range l.moves {
			m.taken = false
		}
	}
	for _, s := range f.starts {
		f.enter(s.location, s.clocks)
	}
	for ; len(f.queue) > 0; f.queue = f.queue[1:] {
		s := f.queue[0]
		if !slices.Contains(s.reachable, s.zone) { // a greater zone has replaced it
			continue
		}
		for _, m := range s.moves {
			if z := s.zone.Intersect(m.guard); z != nil && f.passes(m.fault) {
				m.taken = true
				for _, b := range m.branches {
					f.enter(b.to, z.After(b.resets))
				}
			}
		}
	}
}

// passes reports whether there is no fault, and raises one that is sure to be real.
func (f *forward) passes(fault error) bool {
	if fault != nil && !f.inexact {
		panic(stop{fault})
	}
	return fault == nil
}

func (f *forward) enter(l *location, z *zone.Zone) {
	if !l.expanded {
		if f.allowance == 0 {
			return
		}
		f.allowance, f.inexact = f.allowance-1, true
		f.expand(l)
	}
	if !f.passes(l.fault) || !f.passes(f.brokenInvariant(l, z)) {
		return
	}
	for _, later := range l.invariant.Future(z) {
		for _, wide := range f.extrapolate(later, l.ceilings) {
			if f.spend(1 + len(l.reachable)); !l.reachable.Subsumes(wide) {
				f.store(1)
				l.reachable, f.queue = l.reachable.With(wide), append(f.queue, symbolic{l, wide})
			}
		}
	}
}

// searchForwards finds the reachable valuations of each location, and the faults among them. It drops what is unreachable.
func (a *automaton) searchForwards() {
	for inexact := true; inexact; {
		a.link(func(*move) bool { return true })
		a.raiseCeilings()
		f := &forward{automaton: a, allowance: len(a.locations)}
		f.run()
		inexact = f.inexact
	}
	a.link(func(m *move) bool { return m.taken })
	a.locations = slices.DeleteFunc(a.locations, func(l *location) bool { return len(l.reachable) == 0 })
	for i, l := range a.locations {
		a.spend(len(l.reachable) * len(l.reachable))
		l.index, l.reachable = i, l.reachable.Merged()
		a.checkTimelock(l)
	}
}

// extrapolate keeps apart what a diagonal constraint tells apart, since widening alone is unsound there (Bouyer; Bengtsson and Yi).
func (a *automaton) extrapolate(z *zone.Zone, ceilings []int64) zone.Set {
	pieces := zone.Set{z}
	for _, d := range a.diagonals {
		a.spend(len(pieces))
		for i, piece := range pieces {
			if inside, outside := piece.Where(d), piece.Where(d.Not()); inside != nil && outside != nil {
				pieces[i] = inside
				pieces = append(pieces, outside)
			}
		}
	}
	return pieces.Map(func(piece *zone.Zone) *zone.Zone {
		wide := piece.Extrapolate(ceilings)
		for _, d := range a.diagonals {
			if piece.Where(d) == nil {
				d = d.Not()
			}
			wide = wide.Where(d)
		}
		return wide
	})
}

func (a *automaton) brokenInvariant(l *location, z *zone.Zone) error {
	if l.invariant.Subsumes(z) {
		return nil
	}
	for _, e := range a.pta.Invariants {
		if outside := (zone.Set{z}).Minus(a.where(e, l.state, func(zone.Constraint) {})); len(outside) > 0 {
			return syntax.Errorf(e.Pos, "%v: %s", errInvariant, a.format(l.state, outside[0]))
		}
	}
	return nil
}

// checkTimelock looks for a state from which no delay leads to a move, and that cannot wait for ever.
func (a *automaton) checkTimelock(l *location) {
	stuck := l.reachable.Intersect(zone.Set{a.all}.Minus(l.invariant.Set).Map((*zone.Zone).Past))
	for _, m := range l.moves {
		stuck = stuck.Minus(l.invariant.Past(m.guard))
	}
	if len(stuck) > 0 {
		panic(stop{fmt.Errorf("%w: from state %s", ErrTimelock, a.format(l.state, stuck[0]))})
	}
}

// trim returns the least zone that has all the reachable valuations of z. Zones that differ only
// in valuations that cannot occur become equal, and most that a backward search meets become empty.
func (a *automaton) trim(l *location, z *zone.Zone) (trimmed *zone.Zone) {
	if z == nil {
		return nil
	}
	if a.spend(len(l.reachable)); l.reachable.Subsumes(z) {
		return z
	}
	for _, r := range l.reachable {
		trimmed = trimmed.Hull(z.Intersect(r))
	}
	return trimmed
}
