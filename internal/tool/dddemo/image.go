package dddemo

import "github.com/refract-mc/refract/dd"

// An ImageMethod is a manager's EarlyImage or MonolithicImage.
type ImageMethod func(set dd.DD, parts []dd.DD, cube dd.DD, observe func(dd.DD)) dd.DD

// IdentityImage takes the image of all states under the identity on some bits, given as one part
// for each bit, and returns the most inner nodes that a diagram on the way had. All current
// variables come before all next ones, which is the worst order for the whole relation.
func IdentityImage(m *dd.Manager, bits int, image ImageMethod) (peak int) {
	defer m.Scope().Close()
	parts, current := make([]dd.DD, bits), make([]int, bits)
	for i := range bits {
		parts[i], current[i] = m.Var(i).Equals(m.Var(bits+i)), i
	}
	image(m.One(), parts, m.Cube(current...), func(a dd.DD) {
		peak = max(peak, a.NodeCount()-len(a.Terminals()))
	})
	return peak
}
