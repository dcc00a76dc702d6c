package mtbdd

import (
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/symbolic"
)

// identity returns the pairs of states that agree at some row levels, given in ascending order.
func identity(m *dd.Manager, rows []int) dd.DD {
	return m.Build(func(b dd.Builder) dd.NodeID {
		same := dd.OneNode
		for _, row := range slices.Backward(rows) {
			same = b.Node(row, b.Node(row+1, same, dd.ZeroNode), b.Node(row+1, dd.ZeroNode, same))
		}
		return same
	})
}

// columns returns the cube of the column levels that a move writes.
func columns(move *symbolic.Move) dd.DD {
	levels := move.Relation.Writes.Support()
	for i := range levels {
		levels[i]++
	}
	return move.Weights.Manager().Cube(levels...)
}

// withoutLoops returns the weights of a move that change the state.
func withoutLoops(move *symbolic.Move) dd.DD {
	return identity(move.Weights.Manager(), move.Relation.Writes.Support()).Not().Times(move.Weights)
}

// longestRow returns the most successors that a move has in any state.
func longestRow(move *symbolic.Move) float64 {
	return greatest(move.Relation.Pairs.SumOver(columns(move)))
}

// additions bounds the additions that a weight goes through in a sum over diagrams of a row with so many
// terms. A product adds once for each bit, however long the row; adding the moves takes so many more.
func additions(sys *symbolic.System, terms float64, ofMoves int) int {
	return int(min(terms, float64(sys.Bits+ofMoves)))
}
