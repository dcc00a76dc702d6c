// Package explicit holds a model state by state, numbered as in PRISM's files.
//
// A Model comes from one of two places. Explore lists the moves of states that are already known
// (explore.go), in the order of the model's commands. Read parses PRISM's explicit files (read*.go),
// and keeps their numbering. Either way the rows are compressed as in a sparse matrix, with 12 bytes
// for a transition, and a state takes one machine word for each 64 bits of its variables (states.go).
//
// The same arrays serve exact arithmetic, where a float64 only names a rational (numbers.go).
package explicit

import (
	"cmp"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/sparse"
)

// Model lists the moves of numbered states. In an MDP a row is a choice. The rows of one
// state of a chain add up, and are apart only because their actions or rewards may differ.
type Model struct {
	Kind    model.Kind
	States  *States
	Numbers *Numbers // gives meaning to the weights and rewards

	Choices []uint32 // state s owns the rows Choices[s] to Choices[s+1]-1; there is at least one
	Actions []uint32 // by row: an index into Names
	Starts  []uint32 // row r owns the entries Starts[r] to Starts[r+1]-1
	Cols    []uint32 // ascending within a row
	Weights []float64

	Names     []string    // of the actions; the first is ""
	Deadlocks sparse.Bits // the states whose one row is a loop that was added
}

// Label is a named set of states.
type Label struct {
	Name   string
	States sparse.Bits
}

// Rewards is a reward structure of a Model.
type Rewards struct {
	Name         string
	States, Rows []float64 // nil if all are zero
}

// Len returns the number of states.
func (m *Model) Len() int { return len(m.Choices) - 1 }

// Action returns the name of a row's action.
func (m *Model) Action(row uint32) string { return m.Names[m.Actions[row]] }

// Matrix returns the model in floating point, with its own numbers for the states and, if it is nondeterministic, the rows.
func (m *Model) Matrix() *sparse.Matrix {
	matrix := &sparse.Matrix{Choices: m.Choices, Rows: m.Starts, Cols: m.Cols, Weights: m.Numbers.Floats(m.Weights)}
	if !m.Kind.Nondeterministic() {
		matrix.MergeChoices()
	}
	return matrix
}

// FromMatrix returns the MDP that was extracted from all of a system, with the same numbers for its states and rows.
func FromMatrix(sys *symbolic.System, matrix *sparse.Matrix) *Model {
	m := newRows()
	m.Kind, m.Names, m.Deadlocks = model.MDP, []string{""}, sparse.NewBits(matrix.States())
	m.States = newStates(sys.Model.Vars)
	m.States.walk(sys, func(key []uint64) { m.States.keys = append(m.States.keys, key...) })
	actions := make([]uint32, len(sys.Moves))
	for i, move := range sys.Moves {
		if move.Action != "" {
			actions[i], m.Names = uint32(len(m.Names)), append(m.Names, move.Action)
		}
	}
	var branches []branch
	for s := range uint32(matrix.States()) {
		for r, end := matrix.RowsOf(s); r < end; r++ {
			branches = branches[:0]
			for e := matrix.Rows[r]; e < matrix.Rows[r+1]; e++ {
				branches = append(branches, branch{matrix.Cols[e], matrix.Weight(e)})
			}
			m.addRow(actions[matrix.Moves[r]], branches)
		}
		m.endState(s)
	}
	return m
}

type branch struct {
	col    uint32
	weight float64
}

func newRows() *Model { return &Model{Choices: []uint32{0}, Starts: []uint32{0}} }

// addRow appends a row to the state being listed. It reorders the branches, and adds up those with one successor.
func (m *Model) addRow(action uint32, branches []branch) {
	if len(branches) > 1 {
		slices.SortStableFunc(branches, func(a, b branch) int { return cmp.Compare(a.col, b.col) })
	}
	for i, b := range branches {
		if last := len(m.Cols) - 1; i > 0 && m.Cols[last] == b.col {
			m.Weights[last] = m.Numbers.Add(m.Weights[last], b.weight)
		} else {
			m.Cols, m.Weights = append(m.Cols, b.col), append(m.Weights, b.weight)
		}
	}
	m.Actions, m.Starts = append(m.Actions, action), append(m.Starts, uint32(len(m.Cols)))
}

// endState finishes the state being listed, and reports whether it needed a loop.
func (m *Model) endState(state uint32) (deadlock bool) {
	if deadlock = int(m.Choices[len(m.Choices)-1]) == len(m.Actions); deadlock {
		m.addRow(0, []branch{{state, 1}})
	}
	m.Choices = append(m.Choices, uint32(len(m.Actions)))
	return deadlock
}
