package pages

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	hasHugePages = true
	wantHuge     = unix.MADV_HUGEPAGE
	unneeded     = unix.MADV_DONTNEED
)

// advise covers the whole huge pages inside an array.
func advise[T any](array []T, advice int) {
	start := unsafe.SliceData(array)
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(start)), len(array)*int(unsafe.Sizeof(*start)))
	skip := int(-uintptr(unsafe.Pointer(start)) % hugePage)
	if length := (len(bytes) - skip) / hugePage * hugePage; length > 0 {
		_ = unix.Madvise(bytes[skip:skip+length], advice) // refused advice costs only speed
	}
}
