package explicit

import (
	"context"
	"math"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/sparse"
)

// Induced returns the DTMC that is left of an MDP under a strategy, which picks a row by the state
// and by the number of steps taken, counted up to horizon. With from, the chain has only the states
// that are reached from those, numbered as they are found. Without, its first states are those of m.
// Each state has the values of the one of m that it stands for.
func (m *Model) Induced(ctx context.Context, pick func(state uint32, step int) (row uint32, matters bool), horizon int, from sparse.Bits) (*Model, error) {
	chain := newRows()
	chain.Kind, chain.Numbers, chain.Names = model.DTMC, m.Numbers, m.Names
	if from == nil {
		from = sparse.FullBits(m.Len())
	}
	// The search is breadth first, so each state needs only its number at the latest step it was met at.
	numbers, met := make([]uint32, m.Len()), make([]int, m.Len())
	var origins []uint32
	var steps []int
	number := func(s uint32, step int) uint32 {
		if met[s] != step+1 {
			numbers[s], met[s] = uint32(len(origins)), step+1
			origins, steps = append(origins, s), append(steps, step)
		}
		return numbers[s]
	}
	for s := range from.All() {
		number(s, 0)
	}
	var branches []branch
	for i := 0; i < len(origins); i++ {
		if len(chain.Cols) > math.MaxInt32 {
			return nil, &offset.SizeError{What: "transitions", Limit: math.MaxInt32}
		} else if i%blockSize == 0 && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		row, _ := pick(origins[i], steps[i])
		branches = branches[:0]
		for e := m.Starts[row]; e < m.Starts[row+1]; e++ {
			branches = append(branches, branch{number(m.Cols[e], min(steps[i]+1, horizon)), m.Weights[e]})
		}
		chain.addRow(m.Actions[row], branches)
		chain.endState(uint32(i))
	}
	chain.States, chain.Deadlocks = m.States.pick(origins), sparse.NewBits(len(origins))
	return chain, nil
}
