package symbolic

import (
	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/sparse"
)

// fewStrands is how many strands are not worth looking through for equal ones.
const fewStrands = 32

// rowReader adds up one state's weights by the block of the successor. It follows all successors
// at once, bit by bit, and joins those that have come to the same nodes. So its cost is that of
// the diagrams, however long the row.
type rowReader struct {
	manager       *dd.Manager
	strands, next []strand
	places        map[[2]dd.NodeID]int
	sums          []compensated // by block; zero between rows
	reached       []uint32

	roundings int // the most that a count has had
	terms     int // the most in a row
}

// strand stands for the successors whose bits so far lead to the same weights and the same blocks.
type strand struct {
	weights, blocks dd.NodeID
	count           float64
	roundings       int // of the count
}

// compensated is a sum with the errors of its additions, each of which is exact (Ogita, Rump and Oishi).
type compensated struct{ sum, lost float64 }

func (c *compensated) add(x float64) {
	sum := c.sum + x
	c.sum, c.lost = sum, c.lost+(max(c.sum, x)-sum+min(c.sum, x))
}

// relativeError bounds what reading has added to the error of the weights: the roundings of a count,
// of its product with a weight and of the sum, and the square of what a plain sum would have lost.
func (r *rowReader) relativeError() float64 {
	return errorOf(r.roundings+2) + errorOf(r.terms)*errorOf(r.terms)
}

func (r *rowReader) appendRows(rows *sparse.Matrix, moves []Move, blocks dd.DD, source []bool) {
	m := r.manager
	for i, move := range moves {
		if valueAt(move.Enabled, source) == 0 {
			continue
		}
		r.follow(move, blocks, source)
		m.Charge(int64(len(r.strands)))
		r.terms = max(r.terms, len(r.strands))
		for _, s := range r.strands {
			b := uint32(m.Terminal(s.blocks)) - 1
			if r.sums[b].sum == 0 {
				r.reached = append(r.reached, b)
			}
			r.sums[b].add(float64(s.count * m.Terminal(s.weights)))
			r.roundings = max(r.roundings, s.roundings)
		}
		for _, b := range r.reached {
			rows.Cols, rows.Weights = append(rows.Cols, b), append(rows.Weights, r.sums[b].sum+r.sums[b].lost)
			r.sums[b] = compensated{}
		}
		r.reached = r.reached[:0]
		rows.Moves, rows.Rows = append(rows.Moves, uint32(i)), append(rows.Rows, uint32(len(rows.Cols)))
	}
}

// follow takes the strands of a row down to the terminals.
func (r *rowReader) follow(move Move, blocks dd.DD, source []bool) {
	m, writes, crowd := r.manager, move.Relation.Writes.Root(), fewStrands
	r.strands = append(r.strands[:0], strand{weights: move.Weights.Root(), blocks: blocks.Root(), count: 1})
	for bit, value := range source {
		level := rowLevel(bit)
		written := m.Level(writes) == level
		if written {
			_, writes = m.Children(writes)
		}
		next := r.next[:0]
		keep := func(s strand, weights, blocks dd.NodeID) {
			if weights != dd.ZeroNode {
				next = append(next, strand{weights, blocks, s.count, s.roundings})
			}
		}
		for _, s := range r.strands {
			weights := cofactor(m, s.weights, level, value)
			if !written {
				keep(s, weights, cofactor(m, s.blocks, level, value))
				continue
			}
			toLow, toHigh := m.Cofactors(weights, columnLevel(bit))
			low, high := m.Cofactors(s.blocks, level)
			keep(s, toLow, low)
			keep(s, toHigh, high)
		}
		r.strands, r.next = next, r.strands
		if len(r.strands) > crowd {
			r.join()
			crowd = max(fewStrands, 2*len(r.strands))
		}
	}
}

func (r *rowReader) join() {
	r.manager.Charge(int64(len(r.strands) / 4))
	joined := r.strands[:0]
	for _, s := range r.strands {
		key := [2]dd.NodeID{s.weights, s.blocks}
		i, known := r.places[key]
		if !known {
			r.places[key], joined = len(joined), append(joined, s)
			continue
		}
		first := &joined[i]
		first.count, first.roundings = first.count+s.count, max(first.roundings, s.roundings)
		if first.count > model.MaxInt {
			first.roundings++
		}
	}
	for _, s := range joined {
		delete(r.places, [2]dd.NodeID{s.weights, s.blocks})
	}
	r.strands = joined
}
