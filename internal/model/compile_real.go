package model

import (
	"slices"

	"github.com/refract-mc/refract/internal/real"
)

// RealFunc evaluates an expression in a state, as EvalReal does. That tells the place of a fault.
type RealFunc = func(State) (real.Number, Fault)

type realKey struct {
	expr      *Expr
	overflows bool // integers do, as in a Func
}

// CompileReal turns a plain expression into a RealFunc.
func (c *Compiler) CompileReal(e *Expr) RealFunc {
	f := c.real(e, false)
	if e.Op == OpConst || e.Op == OpVar {
		return f
	}
	return remembered(c.variablesOf(e), func(s State) (real.Number, Fault) {
		x, fault := f(s)
		if _, _, small := x.Fraction(); !small && fault == NoFault {
			_, fault = Round(x)
		}
		if fault != NoFault {
			return real.Number{}, fault
		}
		return x, NoFault
	})
}

// rounded compiles an operator for which doubles will not do.
func (c *Compiler) rounded(e *Expr) Func {
	f, t := c.realOperator(e, true), e.Type
	return remembered(c.variablesOf(e), func(s State) (float64, Fault) {
		x, fault := f(s)
		if fault != NoFault {
			return 0, fault
		}
		return RoundAs(t, x)
	})
}

func (c *Compiler) real(e *Expr, overflows bool) RealFunc {
	key := realKey{e, overflows}
	f := c.reals[key]
	switch {
	case f != nil:
		return f
	case e.Type != Double && (overflows || !c.MayFault(e)) && (e.Op != OpConst || c.MayFault(e)):
		discrete := c.Compile(e)
		f = func(s State) (real.Number, Fault) {
			a, fault := discrete(s)
			return real.Int(int64(a)), fault
		}
	case e.Op == OpConst:
		value := e.Value.Real
		return func(State) (real.Number, Fault) { return value, NoFault }
	case e.Op == OpPow || e.Op == OpLog || e.Op == OpSin || e.Op == OpAtan: // a remembered number keeps its enclosure
		f = remembered(c.variablesOf(e), c.realOperator(e, overflows))
	default:
		f = c.realOperator(e, overflows)
	}
	c.reals[key] = f
	return f
}

func (c *Compiler) realOperator(e *Expr, overflows bool) RealFunc {
	args := make([]RealFunc, len(e.Args))
	for i, arg := range e.Args {
		args[i] = c.real(arg, overflows)
	}
	return func(s State) (real.Number, Fault) {
		a, fault := args[0](s)
		switch value, decided := ShortCircuit(e.Op, isTrue(a)); {
		case fault != NoFault:
			return real.Number{}, fault
		case decided:
			return realTruth(value), NoFault
		case len(args) == 1:
			return e.ApplyReal(a, a)
		case e.Op == OpIf && !isTrue(a):
			return args[2](s)
		}
		b, fault := args[1](s)
		if fault != NoFault || e.Op == OpIf {
			return b, fault
		}
		return e.ApplyReal(a, b)
	}
}

const (
	maxRememberedVars   = 16
	maxRememberedValues = 1 << 16
)

// variablesOf returns the variables that e reads, in order; or some of them, if they are too many to remember by.
func (c *Compiler) variablesOf(e *Expr) []int {
	vars, known := c.reads[e]
	switch {
	case known:
		return vars
	case e.Op == OpVar:
		return []int{e.Var}
	}
	for _, arg := range e.Args {
		vars = append(vars, c.variablesOf(arg)...)
	}
	slices.Sort(vars)
	vars = slices.Compact(vars)
	vars = vars[:min(len(vars), maxRememberedVars+1)]
	c.reads[e] = vars
	return vars
}

// remembered puts a cache before a function of some variables. The key has an equal share of a word
// for each. A cache that fills up is emptied, or given up if it was seldom of use.
func remembered[T any](vars []int, f func(State) (T, Fault)) func(State) (T, Fault) {
	if len(vars) > maxRememberedVars {
		return f
	}
	width := min(64/max(len(vars), 1), 62)
	known, hits := map[uint64]T{}, 0
	return func(s State) (T, Fault) {
		var key, excess uint64
		for _, v := range vars {
			code := uint64(s[v]<<1 ^ s[v]>>63)
			key, excess = key<<width|code, excess|code>>width
		}
		if excess != 0 || known == nil {
			return f(s)
		}
		if value, ok := known[key]; ok {
			hits++
			return value, NoFault
		}
		value, fault := f(s)
		switch {
		case fault != NoFault:
		case len(known) < maxRememberedValues:
			known[key] = value
		case hits < len(known)/4:
			known = nil
		default:
			clear(known)
			hits = 0
		}
		return value, fault
	}
}
