package hybrid

import (
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/offset"
)

// A plan is a matrix, listed by ranges of rows. It spares each sweep the walk down to the tiles.
type plan struct {
	weights []float64
	ranges  []pieces
}

// pieces are the contents of a range. Their rows count from its first.
type pieces struct {
	lo    uint32
	tiles []placed
	runs  []offset.Run
}

type placed struct {
	tile     *offset.Tile
	row, col uint32
}

func (p *pieces) Tile(t *offset.Tile, row, col uint32) {
	p.tiles = append(p.tiles, placed{t, row - p.lo, col})
}

func (p *pieces) Run(r offset.Run) {
	r.Row -= p.lo
	p.runs = append(p.runs, r)
}

func newPlan(m *offset.Matrix) plan {
	p := plan{weights: m.Weights, ranges: make([]pieces, len(m.Cuts)-1)}
	kernel.Tasks(len(p.ranges), func(_, r int) {
		p.ranges[r].lo = m.Cuts[r]
		for i := range m.Moves {
			m.Moves[i].Visit(m.Cuts[r], m.Cuts[r+1], &p.ranges[r])
		}
	})
	return p
}

// A source is the vector that a product reads: old, except for the columns that a
// Gauss-Seidel pass has finished, from lo up to hi, which may be read from fresh.
type source struct {
	old, fresh []float64
	lo, hi     uint32
}

// at returns the vector from which to read the columns from lo up to hi.
func (s *source) at(lo, hi uint32) []float64 {
	if lo >= s.lo && hi <= s.hi {
		return s.fresh
	}
	return s.old
}

// multiply adds the product of one range of rows with a vector to y.
func (p *plan) multiply(y []float64, r int, x *source) {
	pieces := &p.ranges[r]
	for _, t := range pieces.tiles {
		from := x.at(t.col+t.tile.FirstCol, t.col+t.tile.EndCol)
		addTile(y[t.row:], from[t.col:], p.weights, t.tile.Entries, t.tile.Runs)
	}
	for i, run := range pieces.runs {
		addTile(y, x.at(run.Col, run.Col+run.Len), p.weights, nil, pieces.runs[i:i+1])
	}
}

// lean returns how many more entries lie in later ranges' columns than in earlier ones'.
func (p *plan) lean(cuts []uint32) int {
	lean := 0
	for r, pieces := range p.ranges {
		side := func(lo, hi uint32) int {
			if lo >= cuts[r+1] {
				return 1
			} else if hi <= cuts[r] {
				return -1
			}
			return 0
		}
		for _, t := range pieces.tiles {
			lean += int(t.tile.Size) * side(t.col+t.tile.FirstCol, t.col+t.tile.EndCol)
		}
		for _, run := range pieces.runs {
			lean += int(run.Len) * side(run.Col, run.Col+run.Len)
		}
	}
	return lean
}

func addTileGo(y, x, weights []float64, entries []offset.Entry, runs []offset.Run) {
	for _, e := range entries {
		y[e.Row] += weights[e.Code] * x[e.Col]
	}
	for _, r := range runs {
		y, x, w := y[r.Row:][:r.Len], x[r.Col:][:r.Len], weights[r.Code]
		for i := range y {
			y[i] += w * x[i]
		}
	}
}
