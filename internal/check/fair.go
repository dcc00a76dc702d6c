package check

import (
	"math"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/syntax"
)

// fair answers a request about the fair strategies of an MDP. These may do anything for a finite
// time, but in the end they take every choice of the states that they keep visiting.
func (ev *evaluation[S, N]) fair(r *request[S, N]) (n N, err error) {
	switch {
	case !math.IsInf(r.High, 1), r.Kind == quantity.Until && r.Aim == graph.Max, r.Kind == quantity.Reach && r.Aim == graph.Min:
		// An optimal strategy can turn fair once the matter is decided.
		return ev.measure(r)
	case r.Kind != quantity.Until:
		return n, syntax.Errorf(r.operator.Pos, "under fairness, long-run values, total rewards and maximal rewards until a goal are not supported")
	case r.Low > 0:
		p, err := ev.countSteps(r)
		if err != nil {
			return n, err
		}
		return ev.measureProduct(p, r)
	}
	// A fair path misses the goal only by getting to where it is out of reach.
	x := r.system
	possible := x.Backward(r.Goal, r.Safe)
	r.Safe, r.Goal = x.Diff(possible, r.Goal), x.Diff(x.All(), possible)
	r.negate()
	return ev.measure(r)
}
