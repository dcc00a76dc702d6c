//go:build !linux

package pages

const (
	wantHuge = iota
	unneeded
)

func advise[T any]([]T, int) {}
