//go:build !linux

package pages

const hasHugePages = false

const (
	wantHuge = iota
	unneeded
)

func advise[T any]([]T, int) {}
