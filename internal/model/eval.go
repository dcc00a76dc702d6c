package model

import (
	"errors"
	"math/big"

	"github.com/refract-mc/refract/internal/syntax"
)

// Eval evaluates a plain expression. It is slower than a compiled Func, but its
// error is a *syntax.Error at the operator that faults.
func Eval(e *Expr, s State) (float64, error) {
	return evaluator[float64]{
		constant: func(v Value) (float64, error) { return v.Float, nil },
		integer:  func(n int64) float64 { return float64(n) },
		isTrue:   func(a float64) bool { return a != 0 },
		apply: func(e *Expr, a, b float64) (float64, error) {
			r, fault := e.Noise.Apply(e.Op, e.Type, a, b)
			if fault != NoFault {
				return 0, fault
			}
			return r, nil
		},
	}.eval(e, s)
}

// EvalExact is Eval in rationals. The result may be shared: do not change it.
func EvalExact(e *Expr, s State) (*big.Rat, error) {
	return evaluator[*big.Rat]{
		constant: exactConstant,
		integer:  func(n int64) *big.Rat { return new(big.Rat).SetInt64(n) },
		isTrue:   func(a *big.Rat) bool { return a.Sign() != 0 },
		apply:    func(e *Expr, a, b *big.Rat) (*big.Rat, error) { return ApplyExact(e.Op, e.Type, a, b) },
	}.eval(e, s)
}

func exactConstant(v Value) (*big.Rat, error) {
	switch {
	case v.Exact != nil:
		return v.Exact, nil
	case !finite(v.Float):
		return nil, errors.New("an infinite or NaN value has no place in exact arithmetic")
	}
	return nil, Irrational
}

// evaluator walks an expression in the arithmetic of the numbers N.
type evaluator[N any] struct {
	constant func(Value) (N, error)
	integer  func(int64) N
	isTrue   func(N) bool
	apply    func(e *Expr, a, b N) (N, error)
}

func (v evaluator[N]) eval(e *Expr, s State) (N, error) {
	placed := func(r N, err error) (N, error) {
		if err != nil {
			return r, syntax.Errorf(e.Pos, "%v", err)
		}
		return r, nil
	}
	switch e.Op {
	case OpConst:
		return placed(v.constant(e.Value))
	case OpVar:
		return v.integer(s[e.Var]), nil
	}
	a, err := v.eval(e.Args[0], s)
	if err != nil {
		return a, err
	}
	if e.Op == OpIf {
		if v.isTrue(a) {
			return v.eval(e.Args[1], s)
		}
		return v.eval(e.Args[2], s)
	}
	if value, decided := ShortCircuit(e.Op, v.isTrue(a)); decided {
		return v.integer(int64(truth(value))), nil
	}
	var b N
	if len(e.Args) > 1 {
		if b, err = v.eval(e.Args[1], s); err != nil {
			return b, err
		}
	}
	return placed(v.apply(e, a, b))
}
