package check

import (
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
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
func (ev *evaluation) somePath(path *model.Expr, where dd.DD) (found dd.DD, example func() (trace, error), err error) {
	r := &request{sys: ev.sys, focus: where}
	r.Safe, r.High, r.Continuous = ev.sys.Reach, math.Inf(1), ev.sys.Model.Kind == model.CTMC
	simple, err := ev.posePath(r, path)
	switch {
	case err != nil:
		return where, nil, err
	case simple && r.Unbounded():
		s, err := ev.untilSearch(ev.sys, r)
		if err != nil {
			return where, nil, err
		}
		return s.starts().And(where), func() (trace, error) { return s.trace(where), nil }, nil
	case simple && r.Continuous && path.Type == model.Path:
		return where, nil, syntax.Errorf(path.Pos, "in a CTMC, A and E take no time bounds")
	case simple:
		if found, err = ev.boundedStarts(r); err != nil {
			return where, nil, err
		}
		r.focus = found.And(where)
		return r.focus, func() (trace, error) {
			p := ev.countSteps(r)
			s, err := ev.untilSearch(p.System, r)
			if err != nil {
				return trace{}, err
			}
			return s.trace(p.Init), nil
		}, nil
	}

	var s *search
	p, err := ev.poseRewardBound(r, path)
	if p != nil {
		s, err = ev.untilSearch(p.System, r)
	} else if err == nil {
		p, s, err = ev.ltlSearch(path, where)
	}
	if err != nil {
		return where, nil, err
	}
	return p.Project(s.starts()), func() (trace, error) { return s.trace(p.Init), nil }, nil
}

// boundedStarts returns the states that have a path for a request with step bounds.
func (ev *evaluation) boundedStarts(r *request) (dd.DD, error) {
	sys := ev.sys
	// A path succeeds at once in fixed, and may go on from moving. Before Low, the goal has no part in that.
	last, fixed, moving, early := r.Goal, r.Goal, r.Safe, sys.Manager.Zero()
	if r.Complement {
		last, early = sys.Reach.Diff(r.Goal), sys.Reach.Diff(r.Safe)
		fixed, moving = last.Diff(r.Safe), last
	}
	if math.IsInf(r.High, 1) {
		s, err := ev.untilSearch(sys, r)
		if err != nil {
			return last, err
		}
		last = s.starts()
	} else {
		last = repeat(last, r.High-r.Low, func(set dd.DD) dd.DD { return fixed.Or(moving.And(sys.Pre(set))) })
	}
	return repeat(last, r.Low, func(set dd.DD) dd.DD { return early.Or(r.Safe.And(sys.Pre(set))) }), nil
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
