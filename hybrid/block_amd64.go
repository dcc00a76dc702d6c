//go:build !purego

package hybrid

import "github.com/refract-mc/refract/internal/kernel"

// addTo adds the product of the block with x to y.
func (b *block) addTo(y, x []float64) {
	if kernel.HasAVX2 {
		addAVX2(y, x, b)
	} else {
		addGo(y, x, b)
	}
}

// substitute adds the scaled product of a triangle with y to y, entry by entry.
func substitute(y, scale []float64, entries []entry) {
	if kernel.HasAVX2 {
		substituteAVX2(y, scale, entries)
	} else {
		substituteGo(y, scale, entries)
	}
}

//go:noescape
func addAVX2(y, x []float64, b *block)

//go:noescape
func substituteAVX2(y, scale []float64, entries []entry)
