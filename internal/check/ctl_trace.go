package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/ltl"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/space"
)

// trace is a path to show. If it has a cycle, that follows the stem and repeats for ever.
type trace struct{ stem, cycle []explore.Arrival }

// explains reports whether a path for a quantifier would explain the property's answer.
func (ev *evaluation[S, N]) explains(quantifier *model.Expr) bool {
	e := ev.property
	for e.Op == model.OpNot || e.Op == model.OpFilter && slices.Contains([]model.FilterOp{model.FilterForAll, model.FilterExists, model.FilterState}, e.Filter) {
		e = e.Args[0]
	}
	return e == quantifier
}

func (s *search[S]) meet(a, b S) bool { return !s.IsEmpty(s.And(a, b)) }

// trace returns a shortest finite path from one of some states, or else one with a cycle. There must be one.
func (s *search[S]) trace(from S) trace {
	ahead := s.Forward(s.And(from, s.within), s.within)
	if s.meet(s.Or(from, s.Post(ahead)), s.goal) {
		return trace{stem: s.Path(from, s.goal, s.within)}
	}
	i := slices.IndexFunc(s.regions, func(region S) bool { return s.meet(region, ahead) })
	// Descend through the components of the region. A bottom one is sure to do.
	for candidates := s.regions[i]; ; {
		stem := s.Path(from, candidates, s.within)
		here := s.Singleton(stem[len(stem)-1].State)
		below := s.Forward(here, s.regions[i])
		component := s.Backward(here, below)
		if visit, ok := s.responses(component, s.alternatives[i]); ok && s.meet(s.Post(here), component) {
			return trace{stem, s.tour(here, component, visit)}
		}
		candidates = s.Diff(below, component)
	}
}

// responses returns what a cycle through a component has to visit, and whether it is all there.
func (s *search[S]) responses(component S, pairs ltl.Streett) (visit []S, ok bool) {
	for _, p := range pairs {
		if p.Request != ltl.NoMonitor && !s.meet(s.marks[p.Request], component) {
			continue
		}
		if p.Response == ltl.NoMonitor || !s.meet(s.marks[p.Response], component) {
			return nil, false
		}
		visit = append(visit, s.marks[p.Response])
	}
	return visit, true
}

// tour returns the steps, at least one, of a cycle from one state that visits each of some sets.
// It stays within a set that must be strongly connected, hold a cycle and meet them all.
func (s *search[S]) tour(start, within S, visit []S) (tour []explore.Arrival) {
	here, seen := start, start
	for _, set := range visit {
		if s.meet(seen, set) {
			continue
		}
		for _, step := range s.Path(here, s.And(set, within), within)[1:] {
			here = s.Singleton(step.State)
			tour, seen = append(tour, step), s.Or(seen, here)
		}
	}
	back := s.Path(s.And(s.Post(here), within), start, within)
	back[0].Action = s.Action(here, back[0].State)
	return append(tour, back...)
}

// printTrace logs a path: its first state, then each step's action and the variables that it changes.
func (ev *evaluation[S, N]) printTrace(quantifier *model.Expr, title string, find func() (trace, error)) (err error) {
	defer ev.options.Log.Phase("path search")()
	var t trace
	abort := ev.Try(ev.ctx, plan.TraceSteps, func() { t, err = find() })
	if err = cmp.Or(abort, err); errors.Is(err, space.ErrBudget) || errors.Is(err, explore.ErrTooLarge) {
		ev.print(quantifier, "\n"+title+": not shown, as finding a path takes too long.")
		return nil
	} else if err != nil {
		return err
	}
	heading := fmt.Sprintf("\n%s (a shortest path, of %s):", title, stepCount(len(t.stem)-1))
	if t.cycle != nil {
		heading = fmt.Sprintf("\n%s (%s, then a cycle of %s):", title, stepCount(len(t.stem)-1), stepCount(len(t.cycle)))
	}
	m, steps := ev.source.Model, slices.Concat(t.stem, t.cycle)
	width := len(fmt.Sprint(len(steps)-1)) + 2
	lines := []string{heading, fmt.Sprintf("%*d  %s", width, 0, m.Format(steps[0].State))}
	for i := 1; i < len(steps); i++ {
		if i == len(t.stem) {
			lines = append(lines, "  repeated for ever:")
		}
		lines = append(lines, fmt.Sprintf("%*d  [%s] %s", width, i, steps[i].Action, changes(m, steps[i-1].State, steps[i].State)))
	}
	ev.print(quantifier, lines...)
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
