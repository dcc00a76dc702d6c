package sparse

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/pages"
)

// Components lists strongly connected components, each after all that it can reach.
// Within one, a state comes after the successors that the depth-first search found from it.
type Components struct {
	states []uint32
	lasts  Bits // the positions in states at which a component ends
}

// All yields the states of each component.
func (c Components) All() iter.Seq[[]uint32] {
	return func(yield func([]uint32) bool) {
		start := uint32(0)
		for last := range c.lasts.All() {
			if !yield(c.states[start : last+1]) {
				return
			}
			start = last + 1
		}
	}
}

// Labels numbers the components from 1, and gives 0 to the states in none.
func (c Components) Labels(states int) []uint32 {
	labels, label := make([]uint32, states), uint32(0)
	for members := range c.All() {
		label++
		for _, s := range members {
			labels[s] = label
		}
	}
	return labels
}

// Components decomposes the graph that some rows span on their owners. The result is
// shared with later calls; reordering the states of one component does no harm.
func (g *Graph) Components(by Bits) Components {
	if g.decomposed != nil && slices.Equal(by, g.decomposed) {
		return g.components
	}
	nodes := g.Owners(by)
	t := g.newTarjan(by, nodes)
	defer pages.Discard(t.nodes)
	switch {
	case g.decomposed != nil && g.IsEmpty(g.Without(by, g.decomposed)):
		// Fewer rows can only split components, and keep their order.
		for members := range g.components.All() {
			for _, s := range members {
				if len(members) > 1 {
					t.search(s)
				} else if nodes.Has(s) {
					t.nodes[s].rank, t.states[t.done] = finished, s
					t.lasts.Add(uint32(t.done))
					t.done++
				}
			}
		}
	case g.leadsUp():
		for s := g.States() - 1; s >= 0; s-- {
			t.search(uint32(s))
		}
	default:
		for s := range nodes.All() {
			t.search(s)
		}
	}
	// A small part is not worth forgetting the whole for.
	if 8*len(t.states) >= len(g.components.states) {
		g.decomposed, g.components = slices.Clone(by), t.Components
	}
	return t.Components
}

// leadsUp reports whether most entries lead to later states. A search that starts at the
// end to which they lead finds most successors finished, and so moves through memory in order.
func (g *Graph) leadsUp() bool {
	balance := 0
	for s := uint32(0); int(s) < g.States(); s += uint32(g.States()/orderSamples + 1) {
		for _, t := range g.Cols[g.firstEntry(s):g.firstEntry(s+1)] {
			balance += cmp.Compare(t, s)
		}
	}
	return balance > 0
}

const finished = math.MaxUint32

// tarjan is Pearce's variant of Tarjan's algorithm, without recursion. A search waits for memory at
// each step, so all that it needs of a state lies in one place.
type tarjan struct {
	// Finished components fill states from the front; those still open wait at its back.
	Components
	done, waiting int

	nodes  []node // state s has the successors succs[nodes[s].start:nodes[s+1].start]
	succs  []uint32
	visits uint32
	path   []frame
}

type node struct {
	rank  uint32 // 0 before the state's visit, then the least visit that it is known to reach
	start uint32
}

type frame struct{ state, next, visit uint32 }

func (g *Graph) newTarjan(by, owners Bits) *tarjan {
	count, n := owners.Count(), g.States()
	t := &tarjan{nodes: pages.Make[node](n + 1), succs: g.Cols, waiting: count}
	t.states, t.lasts = pages.Make[uint32](count), NewBits(count)
	whole := g.Matrix.Choices == nil || slices.Equal(by, g.Choices(owners))
	if !whole {
		t.succs = pages.Make[uint32](len(g.Cols))[:0]
	}
	for s := range uint32(n + 1) {
		t.nodes[s].start = uint32(len(t.succs))
		if whole {
			t.nodes[s].start = g.firstEntry(s)
		}
		if int(s) == n || !owners.Has(s) {
			t.nodes[s].rank = finished
		} else if !whole {
			for r, end := g.RowsOf(s); r < end; r++ {
				if by.Has(r) {
					t.succs = append(t.succs, g.Successors(r)...)
				}
			}
		}
	}
	return t
}

// search finishes all components that a state reaches.
func (t *tarjan) search(root uint32) {
	nodes := t.nodes
	if nodes[root].rank != 0 {
		return
	}
	enter := func(s uint32) frame {
		t.visits++
		nodes[s].rank = t.visits
		return frame{s, nodes[s].start, t.visits}
	}
	for f := enter(root); ; {
		own := &nodes[f.state]
		if f.next < nodes[f.state+1].start {
			successor := t.succs[f.next]
			if rank := nodes[successor].rank; rank == 0 {
				t.path = append(t.path, f)
				f = enter(successor)
			} else {
				own.rank = min(own.rank, rank)
				f.next++
			}
			continue
		}

		t.waiting--
		t.states[t.waiting] = f.state
		if own.rank == f.visit {
			t.finish(f.visit)
		}
		if len(t.path) == 0 {
			return
		}
		f, t.path = t.path[len(t.path)-1], t.path[:len(t.path)-1]
	}
}

// finish makes a component of the waiting states that reach nothing before a visit.
func (t *tarjan) finish(visit uint32) {
	end := t.waiting
	for ; end < len(t.states) && t.nodes[t.states[end]].rank >= visit; end++ {
		t.nodes[t.states[end]].rank = finished
	}
	if members := t.states[t.waiting:end]; len(members) == 1 {
		t.states[t.done] = members[0]
	} else {
		slices.Reverse(members)
		copy(t.states[t.done:], members)
	}
	t.done += end - t.waiting
	t.lasts.Add(uint32(t.done - 1))
	t.waiting = end
}
