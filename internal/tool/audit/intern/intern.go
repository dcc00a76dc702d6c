// Package intern numbers vectors of one width, so that equal vectors get equal numbers.
//
// The vectors lie end to end in one slice, under an open-addressed index. Millions
// of them cost a few words each and nothing for the garbage collector to scan.
package intern

import "slices"

// Table numbers vectors from 0, in the order in which they are first added.
type Table[T uint32 | int64] struct {
	width int
	count int
	data  []T
	slots []uint32 // a vector's number plus one, or 0; at most half are in use
}

// New returns an empty table for vectors of the given width.
func New[T uint32 | int64](width int) *Table[T] {
	return &Table[T]{width: width, slots: make([]uint32, 64)}
}

// Len returns the number of vectors.
func (t *Table[T]) Len() int { return t.count }

// At returns the vector with the given number. The caller must not change it.
func (t *Table[T]) At(id uint32) []T {
	start := int(id) * t.width
	return t.data[start : start+t.width : start+t.width]
}

// Add returns the number of a vector, and whether it is new. It keeps a copy.
func (t *Table[T]) Add(vector []T) (id uint32, fresh bool) {
	slot := t.find(vector)
	if *slot != 0 {
		return *slot - 1, false
	}
	if len(t.data)+t.width > cap(t.data) {
		t.data = slices.Grow(t.data, len(t.data)+t.width)
	}
	t.data = append(t.data, vector...)
	t.count++
	*slot = uint32(t.count)
	if 2*t.count > len(t.slots) {
		t.slots = make([]uint32, 2*len(t.slots))
		for i := range uint32(t.count) {
			*t.find(t.At(i)) = i + 1
		}
	}
	return uint32(t.count - 1), true
}

// find returns the slot that holds vector, or the free one where it belongs.
func (t *Table[T]) find(vector []T) *uint32 {
	var hash uint64
	for _, x := range vector {
		hash = (hash + uint64(x) + 1) * 0x9e3779b97f4a7c15
		hash ^= hash >> 32
	}
	for mask := uint64(len(t.slots) - 1); ; hash++ {
		slot := &t.slots[hash&mask]
		if *slot == 0 || slices.Equal(t.At(*slot-1), vector) {
			return slot
		}
	}
}
