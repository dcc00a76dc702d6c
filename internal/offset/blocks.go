package offset

import "slices"

// A Matrix is the moves of a system as nested blocks over the numbers of an
// Index. A block is stored once, however often it occurs. It is immutable, and
// holds no reference to the diagrams that it came from.
type Matrix struct {
	// Cuts divides the rows into cells. It starts with 0 and ends with the number of states.
	// A tile has its rows in one cell, and either all its columns there or none.
	Cuts    []uint32
	Weights []float64 // the distinct weights, by code
	Moves   []Move    // in the system's order
}

// A Move is the part of a Matrix that comes from one move of the system.
type Move struct {
	Entries uint64 // how many are not zero

	root   part
	blocks []block
	tiles  []Tile
}

// A Tile is a small block, listed flat. Its rows and columns count from the
// place where it is put.
type Tile struct {
	Entries []Entry
	Runs    []Run

	FirstCol, EndCol uint32 // the columns that they span
}

// An Entry is one weight of a matrix.
type Entry struct{ Row, Col, Code uint32 }

// A Run is Len equal entries down a diagonal.
type Run struct{ Row, Col, Code, Len uint32 }

// Extend joins another run to r, if it continues r.
func (r *Run) Extend(next Run) bool {
	if next.Code != r.Code || next.Row != r.Row+r.Len || next.Col != r.Col+r.Len {
		return false
	}
	r.Len += next.Len
	return true
}

// minRun is the length from which a run is cheaper than its entries.
const minRun = 4

// A part is a block, a tile or a run, put at an offset within a larger block.
type part struct {
	row, col uint32
	rows     uint32 // from its first row with an entry to its last; 0 if it is empty
	id       uint32 // a tag, plus the number of the block or tile, or the run's code
}

const (
	runTag  = 1 << 31
	tileTag = 1 << 30
)

// A block has a part for each value of a row bit and a column bit. Empty parts
// come last, and no block has fewer than two others.
type block [4]part

// A Visitor receives the pieces of a Matrix.
type Visitor interface {
	// Tile receives a tile whose rows and columns count from the given ones.
	Tile(t *Tile, row, col uint32)
	Run(r Run)
}

// Visit shows v the entries of a move in the rows from lo up to hi, which must both be Cuts.
func (m *Move) Visit(lo, hi uint32, v Visitor) {
	if root := &m.root; root.rows > 0 && root.row < hi && root.row+root.rows > lo {
		(&walker{m, lo, hi, v}).walk(root, root.row, root.col)
	}
}

type walker struct {
	*Move
	lo, hi  uint32
	visitor Visitor
}

// walk visits a part that meets the range and lies at (row, col).
func (w *walker) walk(p *part, row, col uint32) {
	switch {
	case p.id&runTag != 0:
		first, end := max(row, w.lo), min(row+p.rows, w.hi)
		w.visitor.Run(Run{first, col + first - row, p.id &^ runTag, end - first})
	case p.id&tileTag != 0:
		w.visitor.Tile(&w.tiles[p.id&^tileTag], row, col)
	default:
		b := &w.blocks[p.id]
		for i := 0; i < len(b) && b[i].rows > 0; i++ {
			if first := row + b[i].row; first < w.hi && first+b[i].rows > w.lo {
				w.walk(&b[i], first, col+b[i].col)
			}
		}
	}
}

// Entries returns the number of entries of all moves.
func (m *Matrix) Entries() uint64 {
	total := uint64(0)
	for i := range m.Moves {
		total += m.Moves[i].Entries
	}
	return total
}

// AppendTo adds the contents of a tile, put at the given place, to a list of runs.
func (t *Tile) AppendTo(runs []Run, row, col uint32) []Run {
	runs = slices.Grow(runs, len(t.Entries)+len(t.Runs))
	for _, e := range t.Entries {
		runs = append(runs, Run{row + e.Row, col + e.Col, e.Code, 1})
	}
	for _, r := range t.Runs {
		runs = append(runs, Run{row + r.Row, col + r.Col, r.Code, r.Len})
	}
	return runs
}
