package hybrid

import (
	"slices"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/offset"
)

// A block is a small matrix in the form that is quickest to multiply by.
// The assembly code knows the layout of these types.
type block struct {
	entries []entry
	runs    []run
	bands   []band
}

type entry struct {
	row, col uint32
	weight   float64
}

// A run repeats an entry down its diagonal.
type run struct {
	entry
	length int
}

// A band is a stretch of a diagonal with any weights, zeros included.
type band struct {
	row, col uint32
	weights  []float64
}

// What the parts of a block cost to apply, in units of an element of a run.
const (
	entryCost = 8
	startCost = 20 // of a run or a band
	bandCost  = 2  // for each element
)

func runCost(length uint32) int { return min(entryCost*int(length), startCost+int(length)) }

// isShort reports whether a run is best stored as its entries.
func isShort(length uint32) bool { return runCost(length) == entryCost*int(length) }

func diagonal(r offset.Run) int { return int(r.Col) - int(r.Row) }

func sortByDiagonal(runs []offset.Run) {
	slices.SortFunc(runs, func(a, b offset.Run) int {
		if diagonal(a) != diagonal(b) {
			return diagonal(a) - diagonal(b)
		}
		return int(a.Row) - int(b.Row)
	})
}

// newBlock stores some runs, which it reorders.
func newBlock(runs []offset.Run, weights []float64) (b block) {
	sortByDiagonal(runs)
	for len(runs) > 0 {
		// A band takes the next run in as long as that costs less than leaving it on its own.
		first := runs[0]
		n, end, apart := 1, first.Row+first.Len, runCost(first.Len)
		for ; n < len(runs) && diagonal(runs[n]) == diagonal(first) && first.Len < 2*startCost; n++ {
			r := runs[n]
			if bandCost*(int(r.Row+r.Len)-int(end)) > runCost(r.Len)+startCost/2 {
				break
			}
			end, apart = max(end, r.Row+r.Len), apart+runCost(r.Len)
		}
		if startCost+bandCost*int(end-first.Row) < apart {
			b.addBand(runs[:n], end, weights)
		} else {
			for _, r := range runs[:n] {
				b.addRun(r, weights[r.Code])
			}
		}
		runs = runs[n:]
	}
	return b
}

func (b *block) addRun(r offset.Run, weight float64) {
	if isShort(r.Len) {
		for i := range r.Len {
			b.entries = append(b.entries, entry{r.Row + i, r.Col + i, weight})
		}
	} else {
		b.runs = append(b.runs, run{entry{r.Row, r.Col, weight}, int(r.Len)})
	}
}

func (b *block) addBand(runs []offset.Run, end uint32, weights []float64) {
	first := runs[0]
	own := make([]float64, end-first.Row)
	for _, r := range runs {
		for i := range r.Len {
			own[r.Row-first.Row+i] += weights[r.Code]
		}
	}
	b.bands = append(b.bands, band{first.Row, first.Col, own})
}

func (b *block) cost() int {
	total := startCost + entryCost*len(b.entries) + startCost*(len(b.runs)+len(b.bands))
	for _, r := range b.runs {
		total += r.length
	}
	for _, d := range b.bands {
		total += bandCost * len(d.weights)
	}
	return total
}

// scale multiplies all weights by a factor.
func (b *block) scale(factor float64) {
	for i := range b.entries {
		b.entries[i].weight *= factor
	}
	for i := range b.runs {
		b.runs[i].weight *= factor
	}
	for _, d := range b.bands {
		kernel.Scale(d.weights, factor, d.weights)
	}
}

// The portable twins of the assembly code.

func addGo(y, x []float64, b *block) {
	for _, e := range b.entries {
		y[e.row] += e.weight * x[e.col]
	}
	for _, r := range b.runs {
		y, x := y[r.row:][:r.length], x[r.col:][:r.length]
		for i := range y {
			y[i] += r.weight * x[i]
		}
	}
	for _, d := range b.bands {
		y, x := y[d.row:][:len(d.weights)], x[d.col:][:len(d.weights)]
		for i, w := range d.weights {
			y[i] += w * x[i]
		}
	}
}

func substituteGo(y, scale []float64, b *block) {
	for _, e := range b.entries {
		y[e.row] += e.weight * scale[e.row] * y[e.col]
	}
	for _, r := range b.runs {
		for i := range uint32(r.length) {
			y[r.row+i] += r.weight * scale[r.row+i] * y[r.col+i]
		}
	}
}
