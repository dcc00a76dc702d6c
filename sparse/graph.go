package sparse

import (
	"slices"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/pages"
)

// Graph is the set algebra of a matrix, whose choices are its non-empty rows. It ignores the weights.
type Graph struct {
	*Matrix
	// Of the rows in indexed, those with an entry in column t are preds[predStarts[t]:predStarts[t+1]].
	indexed           Bits
	predStarts, preds []uint32
	owners            []uint32 // of each row of an MDP

	decomposed Bits // the rows whose components were last asked for
	components Components
}

// NewGraph returns the graph of a matrix.
func NewGraph(m *Matrix) *Graph { return &Graph{Matrix: m} }

// Universe implements graph.Algebra.
func (g *Graph) Universe() Bits { return FullBits(g.States()) }

// And implements graph.Algebra.
func (*Graph) And(a, b Bits) Bits { return a.merge(b, func(x, y uint64) uint64 { return x & y }) }

// Or implements graph.Algebra.
func (*Graph) Or(a, b Bits) Bits { return a.merge(b, func(x, y uint64) uint64 { return x | y }) }

// Diff implements graph.Algebra.
func (*Graph) Diff(a, b Bits) Bits { return a.merge(b, func(x, y uint64) uint64 { return x &^ y }) }

// Without implements graph.Algebra.
func (g *Graph) Without(a, b Bits) Bits { return g.Diff(a, b) }

// IsEmpty implements graph.Algebra.
func (*Graph) IsEmpty(a Bits) bool {
	return !slices.ContainsFunc(a, func(word uint64) bool { return word != 0 })
}

// Choices implements graph.Algebra.
func (g *Graph) Choices(of Bits) Bits {
	rows := NewBits(len(g.Rows) - 1)
	for s := range of.All() {
		for r, end := g.RowsOf(s); r < end; r++ {
			if g.Rows[r] < g.Rows[r+1] {
				rows.Add(r)
			}
		}
	}
	return rows
}

// Owners implements graph.Algebra.
func (g *Graph) Owners(of Bits) Bits {
	starts := g.Matrix.Choices
	if starts == nil {
		return of
	}
	states := NewBits(g.States())
	s := uint32(0)
	for r := range of.All() {
		for starts[s+1] <= r {
			s++
		}
		states.Add(s)
	}
	return states
}

// Staying implements graph.Algebra.
func (g *Graph) Staying(of, in Bits) Bits {
	return Filter(of, func(r uint32) bool { return g.leadsInto(r, in) })
}

func (g *Graph) leadsInto(row uint32, set Bits) bool {
	for _, t := range g.Successors(row) {
		if !set.Has(t) {
			return false
		}
	}
	return true
}

// Backward implements graph.Algebra.
func (g *Graph) Backward(to, by Bits) Bits {
	return g.Search(to, by, func(_, _ uint32) bool { return true })
}

// Forward returns some states and all that they reach by entering only states within a set.
func (g *Graph) Forward(from, within Bits) Bits {
	unseen := g.Diff(within, from)
	g.layers(from, nil, unseen, nil)
	return g.Or(from, g.Diff(within, unseen))
}

// Layers lists, breadth first, what some states reach by leaving only states of one set and entering only those of
// another. Those at the distance d lie between ends[d] and ends[d+1]. The first layer that meets goal is the last.
// A nil leaving stands for all states, and a nil goal for none.
func (g *Graph) Layers(from, leaving, entering, goal Bits) (states, ends []uint32) {
	return g.layers(from, leaving, g.Diff(entering, from), goal)
}

func (g *Graph) layers(from, leaving, unseen, goal Bits) (states, ends []uint32) {
	states = slices.AppendSeq(pages.Make[uint32](from.Count() + unseen.Count())[:0], from.All())
	for start := 0; ; {
		end := len(states)
		ends = append(ends, uint32(start))
		if layer := states[start:]; start == end && start > 0 {
			return states, ends
		} else if len(layer) == 0 || goal != nil && slices.ContainsFunc(layer, goal.Has) {
			return states, append(ends, uint32(end))
		}
		for i, s := range states[start:end] {
			if i%warmBatch == warmBatch-1 {
				warm(g.Matrix, states[start+i:], g.Rows)
			}
			if leaving != nil && !leaving.Has(s) {
				continue
			}
			for _, t := range g.Cols[g.firstEntry(s):g.firstEntry(s+1)] {
				if unseen.Has(t) {
					unseen.Remove(t)
					states = append(states, t)
				}
			}
		}
		start = end
	}
}

// Attract implements graph.Algebra.
func (g *Graph) Attract(to, by Bits) Bits {
	if g.Matrix.Choices == nil {
		return g.Backward(to, by)
	}
	open := slices.Clone(by)
	return g.Search(to, by, func(state, row uint32) bool {
		open.Remove(row)
		for r, end := g.RowsOf(state); r < end; r++ {
			if open.Has(r) {
				return false
			}
		}
		return true
	})
}

// Search grows a set backwards, breadth first. For each row in by that leads
// into the set from a state outside it, admit says whether that state joins.
func (g *Graph) Search(to, by Bits, admit func(state, row uint32) bool) Bits {
	if g.IsEmpty(to) || g.IsEmpty(g.Diff(g.Owners(by), to)) {
		return to
	}
	g.transpose(by)
	found := slices.Clone(to)
	queue := slices.AppendSeq(make([]uint32, 0, g.States()), to.All())
	for i, warmed := 0, 0; i < len(queue); i++ {
		if i == warmed {
			warmed = min(i+warmBatch, len(queue))
			g.warmPreds(queue[i:warmed])
		}
		t := queue[i]
		for _, r := range g.preds[g.predStarts[t]:g.predStarts[t+1]] {
			if s := g.owner(r); !found.Has(s) && by.Has(r) && admit(s, r) {
				found.Add(s)
				queue = append(queue, s)
			}
		}
	}
	return found
}

// PossiblyWithin implements graph.Incremental. A step looks only at the predecessors of the states that the last one changed.
func (g *Graph) PossiblyWithin(aim graph.Aim, target, fixed, by Bits, steps int64) Bits {
	set, queued := slices.Clone(target), NewBits(g.States())
	belongs := func(s uint32) (hits bool) {
		for r, end := g.RowsOf(s); r < end; r++ {
			if by.Has(r) {
				if hits = slices.ContainsFunc(g.Successors(r), set.Has); hits != (aim == graph.Min) {
					break
				}
			}
		}
		return hits || fixed.Has(s)
	}
	if steps > 1 {
		g.transpose(by)
	}
	var changed []uint32
	for open := g.Universe().List(); steps > 0 && len(open) > 0; steps-- {
		open, changed = changed[:0], slices.DeleteFunc(open, func(s uint32) bool {
			queued.Remove(s)
			return belongs(s) == set.Has(s)
		})
		for _, t := range changed {
			if set.Has(t) {
				set.Remove(t)
			} else {
				set.Add(t)
			}
			if steps == 1 {
				continue
			}
			for _, r := range g.preds[g.predStarts[t]:g.predStarts[t+1]] {
				if s := g.owner(r); !queued.Has(s) {
					queued.Add(s)
					open = append(open, s)
				}
			}
		}
	}
	return set
}

func (g *Graph) owner(row uint32) uint32 {
	if g.owners == nil {
		return row
	}
	return g.owners[row]
}

// transpose indexes at least the given rows by their columns.
func (g *Graph) transpose(rows Bits) {
	if g.indexed != nil && g.IsEmpty(g.Without(rows, g.indexed)) {
		return
	}
	g.dropIndex()
	starts := pages.Make[uint32](g.States() + 2)
	for r := range rows.All() {
		for _, t := range g.Successors(r) {
			starts[t+2]++
		}
	}
	for t := 1; t < len(starts); t++ {
		starts[t] += starts[t-1]
	}
	preds := pages.Make[uint32](int(starts[len(starts)-1]))
	for r := range rows.All() {
		for _, t := range g.Successors(r) {
			preds[starts[t+1]] = r
			starts[t+1]++
		}
	}
	g.indexed, g.predStarts, g.preds = rows, starts, preds
	if g.Matrix.Choices != nil {
		g.owners = pages.Make[uint32](len(g.Rows) - 1)
		for s := range g.Owners(rows).All() {
			for r, end := g.RowsOf(s); r < end; r++ {
				g.owners[r] = s
			}
		}
	}
}

// dropIndex gives up the memory that searches need.
func (g *Graph) dropIndex() {
	for _, array := range []*[]uint32{&g.predStarts, &g.preds, &g.owners} {
		pages.Discard(*array)
		*array = nil
	}
	g.indexed = nil
}

// Cyclic implements graph.Algebra.
func (g *Graph) Cyclic(by Bits) Bits {
	components := g.Components(by)
	cyclic, inside := NewBits(len(g.Rows)-1), NewBits(g.States())
	for members := range components.All() {
		if len(members) == 1 {
			continue
		}
		for _, s := range members {
			inside.Add(s)
		}
		for _, s := range members {
			for r, end := g.RowsOf(s); r < end; r++ {
				if by.Has(r) && g.leadsInto(r, inside) {
					cyclic.Add(r)
				}
			}
		}
		for _, s := range members {
			inside.Remove(s)
		}
	}
	// What is left are the rows that only loop. In order of memory they are quicker to find.
	for s := range g.Owners(by).All() {
		for r, end := g.RowsOf(s); r < end; r++ {
			if by.Has(r) && !slices.ContainsFunc(g.Successors(r), func(t uint32) bool { return t != s }) {
				cyclic.Add(r)
			}
		}
	}
	return cyclic
}
