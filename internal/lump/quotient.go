package lump

import (
	"slices"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/sparse"
)

// builder makes the quotient of a request by a stable partition.
type builder struct {
	request *Request
	refiner *refiner
	*Quotient
	ranked []uint32 // the rows of each state of the quotient, in the order of their fingerprints
}

// quotient returns nil if the partition turns out to be no bisimulation.
func (r *Request) quotient(refined *refiner) *Quotient {
	b := &builder{request: r, refiner: refined, Quotient: new(Quotient)}
	b.Blocks, b.States = refined.numbered()
	b.chooseRows()
	b.fillRows()
	active := r.Active.List()
	found := b.verify(active)
	if !found.isRounding() {
		return nil
	}
	// Besides the sum, measuring and adding up these errors takes a few roundings.
	added := solve.Accuracy{Rel: found.weights + sumError(found.terms) + 4*solve.Ulp}
	b.Matrix.WeightError = solve.Accuracy{Rel: r.Matrix.WeightError}.Then(added).Rel
	b.ValueError, b.Work = found.values*(1+4*solve.Ulp), refined.spent+int64(refined.size(active))
	b.Matrix.Compress()
	return b.Quotient
}

// chooseRows takes the first of each representative's rows that are alike.
func (b *builder) chooseRows() {
	b.Matrix = new(sparse.Matrix)
	m := b.request.Matrix
	if m.Choices == nil {
		b.Rows = slices.Clone(b.States)
		return
	}
	starts := make([]uint32, len(b.States)+1)
	parts := make([][]uint32, (len(b.States)+stateGrain-1)/stateGrain)
	kernel.For(len(b.States), stateGrain, func(lo, hi int) {
		var choices []choice
		var rows []uint32
		for block := lo; block < hi; block++ {
			if s := b.States[block]; b.request.Active.Has(s) {
				b.refiner.multiply(b.States[block : block+1]) // it may be alone
				choices = b.refiner.choices(s, choices)
				for i, c := range choices {
					if !repeats(choices, i) {
						rows = append(rows, c.row)
						starts[block+1]++
					}
				}
			}
		}
		parts[lo/stateGrain] = rows
	})
	kernel.RunningTotals(starts)
	b.Matrix.Choices, b.ranked = starts, slices.Concat(parts...)
	b.Rows = slices.Clone(b.ranked)
	kernel.For(len(b.States), stateGrain, func(lo, hi int) {
		for block := lo; block < hi; block++ {
			from, to := starts[block], starts[block+1]
			slices.Sort(b.Rows[from:to])
			for i := from; i < to; i++ {
				position, _ := slices.BinarySearch(b.Rows[from:to], b.ranked[i])
				b.ranked[i] = from + uint32(position)
			}
		}
	})
	if m.Moves != nil {
		b.Matrix.Moves = make([]uint32, len(b.Rows))
		for i, row := range b.Rows {
			b.Matrix.Moves[i] = m.Moves[row]
		}
	}
}

func (b *builder) fillRows() {
	q := b.Matrix
	q.Rows = make([]uint32, len(b.Rows)+1)
	chunks := (len(b.Rows) + stateGrain - 1) / stateGrain
	cols, weights := make([][]uint32, chunks), make([][]float64, chunks)
	kernel.For(len(b.Rows), stateGrain, func(lo, hi int) {
		var sums blockSums
		for i := lo; i < hi; i++ {
			if q.Choices != nil || b.request.Active.Has(b.Rows[i]) {
				before := len(sums.cols)
				sums.add(b.request.Matrix, b.Rows[i], b.Blocks)
				q.Rows[i+1] = uint32(len(sums.cols) - before)
			}
		}
		cols[lo/stateGrain], weights[lo/stateGrain] = sums.cols, sums.weights
	})
	kernel.RunningTotals(q.Rows)
	q.Cols, q.Weights = slices.Concat(cols...), slices.Concat(weights...)
}

// blockSums collects the weights of rows into blocks.
type blockSums struct {
	cols    []uint32
	weights []float64
	entries []uint64 // a block in the high half, an entry in the low
}

// add appends a row's sums, in the order of their blocks. They are compensated, so that
// their error hardly grows with the row: this is Sum2 of Ogita, Rump and Oishi.
func (b *blockSums) add(m *sparse.Matrix, row uint32, blocks []uint32) {
	entries := b.entries[:0]
	for e := m.Rows[row]; e < m.Rows[row+1]; e++ {
		entries = append(entries, uint64(blocks[m.Cols[e]])<<32|uint64(e))
	}
	slices.Sort(entries)
	b.entries = entries
	var sum, lost float64
	for i, entry := range entries {
		weight := m.Weight(uint32(entry))
		next := sum + weight
		taken := next - sum
		sum, lost = next, lost+((sum-(next-taken))+(weight-taken))
		if i+1 == len(entries) || entries[i+1]>>32 != entry>>32 {
			b.cols, b.weights = append(b.cols, uint32(entry>>32)), append(b.weights, sum+lost)
			sum, lost = 0, 0
		}
	}
}

// sumError bounds the relative error of a compensated sum of some terms that are not negative.
func sumError(terms uint32) float64 {
	plain := float64(terms) * solve.Ulp
	return solve.Ulp + 2*plain*plain
}
