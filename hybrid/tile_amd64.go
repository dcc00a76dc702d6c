//go:build !purego

package hybrid

import (
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/offset"
)

// addTile adds the product of some entries and runs with x to y.
func addTile(y, x, weights []float64, entries []offset.Entry, runs []offset.Run) {
	if kernel.HasAVX2 {
		addTileAVX2(y, x, weights, entries, runs)
	} else {
		addTileGo(y, x, weights, entries, runs)
	}
}

//go:noescape
func addTileAVX2(y, x, weights []float64, entries []offset.Entry, runs []offset.Run)
