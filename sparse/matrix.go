package sparse

import (
	"github.com/refract-mc/refract/internal/solve"
)

// Matrix is a transition matrix in compressed rows. Sweeps are bound by memory, so an
// entry takes six bytes: a 32-bit column and a 16-bit code for its weight.
type Matrix struct {
	Choices []uint32 // state s owns the rows Choices[s]..Choices[s+1]; nil for a chain, where row = state
	Moves   []uint32 // of an MDP: the move that each row came from
	Rows    []uint32 // row r owns the entries Rows[r]..Rows[r+1]
	Cols    []uint32 // in any order; a column may repeat within a row
	Codes   []uint16 // entry e weighs Weights[Codes[e]]; nil if it weighs Weights[e]
	Weights []float64

	WeightError float64 // bounds the relative distance of each weight from the true one
}

// States returns the number of states.
func (m *Matrix) States() int {
	if m.Choices != nil {
		return len(m.Choices) - 1
	}
	return len(m.Rows) - 1
}

// RowsOf returns the range of rows that a state owns.
func (m *Matrix) RowsOf(state uint32) (from, to uint32) {
	if m.Choices == nil {
		return state, state + 1
	}
	return m.Choices[state], m.Choices[state+1]
}

// Weight returns the weight of an entry.
func (m *Matrix) Weight(entry uint32) float64 {
	if m.Codes == nil {
		return m.Weights[entry]
	}
	return m.Weights[m.Codes[entry]]
}

// Successors returns the columns of a row's entries.
func (m *Matrix) Successors(row uint32) []uint32 { return m.Cols[m.Rows[row]:m.Rows[row+1]] }

// MergeChoices makes a chain of a matrix with choices, by adding up the rows of each state.
func (m *Matrix) MergeChoices() {
	starts := make([]uint32, len(m.Choices))
	for s, row := range m.Choices {
		starts[s] = m.Rows[row]
	}
	m.Rows, m.Choices, m.Moves = starts, nil, nil
}

// Compress gives a matrix without Codes a dictionary of weights, if they are few enough.
func (m *Matrix) Compress() {
	var e Encoder
	e.Append(m.Weights)
	e.Finish(m)
}

// total returns the sum of a row's weights.
func (m *Matrix) total(row uint32) (sum float64) {
	for i := m.Rows[row]; i < m.Rows[row+1]; i++ {
		sum += m.Weight(i)
	}
	return sum
}

// rounding bounds the relative error of multiplying any row with non-negative values.
func (m *Matrix) rounding() float64 {
	var terms uint32
	for r, end := range m.Rows[1:] {
		terms = max(terms, end-m.Rows[r])
	}
	return solve.Rounding(int(terms), m.WeightError)
}
