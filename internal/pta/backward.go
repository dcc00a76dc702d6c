package pta

import (
	"slices"

	"github.com/refract-mc/refract/internal/pta/zone"
)

// node is a state of the MDP. Every reachable state in its zone can do what the node can do, so the value
// of a node is a lower bound throughout its zone; and the value of a state is that of the best node that has it.
type node struct {
	at   *location
	zone *zone.Zone

	choices []*node // each leads there for certain
	gamble  *gamble // if not nil, the node takes this move
	// level is, in a gamble, the least number of leading branches from whose zones this one is an intersection.
	level int

	number uint32 // in the MDP, plus 1; 0 until it has one
}

// family is a list of nodes with different zones.
type family struct {
	nodes  []*node
	byZone map[string]*node
	index  zone.Index[*node] // in a gamble
	linked bool              // each node can choose those that include it
}

// gamble is a move with several branches. What a strategy can achieve after one depends on when it takes the
// move, and no instant may be the best for all. So there is a node for each intersection of zones of different branches.
type gamble struct {
	*move
	branches []family // from where each branch leads to a node
	cells    family
}

// backward builds the MDP for the greatest probability of reaching a target, by the backward search of
// Kwiatkowska, Norman, Sproston and Wang. As in Berendsen, Jansen and Vaandrager's version, zones are closed
// under delays before they are compared, and the inclusions of zones are transitions.
type backward struct {
	*automaton
	within  corridors
	guards  []zone.Set // by move
	certain states     // a path without a gamble reaches the target from these
	goal    *node

	waiting []family // by location, from where a delay leads to a move
	gambles map[*move]*gamble
	queue   []*node
}

// searchBackwards returns the goal, and for each initial state the nodes that have it. Moves are taken only in time.
func (a *automaton) searchBackwards(target states, within corridors, inTime *zone.Zone) (goal *node, entries [][]*node) {
	b := &backward{
		automaton: a, within: within, guards: make([]zone.Set, a.moves),
		waiting: make([]family, len(a.locations)), gambles: map[*move]*gamble{}, goal: new(node),
	}
	for _, l := range a.locations {
		for _, m := range l.moves {
			b.guards[m.index] = within[l.index].Map(m.guard.Intersect(inTime).Intersect)
		}
	}
	b.certain = a.reaching(target, within, func(m *move) zone.Set {
		if len(m.branches) > 1 {
			return nil
		}
		return b.guards[m.index]
	})
	for i, l := range a.locations {
		for _, z := range b.certain[i] {
			b.waitingNode(l, z).choices = []*node{b.goal}
		}
	}
	for ; len(b.queue) > 0; b.queue = b.queue[1:] {
		b.expand(b.queue[0])
	}
	for _, s := range a.starts {
		entries = append(entries, slices.DeleteFunc(slices.Clone(b.waiting[s.index].nodes), func(n *node) bool { return !n.zone.Includes(s.clocks) }))
	}
	return b.goal, entries
}

// find returns the node of a zone, and adds it if it is new.
func (b *backward) find(f *family, l *location, z *zone.Zone) (n *node, added bool) {
	b.spend(1)
	key := z.Key()
	if n = f.byZone[key]; n != nil {
		return n, false
	}
	if f.byZone == nil {
		f.byZone = map[string]*node{}
	}
	b.store(1)
	n = &node{at: l, zone: z}
	f.byZone[key], f.nodes = n, append(f.nodes, n)
	return n, true
}

func (b *backward) waitingNode(l *location, z *zone.Zone) *node {
	n, added := b.find(&b.waiting[l.index], l, z)
	if added {
		b.queue = append(b.queue, n)
	}
	return n
}

// useful trims a zone, and returns nil if it can add nothing to what is certain.
func (b *backward) useful(l *location, z *zone.Zone) *zone.Zone {
	b.spend(len(b.certain[l.index]))
	if z = b.trim(l, z); z == nil || b.certain[l.index].Subsumes(z) {
		return nil
	}
	return z
}

// expand follows backwards each branch that leads to a node.
func (b *backward) expand(n *node) {
	for _, in := range n.at.arrivals {
		before := n.zone.Before(in.resets())
		for _, guard := range b.guards[in.index] {
			if z := b.useful(in.from, guard.Intersect(before)); z == nil {
				continue
			} else if len(in.branches) == 1 {
				b.waitFor(n, in.from, z)
			} else {
				b.addOutcome(in, z, n)
			}
		}
	}
}

// waitFor lets the states from which a delay leads to a zone go on to a node.
func (b *backward) waitFor(next *node, l *location, z *zone.Zone) {
	for _, earlier := range b.within[l.index].Past(z) {
		earlier = b.trim(l, earlier)
		if earlier == nil || next.gamble == nil && next.at == l && next.zone.Includes(earlier) {
			continue
		}
		n := b.waitingNode(l, earlier)
		n.choices = append(n.choices, next)
	}
}

// addOutcome notes that one branch of a gamble leads from a zone to a node.
func (b *backward) addOutcome(in arrival, z *zone.Zone, next *node) {
	g := b.gambles[in.move]
	if g == nil {
		g = &gamble{move: in.move, branches: make([]family, len(in.branches))}
		b.gambles[in.move] = g
	}
	outcome, added := b.find(&g.branches[in.branch], in.from, z)
	if outcome.choices = append(outcome.choices, next); !added {
		return
	}
	g.branches[in.branch].index.Add(z, outcome)
	for _, cell := range b.crossing(&g.cells, z) {
		if cell.level <= in.branch {
			b.addIntersection(g, cell.zone, z, in.branch+1)
		}
	}
	b.addCell(g, z, in.branch+1)
}

// addIntersection adds the cell that a cell has in common with a zone of a later branch.
func (b *backward) addIntersection(g *gamble, cell, z *zone.Zone, level int) {
	if shared := b.useful(g.from, cell.Intersect(z)); shared != nil {
		b.addCell(g, shared, level)
	}
}

// addCell adds a cell, and its intersections with the zones of the branches from its level on.
func (b *backward) addCell(g *gamble, z *zone.Zone, level int) {
	cell, added := b.find(&g.cells, g.from, z)
	if added {
		cell.gamble, cell.level = g, len(g.branches)
		g.cells.index.Add(z, cell)
		b.waitFor(cell, g.from, z)
	}
	done := cell.level
	cell.level = min(done, level)
	for i := level; i < done; i++ {
		for _, outcome := range b.crossing(&g.branches[i], z) {
			b.addIntersection(g, z, outcome.zone, i+1)
		}
	}
}

// crossing returns the nodes of a family whose intersection with z may be a new zone.
func (a *automaton) crossing(f *family, z *zone.Zone) []*node {
	defer a.account(f)
	return f.index.Crossing(z)
}

// above returns the least nodes of a family whose zones include z and more.
func (a *automaton) above(f *family, z *zone.Zone) []*node {
	defer a.account(f)
	return f.index.Above(z)
}

func (a *automaton) account(f *family) {
	a.spend(f.index.Steps)
	f.index.Steps = 0
}

// successor returns the node to which one branch of a gamble leads from a cell, or nil if the target is then out of reach.
// The search must be over.
func (a *automaton) successor(cell *node, branch int) *node {
	f := &cell.gamble.branches[branch]
	if !f.linked {
		f.linked = true
		for _, n := range f.nodes {
			n.choices = append(n.choices, a.above(f, n.zone)...)
		}
	}
	if n := f.byZone[cell.zone.Key()]; n != nil {
		return n
	}
	switch options := a.above(f, cell.zone); len(options) {
	case 0:
		return nil
	case 1:
		return options[0]
	default:
		return &node{at: cell.at, choices: options}
	}
}
