package model

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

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
		value := rounded(exact)
		if r.settings.Exact || finite(value.Float) && (value.Float != 0 || exact.Sign() == 0) {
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
	holds := first.Value.Float != 0
	switch e.Op {
	case OpIf:
		chosen := e.Args[2]
		if holds {
			chosen = e.Args[1]
		}
		return widen(chosen, e.Type)
	case OpAnd, OpOr, OpImplies:
		if value, decided := ShortCircuit(e.Op, holds); decided {
			return NewBool(value, e.Pos)
		}
		return e.Args[1]
	}
	if slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Op != OpConst }) {
		return e
	}
	if value, ok := r.compute(e.Op, e.Type, first.Value, e.Args[len(e.Args)-1].Value); ok {
		return NewConst(e.Type, value, e.Pos)
	}
	return e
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

// compute applies an operator to constants: in rationals if it can, else in floating point.
func (r *resolver) compute(op Op, t Type, a, b Value) (value Value, ok bool) {
	if a.Exact != nil && b.Exact != nil {
		exact, err := ApplyExact(op, t, a.Exact, b.Exact)
		switch {
		case err == nil && bitLen(exact) <= maxExactBits:
			value = rounded(exact)
			return value, t != Int || r.settings.Exact || math.Abs(value.Float) <= MaxInt
		case r.settings.Exact && (err == nil || errors.Is(err, TooLarge)):
			return Value{}, false
		}
	}
	f, fault := Apply(op, t, a.Float, b.Float)
	switch selects := op == OpMin || op == OpMax; {
	case fault != NoFault:
		return Value{}, false
	case t != Double:
		return Value{f, new(big.Rat).SetFloat64(f)}, true
	case selects && f == a.Float:
		return a, true
	case selects && f == b.Float:
		return b, true
	}
	return Value{Float: f}, true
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
	for _, arg := range e.Args {
		if arg.Op != OpConst {
			r.reportFault(arg)
		}
	}
	a, b := e.Args[0].Value, e.Args[len(e.Args)-1].Value
	_, fault := Apply(e.Op, e.Type, a.Float, b.Float)
	switch {
	case r.settings.Exact && (fault == NoFault || fault == Overflow):
		fault = TooLarge
	case fault == NoFault: // the exact result is just out of range
		fault = Overflow
	}
	panic(syntax.Errorf(e.Pos, "%v", fault))
}
