package pages

import (
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// arena is the step in which Go reserves addresses for its heap.
const arena = 64 << 20

// usage returns the bytes that this process has mapped and resident, or zeros if it cannot tell.
func usage() (mapped, resident int64) {
	text, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(text), &mapped, &resident)
	size := int64(os.Getpagesize())
	return mapped * size, resident * size
}

// Resident returns the bytes of memory that this process occupies, or 0 if the system does not say.
func Resident() int64 {
	_, resident := usage()
	return resident
}

// Allowance returns how large the heap can grow under ulimit -v and ulimit -d, if either is set.
func Allowance() (bytes int64, limited bool) { return allowance() }

// The first call comes before any work, when what is mapped is the runtime's own reserve.
var allowance = sync.OnceValues(func() (bytes int64, limited bool) {
	const none = 1 << 62
	softLimit := func(resource int) int64 {
		limit := unix.Rlimit{Cur: none}
		_ = unix.Getrlimit(resource, &limit) // fails only for an unknown resource
		return int64(min(limit.Cur, none))
	}
	bytes = softLimit(unix.RLIMIT_DATA)
	if bytes < none {
		bytes = max(bytes-arena, arena/4)
	}
	if addresses := softLimit(unix.RLIMIT_AS); addresses < none {
		mapped, _ := usage()
		// The heap starts at a random place in its first arena.
		bytes = min(bytes, max(addresses-mapped, 0)/arena*arena+arena/4)
	}
	return bytes, bytes < none
})
