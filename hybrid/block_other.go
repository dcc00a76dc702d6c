//go:build !amd64 || purego

package hybrid

// addTo adds the product of the block with x to y.
func (b *block) addTo(y, x []float64) { addGo(y, x, b) }

// substitute adds the scaled product of a block without bands with y to y, part by part.
func (b *block) substitute(y, scale []float64) { substituteGo(y, scale, b) }
