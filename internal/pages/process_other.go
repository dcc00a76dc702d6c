//go:build !linux

package pages

// Resident returns the bytes of memory that this process occupies, or 0 if the system does not say.
func Resident() int64 { return 0 }

// Allowance returns how large the heap can grow under ulimit -v and ulimit -d, if either is set.
func Allowance() (bytes int64, limited bool) { return 0, false }
