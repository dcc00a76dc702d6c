// Package lump finds the coarsest strong bisimulation of a sparse matrix, and its quotient.
//
// Each block has a random label in a prime field. A row's fingerprint is its product with the labels
// of its successors, so sums depend neither on their order nor on rounding, and states are separated
// by their fingerprints. The product is linear, and the largest part of a block keeps its label
// (Hopcroft's rule). So a round need follow only the entries into the other parts, and all rounds
// together follow each entry at most log n times. While much still changes, a round rather
// multiplies all rows, on all cores. Most refinements that give up never need the transposed matrix.
//
// Fingerprints only propose. Every row is then compared with the quotient's in floating point, and
// the greatest difference becomes part of the quotient's error. So no result rests on chance. If
// fingerprints collide, a chance near 2^-60 for each pair of states, Lump gives up.
// Short of that, neither the result nor the work depends on the prime, the labels or the threads.
package lump

import (
	"context"
	"slices"

	"github.com/refract-mc/refract/internal/prime"
	"github.com/refract-mc/refract/sparse"
)

// Request says what a quotient must preserve. Actions are ignored.
type Request struct {
	Matrix *sparse.Matrix // a chain or an MDP; a column may repeat within a row
	Rates  bool           // the weights are rates; otherwise a row counts divided by its sum
	Timed  bool           // with Rates: jumps within a block do not matter (the rows are the generator's)

	States sparse.Bits   // those to partition, with all successors of Active
	Active sparse.Bits   // those of States whose rows count; the others absorb. It is a union of blocks
	Sets   []sparse.Bits // the part of each that lies in States must be a union of blocks

	Values  []float64 // by state, constant on each block; may be nil
	Rewards []float64 // by row; may be nil. An MDP's states must offer the same set of (reward, distribution)

	Work      int64 // give up after about this many entries have been read; no limit if zero
	MaxBlocks int   // give up beyond this many blocks; no limit if zero
}

// Quotient is a matrix up to bisimulation.
type Quotient struct {
	// Matrix has a state for each block, with the distinct rows of its representative. Columns ascend
	// and do not repeat. Under Timed, the representative's jumps within its block are a loop. An
	// absorbing block has no rows in an MDP, and an empty row in a chain. WeightError bounds the
	// distance from the true weights of every member; without Rates, up to a factor for each row.
	Matrix *sparse.Matrix

	Blocks []uint32 // by state of the request; meaningless outside States
	States []uint32 // the representative of each block, which is its first state; they ascend
	Rows   []uint32 // the request's row for each row of Matrix

	ValueError float64 // bounds the relative distance of Values and Rewards from the representative's
	Work       int64   // spent, as Request.Work counts it
}

// Lump returns the quotient by the coarsest strong bisimulation, or nil if it gave up. Weights and
// values that differ only by the rounding of a simple fraction count as equal. The only error is the context's.
func Lump(ctx context.Context, r Request) (*Quotient, error) { return lump(ctx, r, prime.Random()) }

func lump(ctx context.Context, r Request, f *prime.Field) (*Quotient, error) {
	r.Timed = r.Timed && r.Rates
	b := &budget{ctx: ctx, limit: r.Work}
	p := newPartition(f, r.Matrix.States(), r.States.List(), r.MaxBlocks)
	if !r.observe(p, b) {
		return nil, ctx.Err()
	}
	sys := r.system(f, b)
	if sys == nil {
		return nil, ctx.Err()
	}
	refined := newRefiner(sys, p, r.Active.List(), b)
	if !refined.run() {
		return nil, ctx.Err()
	}
	return r.quotient(refined), nil
}

// observe splits a partition by all that the request tells apart without a step.
func (r *Request) observe(p *partition, b *budget) bool {
	for _, set := range append([]sparse.Bits{r.Active}, r.Sets...) {
		members := slices.DeleteFunc(set.List(), func(state uint32) bool { return !r.States.Has(state) })
		if !b.spend(len(members)) || !p.split(members, make([]uint64, len(members))) {
			return false
		}
	}
	if r.Values == nil {
		return true
	}
	values := make([]float64, len(p.states))
	for i, s := range p.states {
		values[i] = r.Values[s]
	}
	keys, ok := residues(p.field, values, b)
	return ok && p.split(p.states, keys)
}

// budget counts work. An entry that is read and a state that is classified are one step each.
type budget struct {
	ctx          context.Context
	spent, limit int64
}

// spend adds some work, and reports whether to go on.
func (b *budget) spend(work int) bool {
	b.spent += int64(work)
	return (b.limit == 0 || b.spent <= b.limit) && b.ctx.Err() == nil
}
