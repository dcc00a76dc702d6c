package offset

import (
	"context"
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/memo"
	"github.com/refract-mc/refract/internal/symbolic"
)

// Options says which entries a Matrix holds. Those whose state or successor
// is not in the index are always left out.
type Options struct {
	Active   []dd.DD // the states that take each move; a single set stands for all moves
	NoLoops  bool    // leave out the entries that lead from a state to itself
	CellSize uint32  // the most rows between two cuts; at least 1
}

// NewMatrix lays the moves of a system out over the index, on all cores.
func (x *Index) NewMatrix(ctx context.Context, moves []symbolic.Move, opts Options) (*Matrix, error) {
	subsets := map[dd.NodeID]uint32{}
	for _, set := range opts.Active {
		if _, ok := subsets[set.Root()]; !ok {
			subsets[set.Root()] = x.intersect(x.root, set)
		}
	}
	drafts := make([]draft, len(moves))
	builders := make([]builder, kernel.Workers())
	kernel.Tasks(len(moves), func(worker, i int) {
		b := &builders[worker]
		b.Index, b.opts, b.ctx = x, opts, ctx
		drafts[i] = b.move(&moves[i], subsets[opts.Active[min(i, len(opts.Active)-1)].Root()])
	})
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return finish(drafts, x.cuts(opts.CellSize)), nil
}

// A draft is a move before its small blocks have become tiles.
// Its runs have codes of its own.
type draft struct {
	root    part
	blocks  []block // children before parents
	sizes   []size  // of each block
	weights []float64
}

// size measures a block as if it were flat. Items are entries and runs, as a tile lists them.
// A block that may lie across a cut counts as having too many for a tile.
type size struct{ entries, items uint64 }

func (d *draft) sizeOf(p part) size {
	switch {
	case p.id&runTag == 0:
		return d.sizes[p.id]
	case p.rows < minRun:
		return size{uint64(p.rows), uint64(p.rows)}
	}
	return size{uint64(p.rows), 1}
}

// A place is a node of the product: where the walk stands in the move's weights,
// in the index for the state and for its successor, and in the active states.
type place struct {
	weights          dd.NodeID
	row, col, active uint32
	looping          bool // state and successor agree so far, and loops are unwanted
}

// A builder drafts one move at a time.
type builder struct {
	*Index
	draft
	opts    Options
	ctx     context.Context
	stopped bool

	written []bool
	free    int // no bit from this one on is written
	seen    memo.Table[part]
	codes   memo.Table[uint32]
}

func (b *builder) move(move *symbolic.Move, active uint32) draft {
	b.draft = draft{}
	if b.stopped = b.ctx.Err() != nil; b.stopped || active == empty || move.Weights.IsZero() {
		return b.draft
	}
	b.written, b.free = make([]bool, b.bits), 0
	for cube := move.Relation.Writes.Root(); cube != dd.OneNode; {
		level := b.manager.Level(cube)
		b.written[level/2], b.free = true, level/2+1
		_, cube = b.manager.Children(cube)
	}
	b.seen.Reset()
	b.codes.Reset()
	b.draft.root = b.walk(0, place{move.Weights.Root(), b.Index.root, b.Index.root, active, b.opts.NoLoops})
	return b.draft
}

// A branch is a place one bit further down, with the offsets that lead there.
type branch struct {
	place
	down, right uint32
}

// longPath is the number of bits after which a path without forks is worth remembering.
const longPath = 32

// walk returns the block at a place. Only forks and a few places on long paths are remembered:
// following a path again costs less than a look-up at each of its steps.
func (b *builder) walk(bit int, at place) part {
	var down, right uint32
	var next [4]branch
	for start := bit; ; bit++ {
		if bit >= b.free && at.row == at.col {
			if at.looping {
				return part{}
			}
			if at.row == at.active && b.manager.Level(at.weights) == dd.TerminalLevel {
				return part{down, right, b.nodes[at.row].count, runTag | b.code(at.weights)}
			}
		}
		n := b.branches(bit, at, &next)
		if n == 0 {
			return part{}
		}
		if n > 1 || bit%longPath == 0 && bit-start >= longPath/2 && b.bits > 4*longPath {
			p := b.fork(bit, at, next[:n])
			p.row += down
			p.col += right
			return p
		}
		at, down, right = next[0].place, down+next[0].down, right+next[0].right
	}
}

// branches lists the values of a state bit and its successor's that may lead to an entry.
func (b *builder) branches(bit int, at place, next *[4]branch) int {
	row, col, active := &b.nodes[at.row], &b.nodes[at.col], &b.nodes[at.active]
	byRow, n := split(b.manager, at.weights, 2*bit), 0
	for r := range uint32(2) {
		if active.child[r] == empty || byRow[r] == dd.ZeroNode {
			continue
		}
		first, last, byCol := r, r, [2]dd.NodeID{byRow[r], byRow[r]}
		if b.written[bit] {
			first, last, byCol = 0, 1, split(b.manager, byRow[r], 2*bit+1)
		}
		for c := first; c <= last; c++ {
			if col.child[c] == empty || byCol[c] == dd.ZeroNode {
				continue
			}
			to := branch{place{byCol[c], row.child[r], col.child[c], active.child[r], at.looping && r == c}, r * row.low, c * col.low}
			next[n] = to
			n++
		}
	}
	return n
}

func (b *builder) fork(bit int, at place, next []branch) part {
	k := memo.Key{A: at.row, B: at.col, C: at.active << 1, D: uint32(at.weights)}
	if at.looping {
		k.C++
	}
	if p, ok := b.seen.Get(k); ok || b.stopped {
		return p
	}
	if b.seen.Len()%4096 == 0 {
		b.stopped = b.ctx.Err() != nil
	}
	var parts block
	n := 0
	for _, to := range next {
		p := b.walk(bit+1, to.place)
		if p.rows == 0 {
			continue
		}
		p.row += to.down
		p.col += to.right
		if n == 0 || !parts[n-1].extend(p) {
			parts[n] = p
			n++
		}
	}
	p := parts[0]
	if n > 1 {
		p = b.block(parts, n, b.nodes[at.row].count > b.opts.CellSize)
	}
	b.seen.Put(k, p)
	return p
}

// extend joins q to p, if both are runs and q continues p.
func (p *part) extend(q part) bool {
	if p.id != q.id || p.id&runTag == 0 || q.row != p.row+p.rows || q.col != p.col+p.rows {
		return false
	}
	p.rows += q.rows
	return true
}

// block stores the first n parts, with rows counted from the first that has an entry.
func (b *builder) block(parts block, n int, tall bool) part {
	first, end, total := uint32(math.MaxUint32), uint32(0), size{}
	for _, p := range parts[:n] {
		first, end = min(first, p.row), max(end, p.row+p.rows)
		s := b.sizeOf(p)
		total = size{total.entries + s.entries, total.items + s.items}
	}
	if tall {
		total.items = 2 << maxTileLog
	}
	for i := range n {
		parts[i].row -= first
	}
	b.blocks, b.sizes = append(b.blocks, parts), append(b.sizes, total)
	return part{row: first, rows: end - first, id: uint32(len(b.blocks) - 1)}
}

func (b *builder) code(weight dd.NodeID) uint32 {
	k := memo.Key{A: 1, B: uint32(weight)}
	code, ok := b.codes.Get(k)
	if !ok {
		code = uint32(len(b.weights))
		b.weights = append(b.weights, b.manager.Terminal(weight))
		b.codes.Put(k, code)
	}
	return code
}
