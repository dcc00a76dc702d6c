package check

import (
	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// automaton answers a request whose path formula has more than one temporal operator, or a reward bound.
func (ev *evaluation) automaton(r *request, path *model.Expr) (dd.DD, error) {
	return r.focus, syntax.Errorf(path.Pos, "LTL formulas and reward bounds are not supported")
}

// quantifier evaluates A or E.
func (ev *evaluation) quantifier(e *model.Expr, where dd.DD) (dd.DD, error) {
	return where, syntax.Errorf(e.Pos, "the operators A and E are not supported")
}

// fair answers a request about the fair strategies of an MDP.
func (ev *evaluation) fair(r *request) (dd.DD, error) {
	return r.focus, syntax.Errorf(r.source.Pos, "fairness is not supported")
}
