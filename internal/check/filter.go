package check

import (
	"cmp"
	"fmt"
	"math/big"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/numfmt"
	"github.com/refract-mc/refract/internal/syntax"
)

// filterStates returns the states that a filter looks at. There is at least one.
func (ev *evaluation[S, N]) filterStates(e *model.Expr) (S, error) {
	states, err := ev.holds(e.Args[1], ev.All())
	switch {
	case err != nil:
	case ev.IsEmpty(states):
		err = syntax.Errorf(e.Pos, "the filter satisfies no states")
	case e.Filter == model.FilterFirst:
		return ev.first(states)
	case e.Filter == model.FilterState && ev.Count(states).BitLen() != 1:
		err = syntax.Errorf(e.Pos, "the filter should be satisfied by exactly 1 state, but is by %s", ev.Count(states))
	}
	return states, err
}

// first returns the one of some states that has the lowest number.
func (ev *evaluation[S, N]) first(states S) (S, error) {
	if ev.source.Imported == nil {
		return ev.Singleton(ev.First(states)), nil
	}
	list, _, err := ev.inFileOrder(states)
	if err != nil {
		return states, err
	}
	return ev.Singleton(list[0]), nil
}

// passesOn reports whether a filter has the value of its argument.
func passesOn(filter model.FilterOp) bool {
	return filter == model.FilterPrint || filter == model.FilterPrintAll || filter == model.FilterStore
}

func (ev *evaluation[S, N]) booleanFilter(e *model.Expr, where S) (S, error) {
	states, err := ev.filterStates(e)
	if err != nil {
		return where, err
	}
	if e.Filter == model.FilterArgMin || e.Filter == model.FilterArgMax {
		if states, err = ev.attaining(e, states); err != nil {
			return where, err
		}
		return ev.And(states, where), nil
	}
	needed := states
	if passesOn(e.Filter) {
		needed = ev.Or(states, where)
	}
	holds, err := ev.holds(e.Args[0], needed)
	switch {
	case err != nil:
		return where, err
	case passesOn(e.Filter):
		return ev.And(holds, where), ev.printStates(e, states, func(state model.State) (Value, error) { return truth(ev.Has(holds, state)), nil })
	case e.Filter == model.FilterExists && !ev.IsEmpty(holds) || ev.Equal(holds, states):
		return where, nil
	}
	return ev.None(), nil
}

func (ev *evaluation[S, N]) numericFilter(e *model.Expr, where S) (n N, err error) {
	states, err := ev.filterStates(e)
	switch {
	case err != nil:
		return n, err
	case e.Filter == model.FilterRange:
		return n, syntax.Errorf(e.Pos, "a range is no single value, so it cannot be part of an expression")
	case !passesOn(e.Filter):
		v, err := ev.aggregate(e, states)
		return ev.constant(v, where), err
	}
	if n, err = ev.numbers(e.Args[0], ev.Or(states, where)); err != nil {
		return n, err
	}
	return ev.restrict(n, where), ev.printStates(e, states, func(state model.State) (Value, error) {
		v := ev.table.at(ev.At(n, state))
		err := ev.accept(&v, e.Type)
		return v, err
	})
}

// aggregate returns the number that a filter makes of the values in its states.
func (ev *evaluation[S, N]) aggregate(e *model.Expr, states S) (Value, error) {
	count := func(set S) Value { return rational(new(big.Rat).SetInt(ev.Count(set))) }
	if e.Filter == model.FilterCount {
		holds, err := ev.holds(e.Args[0], states)
		if err != nil {
			return Value{}, err
		}
		return count(holds), nil
	}
	n, err := ev.numbers(e.Args[0], states)
	if err != nil {
		return Value{}, err
	}
	switch e.Filter {
	case model.FilterMax:
		return ev.table.extreme(ev.Values(n), model.OpMax), nil
	case model.FilterSum, model.FilterAvg:
		sum, err := ev.table.sum(ev.Values(n), ev.Counts(n), e.Type)
		if err != nil || e.Filter == model.FilterSum {
			return sum, err
		}
		return compute(model.OpDiv, model.Double, sum, count(states))
	}
	return ev.table.extreme(ev.Values(n), model.OpMin), nil
}

// attaining returns those of some states whose value is the least, or the greatest. It drops
// the ones that are surely beaten, and refines the others until they are one or are known to be equal.
func (ev *evaluation[S, N]) attaining(e *model.Expr, candidates S) (S, error) {
	op := model.OpMin
	if e.Filter == model.FilterArgMax {
		op = model.OpMax
	}
	err := ev.refine(func() error {
		n, err := ev.numbers(e.Args[0], candidates)
		if err != nil {
			return err
		}
		best := ev.table.extreme(ev.Values(n), op)
		var doubt *UnprovedError
		candidates = ev.having(n, candidates, func(v Value) bool {
			same, _ := compute(model.OpEq, model.Bool, v, best) // a comparison has no fault
			doubt = cmp.Or(doubt, same.doubt)
			return same.High == 1
		})
		if doubt == nil || ev.Count(candidates).BitLen() == 1 {
			return nil
		} else if ev.exact {
			if alike, err := ev.alike(e.Args[0], candidates); alike || err != nil {
				return err
			}
		}
		return doubt
	})
	return candidates, err
}

// spell writes a value without its error.
func (c *common) spell(v Value) string {
	switch {
	case v.Type == model.Bool:
		return fmt.Sprint(v.Float != 0)
	case v.Exact != nil && (c.options.Exact || v.Type == model.Int):
		return v.Exact.RatString()
	case v.Type == model.Int:
		return fmt.Sprint(int64(v.Float))
	}
	return numfmt.Double(v.Float)
}
