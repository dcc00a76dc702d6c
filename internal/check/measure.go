package check

import (
	"errors"
	"math"

	"github.com/refract-mc/refract/internal/exact"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/solve"
)

// measure answers a request, in its focus.
func (ev *evaluation[S, N]) measure(r *request[S, N]) (n N, err error) {
	x, asked := r.system, r.Request
	siblings := ev.join(r, &asked)
	o, err := x.Measure(ev.solver(), &asked)
	switch {
	case errors.Is(err, exact.ErrTimed):
		return n, errTimed(r.operator)
	case o == nil:
		return n, err
	case r.Qualitative:
		return x.Constant(1, x.Or(o.Unknown, x.Or(o.One, o.Infinite))), err
	case asked.Series != nil:
		o.Values = x.Constant(asked.Series.Values[0], o.Unknown)
	}

	// Under a time bound, only the graph can tell a zero from an underflow.
	if err == nil && !r.Unbounded() && o.Fractions == nil && !x.IsEmpty(x.Diff(o.Unknown, x.Support(o.Values))) {
		question := r.Request
		question.Qualitative = true
		positive, err := x.Measure(ev.solver(), &question)
		if err != nil {
			return n, err
		}
		o.Unknown = x.And(o.Unknown, positive.Unknown)
	}
	ev.achieved = max(ev.achieved, o.Accuracy.Rel)
	if err == nil && !x.IsEmpty(o.Unknown) {
		var lost float64
		lost, err = ev.underflowError(&asked, r, o)
		o.Accuracy.Abs += lost
		if lost == 0 && asked.Series != nil {
			ev.remember(siblings, asked.Series, o.Accuracy, r.ceiling)
		}
	}

	n = x.Map(o.Values, o.Unknown, func(value float64) float64 {
		switch {
		case o.Fractions != nil:
			return ev.table.add(rational(o.Fractions[int(value)-1]))
		case o.Accuracy == solve.Unproved:
			return ev.table.add(Value{Float: o.Above, Low: o.Above, High: min(r.ceiling, r.ceiling-o.Below+solve.Ulp)})
		}
		return ev.table.add(estimate(value, o.Accuracy, r.ceiling))
	})
	zero := x.Diff(r.Focus, x.Or(o.Unknown, x.Or(o.One, o.Infinite)))
	for i, states := range []S{zero, o.One, o.Infinite} {
		n = x.Join(n, x.Constant(ev.table.add(point([]float64{0, 1, math.Inf(1)}[i])), states))
	}
	if err != nil && !ev.options.Exact {
		ids := x.Values(n)
		err = &UnprovedError{Low: ev.table.extreme(ids, model.OpMin).Low, High: ev.table.extreme(ids, model.OpMax).High, Cause: err}
	}
	return n, err
}
