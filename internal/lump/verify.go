package lump

import (
	"math"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/prime"
	"github.com/refract-mc/refract/internal/solve"
)

// deviation says how far states are from their blocks in the quotient.
type deviation struct {
	weights, values float64 // relative; infinite or NaN if they cannot be compared
	terms           uint32  // of the longest row
}

var mismatch = deviation{weights: math.Inf(1)}

func (d deviation) or(e deviation) deviation {
	return deviation{max(d.weights, e.weights), max(d.values, e.values), max(d.terms, e.terms)}
}

// isRounding reports whether equal residues explain the deviation. If not, fingerprints have collided.
func (d deviation) isRounding() bool {
	return max(d.weights, d.values) <= 4*prime.WeightSlack+2*sumError(d.terms)
}

// verify measures the deviation of all states. Fingerprints only tell it which rows to compare.
// Sets need no second look, since they were separated without any.
func (b *builder) verify(active []uint32) deviation {
	found := kernel.Reduce(len(active), stateGrain, func(lo, hi int) (d deviation) {
		var sums blockSums
		var choices []choice
		for _, s := range active[lo:hi] {
			block := b.Blocks[s]
			if b.Matrix.Choices == nil {
				d = d.or(b.compare(s, block, block, &sums))
				continue
			}
			ranked := b.ranked[b.Matrix.Choices[block]:b.Matrix.Choices[block+1]]
			choices = b.refiner.choices(s, choices)
			matched := 0
			for i, c := range choices {
				if !repeats(choices, i) {
					matched++
				}
				if matched > len(ranked) {
					return mismatch
				}
				d = d.or(b.compare(c.row, ranked[matched-1], block, &sums))
			}
			if matched < len(ranked) {
				return mismatch
			}
		}
		return d
	}, deviation.or)
	if values := b.request.Values; values != nil {
		for _, s := range b.refiner.states {
			found.values = max(found.values, distance(values[s], values[b.States[b.Blocks[s]]]))
		}
	}
	return found
}

// compare measures the deviation of a request's row from one that a block has in the quotient.
func (b *builder) compare(row, image, block uint32, sums *blockSums) deviation {
	r, q := b.request, b.Matrix
	d := deviation{terms: r.Matrix.Rows[row+1] - r.Matrix.Rows[row]}
	if row == b.Rows[image] {
		return d
	}
	if r.Rewards != nil {
		d.values = distance(r.Rewards[row], r.Rewards[b.Rows[image]])
	}
	sums.cols, sums.weights = sums.cols[:0], sums.weights[:0]
	sums.add(r.Matrix, row, b.Blocks)
	own := none // the block whose weights need not agree, or even exist
	if r.Timed {
		own = block
	}
	least, most := math.Inf(1), 0.0 // of the ratios
	for i, e, end := 0, q.Rows[image], q.Rows[image+1]; i < len(sums.cols) || e < end; {
		switch {
		case i < len(sums.cols) && sums.cols[i] == own:
			i++
			continue
		case e < end && q.Cols[e] == own:
			e++
			continue
		case i == len(sums.cols) || e == end || sums.cols[i] != q.Cols[e]:
			return mismatch
		case r.Rates:
			d.weights = max(d.weights, distance(sums.weights[i], q.Weights[e]))
		case sums.weights[i] != 0 || q.Weights[e] != 0:
			ratio := sums.weights[i] / q.Weights[e]
			least, most = min(least, ratio), max(most, ratio)
		}
		i, e = i+1, e+1
	}
	switch {
	case least < solve.Rare || most > 1/solve.Rare: // a ratio may have left the range of doubles
		return mismatch
	case most > 0: // scaled by the middle of the ratios, no weight is further off
		d.weights = distance(least, most) / 2
	}
	return d
}

// distance returns the difference of two numbers, relative to the smaller.
func distance(a, b float64) float64 {
	if a == b {
		return 0
	}
	return math.Abs(a-b) / min(math.Abs(a), math.Abs(b))
}
