package sparse

import (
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

// Components decomposes the graph that some rows span on their owners,
// by Pearce's variant of Tarjan's algorithm, without recursion.
// The result is shared with later calls; reordering the states of one component does no harm.
func (g *Graph) Components(by Bits) Components {
	if g.decomposed == nil || !slices.Equal(by, g.decomposed) {
		g.decomposed, g.components = slices.Clone(by), g.decompose(by)
	}
	return g.components
}

func (g *Graph) decompose(by Bits) Components {
	const finished = math.MaxUint32
	nodes := g.Owners(by)
	// rank is 0 before a state's visit, then the least visit number that it is known to reach.
	rank := pages.Make[uint32](g.States())
	defer pages.Discard(rank)
	for s := range g.Diff(g.Universe(), nodes).All() {
		rank[s] = finished
	}
	type frame struct{ state, row, entry, visit uint32 }
	var path []frame
	count := nodes.Count()
	// Finished components fill states from the front; those still open wait at its back.
	states, lasts := pages.Make[uint32](count), NewBits(count)
	done, waiting, visits := 0, count, uint32(0)

	enter := func(s uint32) frame {
		visits++
		rank[s] = visits
		row, _ := g.RowsOf(s)
		return frame{s, row, g.Rows[row], visits}
	}
	for root := range nodes.All() {
		if rank[root] != 0 {
			continue
		}
		f := enter(root)
	search:
		for {
			least := rank[f.state]
			for _, end := g.RowsOf(f.state); f.row < end; f.row++ {
				stop := g.Rows[f.row+1]
				if !by.Has(f.row) {
					f.entry = stop
				}
				for ; f.entry < stop; f.entry++ {
					t := g.Cols[f.entry]
					if rank[t] == 0 {
						rank[f.state] = least
						path = append(path, f)
						f = enter(t)
						continue search
					}
					least = min(least, rank[t])
				}
			}

			rank[f.state] = least
			waiting--
			states[waiting] = f.state
			if least == f.visit {
				end := waiting + 1
				for end < count && rank[states[end]] >= least {
					end++
				}
				members := states[waiting:end]
				for i, j := 0, len(members)-1; i <= j; i, j = i+1, j-1 {
					members[i], members[j] = members[j], members[i]
					rank[members[i]], rank[members[j]] = finished, finished
				}
				done += copy(states[done:], members)
				lasts.Add(uint32(done - 1))
				waiting = end
			}
			if len(path) == 0 {
				break
			}
			f, path = path[len(path)-1], path[:len(path)-1]
		}
	}
	return Components{states, lasts}
}
