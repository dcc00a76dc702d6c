package strategy

import (
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/sparse"
)

func (r *reader) not(set sparse.Bits) sparse.Bits { return r.Diff(r.Universe(), set) }

// decide picks the choices that attain a value of 0, 1 or infinity, where not all do.
func (r *reader) decide(q *quantity.Query[sparse.Bits, sparse.Bits]) {
	by := r.Choices(quantity.Movers(r, q))
	free := by
	if q.Kind != quantity.Until {
		free = r.Without(by, q.Earning)
	}
	switch {
	case q.Kind == quantity.Until && q.Aim == graph.Max, q.Kind == quantity.Reach && q.Aim == graph.Min:
		r.reachSurely(q.Goal, free)
	case q.Kind == quantity.Until:
		r.avoid(q.Goal, by)
	case q.Kind == quantity.Reach:
		r.Steer(r.picks, r.avoid(q.Goal, by), by)
	case q.Aim == graph.Min:
		idle := graph.EndComponents(r, free)
		r.take(idle)
		if q.Kind == quantity.LongRun {
			free = by
		}
		r.reachSurely(r.Owners(idle), r.Without(free, r.Choices(r.Owners(idle))))
	case q.Kind == quantity.Total:
		inner := graph.EndComponents(r, by)
		earning := r.And(inner, q.Earning)
		r.take(earning)
		r.Steer(r.picks, r.Steer(r.picks, r.Owners(earning), inner), by)
	}
}

// take gives each owner of some rows the first of them.
func (r *reader) take(rows sparse.Bits) {
	for s := range r.Owners(rows).All() {
		row, _ := r.RowsOf(s)
		for !rows.Has(row) {
			row++
		}
		r.picks[s] = row
	}
}

func (r *reader) reachSurely(goal, by sparse.Bits) {
	surely := graph.Surely(r, graph.Max, goal, r.Backward(goal, by), by)
	r.Steer(r.picks, goal, r.Staying(by, surely))
}

// avoid keeps the states that can surely avoid a goal among themselves, and returns them.
func (r *reader) avoid(goal, by sparse.Bits) sparse.Bits {
	safe := r.not(r.Attract(goal, by))
	r.take(r.Staying(r.And(by, r.Choices(safe)), safe))
	return safe
}
