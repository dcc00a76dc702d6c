package dd

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// newTable returns a zeroed table. It asks for huge pages, because a table is read at random and
// would otherwise miss the TLB on nearly every probe.
func newTable[T node | entry | uint32](size int) []T {
	table := make([]T, size)
	advise(table, unix.MADV_HUGEPAGE)
	return table
}

// discardTable returns an outgrown table's memory now, so that it does not add to the peak.
func discardTable[T node | entry | uint32](table []T) { advise(table, unix.MADV_DONTNEED) }

// advise covers the whole huge pages inside a table.
func advise[T any](table []T, advice int) {
	start := unsafe.SliceData(table)
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(start)), len(table)*int(unsafe.Sizeof(*start)))
	skip := int(-uintptr(unsafe.Pointer(start)) % hugePage)
	if length := (len(bytes) - skip) / hugePage * hugePage; length > 0 {
		_ = unix.Madvise(bytes[skip:skip+length], advice) // refused advice costs only speed
	}
}
