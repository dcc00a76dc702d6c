package offset

import (
	"math/bits"

	"github.com/refract-mc/refract/internal/kernel"
)

// Larger tiles leave fewer blocks to walk, but repeat more of each other. They
// are as large as a budget allows: a fixed number of items, plus one for every
// few states, so that a regular matrix stays smaller than one vector.
const (
	minTileLog    = 3
	maxTileLog    = 10
	freeItems     = 1 << 16
	statesPerItem = 4
)

// finish gives the drafts common codes, and replaces their small blocks by tiles.
func finish(drafts []draft, cuts []uint32) *Matrix {
	m := &Matrix{Cuts: cuts, Moves: make([]Move, len(drafts))}
	known := map[float64]uint32{}
	codes := make([][]uint32, len(drafts))
	for i := range drafts {
		for _, w := range drafts[i].weights {
			code, ok := known[w]
			if !ok {
				code = uint32(len(m.Weights))
				known[w], m.Weights = code, append(m.Weights, w)
			}
			codes[i] = append(codes[i], code)
		}
	}
	limit := tileLimit(drafts, freeItems+uint64(cuts[len(cuts)-1]/statesPerItem))
	kernel.Tasks(len(drafts), func(_, i int) {
		if d := &drafts[i]; d.root.rows > 0 {
			t := tiler{draft: d, limit: limit, codes: codes[i], ids: make([]uint32, len(d.blocks))}
			t.out.root = t.convert(d.root)
			t.out.Entries = d.sizeOf(d.root).entries
			m.Moves[i], *d = t.out, draft{}
		}
	})
	return m
}

// tileLimit returns the most items that a tile may have if all tiles are to stay within a budget.
func tileLimit(drafts []draft, budget uint64) uint64 {
	var total [maxTileLog + 1]uint64 // of the tiles, for each limit's logarithm
	for i := range drafts {
		d := &drafts[i]
		// A block is a tile if it is within the limit and some parent is not.
		parent := make([]uint8, len(d.blocks))
		for id := len(d.blocks) - 1; id >= 0; id-- {
			items := d.sizes[id].items
			own := uint8(min(bits.Len64(items-1), len(total)))
			if parent[id] == 0 {
				parent[id] = uint8(len(total))
			}
			for log := own; log < parent[id]; log++ {
				total[log] += items
			}
			for _, p := range d.blocks[id] {
				if p.rows > 0 && p.id&runTag == 0 {
					parent[p.id] = max(parent[p.id], own)
				}
			}
		}
	}
	log := maxTileLog
	for log > minTileLog && total[log] > budget {
		log--
	}
	return 1 << log
}

// A tiler turns a draft into a Move.
type tiler struct {
	*draft
	limit uint64
	codes []uint32 // the common code for each of the draft's
	ids   []uint32 // what each block has become, plus 1
	out   Move

	runs []Run // scratch
	flat Tile  // holds the lists of recent tiles, side by side
}

func (t *tiler) convert(p part) part {
	if p.id&runTag != 0 {
		p.id = runTag | t.codes[p.id&^runTag]
		return p
	}
	if t.ids[p.id] == 0 {
		t.ids[p.id] = 1 + t.convertBlock(p.id)
	}
	p.id = t.ids[p.id] - 1
	return p
}

func (t *tiler) convertBlock(id uint32) uint32 {
	if t.sizes[id].items <= t.limit {
		t.runs = t.runs[:0]
		t.flatten(id, 0, 0)
		t.out.tiles = append(t.out.tiles, t.tile())
		return tileTag | uint32(len(t.out.tiles)-1)
	}
	b := t.blocks[id]
	for i := 0; i < len(b) && b[i].rows > 0; i++ {
		b[i] = t.convert(b[i])
	}
	t.out.blocks = append(t.out.blocks, b)
	return uint32(len(t.out.blocks) - 1)
}

// flatten appends a block's runs to the scratch list, joining those that continue each other.
func (t *tiler) flatten(id, row, col uint32) {
	b := &t.blocks[id]
	for i := 0; i < len(b) && b[i].rows > 0; i++ {
		p := &b[i]
		if p.id&runTag == 0 {
			t.flatten(p.id, row+p.row, col+p.col)
			continue
		}
		r := Run{row + p.row, col + p.col, t.codes[p.id&^runTag], p.rows}
		if len(t.runs) == 0 || !t.runs[len(t.runs)-1].Extend(r) {
			t.runs = append(t.runs, r)
		}
	}
}

// tile stores the scratch list, with short runs spelt out.
func (t *tiler) tile() Tile {
	entries, runs := 0, 0
	for _, r := range t.runs {
		if r.Len < minRun {
			entries += int(r.Len)
		} else {
			runs++
		}
	}
	tile := Tile{Entries: carve(&t.flat.Entries, entries), Runs: carve(&t.flat.Runs, runs), FirstCol: t.runs[0].Col}
	for _, r := range t.runs {
		tile.FirstCol, tile.EndCol = min(tile.FirstCol, r.Col), max(tile.EndCol, r.Col+r.Len)
		if r.Len >= minRun {
			tile.Runs = append(tile.Runs, r)
			continue
		}
		for i := range r.Len {
			tile.Entries = append(tile.Entries, Entry{r.Row + i, r.Col + i, r.Code})
		}
	}
	return tile
}

// carve returns an empty slice with room for n elements, cut from the end of a slab.
func carve[T any](slab *[]T, n int) []T {
	if len(*slab)+n > cap(*slab) {
		*slab = make([]T, 0, max(n, min(2*cap(*slab), 1<<14)))
	}
	used := len(*slab)
	*slab = (*slab)[:used+n]
	return (*slab)[used : used : used+n]
}
