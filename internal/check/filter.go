package check

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/numfmt"
	"github.com/refract-mc/refract/internal/syntax"
)

// maxPrinted is the number of states that a filter may print, and that are numbered for it.
const maxPrinted = 10_000_000

// filterStates returns the states that a filter ranges over. There is at least one.
func (ev *evaluation) filterStates(e *model.Expr) (dd.DD, error) {
	states, err := ev.holds(e.Args[1])
	if err == nil && states.IsZero() {
		err = syntax.Errorf(e.Pos, "the filter satisfies no states")
	}
	return states, err
}

func (ev *evaluation) filter(e *model.Expr, where dd.DD) (dd.DD, error) {
	states, err := ev.filterStates(e)
	if err != nil {
		return states, err
	}
	needed := states
	switch e.Filter {
	case model.FilterRange:
		return states, syntax.Errorf(e.Pos, "a range is no single value, so it cannot be part of an expression")
	case model.FilterState:
		if count := ev.sys.Count(states); count.BitLen() != 1 {
			return states, syntax.Errorf(e.Pos, "the filter should be satisfied by exactly 1 state, but is by %s", count)
		}
	case model.FilterFirst:
		needed = ev.sys.Singleton(ev.sys.First(states))
	case model.FilterPrint, model.FilterPrintAll, model.FilterStore:
		needed = states.Or(where)
	}
	values, err := ev.evaluate(e.Args[0], needed)
	if err != nil {
		return values, err
	}

	switch e.Filter {
	case model.FilterPrint, model.FilterPrintAll:
		return values.Times(where), ev.print(e, values, states)
	case model.FilterStore:
		return values.Times(where), nil
	case model.FilterArgMin, model.FilterArgMax:
		return ev.attaining(e.Filter, values).And(where), nil
	}
	if e.Type != model.Bool {
		v, err := ev.aggregate(e, values, states)
		return ev.table.constant(v, where), err
	}
	if e.Filter == model.FilterExists && !values.IsZero() || values.Equal(needed) {
		return where, nil
	}
	return ev.sys.Manager.Zero(), nil
}

// aggregate returns the number that a filter makes of the values in its states.
func (ev *evaluation) aggregate(e *model.Expr, values, states dd.DD) (Value, error) {
	count := func(set dd.DD) Value { return rational(new(big.Rat).SetInt(ev.sys.Count(set))) }
	switch e.Filter {
	case model.FilterCount:
		return count(values), nil
	case model.FilterMax:
		return ev.table.extreme(values, model.OpMax), nil
	case model.FilterSum, model.FilterAvg:
		sum, err := ev.table.sum(values, ev.sys.Bits, e.Type)
		if err != nil || e.Filter == model.FilterSum {
			return sum, err
		}
		return compute(model.OpDiv, model.Double, sum, count(states))
	}
	return ev.table.extreme(values, model.OpMin), nil
}

// attaining returns the states whose value cannot be told from the least, or from the greatest.
func (ev *evaluation) attaining(op model.FilterOp, values dd.DD) dd.DD {
	best := ev.table.extreme(values, model.OpMin)
	if op == model.FilterArgMax {
		best = ev.table.extreme(values, model.OpMax)
	}
	return values.Map(ev.sys.Manager.Unary(func(id float64) float64 {
		if id == 0 {
			return 0
		}
		same, err := compute(model.OpEq, model.Bool, ev.table.at(id), best)
		return truth(err != nil || same.Float == 1).Float
	}))
}

// print lists values in PRISM's order, each with its state's number where states are few enough.
func (ev *evaluation) print(e *model.Expr, values, states dd.DD) error {
	limit := big.NewInt(maxPrinted)
	if count := ev.sys.Count(states); count.Cmp(limit) > 0 {
		return syntax.Errorf(e.Pos, "the filter would print %s states; the limit is %d", count, maxPrinted)
	}
	var all []model.State
	if ev.stats.States.Cmp(limit) <= 0 {
		all = ev.sys.States(ev.sys.Reach)
	}
	heading := "\nResults (including zeros) for the filter:"
	if e.Filter == model.FilterPrint {
		heading = "\nResults (non-zero only) for the filter:"
	}
	ev.printed = append(ev.printed, heading)
	for _, state := range ev.sys.States(states) {
		v := ev.valueAt(values, e.Type, state)
		if err := ev.accept(v); err != nil {
			return err
		}
		if v.Float == 0 && e.Filter == model.FilterPrint {
			continue
		}
		line := ev.sys.Model.Format(state) + "=" + v.plain()
		if number, found := slices.BinarySearchFunc(all, state, slices.Compare); found {
			line = fmt.Sprintf("%d:%s", number, line)
		}
		ev.printed = append(ev.printed, line)
	}
	return nil
}

// valueAt reads the result of evaluate in one state.
func (ev *evaluation) valueAt(values dd.DD, t model.Type, state model.State) Value {
	v := point(ev.sys.ValueAt(values, state))
	if t != model.Bool {
		v = ev.table.at(v.Float)
	}
	v.Type = t
	return v
}

// plain spells a value without its error.
func (v Value) plain() string {
	switch {
	case v.Type == model.Bool:
		return fmt.Sprint(v.Float != 0)
	case v.Exact != nil:
		return v.Exact.RatString()
	case v.Type == model.Int:
		return fmt.Sprint(int64(v.Float))
	}
	return numfmt.Double(v.Float)
}
