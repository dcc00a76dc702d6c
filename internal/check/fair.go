package check

import (
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/syntax"
)

// fair answers a request about the fair strategies of an MDP. These may do anything for a finite
// time, but in the end they take every choice of the states that they keep visiting.
func (ev *evaluation) fair(r *request) (dd.DD, error) {
	switch {
	case !math.IsInf(r.High, 1), r.Kind == quantity.Until && r.Aim == graph.Max, r.Kind == quantity.Reach && r.Aim == graph.Min:
		// An optimal strategy can turn fair once the matter is decided.
		return ev.measure(r)
	case r.Kind != quantity.Until:
		return r.focus, syntax.Errorf(r.source.Pos, "under fairness, long-run values, total rewards and maximal rewards until a goal are not supported")
	case r.Low > 0:
		return ev.measureProduct(ev.countSteps(r), r)
	}
	// A fair path misses the goal only by getting to where it is out of reach.
	hopeful := r.sys.Backward(r.Goal, r.Safe)
	r.Safe, r.Goal = hopeful.Diff(r.Goal), r.sys.Reach.Diff(hopeful)
	r.negate()
	return ev.measure(r)
}
