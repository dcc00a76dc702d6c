package lump

import (
	"cmp"
	"context"
	"slices"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/prime"
	"github.com/refract-mc/refract/sparse"
)

const (
	// stateGrain is the number of states that one task handles.
	stateGrain = 2048
	// followCost is how many entries a sweep reads in the time that following one backwards takes.
	followCost = 8
	// transposeSweeps is the cost of transposing the matrix, in sweeps.
	transposeSweeps = 3
)

// System is a matrix over a prime field. A row of the state s stands for the affine function
//
//	Constants[row] + Scales[row] * (the sum of weight*x[column] - Leaving[row]*x[s]).
//
// States are bisimilar if their rows are the same set of functions of an x that is constant on blocks.
// The weights must be the residues of numbers that are not negative.
type System struct {
	Shape   *sparse.Matrix // its Weights are not read
	Field   *prime.Field
	Weights []uint64 // in place of those of Shape

	Constants, Leaving []uint64 // nil if all are 0
	Scales             []uint64 // nil if all are 1
}

// Refine returns the block of each state in the coarsest bisimulation, numbered in the order of their
// first states. It returns nil beyond the limits, which are those of a Request, or if the context ends.
// Fingerprints can collide, so the caller must verify what it finds by way of the blocks.
func (sys *System) Refine(ctx context.Context, work int64, maxBlocks int) []uint32 {
	n := sys.Shape.States()
	p := newPartition(sys.Field, n, list(sparse.FullBits(n)), maxBlocks)
	if !newRefiner(sys, p, slices.Clone(p.states), &budget{ctx: ctx, limit: work}).run() {
		return nil
	}
	blocks, _ := p.numbered()
	return blocks
}

// code returns the index of an entry's weight.
func (sys *System) code(entry uint32) uint32 {
	if sys.Shape.Codes == nil {
		return entry
	}
	return uint32(sys.Shape.Codes[entry])
}

func (sys *System) scaled(row uint32, x uint64) uint64 {
	if sys.Scales == nil {
		return x
	}
	return sys.Field.Mul(sys.Scales[row], x)
}

// size returns the work of reading the rows of some states.
func (sys *System) size(states []uint32) int {
	return kernel.Reduce(len(states), kernel.Grain, func(lo, hi int) int {
		size := hi - lo
		for _, s := range states[lo:hi] {
			from, to := sys.Shape.RowsOf(s)
			size += int(sys.Shape.Rows[to] - sys.Shape.Rows[from])
		}
		return size
	}, plus)
}

// refiner splits a partition until it is stable. After each round, the states of a block agree
// in their fingerprints, and those lag behind the labels by the partition's changes.
type refiner struct {
	*System
	*partition
	*budget

	// open holds the states with rows that shared their block before the last sweep.
	// A state that is alone needs no fingerprints, and they are not kept up.
	open         []uint32
	fingerprints []uint64 // by row
	point        uint64   // where the polynomial is evaluated whose roots are a state's fingerprints
	keys         []uint64
}

func newRefiner(sys *System, p *partition, active []uint32, b *budget) *refiner {
	fingerprints := pages.Make[uint64](len(sys.Shape.Rows) - 1)
	return &refiner{System: sys, partition: p, budget: b, open: active, fingerprints: fingerprints, point: sys.Field.Draw()}
}

// run reports whether the partition became stable within the limits.
func (r *refiner) run() bool {
	var w *worklist
	wasted := 0 // sweeps that a worklist would have saved. It is made once they have cost as much
	ok := r.sweep()
	for ok && len(r.changes) > 0 {
		switch {
		case followCost*r.relabelled > len(r.open):
			ok = r.sweep()
		case w != nil:
			ok = w.round()
		case wasted < transposeSweeps:
			wasted++
			ok = r.sweep()
		default:
			w = newWorklist(r)
			ok = w != nil
		}
	}
	return ok
}

// sweep is a round that computes all fingerprints anew.
func (r *refiner) sweep() bool {
	r.open, r.linked = slices.DeleteFunc(r.open, r.isAlone), false
	if !r.spend(r.size(r.open)) {
		return false
	}
	r.keys = resize(r.keys, len(r.open))
	kernel.For(len(r.open), stateGrain, func(lo, hi int) {
		var choices []choice
		for i, s := range r.open[lo:hi] {
			r.multiply(s)
			if r.Shape.Choices == nil {
				r.keys[lo+i] = r.fingerprints[s]
			} else {
				choices = r.choices(s, choices)
				r.keys[lo+i] = r.hash(choices)
			}
		}
	})
	return r.split(r.open, r.keys)
}

// multiply computes the fingerprints of a state's rows.
func (r *refiner) multiply(state uint32) {
	m, f, weights, labels, blockOf := r.Shape, r.Field, r.Weights, r.labels, r.blockOf
	for row, end := m.RowsOf(state); row < end; row++ {
		var sum uint64
		first := m.Rows[row]
		for i, t := range m.Successors(row) {
			sum = f.Add(sum, f.Mul(weights[r.code(first+uint32(i))], labels[blockOf[t]]))
		}
		if r.Leaving != nil {
			sum = f.Sub(sum, f.Mul(r.Leaving[row], labels[blockOf[state]]))
		}
		sum = r.scaled(row, sum)
		if r.Constants != nil {
			sum = f.Add(sum, r.Constants[row])
		}
		r.fingerprints[row] = sum
	}
}

type choice struct {
	fingerprint uint64
	row         uint32
}

// choices returns the rows of a state, sorted, in a buffer.
func (r *refiner) choices(state uint32, buffer []choice) []choice {
	buffer = buffer[:0]
	for row, end := r.Shape.RowsOf(state); row < end; row++ {
		buffer = append(buffer, choice{r.fingerprints[row], row})
	}
	sortChoices(buffer)
	return buffer
}

// sortChoices brings equal fingerprints together, with the first row of each in front.
func sortChoices(choices []choice) {
	slices.SortFunc(choices, func(a, b choice) int {
		if a.fingerprint != b.fingerprint {
			return cmp.Compare(a.fingerprint, b.fingerprint)
		}
		return cmp.Compare(a.row, b.row)
	})
}

// repeats reports whether one of some sorted choices is the same as the one before it.
func repeats(choices []choice, i int) bool {
	return i > 0 && choices[i].fingerprint == choices[i-1].fingerprint
}

// hash evaluates the polynomial whose roots are the distinct fingerprints of some sorted choices.
// Those of two different sets of at most k choices agree in at most k points of the field.
func (r *refiner) hash(choices []choice) uint64 {
	product := r.Field.One()
	for i, c := range choices {
		if !repeats(choices, i) {
			product = r.Field.Mul(product, r.Field.Sub(r.point, c.fingerprint))
		}
	}
	return product
}
