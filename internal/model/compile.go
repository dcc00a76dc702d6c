package model

import (
	"math"
	"math/big"
)

// Func evaluates an expression in a state. It allocates nothing, and goroutines may share it.
// Where it reports a fault, Eval tells the place.
type Func func(State) (float64, Fault)

// Compile turns a plain expression into a Func.
func Compile(e *Expr) Func { return new(Compiler).Compile(e) }

// Compiler compiles expressions, and each subexpression that they share only once.
// The zero Compiler is ready to use.
type Compiler struct {
	funcs    map[*Expr]Func
	integral map[*Expr]bool
}

// Compile turns a plain expression into a Func.
func (c *Compiler) Compile(e *Expr) Func {
	switch e.Op {
	case OpConst:
		value := e.Value.Float
		return func(State) (float64, Fault) { return value, NoFault }
	case OpVar:
		v := e.Var
		return func(s State) (float64, Fault) { return float64(s[v]), NoFault }
	}
	f := c.funcs[e]
	if f == nil {
		if c.funcs == nil {
			c.funcs = map[*Expr]Func{}
		}
		f = c.operator(e)
		c.funcs[e] = f
	}
	return f
}

func (c *Compiler) operator(e *Expr) Func {
	if test, ok := e.AsTest(); ok {
		return func(s State) (float64, Fault) { return truth(test.Holds(s)), NoFault }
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
	op, t, left, right := e.Op, e.Type, e.Args[0], e.Args[len(e.Args)-1]
	if len(e.Args) == 1 {
		right = NewInt(0, e.Pos)
	}
	switch v, w, constant := left.Var, right.Var, right.Value.Float; {
	case e.Noise != nil:
		return c.perturbed(e)
	case left.Op == OpVar && right.Op == OpConst:
		return func(s State) (float64, Fault) { return Apply(op, t, float64(s[v]), constant) }
	case left.Op == OpVar && right.Op == OpVar:
		return func(s State) (float64, Fault) { return Apply(op, t, float64(s[v]), float64(s[w])) }
	}
	f, g := c.Compile(left), c.Compile(right)
	return func(s State) (float64, Fault) {
		a, fault := f(s)
		if fault != NoFault {
			return 0, fault
		}
		b, fault := g(s)
		if fault != NoFault {
			return 0, fault
		}
		return Apply(op, t, a, b)
	}
}

func (c *Compiler) conditional(condition, then, otherwise *Expr) Func {
	f, g, h := c.Compile(condition), c.Compile(then), c.Compile(otherwise)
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
	funcs := c.compileAll(terms)
	return func(s State) (float64, Fault) {
		for _, f := range funcs {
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

// Integral reports whether e computes with Booleans and integers of the usual range only.
// Then its Func agrees with EvalExact wherever it reports no fault.
func (c *Compiler) Integral(e *Expr) bool {
	integral, known := c.integral[e]
	if known {
		return integral
	}
	integral = e.Type != Double && math.Abs(e.Value.Float) <= MaxInt
	for _, arg := range e.Args {
		integral = integral && c.Integral(arg)
	}
	if c.integral == nil {
		c.integral = map[*Expr]bool{}
	}
	c.integral[e] = integral
	return integral
}

// CompileExact returns a Func for a plain Boolean or integer expression that computes
// in rationals wherever that may differ from floating point.
func (c *Compiler) CompileExact(e *Expr) Func {
	exact := func(s State) (float64, Fault) {
		r, err := EvalExact(e, s)
		if err != nil {
			return 0, Irrational // or another fault, which EvalExact tells
		}
		return rounded(r).Float, NoFault
	}
	if !c.Integral(e) {
		return exact
	}
	fast := c.Compile(e)
	return func(s State) (float64, Fault) {
		if a, fault := fast(s); fault == NoFault {
			return a, NoFault
		}
		return exact(s)
	}
}

// rounded returns the Value of a rational.
func rounded(r *big.Rat) Value {
	if r.IsInt() && r.Num().IsInt64() {
		return Value{float64(r.Num().Int64()), r}
	}
	f, _ := r.Float64()
	if f == 0 {
		f = 0 // not -0
	}
	return Value{f, r}
}
