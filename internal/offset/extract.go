package offset

import (
	"context"
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/sparse"
)

// An extraction reads the blocks twice, to count and to copy. Each task takes all moves
// for a range of states small enough that its part of the result stays in the cache.
type extraction struct {
	*sparse.Matrix
	blocks  *Matrix
	entries []uint32 // state s owns entries[s]..entries[s+1]
	codes   []uint16 // 0, 1, 2...
}

const statesPerRange = 8192

// Extract returns the rows of the active states, for an index that holds them and their
// successors. The other states have no rows in an MDP, and an empty row in a chain.
// It fails with an *SizeError if 32 bits cannot number the entries.
func (x *Index) Extract(ctx context.Context, sys *symbolic.System, active dd.DD) (*sparse.Matrix, error) {
	blocks, err := x.NewMatrix(ctx, sys.Moves, Options{Active: []dd.DD{active}, CellSize: statesPerRange})
	if err != nil {
		return nil, err
	}
	total := blocks.Entries()
	if total >= math.MaxUint32 {
		return nil, &SizeError{What: "transitions", Limit: math.MaxUint32 - 1}
	}
	e := &extraction{Matrix: &sparse.Matrix{Cols: pages.Make[uint32](int(total)), WeightError: sys.WeightError}, blocks: blocks, entries: pages.Make[uint32](x.Len() + 1)}
	if len(blocks.Weights) <= math.MaxUint16+1 {
		e.Codes, e.Weights = pages.Make[uint16](int(total)), blocks.Weights
		for code := range blocks.Weights {
			e.codes = append(e.codes, uint16(code))
		}
	} else {
		e.Weights = pages.Make[float64](int(total))
	}
	if sys.Model.Kind.Nondeterministic() {
		e.Choices = pages.Make[uint32](x.Len() + 1)
	}

	threads := make([]extractor, kernel.Workers())
	e.eachRange(ctx, threads, (*extractor).count)
	kernel.RunningTotals(e.entries)
	e.Rows = e.entries
	if e.Choices != nil {
		rows := kernel.RunningTotals(e.Choices)
		e.Rows, e.Moves = pages.Make[uint32](int(rows+1)), pages.Make[uint32](int(rows))
		e.Rows[rows] = uint32(total)
	}
	e.eachRange(ctx, threads, (*extractor).fill)
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return e.Matrix, nil
}

func (x *extraction) eachRange(ctx context.Context, threads []extractor, do func(*extractor)) {
	cuts := x.blocks.Cuts
	ranges := Batches(cuts, statesPerRange)
	kernel.Tasks(len(ranges)-1, func(worker, i int) {
		if ctx.Err() == nil {
			w := &threads[worker]
			w.extraction, w.lo, w.hi = x, cuts[ranges[i]], cuts[ranges[i+1]]
			do(w)
		}
	})
}

// An extractor is one thread's view of a range. Its slices have an element for each state of the range.
type extractor struct {
	*extraction
	lo, hi uint32
	stamp  uint32   // the current move, plus 1
	stamps []uint32 // the stamp of the latest row
	entry  []uint32 // where the next entry goes
	row    []uint32 // where the next row goes
	_      [64]byte // keeps the threads' cache lines apart
}

func (w *extractor) visit(v Visitor) {
	if w.Choices != nil {
		w.stamps = append(w.stamps[:0], make([]uint32, w.hi-w.lo)...)
	}
	for i := range w.blocks.Moves {
		w.stamp = uint32(i) + 1
		w.blocks.Moves[i].Visit(w.lo, w.hi, v)
	}
}

// count stores the number of entries, and of rows, of each state s at s+1.
func (w *extractor) count() { w.visit(counter{w}) }

func (w *extractor) fill() {
	w.entry = append(w.entry[:0], w.entries[w.lo:w.hi]...)
	if w.Choices != nil {
		w.row = append(w.row[:0], w.Choices[w.lo:w.hi]...)
	}
	w.visit(filler{w})
}

type counter struct{ *extractor }

func (c counter) Run(r Run) { c.Tile(&Tile{Runs: []Run{r}}, 0, 0) }

func (c counter) Tile(t *Tile, row, _ uint32) {
	entries := c.entries[c.lo+1 : c.hi+1]
	if c.Choices == nil {
		eachRow(t, row-c.lo, func(s uint32) { entries[s]++ })
		return
	}
	choices, stamps, stamp := c.Choices[c.lo+1:c.hi+1], c.stamps, c.stamp
	eachRow(t, row-c.lo, func(s uint32) {
		entries[s]++
		if stamps[s] != stamp {
			stamps[s] = stamp
			choices[s]++
		}
	})
}

type filler struct{ *extractor }

func (f filler) Run(r Run) { f.Tile(&Tile{Runs: []Run{r}}, 0, 0) }

func (f filler) Tile(t *Tile, row, col uint32) {
	row -= f.lo
	if f.Choices != nil {
		// A move's first entry in a state starts a row.
		stamps, stamp, next, entry, rows, moves := f.stamps, f.stamp, f.row, f.entry, f.Rows, f.Moves
		eachRow(t, row, func(s uint32) {
			if stamps[s] != stamp {
				r := next[s]
				stamps[s], next[s] = stamp, r+1
				rows[r], moves[r] = entry[s], stamp-1
			}
		})
	}
	if f.Codes != nil {
		scatter(t, row, col, f.entry, f.Cols, f.Codes, f.codes)
	} else {
		scatter(t, row, col, f.entry, f.Cols, f.Weights, f.blocks.Weights)
	}
}

// eachRow visits the row of each entry. It is small enough to be inlined, and visit with it.
func eachRow(t *Tile, row uint32, visit func(s uint32)) {
	for _, e := range t.Entries {
		visit(row + e.Row)
	}
	for _, r := range t.Runs {
		for i := range r.Len {
			visit(row + r.Row + i)
		}
	}
}

// scatter appends a tile's entries to their rows. What it stores for an entry's weight
// is the element of byCode at its code.
func scatter[T any](t *Tile, row, col uint32, next, cols []uint32, values, byCode []T) {
	for _, e := range t.Entries {
		at := next[row+e.Row]
		next[row+e.Row] = at + 1
		cols[at], values[at] = col+e.Col, byCode[e.Code]
	}
	for _, r := range t.Runs {
		run, c, v := next[row+r.Row:][:r.Len], col+r.Col, byCode[r.Code]
		for i, at := range run {
			run[i] = at + 1
			cols[at], values[at] = c+uint32(i), v
		}
	}
}
