package check

import (
	"math"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/syntax"
)

// quantifier evaluates A or E. Both ask which states have some path: A holds where none refutes its formula.
func (ev *evaluation[S, N]) quantifier(e *model.Expr, where S) (S, error) {
	path, title := e.Args[0], "Witness"
	if e.Op == model.OpForAll {
		path, title = model.NewExpr(model.OpNot, path.Type, path.Pos, path), "Counterexample"
	}
	found, example, err := ev.somePath(path, where)
	if err != nil {
		return where, err
	}
	if !ev.IsEmpty(found) && path.Type == model.Path && ev.explains(e) {
		err = ev.printTrace(e, title, example)
	}
	if e.Op == model.OpForAll {
		return ev.Diff(where, found), err
	}
	return found, err
}

// somePath returns those of some states that have a path that satisfies a formula, and the way to find one.
func (ev *evaluation[S, N]) somePath(path *model.Expr, where S) (found S, example func() (trace, error), err error) {
	r := ev.newRequest(where)
	simple, err := ev.posePath(r, path)
	switch {
	case err != nil:
		return where, nil, err
	case simple && r.Unbounded() && !r.delayed:
		s, err := ev.untilSearch(ev.Space, r)
		if err != nil {
			return where, nil, err
		}
		return ev.And(s.starts(), where), func() (trace, error) { return s.trace(where), nil }, nil
	case simple && r.Continuous && path.Type == model.Path:
		return where, nil, syntax.Errorf(path.Pos, "in a CTMC, A and E take no time bounds")
	case simple:
		if found, err = ev.boundedStarts(r); err != nil {
			return where, nil, err
		}
		r.Focus = ev.And(found, where)
		return r.Focus, func() (trace, error) {
			p, err := ev.countSteps(r)
			if err != nil {
				return trace{}, err
			}
			s, err := ev.untilSearch(p.System, r)
			if err != nil {
				return trace{}, err
			}
			return s.trace(p.Initial()), nil
		}, nil
	}

	var s *search[S]
	p, err := ev.poseRewardBound(r, path)
	if p != nil {
		s, err = ev.untilSearch(p.System, r)
	} else if err == nil {
		p, s, err = ev.ltlSearch(path, where)
	}
	if err != nil {
		return where, nil, err
	}
	return ev.Support(p.Project(p.Constant(1, s.starts()))), func() (trace, error) { return s.trace(p.Initial()), nil }, nil
}

// boundedStarts returns the states that have a path for a request with step bounds.
func (ev *evaluation[S, N]) boundedStarts(r *request[S, N]) (S, error) {
	var last S // the states that have one if they are occupied at Low
	if math.IsInf(r.High, 1) {
		s, err := ev.untilSearch(ev.Space, r)
		if err != nil {
			return last, err
		}
		last = s.starts()
	} else {
		// A finite path exists where some strategy gives it a chance. Lost probability is no path.
		rest, solver := r.Request, ev.solver()
		rest.Focus, rest.Low, rest.High, rest.Qualitative, rest.Aim = ev.All(), 0, r.High-r.Low, true, graph.Chain
		if ev.source.Model.Kind.Nondeterministic() {
			if rest.Aim = graph.Max; r.Complement {
				rest.Aim = graph.Min
			}
		}
		solver.Options = new(*solver.Options)
		solver.NoProbChecks = false
		o, err := ev.Measure(solver, &rest)
		if err != nil {
			return last, err
		}
		last = o.Unknown
	}
	// Before Low, the goal has no part in it.
	early := ev.None()
	if r.Complement {
		early = ev.Diff(ev.All(), r.Safe)
	}
	return space.Repeat(ev.Space, last, r.Low, func(set S) S { return ev.Or(early, ev.And(r.Safe, ev.Pre(set))) }), nil
}
