package hybrid

import (
	"encoding/binary"
	"slices"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/memo"
	"github.com/refract-mc/refract/internal/offset"
)

// A cell lists what lies in some rows, which spares each sweep the walk down the diagram.
type cell struct {
	inner *inner
	outer []placed
}

// inner is the part of a cell that leads back into it, for all moves together.
type inner struct {
	block
	// triangle has the entries that a Gauss-Seidel pass reads after it has updated them.
	triangle []block
}

// placed is a block whose rows count from its cell's first, and whose columns lie in other cells.
type placed struct {
	*block
	row, col uint32
	lo, hi   uint32 // its columns
	fresh    bool   // a Gauss-Seidel pass has updated them before
}

// A lister collects cells. Each distinct block is compiled once, later and in parallel.
type lister struct {
	*offset.Matrix
	triangles, backward bool
	blocks              []*block
	jobs                []func()
	tiles               map[*offset.Tile]*tileUse
	inners              map[string]*inner
	runs                memo.Table[*block]

	// The current cell.
	lo, hi     uint32
	outer      []placed
	innerTiles []tileAt
	innerRuns  []offset.Run
	key        []byte // identifies those two lists
}

type tileUse struct {
	id    uint32
	block *block // nil until it is used outside the inner part of a cell
}

type tileAt struct {
	*offset.Tile
	row, col uint32 // the column may wrap around
}

// layOut lists the cells and the blocks of a matrix, with triangles for a pass in the given direction if asked.
func layOut(m *offset.Matrix, triangles, backward bool) ([]cell, []*block) {
	l := &lister{Matrix: m, triangles: triangles, backward: backward, tiles: map[*offset.Tile]*tileUse{}, inners: map[string]*inner{}}
	cells := make([]cell, len(m.Cuts)-1)
	for i := range cells {
		l.lo, l.hi = m.Cuts[i], m.Cuts[i+1]
		l.outer, l.innerTiles, l.innerRuns, l.key = l.outer[:0], l.innerTiles[:0], l.innerRuns[:0], l.key[:0]
		for j := range m.Moves {
			m.Moves[j].Visit(l.lo, l.hi, l)
		}
		cells[i] = cell{l.inner(), append([]placed(nil), l.outer...)}
	}
	kernel.Tasks(len(l.jobs), func(_, i int) { l.jobs[i]() })
	for _, own := range l.inners {
		l.blocks = append(l.blocks, &own.block)
		for i := range own.triangle {
			l.blocks = append(l.blocks, &own.triangle[i])
		}
	}
	return cells, l.blocks
}

// Tile implements offset.Visitor.
func (l *lister) Tile(t *offset.Tile, row, col uint32) {
	use := l.tiles[t]
	if use == nil {
		use = &tileUse{id: uint32(len(l.tiles))}
		l.tiles[t] = use
	}
	if first := col + t.FirstCol; l.lo <= first && first < l.hi {
		l.innerTiles = append(l.innerTiles, tileAt{t, row - l.lo, col - l.lo})
		l.note(row-l.lo, col-l.lo, use.id, 0)
		return
	}
	if use.block == nil {
		use.block = l.newBlock()
		l.jobs = append(l.jobs, func() { *use.block = newBlock(t.AppendTo(nil, 0, 0), l.Weights) })
	}
	l.outer = append(l.outer, placed{block: use.block, row: row - l.lo, col: col, lo: col + t.FirstCol, hi: col + t.EndCol})
}

// Run implements offset.Visitor. It splits the run where its columns enter and leave the cell.
func (l *lister) Run(r offset.Run) {
	for i, limit := range [3]uint32{l.lo, l.hi, r.Col + r.Len} {
		if r.Len == 0 || limit <= r.Col {
			continue
		}
		n, row := min(r.Len, limit-r.Col), r.Row-l.lo
		if i == 1 {
			l.innerRuns = append(l.innerRuns, offset.Run{Row: row, Col: r.Col - l.lo, Code: r.Code, Len: n})
			l.note(row, r.Col-l.lo, r.Code, n)
		} else {
			l.outer = append(l.outer, placed{block: l.runBlock(r.Code, n), row: row, col: r.Col, lo: r.Col, hi: r.Col + n})
		}
		r.Row, r.Col, r.Len = r.Row+n, r.Col+n, r.Len-n
	}
}

func (l *lister) runBlock(code, length uint32) *block {
	k := memo.Key{A: length, B: code}
	b, ok := l.runs.Get(k)
	if !ok {
		b = l.newBlock()
		b.addRun(offset.Run{Len: length}, l.Weights[code])
		l.runs.Put(k, b)
	}
	return b
}

func (l *lister) newBlock() *block {
	l.blocks = append(l.blocks, new(block))
	return l.blocks[len(l.blocks)-1]
}

func (l *lister) note(words ...uint32) {
	for _, word := range words {
		l.key = binary.LittleEndian.AppendUint32(l.key, word)
	}
}

// inner returns the inner part of the current cell, which it shares with all cells like it.
func (l *lister) inner() *inner {
	if known := l.inners[string(l.key)]; known != nil {
		return known
	}
	own, tiles, runs := new(inner), slices.Clone(l.innerTiles), slices.Clone(l.innerRuns)
	l.inners[string(l.key)] = own
	l.jobs = append(l.jobs, func() {
		all := runs
		for _, t := range tiles {
			all = t.AppendTo(all, t.row, t.col)
		}
		var triangle []offset.Run
		all = slices.DeleteFunc(all, func(r offset.Run) bool {
			fresh := l.triangles && r.Row != r.Col && r.Col > r.Row == l.backward
			if fresh {
				triangle = append(triangle, r)
			}
			return fresh
		})
		own.block = newBlock(all, l.Weights)
		if triangle != nil {
			own.triangle = newTriangle(triangle, l.Weights, l.backward)
		}
	})
	return own
}
