package sparse

import (
	"math"
	"math/bits"
	"sort"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/solve"
)

// system is one component as a solve.Operator.
//
// A large one is cut into blocks, which are swept at the same time. A block reads the states of
// other blocks from copies, the ghosts, that are made before the sweep and lie in a vector's spare
// capacity. The cut depends on the size alone, so results do not depend on the number of threads.
type system struct {
	Matrix
	*solve.Arrays
	aim graph.Aim

	scales []float64 // of each row: one over the sum of its weights
	exits  []float64 // of each row: the probability of leaving the system; nil if it is closed
	rhs    []float64
	times  []float64 // of each row of a closed system

	blocks []uint32 // the first state of each block, then the number of states
	ghosts []uint32 // the column States()+i stands for the state ghosts[i]

	rounding float64
	intake
	mayLoop      bool // some policies never leave
	method       solve.Method
	policy       *policy
	regeneration *regeneration // nil until iteration has stalled
}

func (s *system) Aim() graph.Aim    { return s.aim }
func (s *system) Rounding() float64 { return s.rounding }

func (s *system) newVector() []float64 { return s.New(s.States(), s.States()+len(s.ghosts)) }

// state returns the state for which a column stands.
func (s *system) state(col uint32) uint32 {
	if n := uint32(s.States()); col >= n {
		return s.ghosts[col-n]
	}
	return col
}

// graph returns the graph of the system, without ghosts.
func (s *system) graph() *Graph {
	plain := s.Matrix
	if len(s.ghosts) > 0 {
		plain.Cols = make([]uint32, len(s.Cols))
		for i, col := range s.Cols {
			plain.Cols[i] = s.state(col)
		}
	}
	return NewGraph(&plain)
}

// firstEntry returns where the entries of a state start.
func (m *Matrix) firstEntry(state uint32) uint32 {
	if m.Choices != nil {
		return m.Rows[m.Choices[state]]
	}
	return m.Rows[state]
}

// partition cuts the system into blocks with equally many entries, and sets up the ghosts.
func (s *system) partition() {
	n, entries := s.States(), len(s.Cols)
	count := 1
	for _, least := range []int{1 << 16, 1 << 23, 1 << 25} {
		if entries >= least {
			count *= 2
		}
	}
	s.blocks = make([]uint32, count+1)
	for i := range count {
		s.blocks[i] = uint32(sort.Search(n, func(state int) bool { return int(s.firstEntry(uint32(state))) >= entries/count*i }))
	}
	s.blocks[count] = uint32(n)
	if count == 1 {
		return
	}

	foreign := func(block int, visit func(col *uint32)) {
		lo, hi := s.blocks[block], s.blocks[block+1]
		cols := s.Cols[s.firstEntry(lo):s.firstEntry(hi)]
		for i := range cols {
			if cols[i]-lo >= hi-lo {
				visit(&cols[i])
			}
		}
	}
	read := make([]Bits, count)
	kernel.Tasks(count, func(_, block int) {
		read[block] = NewBits(n)
		foreign(block, func(col *uint32) { read[block].Add(*col) })
	})
	shared, ranks := read[0], make([]uint32, len(read[0])+1)
	for i := range shared {
		for _, more := range read[1:] {
			shared[i] |= more[i]
		}
		ranks[i+1] = ranks[i] + uint32(bits.OnesCount64(shared[i]))
	}
	s.ghosts = shared.List()
	kernel.Tasks(count, func(_, block int) {
		foreign(block, func(col *uint32) {
			*col = uint32(n) + ranks[*col/64] + uint32(bits.OnesCount64(shared[*col/64]&(1<<(*col%64)-1)))
		})
	})
}

// fillGhosts copies values to the ghosts of dst, and returns dst with them.
func (s *system) fillGhosts(dst, x []float64) []float64 {
	full := dst[:len(dst)+len(s.ghosts)]
	copies := full[len(dst):]
	kernel.For(len(copies), kernel.Grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			copies[i] = x[s.ghosts[i]]
		}
	})
	return full
}

// Sweep implements solve.Operator.
func (s *system) Sweep(dst, x []float64, rhs *[]float64) {
	p := product{Matrix: &s.Matrix, aim: s.aim, scales: s.scales}
	if rhs != nil {
		p.rhs = *rhs
	}
	if s.method == solve.Jacobi {
		old := s.newVector()
		defer s.Free(old)
		copy(old, x)
		full := s.fillGhosts(old, old)
		kernel.For(len(dst), stateGrain, func(lo, hi int) { p.apply(dst, full, uint32(lo), uint32(hi)) })
		return
	}
	full := s.fillGhosts(dst, x)
	kernel.Tasks(len(s.blocks)-1, func(_, block int) {
		lo, hi := s.blocks[block], s.blocks[block+1]
		if !solve.Same(dst, x) {
			copy(dst[lo:hi], x[lo:hi])
		}
		if s.method != solve.BackwardSeidel {
			p.apply(full, full, lo, hi)
			return
		}
		for ; hi > lo; hi-- {
			p.apply(full, full, hi-1, hi)
		}
	})
}

// Residual implements solve.Operator. It sums differences of values, so that its error is small
// wherever neighbours have similar values, which is where convergence is slow.
func (s *system) Residual(dst, x, rhs []float64, side float64) {
	full := s.fillGhosts(x, x)
	kernel.For(len(x), stateGrain, func(lo, hi int) {
		for state := uint32(lo); state < uint32(hi); state++ {
			own := x[state]
			for r, end := s.RowsOf(state); r < end; r++ {
				var sum, size, lost float64
				for i := s.Rows[r]; i < s.Rows[r+1]; i++ {
					term := s.Weight(i) * (full[s.Cols[i]] - own)
					sum += term
					size += math.Abs(term)
				}
				if s.exits != nil {
					lost = s.exits[r] * own
				}
				// The constant covers underflow in the terms, which the scale may magnify.
				size = (size+1e-307)*s.scales[r] + math.Abs(lost) + math.Abs(rhs[r])
				dst[r] = sum*s.scales[r] + (rhs[r] - lost) + side*s.rounding*size
			}
		}
	})
}

// Best implements solve.Operator.
func (s *system) Best(states, rows []float64) {
	kernel.For(len(states), kernel.Grain, func(lo, hi int) {
		for state := lo; state < hi; state++ {
			first, end := s.RowsOf(uint32(state))
			best := rows[first]
			for _, value := range rows[first+1 : end] {
				if s.aim.Better(value, best) {
					best = value
				}
			}
			states[state] = best
		}
	})
}

// Spread implements solve.Operator.
func (s *system) Spread(rows, states []float64) {
	kernel.For(len(states), kernel.Grain, func(lo, hi int) {
		for state := lo; state < hi; state++ {
			for r, end := s.RowsOf(uint32(state)); r < end; r++ {
				rows[r] = states[state]
			}
		}
	})
}
