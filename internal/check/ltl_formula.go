package check

import (
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/ltl"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// maxNestedBound is the greatest step bound inside an LTL formula, where each step is spelled out.
const maxNestedBound = 1000

// pathFormula is an LTL formula whose atoms are its greatest state formulas.
type pathFormula[S any] struct {
	*ltl.Builder
	formula *ltl.Formula
	pos     syntax.Pos
	atoms   []S // each is right in the reachable states, and arbitrary elsewhere
}

// pathReader turns an expression into a pathFormula.
type pathReader[S, N any] struct {
	pathFormula[S]
	ev      *evaluation[S, N]
	literal bool // a state formula is an atom even if it is constant: under R, "X true" takes a step
	sets    []S  // by atom: its reachable states
	done    map[*model.Expr]*ltl.Formula
}

func (ev *evaluation[S, N]) readPath(path *model.Expr, literal bool) (*pathFormula[S], error) {
	r := &pathReader[S, N]{ev: ev, literal: literal, done: map[*model.Expr]*ltl.Formula{}}
	r.Builder, r.pos = ltl.NewBuilder(), path.Pos
	var err error
	r.formula, err = r.read(path)
	return &r.pathFormula, err
}

func (r *pathReader[S, N]) read(e *model.Expr) (f *ltl.Formula, err error) {
	if f, ok := r.done[e]; ok {
		return f, nil
	}
	if e.Type == model.Path {
		f, err = r.operator(e)
	} else {
		f, err = r.atom(e)
	}
	r.done[e] = f
	return f, err
}

func (r *pathReader[S, N]) atom(e *model.Expr) (*ltl.Formula, error) {
	ev := r.ev
	condition := func(e *model.Expr) (S, error) { return ev.holds(e, ev.All()) }
	if e.Plain {
		condition = ev.Atom
	}
	atom, err := condition(e)
	if err != nil {
		return nil, err
	}
	index := func(set S) int { return slices.IndexFunc(r.sets, func(known S) bool { return ev.Equal(known, set) }) }
	set := ev.And(atom, ev.All())
	if i := index(set); i >= 0 {
		return r.Atom(i), nil
	}
	opposite := ev.Diff(ev.All(), set)
	switch i := index(opposite); {
	case i >= 0:
		return r.Not(r.Atom(i)), nil
	case ev.IsEmpty(set) && !r.literal:
		return r.False, nil
	case ev.IsEmpty(opposite) && !r.literal:
		return r.True, nil
	}
	r.sets, r.atoms = append(r.sets, set), append(r.atoms, atom)
	return r.Atom(len(r.atoms) - 1), nil
}

func (r *pathReader[S, N]) operator(e *model.Expr) (*ltl.Formula, error) {
	low, high, err := r.bounds(e)
	if err != nil {
		return nil, err
	}
	var args [2]*ltl.Formula
	for i, arg := range e.Args {
		if args[i], err = r.read(arg); err != nil {
			return nil, err
		}
	}
	a, b := args[0], args[1]
	until := func(hold, goal *ltl.Formula) *ltl.Formula { return r.UntilBetween(hold, goal, low, high) }
	switch e.Op {
	case model.OpNot:
		return r.Not(a), nil
	case model.OpAnd:
		return r.And(a, b), nil
	case model.OpOr:
		return r.Or(a, b), nil
	case model.OpImplies:
		return r.Or(r.Not(a), b), nil
	case model.OpIff:
		return r.Or(r.And(a, b), r.And(r.Not(a), r.Not(b))), nil
	case model.OpNext:
		return r.Next(a), nil
	case model.OpFinally:
		return until(r.True, a), nil
	case model.OpGlobally:
		return r.Not(until(r.True, r.Not(a))), nil
	case model.OpUntil:
		return until(a, b), nil
	case model.OpRelease:
		return r.Not(until(r.Not(a), r.Not(b))), nil
	case model.OpWeakUntil:
		if e.Bound == nil {
			return r.WeakUntil(a, b), nil
		}
		return r.Not(until(r.And(a, r.Not(b)), r.And(r.Not(a), r.Not(b)))), nil
	}
	return nil, syntax.Errorf(e.Pos, "this cannot be part of a path formula")
}

func (r *pathReader[S, N]) bounds(e *model.Expr) (low, high int, err error) {
	b := e.Bound
	switch {
	case b == nil:
		return 0, ltl.NoBound, nil
	case b.Rewards != nil:
		return 0, 0, syntax.Errorf(e.Pos, "a reward bound is supported only on the one temporal operator of P, A or E")
	case r.ev.source.Model.Kind == model.CTMC:
		return 0, 0, syntax.Errorf(e.Pos, "in a CTMC, a time bound is supported only on the one temporal operator of P")
	case b.Low > maxNestedBound || b.High > maxNestedBound && !math.IsInf(b.High, 1):
		return 0, 0, syntax.Errorf(e.Pos, "a step bound inside an LTL formula may be at most %d", maxNestedBound)
	case math.IsInf(b.High, 1):
		return int(b.Low), ltl.NoBound, nil
	}
	return int(b.Low), int(b.High), nil
}
