package model

import (
	"math"

	"github.com/refract-mc/refract/internal/real"
)

// Func evaluates an expression in a state whose values are in range. A Boolean or an integer is exact.
// A Double is within Roundings of the real value, has its sign, and is at least LeastWeight in magnitude
// unless that is 0. With a fault the value is 0, and Eval tells the place.
type Func func(State) (float64, Fault)

// Compiler compiles plain expressions, and each subexpression that they share only once.
// It and all its functions together serve one goroutine.
type Compiler struct {
	*Analysis
	funcs map[*Expr]Func
	reals map[realKey]RealFunc
	reads map[*Expr][]int
}

// NewCompiler returns a compiler of expressions over some variables.
func NewCompiler(vars []*Var) *Compiler {
	return &Compiler{NewAnalysis(vars), map[*Expr]Func{}, map[realKey]RealFunc{}, map[*Expr][]int{}}
}

// Compile turns a plain expression into a Func.
func (c *Compiler) Compile(e *Expr) Func {
	switch e.Op {
	case OpConst:
		value, fault := RoundAs(e.Type, e.Value.Real)
		return func(State) (float64, Fault) { return value, fault }
	case OpVar:
		v := e.Var
		return func(s State) (float64, Fault) { return float64(s[v]), NoFault }
	}
	f := c.funcs[e]
	if f == nil {
		f = c.operator(e)
		c.funcs[e] = f
	}
	return f
}

// RoundAs is Round for the result of a Func, in which an integer may overflow.
func RoundAs(t Type, x real.Number) (float64, Fault) {
	f, fault := Round(x)
	if t == Int && (fault != NoFault || math.Abs(f) > MaxInt) {
		return 0, Overflow
	}
	return f, fault
}

// CompileExact is Compile for a Boolean or integer expression within which integers do not overflow.
// EvalReal tells the place of a fault.
func (c *Compiler) CompileExact(e *Expr) Func {
	fast := c.Compile(e)
	var slow RealFunc
	return func(s State) (float64, Fault) {
		if a, fault := fast(s); fault != Overflow {
			return a, fault
		}
		if slow == nil {
			slow = c.CompileReal(e)
		}
		x, fault := slow(s)
		return x.Float(), fault
	}
}

func (c *Compiler) operator(e *Expr) Func {
	if test, ok := e.AsTest(); ok {
		return func(s State) (float64, Fault) { return truth(test.Holds(s)), NoFault }
	}
	if !c.InDoubles(e) {
		return c.rounded(e)
	}
	switch e.Op {
	case OpAnd:
		return c.conjunction(e.Conjuncts())
	case OpOr:
		return c.disjunction(e.appendTerms(nil, OpOr))
	case OpImplies:
		return c.conditional(e.Args[0], e.Args[1], NewBool(true, e.Pos))
	case OpIf:
		return c.conditional(e.Args[0], e.Args[1], e.Args[2])
	}
	if f := c.linear(e); f != nil {
		return f
	}
	return c.inDoubles(e)
}

func (c *Compiler) conditional(condition, then, otherwise *Expr) Func {
	g, h := c.Compile(then), c.Compile(otherwise)
	if test, ok := condition.AsTest(); ok {
		return func(s State) (float64, Fault) {
			if test.Holds(s) {
				return g(s)
			}
			return h(s)
		}
	}
	f := c.Compile(condition)
	return func(s State) (float64, Fault) {
		switch a, fault := f(s); {
		case fault != NoFault:
			return 0, fault
		case a != 0:
			return g(s)
		}
		return h(s)
	}
}

// conjunction runs the leading tests, which is all that most guards have, without any call.
func (c *Compiler) conjunction(terms []*Expr) Func {
	tests, terms := LeadingTests(terms)
	rest := c.compileAll(terms)
	return func(s State) (float64, Fault) {
		for _, test := range tests {
			if !test.Holds(s) {
				return 0, NoFault
			}
		}
		for _, f := range rest {
			if a, fault := f(s); a == 0 {
				return 0, fault
			}
		}
		return 1, NoFault
	}
}

func (c *Compiler) disjunction(terms []*Expr) Func {
	tests, terms := LeadingTests(terms)
	rest := c.compileAll(terms)
	return func(s State) (float64, Fault) {
		for _, test := range tests {
			if test.Holds(s) {
				return 1, NoFault
			}
		}
		for _, f := range rest {
			if a, fault := f(s); a != 0 || fault != NoFault {
				return a, fault
			}
		}
		return 0, NoFault
	}
}

func (c *Compiler) compileAll(terms []*Expr) []Func {
	funcs := make([]Func, len(terms))
	for i, term := range terms {
		funcs[i] = c.Compile(term)
	}
	return funcs
}
