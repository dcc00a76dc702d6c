package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/ltl"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/symbolic"
)

// traceBudget is the work that finding a path may take. Saturation
// can decide in no time that there is a path of a billion steps.
const traceBudget = 20_000_000

// trace is a path to show. If it has a cycle, that follows the stem and repeats for ever.
type trace struct{ stem, cycle []symbolic.Step }

// explains reports whether a path for a quantifier would explain the property's answer.
func (ev *evaluation) explains(quantifier *model.Expr) bool {
	e := ev.property
	for e.Op == model.OpNot || e.Op == model.OpFilter && slices.Contains([]model.FilterOp{model.FilterForAll, model.FilterExists, model.FilterState}, e.Filter) {
		e = e.Args[0]
	}
	return e == quantifier
}

// trace returns a shortest finite path from one of some states, or else one with a cycle. There must be one.
func (s *search) trace(from dd.DD) trace {
	sys := s.sys
	ahead := sys.Forward(from.And(s.within), s.within)
	if !from.Or(sys.Post(ahead)).And(s.goal).IsZero() {
		return trace{stem: sys.Path(from, s.goal, s.within)}
	}
	r := s.regions[slices.IndexFunc(s.regions, func(r region) bool { return !r.states.And(ahead).IsZero() })]
	// Descend through the components of the region. A bottom one is sure to do.
	for candidates := r.states; ; {
		stem := sys.Path(from, candidates, s.within)
		entry := stem[len(stem)-1].State
		here := sys.Singleton(entry)
		below := sys.Forward(here, r.states)
		component := sys.Backward(here, below)
		if visit, ok := s.responses(component, r.pairs); ok && !sys.Post(here).And(component).IsZero() {
			return trace{stem, sys.Tour(entry, component, visit)}
		}
		candidates = below.Diff(component)
	}
}

// responses returns what a cycle through a component has to visit, and whether it is all there.
func (s *search) responses(component dd.DD, pairs ltl.Streett) (visit []dd.DD, ok bool) {
	meets := func(monitor int) bool { return !s.marks[monitor].And(component).IsZero() }
	for _, p := range pairs {
		if p.Request != ltl.NoMonitor && !meets(p.Request) {
			continue
		}
		if p.Response == ltl.NoMonitor || !meets(p.Response) {
			return nil, false
		}
		visit = append(visit, s.marks[p.Response])
	}
	return visit, true
}

// printTrace logs a path: its first state, then each step's action and the variables that it changes.
func (ev *evaluation) printTrace(title string, find func() (trace, error)) error {
	defer ev.options.Log.Phase("path search")()
	var t trace
	var failure error
	if found, err := ev.within(traceBudget, func() { t, failure = find() }); !found || failure != nil {
		ev.printed = append(ev.printed, "\n"+title+": not shown, as finding a path takes too long.")
		return cmp.Or(err, failure)
	}
	heading := fmt.Sprintf("\n%s (a shortest path, of %s):", title, stepCount(len(t.stem)-1))
	if t.cycle != nil {
		heading = fmt.Sprintf("\n%s (%s, then a cycle of %s):", title, stepCount(len(t.stem)-1), stepCount(len(t.cycle)))
	}
	m, steps := ev.sys.Model, slices.Concat(t.stem, t.cycle)
	width := len(fmt.Sprint(len(steps)-1)) + 2
	ev.printed = append(ev.printed, heading, fmt.Sprintf("%*d  %s", width, 0, m.Format(steps[0].State)))
	for i := 1; i < len(steps); i++ {
		if i == len(t.stem) {
			ev.printed = append(ev.printed, "  repeated for ever:")
		}
		ev.printed = append(ev.printed, fmt.Sprintf("%*d  [%s] %s", width, i, steps[i].Action, changes(m, steps[i-1].State, steps[i].State)))
	}
	return nil
}

func stepCount(n int) string {
	if n == 1 {
		return "1 step"
	}
	return fmt.Sprint(n, " steps")
}

// changes lists the new values of the model's variables. The states may have registers too.
func changes(m *model.Model, before, after model.State) string {
	var changed []string
	for i, v := range m.Vars {
		if before[i] != after[i] {
			changed = append(changed, v.Name+"="+v.Format(after[i]))
		}
	}
	if changed == nil {
		return "(no change)"
	}
	return strings.Join(changed, ", ")
}
