package model

import "math"

// maxLinearSize limits the operators of an expression that is read as one sum.
const maxLinearSize = 256

// sum is a constant plus multiples of variables. Its arithmetic may wrap around on the way,
// which does no harm where the result fits.
type sum struct {
	constant int64
	terms    []multiple
}

type multiple struct {
	variable int
	factor   int64
}

func (l *sum) at(s State) int64 {
	total := l.constant
	for _, t := range l.terms {
		total += t.factor * s[t.variable]
	}
	return total
}

// add adds a multiple of an integer expression, and reports whether that is linear.
func (l *sum) add(e *Expr, factor int64) bool {
	switch e.Op {
	case OpConst:
		l.constant += factor * int64(e.Value.Float)
		return math.Abs(e.Value.Float) <= MaxInt
	case OpVar:
		l.terms = append(l.terms, multiple{e.Var, factor})
		return true
	case OpNeg:
		return l.add(e.Args[0], -factor)
	case OpAdd:
		return l.add(e.Args[0], factor) && l.add(e.Args[1], factor)
	case OpSub:
		return l.add(e.Args[0], factor) && l.add(e.Args[1], -factor)
	case OpMul:
		for i, arg := range e.Args {
			if arg.Op == OpConst && math.Abs(arg.Value.Float) <= MaxInt {
				return l.add(e.Args[1-i], factor*int64(arg.Value.Float))
			}
		}
	}
	return false
}

// linear compiles into one closure a linear integer expression, its minimum or maximum with a
// constant, or a comparison of two. For anything else it returns nil.
func (c *Compiler) linear(e *Expr) Func {
	left, right := e.Args[0], e.Args[len(e.Args)-1]
	if left.Type == Double || right.Type == Double || e.Type == Double || e.size > maxLinearSize {
		return nil
	}
	l := &sum{}
	safe := func(e *Expr) bool { return len(e.Args) == 0 || !c.MayFault(e) }
	switch e.Op {
	case OpEq, OpNe, OpLt, OpLe, OpGt, OpGe, OpIff:
		if l.add(left, 1) && l.add(right, -1) && safe(left) && safe(right) {
			return l.compared(e.Op)
		}
	case OpMin, OpMax:
		if left.Op == OpConst {
			left, right = right, left
		}
		if right.Op == OpConst && math.Abs(right.Value.Float) <= MaxInt && l.add(left, 1) && safe(left) {
			return l.clamped(e.Op, int64(right.Value.Float))
		}
	case OpAdd, OpSub:
		if l.add(e, 1) && safe(left) && safe(right) {
			return l.value()
		}
	case OpNeg, OpMul:
		if l.add(e, 1) && safe(e) {
			return l.value()
		}
	}
	return nil
}

// value compiles a sum of which only the last operation may overflow.
func (l *sum) value() Func {
	result := func(n int64) (float64, Fault) {
		if uint64(n-MinInt) > MaxInt-MinInt {
			return 0, Overflow
		}
		return float64(n), NoFault
	}
	if len(l.terms) == 1 {
		v, factor, constant := l.terms[0].variable, l.terms[0].factor, l.constant
		return func(s State) (float64, Fault) { return result(factor*s[v] + constant) }
	}
	return func(s State) (float64, Fault) { return result(l.at(s)) }
}

func (l *sum) clamped(op Op, limit int64) Func {
	if op == OpMin {
		return func(s State) (float64, Fault) { return float64(min(l.at(s), limit)), NoFault }
	}
	return func(s State) (float64, Fault) { return float64(max(l.at(s), limit)), NoFault }
}

// compared compiles the comparison of the sum with 0, as a look-up by its sign.
func (l *sum) compared(op Op) Func {
	outcomes := [3]float64{truth(holds(op, -1, 0)), truth(holds(op, 0, 0)), truth(holds(op, 1, 0))}
	if len(l.terms) == 2 {
		a, b, constant := l.terms[0], l.terms[1], l.constant
		return func(s State) (float64, Fault) {
			return outcomes[1+max(-1, min(a.factor*s[a.variable]+b.factor*s[b.variable]+constant, 1))], NoFault
		}
	}
	return func(s State) (float64, Fault) { return outcomes[1+max(-1, min(l.at(s), 1))], NoFault }
}
