// Package pages allocates large arrays on huge pages, where the system has them. Touching a small
// page for the first time costs more than filling it, and a table that is read at random would miss
// the TLB on nearly every probe. It also tells how much memory the process has, and may have.
package pages

import "unsafe"

const hugePage = 2 << 20

// Make returns a slice of zeros. T must hold no pointers.
func Make[T any](length int) []T {
	var element T
	size := length * int(unsafe.Sizeof(element))
	if !hasHugePages || size < hugePage/2 {
		return make([]T, length)
	}
	// Only whole, aligned pages can be huge. The slack is not touched.
	size = max(size, (size+hugePage/2)/hugePage*hugePage)
	block := make([]byte, size+hugePage)
	block = block[-uintptr(unsafe.Pointer(&block[0]))%hugePage:][:size]
	advise(block, wantHuge)
	return unsafe.Slice((*T)(unsafe.Pointer(&block[0])), length)
}

// Discard returns the memory of an array that is no longer used at once,
// so that it does not add to the peak. T must hold no pointers.
func Discard[T any](array []T) { advise(array, unneeded) }

// Extend returns an array with so many more elements. Nothing else may refer to it, since it may move.
func Extend[T any](array []T, more int) []T {
	length := len(array) + more
	if length <= cap(array) {
		return array[:length]
	}
	grown := Make[T](max(2*cap(array), length, 16))
	copy(grown, array)
	Discard(array)
	return grown[:length]
}

// Append is the built-in append, on the terms of Extend.
func Append[T any](array []T, more ...T) []T {
	array = Extend(array, len(more))
	copy(array[len(array)-len(more):], more)
	return array
}
