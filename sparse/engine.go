// Package sparse is the engine that keeps a model as a compact matrix, and vectors in arrays.
//
// To use it alone, fill a [Matrix], pass that to [NewModel], and call the methods of [Model]. Each value
// comes with a proof of its accuracy. Sets of states are [Bits]. The other types are the parts that the
// model checker drives, and may change.
//
// With every transition at hand, it can use the shape of the graph. Equations are split
// into strongly connected components and solved in reverse topological order, so an acyclic
// model takes one pass. A component is copied into a system of its own, in the order in which
// sweeps converge best. There iteration races against state elimination under growing budgets.
package sparse

import (
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/solve"
)

// Engine implements solve.Engine on a Matrix.
type Engine struct {
	*Graph
	continuous bool
}

var _ solve.Engine[Bits, Bits, []float64] = (*Engine)(nil)

// New returns an engine for a matrix of rates, if continuous, or else of probabilities.
func New(m *Matrix, continuous bool) *Engine { return &Engine{NewGraph(m), continuous} }

// Indicator implements solve.Engine.
func (e *Engine) Indicator(set Bits) []float64 {
	x := pages.Make[float64](e.States())
	e.Fill(x, set, 1)
	return x
}

// Fill implements solve.Engine.
func (*Engine) Fill(x []float64, where Bits, value float64) {
	for s := range where.All() {
		x[s] = value
	}
}

// Positive returns the set of the indices of the positive entries.
func Positive(x []float64) Bits {
	return Filter(FullBits(len(x)), func(i uint32) bool { return x[i] > 0 })
}

// duration returns the time that passes, in proportion to a row's weights, whose sum is total.
func (e *Engine) duration(total float64) float64 {
	if e.continuous {
		return 1
	}
	return total
}
