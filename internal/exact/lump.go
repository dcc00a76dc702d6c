package exact

import (
	"math/big"
	"slices"
)

const (
	// lumpedStates is the size of a system from which lumping is tried.
	lumpedStates = 64
	// lumpRounds limits the search for blocks. Counting them costs as much as roundsPerCount rounds.
	lumpRounds     = 64
	roundsPerCount = 4
)

// blocks returns a partition into far fewer blocks of bisimilar states, or nil. Each round hashes a
// state's colour with the flow from it into other colours, in which a row is divided by its scale.
// Hashes can collide, so whatever is found by way of the blocks must be verified.
func (s *system) blocks(scales []*big.Int) []uint32 {
	n, f := s.States(), newField(firstPrime)
	if n < lumpedStates {
		return nil
	}
	inverses := map[uint64]uint64{}
	inverse := func(x *big.Int) uint64 {
		r := f.residue(x)
		if _, known := inverses[r]; !known {
			inverses[r] = f.Div(f.from(1), f.from(r))
		}
		return inverses[r]
	}
	weights, leaving, constants := make([]uint64, len(s.Cols)), make([]uint64, len(scales)), make([]uint64, len(scales))
	for r, scale := range scales {
		factor := inverse(scale)
		for i := s.Rows[r]; i < s.Rows[r+1]; i++ {
			weights[i] = f.Mul(f.residue(s.weights[i]), factor)
		}
		leaving[r] = f.prime - f.Mul(f.residue(s.leaving[r]), factor)
		constants[r] = f.Mul(f.Mul(f.residue(s.rhs[r].num), inverse(s.rhs[r].den)), factor)
	}

	colours, next := slices.Repeat([]uint64{scramble(1)}, n), make([]uint64, n)
	blocks, count := make([]uint32, n), 0
	for range lumpRounds / roundsPerCount {
		for range roundsPerCount {
			for state, colour := range colours {
				hash := colour
				for r, end := s.RowsOf(uint32(state)); r < end; r++ {
					flow := f.Add(constants[r], f.Mul(leaving[r], colour))
					for i := s.Rows[r]; i < s.Rows[r+1]; i++ {
						flow = f.Add(flow, f.Mul(weights[i], colours[s.Cols[i]]))
					}
					hash += scramble(flow)
				}
				next[state] = scramble(hash)
			}
			colours, next = next, colours
		}
		numbers := make(map[uint64]uint32, count)
		for state, colour := range colours {
			number, seen := numbers[colour]
			if !seen {
				number = uint32(len(numbers))
				numbers[colour] = number
			}
			blocks[state] = number
		}
		switch {
		case 3*len(numbers) > 2*n:
			return nil
		case len(numbers) == count:
			return blocks
		}
		count = len(numbers)
	}
	return nil
}

// scramble returns a residue that looks random.
func scramble(x uint64) uint64 {
	for range 3 {
		x = (x ^ x>>31 + 1) * 0x9e3779b97f4a7c15
	}
	return x >> 3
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
