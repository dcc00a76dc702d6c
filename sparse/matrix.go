package sparse

// Matrix is a transition matrix in compressed rows. Sweeps are bound by memory, so an
// entry takes six bytes: a 32-bit column and a 16-bit code for its weight.
type Matrix struct {
	Choices []uint32 // state s owns the rows Choices[s]..Choices[s+1]; nil for a chain, where row = state
	Moves   []uint32 // of an MDP: the move that each row came from
	Rows    []uint32 // row r owns the entries Rows[r]..Rows[r+1]
	Cols    []uint32 // in any order; a column may repeat within a row
	Codes   []uint16 // entry e weighs Weights[Codes[e]]; nil if it weighs Weights[e]
	Weights []float64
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
