package sim

import (
	"fmt"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
)

// threshold is the comparison that a query asks for.
type threshold struct {
	*model.Query
	exact bool // the value of a path has no rounding error
}

func newThreshold(m *model.Model, q *model.Query) threshold {
	rounds := func(item model.Reward) bool {
		e := item.Value // sums of short binary fractions are exact
		return e.Type != model.Int && (e.Op != model.OpConst || e.Value.Real != real.FromFloat(float64(float32(e.Value.Float))))
	}
	r := q.Rewards
	return threshold{q, r == nil || m.Kind != model.CTMC && !slices.ContainsFunc(slices.Concat(r.States, r.Transitions), rounds)}
}

// meets compares a number with the threshold as it is written.
func (t threshold) meets(value float64) bool {
	holds, _ := model.ApplyReal(t.Relation, model.Bool, real.FromFloat(value), t.Threshold.Real)
	return holds.Float() != 0
}

// decide compares the threshold with an interval around the mean value of some paths.
func (t threshold) decide(low, high float64, paths PathStats) (*bool, error) {
	if t.meets(low) != t.meets(high) {
		return nil, fmt.Errorf("the threshold %v lies within the confidence interval [%.6g, %.6g]; draw more samples", t.Threshold.Float, low, high)
	}
	// A step adds two rewards, and the mean adds up the paths.
	slack := float64(2*paths.Longest+paths.Count+2*model.MaxRoundings) * 0x1p-52
	if !t.exact && t.meets(low*(1-slack)) != t.meets(high*(1+slack)) {
		return nil, fmt.Errorf("the threshold %v is within rounding of the reward of the paths; check the property without -sim", t.Threshold.Float)
	}
	return new(t.meets(low)), nil
}
