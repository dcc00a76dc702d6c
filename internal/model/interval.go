package model

import (
	"math"

	"github.com/refract-mc/refract/internal/real"
)

// anything is the whole line. It alone among intervals may stand for NaN too.
var anything = real.Interval{Low: math.Inf(-1), High: math.Inf(1)}

func unknownOf(t Type) real.Interval {
	if t == Bool {
		return real.Interval{High: 1}
	}
	return anything
}

func mayBeNaN(i real.Interval) bool { return i == anything || !(i.Low <= i.High) }

func isFinite(i real.Interval) bool { return finite(i.Low) && finite(i.High) }

// ApplyInterval encloses what ApplyReal gives for all the arguments in two intervals. The result is a
// point if the arguments are, and the value is a double. It is false where a fault, an overflow of an
// integer, a pole or NaN is possible; the interval then still holds whatever values there are.
func ApplyInterval(op Op, t Type, a, b real.Interval) (real.Interval, bool) {
	if op <= OpRound {
		b = real.Interval{}
	}
	if mayBeNaN(a) || mayBeNaN(b) {
		return unknownOf(t), t == Bool
	}
	result, ok := encloseOperator(op, t, a, b)
	if mayBeNaN(result) {
		return anything, false
	}
	return result, ok && (t != Int || max(-result.Low, result.High) <= MaxInt)
}

func encloseOperator(op Op, t Type, a, b real.Interval) (real.Interval, bool) {
	switch op {
	case OpEq, OpNe, OpIff:
		if apart := a.High < b.Low || b.High < a.Low; apart || a.IsPoint() && b.IsPoint() {
			return real.Point(truth(apart == (op == OpNe))), true
		}
		return unknownOf(Bool), true
	case OpSin:
		if !isFinite(a) {
			return anything, false
		} else if !a.IsPoint() {
			return real.Interval{Low: -1, High: 1}, true
		}
	case OpMod:
		return encloseMod(a, b)
	case OpPow:
		return enclosePower(t, a, b)
	case OpDiv:
		if b.Contains(0) {
			return anything, false
		}
	case OpMul:
		if a.Contains(0) && !isFinite(b) || b.Contains(0) && !isFinite(a) {
			return anything, false
		}
	case OpLog:
		if a.Low <= 0 || b.Low <= 0 || b.Contains(1) {
			return anything, false
		}
	case OpFloor, OpCeil, OpRound:
		if !isFinite(a) {
			return anything, false
		}
	}
	return overCorners(op, a, b), true
}

// overCorners encloses an operator that is monotone in each argument while the other is fixed.
func overCorners(op Op, a, b real.Interval) real.Interval {
	along := func(x float64) real.Interval {
		result := encloseAt(op, x, b.Low)
		if !b.IsPoint() {
			result = result.Hull(encloseAt(op, x, b.High))
		}
		return result
	}
	if a.IsPoint() {
		return along(a.Low)
	}
	return along(a.Low).Hull(along(a.High))
}

// encloseAt encloses an operator on two doubles. The rounding error of a sum, a product or a
// quotient is itself a double, unless something overflows or underflows.
func encloseAt(op Op, a, b float64) real.Interval {
	r, _ := Apply(op, Double, a, b)
	moderate := func(x float64) bool { return 0x1p-400 < math.Abs(x) && math.Abs(x) < 0x1p400 || x == 0 }
	switch {
	case op < OpAdd && op != OpSin && op != OpAtan || op > OpLog:
		return real.Point(r)
	case op < OpAdd || op > OpDiv || !moderate(a) || !moderate(b):
		x, _ := ApplyReal(op, Double, real.FromFloat(a), real.FromFloat(b))
		return x.Enclosure()
	case op == OpMul:
		return real.Around(r, math.FMA(a, b, -r))
	case op == OpDiv:
		return real.Around(r, math.FMA(-r, b, a)*math.Copysign(1, b))
	case op == OpSub:
		b = -b
	}
	share := r - a // Knuth's TwoSum
	return real.Around(r, (a-(r-share))+(b-share))
}

func encloseMod(a, b real.Interval) (real.Interval, bool) {
	whole := real.Interval{High: max(real.Around(b.High-1, truth(b.High > MaxInt)).High, 0)}
	if b.Low <= 0 {
		return whole, false
	}
	if b.IsPoint() && max(-a.Low, a.High, b.Low) <= MaxInt && a.High-a.Low < b.Low {
		low, _ := Apply(OpMod, Int, a.Low, b.Low)
		if high, _ := Apply(OpMod, Int, a.High, b.Low); low <= high {
			return real.Interval{Low: low, High: high}, true
		}
	}
	return whole, true
}

func enclosePower(t Type, a, b real.Interval) (real.Interval, bool) {
	whole := b.IsPoint() && b.Low == math.Floor(b.Low) && finite(b.Low)
	switch {
	case t == Int && b.Low < 0:
		result, _ := enclosePower(t, a, real.Interval{High: max(b.High, 0)})
		return result, false
	case a.Contains(0) && b.Low < 0:
		return anything, false
	case a.Low >= 0:
		return overCorners(OpPow, a, b), true
	case whole && a.Contains(0): // it is monotone on each side of 0
		return overCorners(OpPow, a, b).Hull(encloseAt(OpPow, 0, b.Low)), true
	case whole:
		return overCorners(OpPow, a, b), true
	case t == Int:
		size := overCorners(OpPow, real.Interval{High: max(-a.Low, a.High)}, b).High
		return real.Interval{Low: -size, High: size}, true
	}
	return anything, false
}

// Bounds encloses the values of a plain expression while each variable is in its interval.
// An operator that may fault, or be NaN, counts as having any value.
func Bounds(e *Expr, variable func(int) real.Interval) real.Interval {
	switch e.Op {
	case OpConst:
		return e.Value.enclosure()
	case OpVar:
		return variable(e.Var)
	}
	a := Bounds(e.Args[0], variable)
	if e.Op == OpIf {
		return encloseChoice(a, func(arg int) real.Interval { return Bounds(e.Args[arg], variable) })
	}
	if value, decided := ShortCircuit(e.Op, a.Low != 0); decided && a.IsPoint() {
		return real.Point(truth(value))
	}
	b := a
	if len(e.Args) > 1 {
		b = Bounds(e.Args[1], variable)
	}
	// An integer that is too large is still right under Settings.Exact.
	if result, ok := ApplyInterval(e.Op, e.Type, a, b); e.Noise == nil && (ok || e.Op <= OpMul) {
		return result
	}
	return unknownOf(e.Type)
}

func encloseChoice(condition real.Interval, branch func(arg int) real.Interval) real.Interval {
	switch {
	case condition.Low != 0:
		return branch(1)
	case condition.High == 0:
		return branch(2)
	}
	return branch(1).Hull(branch(2))
}

func (v Value) enclosure() real.Interval {
	switch _, den, ok := v.Real.Fraction(); {
	case ok && den == 1 && math.Abs(v.Float) <= MaxInt:
		return real.Point(v.Float)
	case v.Real.IsNaN():
		return anything
	}
	return v.Real.Enclosure()
}
