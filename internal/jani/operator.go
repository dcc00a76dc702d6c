package jani

import (
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/syntax"
)

// binaryOperator is an operator that the model has too, and how the PRISM language spells it.
type binaryOperator struct {
	op     model.Op
	symbol string
}

var binaryOperators = map[string]binaryOperator{
	"∨": {model.OpOr, "|"}, "∧": {model.OpAnd, "&"}, "⇒": {model.OpImplies, "=>"},
	"=": {model.OpEq, "="}, "≠": {model.OpNe, "!="},
	"<": {model.OpLt, "<"}, "≤": {model.OpLe, "<="}, ">": {model.OpGt, ">"}, "≥": {model.OpGe, ">="},
	"+": {model.OpAdd, "+"}, "-": {model.OpSub, "-"}, "*": {model.OpMul, "*"}, "/": {model.OpDiv, "/"},
	"%": {model.OpMod, "mod"}, "pow": {model.OpPow, "pow"}, "log": {model.OpLog, "log"},
	"min": {model.OpMin, "min"}, "max": {model.OpMax, "max"},
}

// operator evaluates an operator on scalars.
func (c context) operator(name string, n node) *model.Expr {
	if binary, ok := binaryOperators[name]; ok {
		return c.binary(binary.op, name, n.only("op", "left", "right"))
	}
	if name == "¬" {
		return c.apply(model.OpNot, n.pos(), c.typed(n.only("op", "exp").need("exp"), model.Bool, "the argument of ¬"))
	}
	f := functionsOfANumber[name]
	if f == nil {
		panic(n.errorf("the operator %q is not supported here", name))
	}
	return f(arithmetic{c.builder, n.pos()}, c.typed(n.only("op", "exp").need("exp"), model.Double, "the argument of "+name))
}

func (c context) binary(op model.Op, name string, n node) *model.Expr {
	x, right, pos := c.scalar(n.need("left")), n.need("right"), n.pos()
	if c.calls > 0 && (isTrue(x) || isFalse(x)) { // a recursion may end here
		if result, decided := model.ShortCircuit(op, isTrue(x)); decided {
			return model.NewBool(result, pos)
		}
	}
	y := c.scalar(right)
	switch a := (arithmetic{c.builder, pos}); {
	case !x.Type.Numeric() || !y.Type.Numeric():
	case op == model.OpPow:
		x = a.real(x) // so that the exponent may be negative
	case op == model.OpMod && (x.Type == model.Double || y.Type == model.Double):
		rest := a.do(model.OpSub, x, a.do(model.OpMul, y, a.do(model.OpFloor, a.do(model.OpDiv, x, y))))
		return a.do(model.OpIf, a.do(model.OpGt, y, a.int(0)), rest, model.NewFailure(model.Double, pos, model.BadModulus.Error()))
	}
	return c.folder.Apply(op, name, pos, x, y)
}

// arithmetic makes the operators that stand for one in the text.
type arithmetic struct {
	*builder
	pos syntax.Pos
}

func (a arithmetic) do(op model.Op, args ...*model.Expr) *model.Expr {
	return a.apply(op, a.pos, args...)
}
func (a arithmetic) int(n int64) *model.Expr { return model.NewInt(n, a.pos) }

func (a arithmetic) real(x *model.Expr) *model.Expr {
	if x.Type == model.Double {
		return x
	}
	return a.do(model.OpDiv, x, a.int(1))
}

func (a arithmetic) abs(x *model.Expr) *model.Expr {
	return a.do(model.OpMax, x, a.do(model.OpNeg, x))
}

var functionsOfANumber = map[string]func(a arithmetic, x *model.Expr) *model.Expr{
	"floor": func(a arithmetic, x *model.Expr) *model.Expr { return a.do(model.OpFloor, x) },
	"ceil":  func(a arithmetic, x *model.Expr) *model.Expr { return a.do(model.OpCeil, x) },
	"abs":   arithmetic.abs,
	"trc": func(a arithmetic, x *model.Expr) *model.Expr {
		return a.do(model.OpIf, a.do(model.OpLt, x, a.int(0)), a.do(model.OpCeil, x), a.do(model.OpFloor, x))
	},
	"sgn": func(a arithmetic, x *model.Expr) *model.Expr {
		return a.do(model.OpIf, a.do(model.OpLt, x, a.int(0)), a.int(-1), a.do(model.OpIf, a.do(model.OpGt, x, a.int(0)), a.int(1), a.int(0)))
	},
	"exp": func(a arithmetic, x *model.Expr) *model.Expr { return a.do(model.OpPow, a.constant(real.E), x) },

	"sin":  arithmetic.sin,
	"cos":  arithmetic.cos,
	"tan":  func(a arithmetic, x *model.Expr) *model.Expr { return a.do(model.OpDiv, a.sin(x), a.cos(x)) },
	"cot":  func(a arithmetic, x *model.Expr) *model.Expr { return a.do(model.OpDiv, a.cos(x), a.sin(x)) },
	"sec":  func(a arithmetic, x *model.Expr) *model.Expr { return a.inverse(a.cos(x)) },
	"csc":  func(a arithmetic, x *model.Expr) *model.Expr { return a.inverse(a.sin(x)) },
	"asin": arithmetic.asin,
	"acos": arithmetic.acos,
	"atan": func(a arithmetic, x *model.Expr) *model.Expr { return a.do(model.OpAtan, x) },
	"acot": func(a arithmetic, x *model.Expr) *model.Expr { return a.do(model.OpAtan, a.inverse(x)) },
	"asec": func(a arithmetic, x *model.Expr) *model.Expr { return a.acos(a.inverse(x)) },
	"acsc": func(a arithmetic, x *model.Expr) *model.Expr { return a.asin(a.inverse(x)) },
}

var namedConstants = map[string]real.Number{"e": real.E, "π": real.Pi}

func (a arithmetic) constant(x real.Number) *model.Expr {
	return model.NewConst(model.Double, model.ValueOf(x), a.pos)
}

func (a arithmetic) rightAngle() *model.Expr           { return a.do(model.OpDiv, a.constant(real.Pi), a.int(2)) }
func (a arithmetic) inverse(x *model.Expr) *model.Expr { return a.do(model.OpDiv, a.int(1), x) }
func (a arithmetic) sin(x *model.Expr) *model.Expr     { return a.do(model.OpSin, x) }
func (a arithmetic) cos(x *model.Expr) *model.Expr {
	return a.sin(a.do(model.OpAdd, x, a.rightAngle()))
}
func (a arithmetic) acos(x *model.Expr) *model.Expr {
	return a.do(model.OpSub, a.rightAngle(), a.asin(x))
}

// asin is 2 atan(x / (1 + sqrt(1-x²))), which has no pole.
func (a arithmetic) asin(x *model.Expr) *model.Expr {
	root := a.do(model.OpPow, a.do(model.OpSub, a.int(1), a.do(model.OpMul, x, a.real(x))), a.inverse(a.int(2)))
	return a.do(model.OpMul, a.int(2), a.do(model.OpAtan, a.do(model.OpDiv, x, a.do(model.OpAdd, a.int(1), root))))
}
