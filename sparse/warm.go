package sparse

// A pass that visits states in the order of a search would wait for memory several times at each, because
// the branches on a row's length stop the processor from reading ahead. So it first reads the next
// warmBatch states in a loop without branches, in which the waits overlap.
const warmBatch = 128

// warm brings the first row of some states into the cache, and the entry of x for its first successor.
// The result means nothing; it only keeps the compiler from dropping the reads.
//
//go:noinline
func warm[T uint32 | float64](m *Matrix, states []uint32, x []T) (sum T) {
	if len(m.Cols) < cachedStates {
		return 0
	}
	last := uint32(len(m.Cols) - 1)
	for _, s := range states[:min(len(states), warmBatch)] {
		entry := min(m.firstEntry(s), last)
		sum += x[s] + x[m.Cols[entry]]
		if m.Codes != nil {
			sum += T(m.Codes[entry])
		}
	}
	return sum
}

// warmPreds is warm for a backward search from the given states.
//
//go:noinline
func (g *Graph) warmPreds(states []uint32) (sum uint32) {
	if len(g.preds) < cachedStates {
		return 0
	}
	last := uint32(len(g.preds) - 1)
	for _, t := range states {
		first, _ := g.RowsOf(g.owner(g.preds[min(g.predStarts[t], last)]))
		sum += first
	}
	return sum
}
