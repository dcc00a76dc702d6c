package lump

import (
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/prime"
)

const (
	// conversionSlab is the count of numbers that are converted between two looks at the budget.
	conversionSlab = 16 * kernel.Grain
	// recentBits sizes the cache of conversions. Most models have few distinct numbers.
	recentBits = 10
	// golden is 2^64 over the golden ratio, the multiplier of Fibonacci hashing.
	golden = 0x9E3779B97F4A7C15
)

// system maps the request into a field. It returns nil if the budget runs out.
func (r *Request) system(f *prime.Field, b *budget) *System {
	weights, ok := residues(f, r.Matrix.Weights, b)
	if !ok {
		return nil
	}
	rewards, ok := residues(f, r.Rewards, b)
	if !ok {
		return nil
	}
	sys := &System{Shape: r.Matrix, Field: f, Weights: weights, Constants: rewards}
	if r.Rates && !r.Timed {
		return sys
	}
	active := r.Active.List()
	if !b.spend(sys.size(active)) {
		return nil
	}
	sums := slices.Repeat([]uint64{f.One()}, len(r.Matrix.Rows)-1)
	kernel.For(len(active), stateGrain, func(lo, hi int) {
		for _, s := range active[lo:hi] {
			for row, end := r.Matrix.RowsOf(s); row < end; row++ {
				var sum uint64
				for e := r.Matrix.Rows[row]; e < r.Matrix.Rows[row+1]; e++ {
					sum = f.Add(sum, weights[sys.code(e)])
				}
				sums[row] = sum
			}
		}
	})
	switch {
	case r.Timed:
		sys.Leaving = sums
	case slices.ContainsFunc(sums, func(sum uint64) bool { return sum != f.One() }):
		kernel.For(len(sums), kernel.Grain, func(lo, hi int) { f.Invert(sums[lo:hi]) })
		sys.Scales = sums
	}
	return sys
}

// residues maps numbers into a field, unless the budget runs out. It keeps nil.
func residues(f *prime.Field, numbers []float64, b *budget) (elements []uint64, ok bool) {
	if numbers == nil {
		return nil, true
	}
	elements = pages.Make[uint64](len(numbers))
	for start := 0; start < len(numbers); start += conversionSlab {
		work := kernel.Reduce(min(conversionSlab, len(numbers)-start), kernel.Grain, func(lo, hi int) int {
			var recent [1 << recentBits]struct{ bits, element uint64 } // at first all say that 0 is 0
			work := hi - lo
			for i := start + lo; i < start+hi; i++ {
				bits := math.Float64bits(numbers[i])
				known := &recent[bits*golden>>(64-recentBits)]
				if known.bits != bits {
					known.bits, known.element = bits, residue(f, numbers[i])
					work += plan.ConversionWork
				}
				elements[i] = known.element
			}
			return work
		}, plus)
		if !b.spend(work) {
			return nil, false
		}
	}
	return elements, true
}

func residue(f *prime.Field, x float64) uint64 {
	switch {
	case x < 0:
		return f.Sub(0, residue(f, -x))
	case !(x <= math.MaxFloat64): // stands for a power of two that no finite number reaches
		return f.Pow(f.FromUint(2), 1024)
	}
	return f.FromWeight(math.Abs(x))
}

func plus(a, b int) int { return a + b }
