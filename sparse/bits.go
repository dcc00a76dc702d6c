package sparse

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/refract-mc/refract/internal/kernel"
)

// wordGrain is the number of words of a set that one task handles.
const wordGrain = 256

// Bits is a set of states or of rows. Bits past the last element are zero.
type Bits []uint64

// NewBits returns an empty set with room for n elements.
func NewBits(n int) Bits { return make(Bits, (n+63)/64) }

// FullBits returns the set of the numbers below n.
func FullBits(n int) Bits {
	b := NewBits(n)
	for i := range b {
		b[i] = ^uint64(0)
	}
	if n%64 != 0 {
		b[len(b)-1] = 1<<(n%64) - 1
	}
	return b
}

// Has reports whether i is in the set.
func (b Bits) Has(i uint32) bool { return b[i/64]>>(i%64)&1 != 0 }

// Add puts i into the set.
func (b Bits) Add(i uint32) { b[i/64] |= 1 << (i % 64) }

// Remove takes i out of the set.
func (b Bits) Remove(i uint32) { b[i/64] &^= 1 << (i % 64) }

// Count returns the number of elements.
func (b Bits) Count() int {
	count := 0
	for _, word := range b {
		count += bits.OnesCount64(word)
	}
	return count
}

// All yields the elements in ascending order.
func (b Bits) All() iter.Seq[uint32] { return b.within(0, len(b)) }

// within yields the elements of a range of words.
func (b Bits) within(lo, hi int) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i := lo; i < hi; i++ {
			for word := b[i]; word != 0; word &= word - 1 {
				if !yield(uint32(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// List returns the elements in ascending order.
func (b Bits) List() []uint32 { return slices.AppendSeq(make([]uint32, 0, b.Count()), b.All()) }

func (b Bits) merge(other Bits, op func(x, y uint64) uint64) Bits {
	result := make(Bits, len(b))
	for i := range result {
		result[i] = op(b[i], other[i])
	}
	return result
}

// First returns the least element, or 0 if there is none.
func (b Bits) First() uint32 {
	for i := range b.All() {
		return i
	}
	return 0
}

// Filter returns the elements that pass a test, which runs on all cores.
func Filter(set Bits, keep func(uint32) bool) Bits {
	kept := make(Bits, len(set))
	kernel.For(len(set), wordGrain, func(lo, hi int) {
		for i := range set.within(lo, hi) {
			if keep(i) {
				kept.Add(i)
			}
		}
	})
	return kept
}

// greatest returns the maximum of 0 and of a function over a set. It runs on all cores.
func greatest(set Bits, f func(uint32) float64) float64 {
	return kernel.Reduce(len(set), wordGrain, func(lo, hi int) (most float64) {
		for i := range set.within(lo, hi) {
			most = max(most, f(i))
		}
		return most
	}, math.Max)
}
