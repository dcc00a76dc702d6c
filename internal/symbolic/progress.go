package symbolic

import (
	"context"
	"slices"

	"github.com/refract-mc/refract/internal/plan"
)

// progress estimates how far a refinement has come. Where lumping pays, states drop into their
// final blocks steadily from the start. Where it does not, they either keep being divided,
// or drop so slowly that the end is out of reach.
type progress struct {
	active  float64 // the share of the active states
	recent  [][]int // the blocks that the last rounds made or split
	settled float64 // the fraction of the active states in other blocks

	sizes []int // the number of blocks after each round
}

// record notes the blocks that a round has made or split.
func (r *refiner) record(unsettled []int) {
	if r.request.Trial == 0 {
		return
	}
	r.sizes = append(r.sizes, len(r.blocks))
	if r.recent = append(r.recent, unsettled); len(r.recent) <= plan.RestingRounds {
		return
	}
	r.recent = r.recent[1:]
	blocks := slices.Concat(r.recent...)
	slices.Sort(blocks)
	moving := 0.0
	for _, b := range slices.Compact(blocks) {
		moving += r.blocks[b].share.size
	}
	r.settled = 0
	if moving < r.active {
		r.settled = 1 - moving/r.active
	}
}

// affords takes a step within the request's limits, and reports whether they held.
func (r *refiner) affords(step func()) bool {
	request := r.request
	switch left := request.Trial + int64(r.settled*float64(request.Budget)) - (r.Manager.Work() - r.start); {
	case request.Trial == 0, r.passes > 1: // the confirmation is too close to the end to give up
		step()
	case left <= 0 || r.isExploding() || r.Manager.Try(context.Background(), left, step) != nil:
		return false
	}
	return request.MaxBlocks == 0 || len(r.blocks) <= request.MaxBlocks
}

func (r *refiner) isExploding() bool {
	earlier := len(r.sizes) - 1 - plan.RestingRounds
	return earlier >= 0 && len(r.blocks) > max(2*r.sizes[earlier], int(r.request.Trial/plan.TrialPerBlock), plan.MinExplosion)
}
