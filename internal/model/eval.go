package model

import (
	"math"

	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/syntax"
)

// EvalReal evaluates a plain expression, with integers that do not overflow. It is slower than
// a compiled function, but its error is a *syntax.Error at the operator that faults.
func EvalReal(e *Expr, s State) (real.Number, error) {
	x, err := evaluator{state: s}.eval(e)
	if err == nil {
		_, err = roundAt(e, x)
	}
	return x, err
}

// Eval is EvalReal with the faults of a Func: an integer may overflow. The result is rounded by Round.
func Eval(e *Expr, s State) (float64, error) {
	x, err := evaluator{state: s, overflows: true}.eval(e)
	if err != nil {
		return 0, err
	}
	return roundAt(e, x)
}

func roundAt(e *Expr, x real.Number) (float64, error) {
	f, fault := Round(x)
	return f, fault.at(e)
}

// at returns the error of a fault in the operator of e, or nil if it is none.
func (f Fault) at(e *Expr) error {
	if f == NoFault {
		return nil
	}
	if e.failure != nil {
		return syntax.Errorf(e.Pos, "%s", *e.failure)
	}
	return syntax.Errorf(e.Pos, "%v", f)
}

type evaluator struct {
	state     State
	overflows bool
}

func (v evaluator) eval(e *Expr) (real.Number, error) {
	x, err := v.unchecked(e)
	if err == nil && v.overflows && e.Type == Int && !(math.Abs(x.Float()) <= MaxInt) {
		err = Overflow.at(e)
	}
	return x, err
}

func (v evaluator) unchecked(e *Expr) (real.Number, error) {
	switch e.Op {
	case OpConst:
		return e.Value.Real, nil
	case OpVar:
		return real.Int(v.state[e.Var]), nil
	}
	a, err := v.eval(e.Args[0])
	if err != nil {
		return a, err
	}
	if e.Op == OpIf {
		if isTrue(a) {
			return v.eval(e.Args[1])
		}
		return v.eval(e.Args[2])
	}
	if value, decided := ShortCircuit(e.Op, isTrue(a)); decided {
		return realTruth(value), nil
	}
	var b real.Number
	if len(e.Args) > 1 {
		if b, err = v.eval(e.Args[1]); err != nil {
			return b, err
		}
	}
	x, fault := e.ApplyReal(a, b)
	return x, fault.at(e)
}
