package hybrid

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/refract-mc/refract/internal/offset"
)

// order is the schedule of a Gauss-Seidel pass. It depends on the matrix alone,
// so that results do not depend on the number of threads.
type order struct {
	backward bool
	// phases follow each other. The tasks of one run side by side, and each lists some cells.
	phases [][][]int
}

const (
	samples       = 32      // the cells that choose the direction
	sampleEntries = 1 << 22 // fewer cells do, if they hold about so many entries
	rowsPerWave   = 8192    // below this average, waves are too short to share out
	rowsPerStripe = 1 << 21 // for more than two stripes
)

// lean estimates by how much more probability leads to later states than to earlier ones.
// A pass converges the faster, the more of it finds its successors done.
func (c *machine) lean(matrices []*offset.Matrix) float64 {
	cells, lean := len(c.cuts)-1, 0.0
	for _, m := range matrices {
		stride := 1 + max(cells/samples, int(m.Entries()/sampleEntries))
		for i := min(stride, cells) / 2; i < cells; i += stride {
			b := balance{weights: m.Weights, lo: c.cuts[i]}
			for j := range m.Moves {
				m.Moves[j].Visit(c.cuts[i], c.cuts[i+1], &b)
			}
			for j, total := range b.totals {
				if total > 0 {
					lean += b.leans[j] / total
				}
			}
		}
	}
	return lean
}

// A balance adds up, for each row of a cell, its weights, and those to the right less those to the left.
type balance struct {
	weights       []float64
	lo            uint32
	totals, leans [cellSize]float64
	runs          []offset.Run // scratch
}

func (b *balance) Run(r offset.Run) {
	weight, side := b.weights[r.Code], float64(cmp.Compare(r.Col, r.Row))
	for j := range r.Len {
		b.totals[r.Row-b.lo+j] += weight
		b.leans[r.Row-b.lo+j] += side * weight
	}
}

func (b *balance) Tile(t *offset.Tile, row, col uint32) {
	b.runs = t.AppendTo(b.runs[:0], row, col)
	for _, r := range b.runs {
		b.Run(r)
	}
}

// schedule prefers waves of cells that do not depend on each other, which give exactly the
// sequential pass. Where each cell waits for its neighbour, it cuts the pass into stripes that
// read each other's old values, at the price of slower convergence.
func (c *machine) schedule() {
	cells := make([]int, len(c.cuts)-1)
	for i := range cells {
		cells[i] = i
	}
	if c.order.backward {
		slices.Reverse(cells)
	}
	waves := c.waves(cells)
	if c.n >= rowsPerWave*len(waves) {
		for _, wave := range waves {
			c.order.phases = append(c.order.phases, slices.Collect(slices.Chunk(wave, 1)))
		}
		return
	}
	stripes := [][]int{cells}
	if c.n >= 4*rowsPerTask {
		count := 2 << min(3, bits.Len(uint(c.n/rowsPerStripe/2)))
		stripes = make([][]int, count)
		for _, i := range cells {
			s := int(c.cuts[i]) * count / c.n
			stripes[s] = append(stripes[s], i)
		}
		for _, stripe := range stripes {
			c.waves(stripe)
		}
	}
	c.order.phases = [][][]int{stripes}
}

// waves marks the blocks that may read new values if some adjacent cells are swept in the given
// order, and groups the cells by the length of the longest chain of cells that they wait for.
func (c *machine) waves(cells []int) (waves [][]int) {
	rank := make([]int, len(c.cuts))
	for _, i := range cells {
		lo, hi := c.cuts[cells[0]], c.cuts[i]
		if c.order.backward {
			lo, hi = c.cuts[i+1], c.cuts[cells[0]+1]
		}
		for k := range c.layers {
			outer := c.layers[k].cells[i].outer
			for j := range outer {
				p := &outer[j]
				if p.fresh = lo <= p.lo && p.hi <= hi; !p.fresh {
					continue
				}
				next, _ := slices.BinarySearch(c.cuts, p.lo+1)
				for other := next - 1; c.cuts[other] < p.hi; other++ {
					rank[i] = max(rank[i], rank[other]+1)
				}
			}
		}
		if rank[i] == len(waves) {
			waves = append(waves, nil)
		}
		waves[rank[i]] = append(waves[rank[i]], i)
	}
	return waves
}
