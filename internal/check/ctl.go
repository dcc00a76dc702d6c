package check

import (
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/ltl"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/internal/syntax"
)

// quantifier evaluates A or E. Both ask which states have some path: A holds where none refutes its formula.
func (ev *evaluation) quantifier(e *model.Expr, where dd.DD) (dd.DD, error) {
	path, title := e.Args[0], "Witness"
	if e.Op == model.OpForAll {
		path, title = model.NewExpr(model.OpNot, path.Type, path.Pos, path), "Counterexample"
	}
	found, example, err := ev.somePath(path, where)
	if err != nil {
		return where, err
	}
	if !found.IsZero() && path.Type == model.Path && ev.explains(e) {
		err = ev.printTrace(title, example)
	}
	if e.Op == model.OpForAll {
		return where.Diff(found), err
	}
	return found, err
}

// somePath returns those of some states that have a path that satisfies a formula, and the way to find one.
func (ev *evaluation) somePath(path *model.Expr, where dd.DD) (found dd.DD, example func() trace, err error) {
	r := &request{sys: ev.sys, focus: where}
	r.Safe, r.High, r.Continuous = ev.sys.Reach, math.Inf(1), ev.sys.Model.Kind == model.CTMC
	simple, err := ev.posePath(r, path)
	switch {
	case err != nil:
		return where, nil, err
	case simple && r.Unbounded():
		s := untilSearch(ev.sys, r)
		return s.starts().And(where), func() trace { return s.trace(where) }, nil
	case simple && r.Continuous && path.Type == model.Path:
		return where, nil, syntax.Errorf(path.Pos, "in a CTMC, A and E take no time bounds")
	case simple:
		r.focus = boundedStarts(ev.sys, r).And(where)
		return r.focus, func() trace {
			p := ev.countSteps(r)
			return untilSearch(p.System, r).trace(p.Init)
		}, nil
	}

	var s *search
	p, err := ev.poseRewardBound(r, path)
	if p != nil {
		s = untilSearch(p.System, r)
	} else if err == nil {
		p, s, err = ev.ltlSearch(path, where)
	}
	if err != nil {
		return where, nil, err
	}
	return p.Project(s.starts()), func() trace { return s.trace(p.Init) }, nil
}

// search looks for paths that stay within a set until they reach a goal, or one of some regions to stay in for ever.
type search struct {
	sys          *symbolic.System
	within, goal dd.DD
	marks        []dd.DD
	regions      []region
}

// region is a set in which each state has a successor, and can reach the response to its requests.
type region struct {
	states dd.DD
	pairs  ltl.Streett
}

// untilSearch returns the search for an unbounded request.
func untilSearch(sys *symbolic.System, r *request) *search {
	if !r.Complement {
		return &search{sys: sys, within: r.Safe, goal: r.Goal}
	}
	s := &search{sys: sys, within: r.Safe.Diff(r.Goal), goal: sys.Reach.Diff(r.Safe).Diff(r.Goal)}
	s.addRegion(nil)
	return s
}

func (ev *evaluation) ltlSearch(path *model.Expr, from dd.DD) (*symbolic.Product, *search, error) {
	f, err := ev.readPath(path, false)
	if err != nil {
		return nil, nil, err
	}
	w, err := ev.watch(f, from)
	if err != nil {
		return nil, nil, err
	}
	s := &search{sys: w.System, within: w.Reach.Diff(w.won).Diff(w.lost), goal: w.won, marks: w.marks}
	if f.formula.CoSafe() {
		return w.Product, s, nil
	}
	alternatives, err := w.alternatives()
	for _, pairs := range alternatives {
		s.addRegion(pairs)
	}
	return w.Product, s, err
}

// addRegion adds the greatest region for some pairs. Each of its bottom components has a cycle that meets them.
func (s *search) addRegion(pairs ltl.Streett) {
	scope := s.sys.Manager.Scope()
	defer scope.Close()
	states := s.within
	for previous := s.sys.Manager.Zero(); !states.Equal(previous); scope.Prune(states, previous) {
		previous = states
		for _, p := range pairs {
			states = states.Diff(unanswered(p, states, s.marks, dd.DD.And, dd.DD.Diff, func(to dd.DD) dd.DD { return s.sys.Backward(to, states) }))
		}
		states = repeat(states, math.Inf(1), func(set dd.DD) dd.DD { return set.And(s.sys.Pre(set)) })
	}
	s.regions = append(s.regions, region{scope.Keep(states), pairs})
}

// starts returns the states that have such a path.
func (s *search) starts() dd.DD {
	ends := s.goal
	for _, r := range s.regions {
		ends = ends.Or(r.states)
	}
	return s.sys.Backward(ends, s.within)
}

// boundedStarts returns the states that have a path for a request with step bounds.
func boundedStarts(sys *symbolic.System, r *request) dd.DD {
	// A path succeeds at once in fixed, and may go on from moving. Before Low, the goal has no part in that.
	last, fixed, moving, early := r.Goal, r.Goal, r.Safe, sys.Manager.Zero()
	if r.Complement {
		last, early = sys.Reach.Diff(r.Goal), sys.Reach.Diff(r.Safe)
		fixed, moving = last.Diff(r.Safe), last
	}
	if math.IsInf(r.High, 1) {
		last = untilSearch(sys, r).starts()
	} else {
		last = repeat(last, r.High-r.Low, func(set dd.DD) dd.DD { return fixed.Or(moving.And(sys.Pre(set))) })
	}
	return repeat(last, r.Low, func(set dd.DD) dd.DD { return early.Or(r.Safe.And(sys.Pre(set))) })
}

// repeat applies a step to a set so many times, or for ever if that leads to a fixed point.
// It skips whole periods once the set comes round again.
func repeat(set dd.DD, times float64, step func(dd.DD) dd.DD) dd.DD {
	scope := set.Manager().Scope()
	defer scope.Close()
	landmark, since := set, 0.0
	for done := 1.0; done <= times; done++ {
		next := step(set)
		if next.Equal(set) {
			break
		}
		if set = next; set.Equal(landmark) {
			times = done + math.Mod(times-done, done-since)
		} else if done > 2*since {
			landmark, since = set, done
		}
		scope.Prune(set, landmark)
	}
	return scope.Keep(set)
}
