//go:build !amd64 || purego

package hybrid

// addTo adds the product of the block with x to y.
func (b *block) addTo(y, x []float64) { addGo(y, x, b) }

// substitute adds the scaled product of a triangle with y to y, entry by entry.
func substitute(y, scale []float64, entries []entry) { substituteGo(y, scale, entries) }
