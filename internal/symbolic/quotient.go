package symbolic

import (
	"context"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/prime"
)

// Quotient is a system with each block of a bisimulation as one state.
// Its diagrams belong to the scope in which Lump was called.
type Quotient struct {
	Size            int
	Blocks          dd.DD         // the block's number plus 1 in each partitioned state, and 0 elsewhere
	Representatives dd.DD         // one state of each block; in diagram order they are the blocks 0, 1, 2...
	States          []model.State // the representatives, by block
	Rows            Rows          // of the representatives that are active, over block numbers

	// WeightError bounds the relative distance of each weight in Rows from the true one of any state in
	// the block. With the rewards' own error it also bounds that of a row's expected move reward.
	WeightError float64

	system *System
}

func (s *System) quotient(blocks dd.DD, size int, request LumpRequest) *Quotient {
	m := s.Manager
	assignments, numbers := s.representatives(blocks, size)
	q := &Quotient{Size: len(assignments), system: s}
	q.Blocks = mapOnce(blocks, func(b float64) float64 { return float64(numbers[int(b)]) })
	q.Representatives = m.FromSorted(s.Rows.Support(), q.Size,
		func(i, bit int) bool { return assignments[i][bit] }, func(int) float64 { return 1 })

	reader := rowReader{manager: m, sums: make([]compensated, q.Size), places: map[[2]dd.NodeID]int{}}
	q.Rows = Rows{Choices: []uint32{0}, Starts: []uint32{0}}
	for _, assignment := range assignments {
		q.States = append(q.States, s.Decode(assignment))
		if valueAt(request.Active, assignment) != 0 {
			reader.appendRows(&q.Rows, s.Moves, q.Blocks, assignment)
		}
		q.Rows.Choices = append(q.Rows.Choices, uint32(len(q.Rows.Moves)))
	}
	// The states of a block agree in the fractions that their weights, and their rewards, are taken for.
	slack := 2 * prime.WeightSlack
	if request.MoveRewards != nil {
		slack *= 2
	}
	sum := s.WeightError + slack + reader.relativeError()
	q.WeightError = sum * (1 + 2*sum) // which covers the products of these errors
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

// System returns the quotient as diagrams in a manager of its own. Its one variable is the block's
// number, so blocks are in diagram order. Its moves have the indices of the original's,
// and the blocks that absorb are its deadlocks. All blocks are initial.
func (q *Quotient) System(ctx context.Context, options Options) (*System, error) {
	original := q.system.Model
	lumped := &model.Model{
		Kind: original.Kind, Actions: original.Actions,
		Vars: []*model.Var{{Name: "block", Type: model.Int, High: int64(max(q.Size-1, 0)), Module: -1}},
	}
	explicit := Explicit{Rows: q.Rows}
	for b := range q.Size {
		explicit.States, explicit.Initial = append(explicit.States, model.State{int64(b)}), append(explicit.Initial, b)
	}
	for _, move := range q.system.Moves {
		explicit.Actions = append(explicit.Actions, move.Action)
	}
	options.KeepDeadlocks = false
	s, err := FromRows(ctx, lumped, explicit, options)
	if err == nil {
		s.WeightError = q.WeightError
	}
	return s, err
}
