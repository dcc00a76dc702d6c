package lump

import (
	"context"
	"slices"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/prime"
	"github.com/refract-mc/refract/sparse"
)

const (
	// stateGrain is the number of states that one task handles.
	stateGrain = 2048
	// fewChoices is the number of choices up to which comparing all pairs beats sorting.
	fewChoices = 16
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
	p := newPartition(sys.Field, n, sparse.FullBits(n).List(), maxBlocks)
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
		case plan.FollowCost*r.relabelled > len(r.open):
			ok = r.sweep()
		case w != nil:
			ok = w.round()
		case wasted < plan.TransposeSweeps:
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
		r.multiply(r.open[lo:hi])
		var roots []uint64
		for i := lo; i < hi; i++ {
			if from, to := r.Shape.RowsOf(r.open[i]); r.Shape.Choices == nil {
				r.keys[i] = r.fingerprints[from]
			} else {
				roots = append(roots[:0], r.fingerprints[from:to]...)
				r.keys[i] = r.hash(roots)
			}
		}
	})
	return r.split(r.open, r.keys)
}

// multiply computes the fingerprints of the rows of some states.
func (r *refiner) multiply(states []uint32) {
	m, f := r.Shape, r.Field
	for _, s := range states {
		for row, end := m.RowsOf(s); row < end; row++ {
			sum := r.product(m.Rows[row], m.Rows[row+1])
			if r.Leaving != nil {
				sum = f.Sub(sum, f.Mul(r.Leaving[row], r.labels[r.blockOf[s]]))
			}
			sum = r.scaled(row, sum)
			if r.Constants != nil {
				sum = f.Add(sum, r.Constants[row])
			}
			r.fingerprints[row] = sum
		}
	}
}

// product multiplies a range of entries with the labels of their columns.
func (r *refiner) product(from, to uint32) (sum uint64) {
	f, cols, weights, labels, blockOf := r.Field, r.Shape.Cols[from:to], r.Weights, r.labels, r.blockOf
	if r.Shape.Codes == nil {
		for i, weight := range weights[from:to] {
			sum = f.Add(sum, f.Mul(weight, labels[blockOf[cols[i]]]))
		}
		return sum
	}
	for i, code := range r.Shape.Codes[from:to] {
		sum = f.Add(sum, f.Mul(weights[code], labels[blockOf[cols[i]]]))
	}
	return sum
}

// hash evaluates the polynomial whose roots are the distinct ones of some elements, which it may reorder.
// Those of two different sets of at most k elements agree in at most k points of the field.
func (r *refiner) hash(roots []uint64) uint64 {
	window := len(roots) // how far back a repetition may be
	if window > fewChoices {
		slices.Sort(roots)
		window = 1
	}
	product := r.Field.One()
	for i, root := range roots {
		if !slices.Contains(roots[max(i-window, 0):i], root) {
			product = r.withRoot(product, root)
		}
	}
	return product
}

// withRoot returns the value of a polynomial after it has got another root.
func (r *refiner) withRoot(value, root uint64) uint64 {
	return r.Field.Mul(value, r.Field.Sub(r.point, root))
}
