package model

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/syntax"
)

func finite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

// literal returns the number that a literal spells.
func (r *resolver) literal(e *syntax.Expr) *Expr {
	t := Double
	if e.Form == syntax.IntLiteral {
		t = Int
		if n, err := strconv.ParseInt(e.Text, 10, 64); err == nil && n <= MaxInt {
			return NewInt(n, e.Pos)
		}
		if !r.settings.Exact {
			panic(syntax.Errorf(e.Pos, "%v", Overflow))
		}
	}
	// The tests on the text come first, since 1e999999999 takes long to write out.
	const longest, exponentDigits = 5000, 4
	if len(e.Text) <= longest && exponentLength(e.Text) <= exponentDigits {
		exact, _ := new(big.Rat).SetString(e.Text)
		value := ValueOf(real.FromRat(exact))
		if r.settings.Exact || finite(value.Float) {
			return NewConst(t, value, e.Pos)
		}
	}
	panic(syntax.Errorf(e.Pos, "the number %.40s is out of range", e.Text))
}

func exponentLength(literal string) int {
	if i := strings.IndexAny(literal, "eE"); i >= 0 {
		return len(strings.TrimLeft(literal[i+1:], "+-0"))
	}
	return 0
}

// fold returns e, or something simpler with the same type, values and faults.
func (r *resolver) fold(e *Expr) *Expr {
	first := e.Args[0]
	if first.Op != OpConst || e.Type == Path {
		return e
	}
	if e.Op >= OpAnd {
		return foldChoice(e)
	}
	if slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Op != OpConst }) {
		return e
	}
	if value, fault := r.compute(e.Op, e.Type, first.Value, e.Args[len(e.Args)-1].Value); fault == NoFault {
		return NewConst(e.Type, value, e.Pos)
	}
	return e
}

// foldChoice folds an operator that short-circuits, and whose first argument is constant.
func foldChoice(e *Expr) *Expr {
	choose := func(holds bool) *Expr {
		if value, decided := ShortCircuit(e.Op, holds); decided {
			return NewBool(value, e.Pos)
		}
		if e.Op == OpIf && !holds {
			return widen(e.Args[2], e.Type)
		}
		return widen(e.Args[1], e.Type)
	}
	condition := e.Args[0].Value
	chosen := choose(condition.Float != 0)
	if !condition.drifts() {
		return chosen
	}
	if chosen.Op != OpConst {
		return e // so that Divergences finds the condition
	}
	value := chosen.Value
	value.InDoubles = math.NaN()
	if other := choose(condition.InDoubles != 0); other.Op == OpConst {
		value.InDoubles = other.Value.InDoubles
	}
	return NewConst(e.Type, value, e.Pos)
}

// widen returns e with the type t, which is its own or Double.
func widen(e *Expr, t Type) *Expr {
	switch {
	case e.Type == t:
		return e
	case e.Op == OpConst:
		return NewConst(t, e.Value, e.Pos)
	}
	return NewExpr(OpAdd, t, e.Pos, e, NewInt(0, e.Pos))
}

// compute applies an operator to constants.
func (r *resolver) compute(op Op, t Type, a, b Value) (Value, Fault) {
	x, fault := ApplyReal(op, t, a.Real, b.Real)
	if fault == NoFault && t == Double {
		_, fault = Round(x)
	}
	if fault != NoFault {
		return Value{}, fault
	}
	value := ValueOf(x)
	switch {
	case t == Int && !r.settings.Exact && !(math.Abs(value.Float) <= MaxInt):
		return Value{}, Overflow
	case t == Int && value.Exact == nil:
		return Value{}, TooLarge
	case t != Int || math.Abs(value.Float) <= MaxInt:
		value.InDoubles = applyInDoubles(op, t, a.InDoubles, b.InDoubles)
	}
	return value, NoFault
}

// value returns the value of e, which must be constant. what names it in errors.
func (r *resolver) value(e *Expr, pos syntax.Pos, what string) Value {
	if e.Op == OpConst {
		return e.Value
	}
	if e.closed {
		r.reportFault(e)
	}
	panic(syntax.Errorf(pos, "%s must be constant", what))
}

// reportFault raises the fault that kept a closed expression from being folded.
func (r *resolver) reportFault(e *Expr) {
	if first := e.Args[0]; e.Op == OpIf && first.Op == OpConst && first.Value.Float == 0 {
		r.reportFault(e.Args[2])
	}
	for _, arg := range e.Args {
		if arg.Op != OpConst {
			r.reportFault(arg)
		}
	}
	_, fault := r.compute(e.Op, e.Type, e.Args[0].Value, e.Args[len(e.Args)-1].Value)
	panic(fault.at(e))
}
