package explicitspace

import (
	"maps"
	"slices"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/lump"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/sparse"
)

// Alike reports whether the states in the focus of a timed request are bisimilar, and so have one value
// whatever it is. The space must be an exact CTMC. Its doubles propose the blocks, and its fractions confirm them.
func (x *Space) Alike(s *space.Solver, r *request) (bool, error) {
	p, err := x.pose(r)
	if err != nil {
		return false, err
	}
	q, err := lump.Lump(s.Context, lump.Request{
		Matrix: x.graph.Matrix, Rates: true, Timed: true, States: x.all, Active: x.all,
		Sets: []sparse.Bits{p.Safe, p.Goal}, Values: p.final.Floats, Rewards: p.earnings.Floats,
	})
	if q == nil {
		return false, err
	}
	focus := r.Focus.List()
	if slices.ContainsFunc(focus, func(state uint32) bool { return q.Blocks[state] != q.Blocks[focus[0]] }) {
		return false, nil
	}
	rates := func(state uint32) map[uint32]explicit.Number {
		into := map[uint32]explicit.Number{}
		for entry, end := x.Entries(state); entry < end; entry++ {
			if block := q.Blocks[x.Cols[entry]]; block != q.Blocks[state] {
				into[block] = into[block].Add(x.Number(entry))
			}
		}
		return into
	}
	equal := func(a, b explicit.Number) bool { return a.Rat().Cmp(b.Rat()) == 0 }
	for state := range x.all.All() {
		x.attempt.spend(0)
		first := q.States[q.Blocks[state]]
		if !equal(p.final.At(state), p.final.At(first)) || !equal(p.earnings.At(state), p.earnings.At(first)) ||
			!maps.EqualFunc(rates(state), rates(first), equal) {
			return false, nil
		}
	}
	return true, nil
}
