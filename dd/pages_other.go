//go:build !linux

package dd

func newTable[T node | entry | uint32](size int) []T { return make([]T, size) }

func discardTable[T node | entry | uint32]([]T) {}
