//go:build !amd64 || purego

package hybrid

import "github.com/refract-mc/refract/internal/offset"

// addTile adds the product of some entries and runs with x to y.
func addTile(y, x, weights []float64, entries []offset.Entry, runs []offset.Run) {
	addTileGo(y, x, weights, entries, runs)
}
