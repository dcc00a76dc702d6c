// Package explicit holds a model state by state: a sparse.Matrix with what gives it meaning.
//
// A Model comes from a search through a model's commands (explore.go), from a search through another
// Model, as a product does (derive.go), or from explicit files, by way of a Builder. In exact
// arithmetic each weight has a fraction beside it (numbers.go).
package explicit

import (
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/sparse"
)

// Model lists the moves of numbered states.
type Model struct {
	Kind   model.Kind
	States *explore.States

	// Matrix has at least one row for each state, also in a chain: there a state's rows add up, and are
	// apart only because their actions or rewards may differ. Its Moves are indices into Names.
	sparse.Matrix
	Fractions []*big.Rat // by entry, the weights that those of Matrix approximate; nil in floating point

	Names     []string // of the actions; the first is ""
	Initial   sparse.Bits
	Deadlocks sparse.Bits // the states whose one row is a loop that was added
}

// Len returns the number of states.
func (m *Model) Len() int { return len(m.Choices) - 1 }

// Exact reports whether the weights are fractions.
func (m *Model) Exact() bool { return m.Fractions != nil }

// Action returns the name of a row's action.
func (m *Model) Action(row uint32) string { return m.Names[m.Moves[row]] }

// Number returns the weight of an entry.
func (m *Model) Number(entry uint32) Number {
	if m.Exact() {
		return Number{m.Weight(entry), m.Fractions[entry]}
	}
	return Number{Float: m.Weight(entry)}
}

// Entries returns the range of the entries of all a state's rows.
func (m *Model) Entries(state uint32) (from, to uint32) {
	return m.Rows[m.Choices[state]], m.Rows[m.Choices[state+1]]
}

// ForSolving returns the matrix with one row for each state of a chain. It shares the entries.
func (m *Model) ForSolving() *sparse.Matrix {
	matrix := m.Matrix
	if !m.Kind.Nondeterministic() {
		matrix.MergeChoices()
	}
	return &matrix
}

// Transitions counts the distinct successors of each choice, or of each state of a chain.
func (m *Model) Transitions() int {
	count := m.Len()
	entries := m.Entries
	if m.Kind.Nondeterministic() {
		count, entries = len(m.Moves), func(row uint32) (from, to uint32) { return m.Rows[row], m.Rows[row+1] }
	}
	return kernel.Reduce(count, kernel.Grain, func(lo, hi int) (total int) {
		var sorted []uint32
		for i := lo; i < hi; i++ {
			from, to := entries(uint32(i))
			cols := m.Cols[from:to]
			if len(cols) > 16 {
				sorted = append(sorted[:0], cols...)
				slices.Sort(sorted)
				total += len(slices.Compact(sorted))
				continue
			}
			for j, col := range cols {
				if !slices.Contains(cols[:j], col) {
					total++
				}
			}
		}
		return total
	}, func(a, b int) int { return a + b })
}

// RowsOfAll lists the rows of some states.
func (m *Model) RowsOfAll(states []uint32) (rows []uint32) {
	for _, s := range states {
		for row, end := m.RowsOf(s); row < end; row++ {
			rows = append(rows, row)
		}
	}
	return rows
}

// Renumbered returns the model whose i-th state is the one that order lists there.
func (m *Model) Renumbered(order []uint32) *Model {
	r, numbers, rows := *m, pages.Make[uint32](len(order)), m.RowsOfAll(order)
	r.States, r.Initial, r.Deadlocks = m.States.Pick(order), Renumber(m.Initial, order), Renumber(m.Deadlocks, order)
	r.Choices, r.Rows = pages.Make[uint32](len(m.Choices)), pages.Make[uint32](len(m.Rows))
	for i, s := range order {
		numbers[s], r.Choices[i+1] = uint32(i), r.Choices[i]+m.Choices[s+1]-m.Choices[s]
	}
	for i, row := range rows {
		r.Rows[i+1] = r.Rows[i] + m.Rows[row+1] - m.Rows[row]
	}
	r.Moves = moved(m.Moves, len(rows), func(i int) (to, from, n uint32) { return uint32(i), rows[i], 1 })
	entries := func(i int) (to, from, n uint32) {
		from, end := m.Entries(order[i])
		return r.Rows[r.Choices[i]], from, end - from
	}
	r.Cols, r.Codes, r.Fractions = moved(m.Cols, len(order), entries), moved(m.Codes, len(order), entries), moved(m.Fractions, len(order), entries)
	if m.Codes == nil {
		r.Weights = moved(m.Weights, len(order), entries)
	}
	kernel.For(len(r.Cols), kernel.Grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			r.Cols[i] = numbers[r.Cols[i]]
		}
	})
	return &r
}

// moved returns an array, unless it is nil, with each of so many runs in another place.
func moved[T any](array []T, runs int, run func(i int) (to, from, length uint32)) []T {
	if array == nil {
		return nil
	}
	result := make([]T, len(array))
	kernel.For(runs, kernel.Grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			to, from, length := run(i)
			copy(result[to:], array[from:from+length])
		}
	})
	return result
}

// Renumber returns the places in a list of states at which there is one of a set.
func Renumber(set sparse.Bits, states []uint32) sparse.Bits {
	return sparse.Filter(sparse.FullBits(len(states)), func(i uint32) bool { return set.Has(states[i]) })
}
