package offset

import (
	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/memo"
)

// eachCell visits the cells in order: the highest nodes that have at most so many states.
// It passes on what is left of f at each.
func (x *Index) eachCell(size uint32, f dd.NodeID, visit func(bit int, id uint32, f dd.NodeID)) {
	var walk func(bit int, id uint32, f dd.NodeID)
	walk = func(bit int, id uint32, f dd.NodeID) {
		if n := &x.nodes[id]; n.count > size {
			sub := split(x.manager, f, 2*bit)
			walk(bit+1, n.child[0], sub[0])
			walk(bit+1, n.child[1], sub[1])
		} else if id != empty {
			visit(bit, id, f)
		}
	}
	walk(0, x.root, f)
}

func (x *Index) cuts(size uint32) []uint32 {
	cuts := []uint32{0}
	x.eachCell(size, dd.OneNode, func(_ int, id uint32, _ dd.NodeID) {
		cuts = append(cuts, cuts[len(cuts)-1]+x.nodes[id].count)
	})
	return cuts
}

// CellVectors is Vector, cut into the cells of a Matrix. Cells that are alike share their memory.
func (x *Index) CellVectors(f dd.DD, cellSize uint32) [][]float64 {
	var cells [][]float64
	var seen memo.Table[[]float64]
	x.eachCell(cellSize, f.Root(), func(bit int, id uint32, f dd.NodeID) {
		k := memo.Key{A: id, B: uint32(f)}
		v, ok := seen.Get(k)
		if !ok {
			v = make([]float64, x.nodes[id].count)
			x.fill(v, bit, id, f)
			seen.Put(k, v)
		}
		cells = append(cells, v)
	})
	return cells
}

// Batches groups cells into stretches of at most so many rows, or of one cell.
// It returns the first cell of each, and then the number of cells.
func Batches(cuts []uint32, rows uint32) []int {
	var starts []int
	for i := range len(cuts) - 1 {
		if i == 0 || cuts[i+1]-cuts[starts[len(starts)-1]] > rows {
			starts = append(starts, i)
		}
	}
	return append(starts, len(cuts)-1)
}
