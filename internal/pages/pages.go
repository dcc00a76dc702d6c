// Package pages allocates large arrays on huge pages, where the system has them. Touching a small
// page for the first time costs more than filling it, and a table that is read at random would miss
// the TLB on nearly every probe.
package pages

// Make returns a slice of zeros. T must hold no pointers.
func Make[T any](length int) []T {
	array := make([]T, length)
	advise(array, wantHuge)
	return array
}

// Discard returns the memory of an array that is no longer used at once,
// so that it does not add to the peak. T must hold no pointers.
func Discard[T any](array []T) { advise(array, unneeded) }
