package model

import "math"

// inDoubles compiles an operator that the analysis has cleared. Each common one has a closure of
// its own. They evaluate both arguments before they look for a fault, which costs one branch.
func (c *Compiler) inDoubles(e *Expr) Func {
	op, t, left, right := e.Op, e.Type, e.Args[0], e.Args[len(e.Args)-1]
	limit := math.Inf(1)
	if t == Int {
		limit = MaxInt
	}
	if left.Op == OpConst && (op == OpAdd || op == OpMul || op == OpMin || op == OpMax) {
		left, right = right, left
	}
	f := c.Compile(left)
	if len(e.Args) == 1 {
		return unary(op, t, f)
	}
	if k := right.Value.Float; right.Op == OpConst && (right.Type == Double || math.Abs(k) <= MaxInt) {
		if special := withConstant(op, f, k, limit); special != nil {
			return special
		}
	}
	g := c.Compile(right)
	switch op {
	case OpAdd:
		return func(s State) (float64, Fault) { a, p := f(s); b, q := g(s); return checked(a+b, limit, p, q) }
	case OpSub:
		return func(s State) (float64, Fault) { a, p := f(s); b, q := g(s); return checked(a-b, limit, p, q) }
	case OpMul:
		return func(s State) (float64, Fault) { a, p := f(s); b, q := g(s); return checked(a*b+0, limit, p, q) }
	case OpDiv:
		return func(s State) (float64, Fault) { a, p := f(s); b, q := g(s); return unless(a/b+0, p, q) }
	case OpMin:
		return func(s State) (float64, Fault) { a, p := f(s); b, q := g(s); return unless(min(a, b), p, q) }
	case OpMax:
		return func(s State) (float64, Fault) { a, p := f(s); b, q := g(s); return unless(max(a, b), p, q) }
	case OpEq, OpIff:
		return func(s State) (float64, Fault) { a, p := f(s); b, q := g(s); return unless(truth(a == b), p, q) }
	case OpNe:
		return func(s State) (float64, Fault) { a, p := f(s); b, q := g(s); return unless(truth(a != b), p, q) }
	case OpLt:
		return func(s State) (float64, Fault) { a, p := f(s); b, q := g(s); return unless(truth(a < b), p, q) }
	case OpLe:
		return func(s State) (float64, Fault) { a, p := f(s); b, q := g(s); return unless(truth(a <= b), p, q) }
	case OpGt:
		return func(s State) (float64, Fault) { a, p := f(s); b, q := g(s); return unless(truth(a > b), p, q) }
	case OpGe:
		return func(s State) (float64, Fault) { a, p := f(s); b, q := g(s); return unless(truth(a >= b), p, q) }
	}
	return func(s State) (float64, Fault) {
		a, p := f(s)
		b, q := g(s)
		if p|q != NoFault {
			return unless(0, p, q)
		}
		return Apply(op, t, a, b)
	}
}

func unary(op Op, t Type, f Func) Func {
	if op == OpNot {
		return func(s State) (float64, Fault) { a, p := f(s); return unless(1-a, p, NoFault) }
	}
	return func(s State) (float64, Fault) {
		a, fault := f(s)
		if fault != NoFault {
			return 0, fault
		}
		return Apply(op, t, a, 0)
	}
}

// withConstant compiles an operator whose second argument is k, or returns nil.
func withConstant(op Op, f Func, k, limit float64) Func {
	switch op {
	case OpSub:
		return withConstant(OpAdd, f, -k, limit)
	case OpAdd:
		return func(s State) (float64, Fault) { a, p := f(s); return checked(a+k, limit, p, NoFault) }
	case OpMul:
		return func(s State) (float64, Fault) { a, p := f(s); return checked(a*k+0, limit, p, NoFault) }
	case OpMin:
		return func(s State) (float64, Fault) { a, p := f(s); return unless(min(a, k), p, NoFault) }
	case OpMax:
		return func(s State) (float64, Fault) { a, p := f(s); return unless(max(a, k), p, NoFault) }
	case OpMod:
		if n := int64(k); n > 0 {
			return func(s State) (float64, Fault) {
				a, fault := f(s)
				rest := int64(a) % n
				return float64(rest + n&(rest>>63)), fault
			}
		}
	}
	return nil
}

// unless returns r, or the first fault of its arguments.
func unless(r float64, first, second Fault) (float64, Fault) {
	switch {
	case first|second == NoFault:
		return r, NoFault
	case first != NoFault:
		return 0, first
	}
	return 0, second
}

// checked is unless for a result that may overflow.
func checked(r, limit float64, first, second Fault) (float64, Fault) {
	if second == NoFault && math.Abs(r) > limit {
		second = Overflow
	}
	return unless(r, first, second)
}
