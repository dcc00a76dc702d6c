//go:build !purego

package sparse

import (
	"math"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/kernel"
)

// applyQuickly is apply in assembly, which keeps all its arrays in registers. It reports whether it could.
func (p *product) applyQuickly(dst, x []float64, lo, hi uint32) bool {
	switch {
	case !kernel.HasAVX2 || p.Codes == nil || lo >= hi:
		return false
	case p.Choices == nil:
		applyChainFMA(p, dst[:hi], x, lo, hi)
	case p.aim == graph.Min:
		applyChoicesFMA(p, dst[:hi], x, lo, hi, 1, math.Inf(1))
	default:
		applyChoicesFMA(p, dst[:hi], x, lo, hi, -1, math.Inf(1))
	}
	return true
}

//go:noescape
func applyChainFMA(p *product, dst, x []float64, lo, hi uint32)

//go:noescape
func applyChoicesFMA(p *product, dst, x []float64, lo, hi uint32, sign, worst float64)
