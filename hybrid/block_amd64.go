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

// substitute adds the scaled product of a block without bands with y to y, part by part.
func (b *block) substitute(y, scale []float64) {
	if kernel.HasAVX2 {
		substituteAVX2(y, scale, b)
	} else {
		substituteGo(y, scale, b)
	}
}

//go:noescape
func addAVX2(y, x []float64, b *block)

//go:noescape
func substituteAVX2(y, scale []float64, b *block)
