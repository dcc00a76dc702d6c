package sparse

import "slices"

// Policy holds the row that each state takes. The methods here change one by the graph alone.
type Policy []uint32

// Chosen returns the rows of a policy.
func (g *Graph) Chosen(p Policy) Bits {
	rows := NewBits(len(g.Rows) - 1)
	for _, r := range p {
		rows.Add(r)
	}
	return rows
}

// Steer gives each state that can reach a set by some rows one that may lead closer to it. It returns those states, and the set.
func (g *Graph) Steer(p Policy, to, by Bits) Bits {
	return g.Search(to, by, func(state, row uint32) bool {
		p[state] = row
		return true
	})
}

// LeadTo changes a policy in the states from which it never comes to a certain one.
func (g *Graph) LeadTo(p Policy, state uint32) {
	target := NewBits(g.States())
	target.Add(state)
	g.Steer(p, g.Backward(target, g.Chosen(p)), FullBits(len(g.Rows)-1))
}

// Leave changes a policy in the states from which it never takes a row that exits.
func (g *Graph) Leave(p Policy, exits func(row uint32) bool) {
	leaving := g.Backward(Filter(g.Universe(), func(state uint32) bool { return exits(p[state]) }), g.Chosen(p))
	for state := range g.Diff(g.Universe(), leaving).All() {
		for r, end := g.RowsOf(state); r < end; r++ {
			if exits(r) {
				p[state] = r
				leaving.Add(state)
			}
		}
	}
	g.Steer(p, leaving, FullBits(len(g.Rows)-1))
}

// Recurrent returns a state to which a policy keeps returning, and reports whether it is one of some that are preferred.
func (g *Graph) Recurrent(p Policy, preferred Bits) (state uint32, isPreferred bool) {
	components := g.Components(g.Chosen(p))
	labels := components.Labels(g.States())
	for members := range components.All() {
		if slices.ContainsFunc(members, func(s uint32) bool {
			return slices.ContainsFunc(g.Successors(p[s]), func(t uint32) bool { return labels[t] != labels[s] })
		}) {
			continue
		}
		if i := slices.IndexFunc(members, preferred.Has); i >= 0 {
			return members[i], true
		}
		state = members[0]
	}
	return state, false
}
