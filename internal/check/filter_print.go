package check

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// maxPrinted is the number of states that a filter may print, and that are numbered for it.
const maxPrinted = 10_000_000

// printStates lists values as PRISM does. Of a Boolean, it lists the states where it holds.
func (ev *evaluation[S, N]) printStates(e *model.Expr, states S, value func(model.State) (Value, error)) error {
	if e.Filter == model.FilterStore {
		return nil
	}
	if count := ev.Count(states); count.Cmp(big.NewInt(maxPrinted)) > 0 {
		return syntax.Errorf(e.Pos, "the filter would print %s states; the limit is %d", count, maxPrinted)
	}
	list, numbers, err := ev.inOrder(states)
	if err != nil {
		return err
	}
	heading, nothing := printHeading(e)
	lines := []string{heading}
	for i, state := range list {
		v, err := value(state)
		if err != nil {
			return err
		}
		if v.Low == 0 && v.High == 0 && (e.Filter == model.FilterPrint || e.Type == model.Bool) {
			continue
		}
		line := ev.tuple(state)
		if numbers != nil {
			line = fmt.Sprintf("%d:%s", numbers[i], line)
		}
		if e.Type != model.Bool {
			line += "=" + ev.spell(v)
		}
		lines = append(lines, line)
	}
	if len(lines) == 1 {
		lines = append(lines, nothing)
	}
	ev.print(e, lines...)
	return nil
}

// printHeading returns the line before the states of a filter, and the one that stands for none.
func printHeading(e *model.Expr) (heading, nothing string) {
	among := "true"
	if e.Among != nil {
		among = e.Among.String()
	}
	switch {
	case e.Type == model.Bool && among == "true":
		return "\nSatisfying states:", "(none)"
	case e.Type == model.Bool:
		return "\nSatisfying states that are also in filter " + among + ":", "(none)"
	case e.Filter == model.FilterPrint:
		return "\nResults (non-zero only) for filter " + among + ":", "(all zero)"
	}
	return "\nResults (including zeros) for filter " + among + ":", ""
}

// tuple spells the values of a state, without the names of the variables.
func (c *common) tuple(state model.State) string {
	values := make([]string, len(c.source.Model.Vars))
	for i, v := range c.source.Model.Vars {
		values[i] = v.Format(state[i])
	}
	return "(" + strings.Join(values, ",") + ")"
}

// inOrder lists some states as exports do, with their numbers unless the model has too many states.
func (ev *evaluation[S, N]) inOrder(states S) (list []model.State, numbers []int, err error) {
	if ev.source.Imported != nil {
		return ev.inFileOrder(states)
	}
	list = ev.List(states)
	if ev.Stats().States.Cmp(big.NewInt(maxPrinted)) <= 0 {
		all := ev.List(ev.All())
		for _, state := range list {
			number, _ := slices.BinarySearchFunc(all, state, slices.Compare)
			numbers = append(numbers, number)
		}
	}
	return list, numbers, nil
}

// inFileOrder is inOrder for an imported model, whose states keep the numbers of its files.
func (ev *evaluation[S, N]) inFileOrder(states S) (list []model.State, numbers []int, err error) {
	all, err := ev.Numbered()
	if err != nil {
		return nil, nil, err
	}
	for number := range all.Len() {
		if state := all.At(uint32(number), nil); ev.Has(states, state) {
			list, numbers = append(list, state), append(numbers, number)
		}
	}
	return list, numbers, nil
}
