package symbolic

import (
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/prime"
	"github.com/refract-mc/refract/sparse"
)

// Quotient is a system with each block of a bisimulation as one state.
// Its diagram belongs to the scope in which Lump was called.
type Quotient struct {
	Size   int
	Blocks dd.DD         // the block's number plus 1 in each partitioned state, and 0 elsewhere
	States []model.State // one of each block, its representative, by block

	// Matrix has a row for each move of an active representative, over block numbers.
	// Its WeightError holds for any state in the block.
	Matrix sparse.Matrix
	// RewardError bounds the relative distance between the move rewards that states of one block have for like moves.
	RewardError float64

	system *System
}

func (s *System) quotient(blocks dd.DD, size int, request LumpRequest) *Quotient {
	m := s.Manager
	assignments, numbers := s.representatives(blocks, size)
	q := &Quotient{Size: len(assignments), system: s}
	q.Blocks = mapOnce(blocks, func(b float64) float64 { return float64(numbers[int(b)]) })

	reader := rowReader{manager: m, sums: make([]compensated, q.Size), places: map[[2]dd.NodeID]int{}}
	q.Matrix = sparse.Matrix{Choices: []uint32{0}, Rows: []uint32{0}}
	for _, assignment := range assignments {
		q.States = append(q.States, s.Decode(assignment))
		if valueAt(request.Active, assignment) != 0 {
			reader.appendRows(&q.Matrix, s.Moves, q.Blocks, assignment)
		}
		q.Matrix.Choices = append(q.Matrix.Choices, uint32(len(q.Matrix.Moves)))
	}
	// The states of a block agree in the fractions that their weights, and their rewards, are taken for.
	slack := 2 * prime.WeightSlack
	sum := s.WeightError + slack + reader.relativeError()
	q.Matrix.WeightError = sum * (1 + 2*sum) // which covers the products of these errors
	if request.MoveRewards != nil {
		q.RewardError = 2*q.Matrix.WeightError + slack
	}
	return q
}

// representatives finds the first state of each block, in diagram order.
// numbers translates the terminals of blocks into places in that order, from 1.
func (s *System) representatives(blocks dd.DD, size int) (assignments [][]bool, numbers []int) {
	m := s.Manager
	numbers = make([]int, size+1)
	visited := make([]bool, m.NodeLimit())
	visited[dd.ZeroNode] = true
	path := make([]bool, s.Bits)
	var walk func(dd.NodeID)
	walk = func(n dd.NodeID) {
		if visited[n] {
			return
		}
		visited[n] = true
		if m.Level(n) == dd.TerminalLevel {
			assignments = append(assignments, slices.Clone(path))
			numbers[int(m.Terminal(n))] = len(assignments)
			return
		}
		low, high := m.Children(n)
		walk(low)
		path[m.Level(n)/2] = true
		walk(high)
		path[m.Level(n)/2] = false
	}
	walk(blocks.Root())
	return assignments, numbers
}

// Values returns a diagram's value in each block's representative.
func (q *Quotient) Values(f dd.DD) []float64 {
	values := make([]float64, q.Size)
	for b, state := range q.States {
		values[b] = q.system.ValueAt(f, state)
	}
	return values
}

// Lift returns the diagram that has each block's value in all its states, and zero elsewhere.
func (q *Quotient) Lift(value func(block int) float64) dd.DD {
	return mapOnce(q.Blocks, func(b float64) float64 {
		if b == 0 {
			return 0
		}
		return value(int(b) - 1)
	})
}
