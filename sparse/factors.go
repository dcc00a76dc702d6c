package sparse

import "slices"

// maxFactors limits the memory that the record of an elimination takes.
const maxFactors = 1 << 24

// factors is the record of the elimination of a policy's chain. A proof evaluates one
// policy for several rewards, and replaying the record costs far less than eliminating again.
type factors struct {
	rows  []uint32 // the policy, once the record is complete
	steps []factor
}

type factor struct {
	to, from int32
	weight   float64
}

func (f *factors) record(to, from int32, weight float64) {
	if len(f.steps) < maxFactors {
		f.steps = append(f.steps, factor{to, from, weight})
	}
}

// eliminator returns one that overwrites the record.
func (f *factors) eliminator(chain *system) *eliminator {
	f.rows, f.steps = nil, f.steps[:0]
	return &eliminator{system: chain, rewards: chain.rhs, record: f.record}
}

// complete says for which policy an eliminator has found the values.
func (f *factors) complete(e *eliminator, rows []uint32) {
	if e.wide == nil && len(f.steps) < maxFactors {
		f.rows = slices.Clone(rows)
	}
}

// replay sets x to the values of a policy for some rewards, if it is the one recorded.
func (f *factors) replay(x []float64, rows []uint32, rewards []float64) bool {
	if !slices.Equal(rows, f.rows) {
		return false
	}
	for state, r := range rows {
		x[state] = rewards[r]
	}
	for _, step := range f.steps {
		if step.to == step.from {
			x[step.to] /= step.weight
		} else {
			x[step.to] += step.weight * x[step.from]
		}
	}
	return true
}
