package hybrid

import (
	"slices"

	"github.com/refract-mc/refract/internal/offset"
)

// longestPiece limits how many rows wait for each other merely because they share a piece.
const longestPiece = 8

// newTriangle stores runs that lie on one side of the main diagonal of a cell, as blocks in
// which a row is complete before it is read. Each piece of a run is ranked by the longest chain
// of pieces that it waits for, so that neighbours in the list seldom wait for each other.
func newTriangle(runs []offset.Run, weights []float64, backward bool) []block {
	type piece struct {
		offset.Run
		rank int32
	}
	// A piece must not read what it writes, so it is no longer than its distance from the diagonal.
	var pieces []piece
	for _, r := range joined(runs) {
		most := min(max(r.Row, r.Col)-min(r.Row, r.Col), longestPiece)
		for r.Len > 0 {
			n := min(r.Len, most)
			if isShort(n) {
				n = 1
			}
			pieces = append(pieces, piece{Run: offset.Run{Row: r.Row, Col: r.Col, Code: r.Code, Len: n}})
			r.Row, r.Col, r.Len = r.Row+n, r.Col+n, r.Len-n
		}
	}
	pieces = sortedBy(pieces, func(p piece) int32 {
		if backward {
			return int32(cellSize - p.Row - p.Len)
		}
		return int32(p.Row)
	})
	var complete [cellSize]int32 // the rank from which each row may be read
	for i := range pieces {
		p := &pieces[i]
		p.rank = slices.Max(complete[p.Col:][:p.Len])
		for row := p.Row; row < p.Row+p.Len; row++ {
			complete[row] = max(complete[row], p.rank+1)
		}
	}

	// A block applies its entries before its runs.
	pieces = sortedBy(pieces, func(p piece) int32 { return p.rank })
	blocks := []block{{}}
	for len(pieces) > 0 {
		runs = runs[:0]
		for rank := pieces[0].rank; len(pieces) > 0 && pieces[0].rank == rank; pieces = pieces[1:] {
			runs = append(runs, pieces[0].Run)
		}
		var stage block
		for _, r := range joined(runs) {
			stage.addRun(r, weights[r.Code])
		}
		if last := &blocks[len(blocks)-1]; last.runs == nil || stage.entries == nil {
			last.entries, last.runs = append(last.entries, stage.entries...), append(last.runs, stage.runs...)
		} else {
			blocks = append(blocks, stage)
		}
	}
	return blocks
}

// joined merges the runs that continue each other, in place.
func joined(runs []offset.Run) []offset.Run {
	sortByDiagonal(runs)
	out := runs[:0]
	for _, r := range runs {
		if len(out) == 0 || !out[len(out)-1].Extend(r) {
			out = append(out, r)
		}
	}
	return out
}

// sortedBy is a stable sort by keys up to cellSize.
func sortedBy[T any](items []T, key func(T) int32) []T {
	var starts [cellSize + 2]int32
	for _, item := range items {
		starts[key(item)+1]++
	}
	for k := 1; k < len(starts); k++ {
		starts[k] += starts[k-1]
	}
	sorted := make([]T, len(items))
	for _, item := range items {
		k := key(item)
		sorted[starts[k]] = item
		starts[k]++
	}
	return sorted
}
