package model

import "math"

// Test is the condition that a variable lies between Low and High.
type Test struct {
	Var       int
	Low, High int64
}

// Holds reports whether s passes the test.
func (t Test) Holds(s State) bool {
	value := s[t.Var]
	return t.Low <= value && value <= t.High
}

// Mirror returns the comparison that means the same with its arguments swapped.
func (op Op) Mirror() Op {
	switch op {
	case OpLt:
		return OpGt
	case OpLe:
		return OpGe
	case OpGt:
		return OpLt
	case OpGe:
		return OpLe
	}
	return op
}

// AsTest recognises a Boolean variable, its negation, and a variable compared with an integer.
func (e *Expr) AsTest() (Test, bool) {
	switch e.Op {
	case OpVar:
		return Test{e.Var, 1, 1}, e.Type == Bool
	case OpNot:
		return Test{e.Args[0].Var, 0, 0}, e.Args[0].Op == OpVar
	case OpEq, OpLt, OpLe, OpGt, OpGe:
	default:
		return Test{}, false
	}
	op, variable, constant := e.Op, e.Args[0], e.Args[1]
	if variable.Op == OpConst {
		op, variable, constant = op.Mirror(), constant, variable
	}
	if variable.Op != OpVar || constant.Op != OpConst || constant.Type == Double || math.Abs(constant.Value.Float) > MaxInt {
		return Test{}, false
	}
	switch n := int64(constant.Value.Float); op {
	case OpLt:
		return Test{variable.Var, MinInt, n - 1}, true
	case OpLe:
		return Test{variable.Var, MinInt, n}, true
	case OpGt:
		return Test{variable.Var, n + 1, MaxInt}, true
	case OpGe:
		return Test{variable.Var, n, MaxInt}, true
	default:
		return Test{variable.Var, n, n}, true
	}
}

// LeadingTests splits the terms of a conjunction before the first that is no Test.
// Where one of the tests fails, the conjunction is false and has no fault.
func LeadingTests(terms []*Expr) (tests []Test, rest []*Expr) {
	for _, term := range terms {
		test, ok := term.AsTest()
		if !ok {
			break
		}
		tests = append(tests, test)
	}
	return tests, terms[len(tests):]
}
