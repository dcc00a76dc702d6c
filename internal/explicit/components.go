package explicit

import (
	"cmp"
	"slices"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/sparse"
)

// SCCs returns the strongly connected components that hold a cycle.
// Like all lists of components, it and each of its members are sorted.
func (m *Model) SCCs() [][]uint32 {
	return m.components(false, func(members []uint32, inside, _ int) bool { return len(members) > 1 || inside > 0 })
}

// BSCCs returns the strongly connected components that no transition leaves.
func (m *Model) BSCCs() [][]uint32 {
	return m.components(false, func(_ []uint32, _, leaving int) bool { return leaving == 0 })
}

// MECs returns the maximal end components; those of a chain are its BSCCs.
func (m *Model) MECs() [][]uint32 {
	return m.components(true, func([]uint32, int, int) bool { return true })
}

// components filters by the numbers of transitions that stay in a component and that leave it.
func (m *Model) components(ends bool, keep func(members []uint32, inside, leaving int) bool) (kept [][]uint32) {
	g := sparse.NewGraph(m.ForSolving())
	rows := g.Choices(g.Universe())
	if ends {
		rows = graph.EndComponents(g, rows)
	}
	components := g.Components(rows)
	labels := components.Labels(m.Len())
	for members := range components.All() {
		inside, leaving := 0, 0
		for _, s := range members {
			from, to := m.Entries(s)
			for _, t := range m.Cols[from:to] {
				if labels[t] == labels[s] {
					inside++
				} else {
					leaving++
				}
			}
		}
		if keep(members, inside, leaving) {
			slices.Sort(members)
			kept = append(kept, members)
		}
	}
	slices.SortFunc(kept, func(a, b []uint32) int { return cmp.Compare(a[0], b[0]) })
	return kept
}
