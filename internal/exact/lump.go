package exact

import (
	"math/big"

	"github.com/refract-mc/refract/internal/lump"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/prime"
)

// blocks returns a partition into far fewer blocks of bisimilar states, or nil. A row is divided by its scale.
// Fingerprints can collide, so whatever is found by way of the blocks must be verified.
func (s *system) blocks(scales []*big.Int) []uint32 {
	n, f := s.States(), prime.Random()
	if n < plan.ExactLumpedStates {
		return nil
	}
	elements := func(integers []*big.Int) []uint64 {
		xs := make([]uint64, len(integers))
		for i, x := range integers {
			xs[i] = f.FromInt(x)
		}
		return xs
	}
	sys := &lump.System{Shape: s.Matrix, Field: f, Weights: elements(s.weights), Leaving: elements(s.leaving), Scales: elements(scales)}
	sys.Constants = make([]uint64, len(scales))
	for r, rhs := range s.rhs {
		sys.Constants[r] = f.Mul(f.FromInt(rhs.den), sys.Scales[r])
	}
	f.Invert(sys.Scales)
	f.Invert(sys.Constants)
	for r, rhs := range s.rhs {
		sys.Constants[r] = f.Mul(f.FromInt(rhs.num), sys.Constants[r])
	}
	return sys.Refine(s.ctx, plan.ExactLumpSweeps*int64(n+len(s.Cols)), 2*n/3)
}

// quotient returns the system of the first state in each block, with the states and the rows that it has kept.
// A row that never leaves its block is kept only if loops is set.
func (s *system) quotient(blocks []uint32, loops bool) (q *system, states, rows []uint32) {
	q = newSystem(s.calculator, s.aim)
	for state, block := range blocks {
		if int(block) < len(states) {
			continue
		}
		for r, end := s.RowsOf(uint32(state)); r < end; r++ {
			leaving := new(big.Int).Set(s.leaving[r])
			for i := s.Rows[r]; i < s.Rows[r+1]; i++ {
				if target := blocks[s.Cols[i]]; target == block {
					leaving.Sub(leaving, s.weights[i])
				} else {
					q.addEntry(target, s.weights[i])
				}
			}
			if loops || leaving.Sign() > 0 {
				q.endRow(leaving, s.rhs[r], s.exits[r])
				rows = append(rows, r)
			}
		}
		q.endState()
		states = append(states, uint32(state))
	}
	return q, states, rows
}
