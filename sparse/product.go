package sparse

import (
	"math"
	"unsafe"

	"github.com/refract-mc/refract/internal/graph"
)

// stateGrain is the number of states whose rows one task multiplies.
const stateGrain = 1 << 12

// product is the kernel of every sweep and step.
type product struct {
	*Matrix
	aim    graph.Aim
	scales []float64 // of each row
	rhs    []float64 // of each row; nil for zeros
}

// at reads an element without a bounds check, which would cost a third of a sweep.
// A Matrix holds only valid indices, and apply's callers pass vectors of its size.
func at[T any](base *T, i uint32) T {
	return *(*T)(unsafe.Add(unsafe.Pointer(base), uintptr(i)*unsafe.Sizeof(*base)))
}

// apply sets dst[s], for each state from lo up to hi, to the best over its rows of
// rhs + scale * (row . x). If dst is x, later states see the new values.
func (p *product) apply(dst, x []float64, lo, hi uint32) {
	switch {
	case p.applyQuickly(dst, x, lo, hi):
	case p.Codes == nil:
		p.applyUncoded(dst, x, lo, hi)
	case p.Choices == nil:
		p.applyChain(dst, x, lo, hi)
	default:
		p.applyChoices(dst, x, lo, hi)
	}
}

func (p *product) applyChain(dst, x []float64, lo, hi uint32) {
	cols, codes := unsafe.SliceData(p.Cols), unsafe.SliceData(p.Codes)
	weights, values := unsafe.SliceData(p.Weights), unsafe.SliceData(x)
	ends, scales, rhs := unsafe.SliceData(p.Rows[1:]), unsafe.SliceData(p.scales), unsafe.SliceData(p.rhs)
	entry := p.Rows[lo]
	dst = dst[:hi]
	for s := lo; s < hi; s++ {
		sum := 0.0
		for end := at(ends, s); entry < end; entry++ {
			sum += at(weights, uint32(at(codes, entry))) * at(values, at(cols, entry))
		}
		sum *= at(scales, s)
		if rhs != nil {
			sum += at(rhs, s)
		}
		dst[s] = sum
	}
}

func (p *product) applyChoices(dst, x []float64, lo, hi uint32) {
	cols, codes := unsafe.SliceData(p.Cols), unsafe.SliceData(p.Codes)
	weights, values := unsafe.SliceData(p.Weights), unsafe.SliceData(x)
	ends, scales, rhs := unsafe.SliceData(p.Rows[1:]), unsafe.SliceData(p.scales), unsafe.SliceData(p.rhs)
	// A maximum is a minimum of negated values; min needs no branch.
	sign := 1.0
	if p.aim != graph.Min {
		sign = -1
	}
	row := p.Choices[lo]
	entry := p.Rows[row]
	dst = dst[lo:hi]
	for s, last := range p.Choices[lo+1 : hi+1] {
		best := math.Inf(1)
		for ; row < last; row++ {
			sum := 0.0
			for end := at(ends, row); entry < end; entry++ {
				sum += at(weights, uint32(at(codes, entry))) * at(values, at(cols, entry))
			}
			sum *= at(scales, row)
			if rhs != nil {
				sum += at(rhs, row)
			}
			best = min(best, sign*sum)
		}
		dst[s] = sign * best
	}
}

func (p *product) applyUncoded(dst, x []float64, lo, hi uint32) {
	for s := lo; s < hi; s++ {
		first, end := p.RowsOf(s)
		best := p.value(first, x)
		for r := first + 1; r < end; r++ {
			if value := p.value(r, x); p.aim.Better(value, best) {
				best = value
			}
		}
		dst[s] = best
	}
}

// value returns the result of one row.
func (p *product) value(row uint32, x []float64) float64 {
	sum := 0.0
	for i := p.Rows[row]; i < p.Rows[row+1]; i++ {
		sum += p.Weight(i) * x[p.Cols[i]]
	}
	sum *= p.scales[row]
	if p.rhs != nil {
		sum += p.rhs[row]
	}
	return sum
}
