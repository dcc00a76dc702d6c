package explicit

import (
	"math/big"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/sparse"
)

// weights collects those of a model's entries.
type weights struct {
	exact     bool
	floats    sparse.Encoder
	fractions []*big.Rat
}

func (w *weights) add(x Number) {
	if w.floats.Append([]float64{x.Float}); w.exact {
		w.fractions = append(w.fractions, x.Fraction)
	}
}

func (w *weights) finish(m *Model) {
	w.floats.Finish(&m.Matrix)
	m.Fractions = w.fractions
}

// fromGraph returns the model of a search and its weights.
func fromGraph(g *explore.Graph, w *weights) *Model {
	m := &Model{States: g.States, Matrix: g.Matrix, Initial: sparse.NewBits(g.Len()), Deadlocks: sparse.NewBits(g.Len())}
	copy(m.Initial, sparse.FullBits(g.Initial))
	for _, s := range g.Absorbing {
		m.Deadlocks.Add(s)
	}
	w.finish(m)
	return m
}

// Builder makes the matrix of a Model, state by state.
type Builder struct {
	model   *Model
	weights weights
}

// NewBuilder begins a model of so many states.
func NewBuilder(states int, exact bool) *Builder {
	m := &Model{Matrix: sparse.Matrix{Choices: []uint32{0}, Rows: []uint32{0}}, Deadlocks: sparse.NewBits(states)}
	return &Builder{m, weights{exact: exact}}
}

// Add adds an entry, whose weight is not zero, to the current row.
func (b *Builder) Add(col uint32, weight Number) {
	b.model.Cols = pages.Append(b.model.Cols, col)
	b.weights.add(weight)
}

// EndRow ends the current row, and reports whether it has an entry. If not, it is dropped.
func (b *Builder) EndRow(action uint32) bool {
	m := b.model
	if int(m.Rows[len(m.Moves)]) == len(m.Cols) {
		return false
	}
	m.Rows, m.Moves = pages.Append(m.Rows, uint32(len(m.Cols))), pages.Append(m.Moves, action)
	return true
}

// EndState ends the current state, and reports whether it had no row and got a loop.
func (b *Builder) EndState() (deadlock bool) {
	m := b.model
	state := uint32(m.Len())
	if deadlock = int(m.Choices[state]) == len(m.Moves); deadlock {
		b.Add(state, one(b.weights.exact))
		b.EndRow(0)
		m.Deadlocks.Add(state)
	}
	m.Choices = pages.Append(m.Choices, uint32(len(m.Moves)))
	return deadlock
}

// Model returns the model, which has only its matrix and its deadlocks.
func (b *Builder) Model() *Model {
	b.weights.finish(b.model)
	return b.model
}
