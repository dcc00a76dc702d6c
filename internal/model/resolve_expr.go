package model

import (
	"slices"

	"github.com/refract-mc/refract/internal/syntax"
)

func (r *resolver) expr(e *syntax.Expr) *Expr {
	if r.renaming != nil {
		r.copy(1, e.Pos)
	}
	if r.depth++; r.depth > syntax.MaxDepth {
		panic(tooDeep(e.Pos))
	}
	dispatch := (*resolver).dispatch
	if r.settings.Noise != nil {
		dispatch = (*resolver).dispatchUnderNoise
	}
	resolved := dispatch(r, e)
	r.depth--
	return withinLimits(resolved, e.Pos)
}

func withinLimits(resolved *Expr, pos syntax.Pos) *Expr {
	if resolved.depth > syntax.MaxDepth {
		panic(tooDeep(pos))
	}
	if resolved.size > MaxExpansion {
		panic(syntax.Errorf(pos, "with its formulas written out, the expression is larger than the limit of %d operators", MaxExpansion))
	}
	return resolved
}

// copy accounts for n things that renaming duplicates.
func (r *resolver) copy(n int, pos syntax.Pos) {
	if r.copied += n; r.copied > MaxCopies {
		panic(syntax.Errorf(pos, "the renamed modules are larger than the limit of %d operators", MaxCopies))
	}
}

func tooDeep(pos syntax.Pos) *syntax.Error {
	return syntax.Errorf(pos, "with its formulas written out, the expression is deeper than the limit of %d levels", syntax.MaxDepth)
}

func (r *resolver) dispatch(e *syntax.Expr) *Expr {
	switch e.Form {
	case syntax.IntLiteral, syntax.DoubleLiteral:
		return r.literal(e)
	case syntax.BoolLiteral:
		return NewBool(e.Text == "true", e.Pos)
	case syntax.Identifier:
		return r.identifier(e)
	case syntax.Embedded:
		return r.scopeOf(e).Expr(e)
	case syntax.Quoted:
		return r.valueOf(r.lookUpQuoted(e), e.Pos)
	case syntax.Parentheses:
		return r.expr(e.Args[0])
	case syntax.Unary:
		if e.Text == "!" {
			return r.scalar(OpNot, e, r.expr(e.Args[0]))
		}
		return r.scalar(OpNeg, e, r.expr(e.Args[0]))
	case syntax.Binary:
		return r.scalar(binaryOp(e.Text), e, r.expr(e.Args[0]), r.expr(e.Args[1]))
	case syntax.Conditional:
		return r.scalar(OpIf, e, r.typed(e.Args[0], Bool, "the condition"), r.expr(e.Args[1]), r.expr(e.Args[2]))
	case syntax.Call:
		return r.call(e)
	case syntax.Temporal:
		return r.temporal(e)
	case syntax.Objective:
		return r.objective(e)
	case syntax.Operator:
		return r.operator(e)
	default:
		return r.filter(e)
	}
}

// typed resolves an expression that must have the type t, where an Int serves as a Double
// and a Bool as a Path. what names it in errors.
func (r *resolver) typed(e *syntax.Expr, t Type, what string) *Expr {
	resolved := r.expr(e)
	if got := resolved.Type; got != t && (t != Double || got != Int) && (t != Path || got != Bool) {
		panic(syntax.Errorf(e.Pos, "%s must be %s, but is %s", what, [...]string{"a bool", "an int", "a number", "a bool or a path formula"}[t], got.withArticle()))
	}
	return resolved
}

func (t Type) withArticle() string {
	if t == Int {
		return "an int"
	}
	return "a " + t.String()
}

func (r *resolver) constantOf(e *syntax.Expr, t Type, what string) Value {
	return r.value(r.typed(e, t, what), e.Pos, what)
}

var (
	binarySymbols = [...]string{"+", "-", "*", "/", "^", "=", "!=", "<", "<=", ">", ">=", "<=>", "&", "|", "=>"}
	binaryOps     = [...]Op{OpAdd, OpSub, OpMul, OpDiv, OpPow, OpEq, OpNe, OpLt, OpLe, OpGt, OpGe, OpIff, OpAnd, OpOr, OpImplies}
)

func binaryOp(symbol string) Op { return binaryOps[slices.Index(binarySymbols[:], symbol)] }

func (r *resolver) call(e *syntax.Expr) *Expr {
	name := r.renaming.of(e.Text)
	var op Op
	arity := 2
	switch name {
	case "min":
		op, arity = OpMin, len(e.Args)
	case "max":
		op, arity = OpMax, len(e.Args)
	case "floor":
		op, arity = OpFloor, 1
	case "ceil":
		op, arity = OpCeil, 1
	case "round":
		op, arity = OpRound, 1
	case "pow":
		op = OpPow
	case "mod":
		op = OpMod
	case "log":
		op = OpLog
	case "quantile":
		if r.properties != nil {
			return r.quantile(e)
		}
		panic(syntax.Errorf(e.Pos, "a quantile can be used only in a property"))
	case "multi", "multilex":
		panic(syntax.Errorf(e.Pos, "multi-objective properties are not supported"))
	default:
		panic(unknown("function", syntax.Name{Text: name, Pos: e.Pos}, syntax.Functions()))
	}
	if len(e.Args) != arity {
		panic(syntax.Errorf(e.Pos, "%s takes %s, not %d", name, [...]string{1: "one argument", 2: "two arguments"}[arity], len(e.Args)))
	}
	result := r.typed(e.Args[0], Double, "the argument of "+name)
	if op <= OpRound {
		return r.scalar(op, e, result)
	}
	for _, arg := range e.Args[1:] {
		result = r.scalar(op, e, result, r.expr(arg))
	}
	return result
}

// scalar checks the types of a scalar operator's arguments, and folds it.
func (r *resolver) scalar(op Op, e *syntax.Expr, args ...*Expr) *Expr {
	a, b := args[max(len(args)-2, 0)].Type, args[len(args)-1].Type
	t, ok := resultType(op, a, b)
	switch {
	case ok && r.settings.Noise != nil:
		return r.perturb(NewExpr(op, t, e.Pos, args...), e)
	case ok:
		return r.fold(NewExpr(op, t, e.Pos, args...))
	case len(args) == 1:
		panic(syntax.Errorf(e.Pos, "%q cannot be applied to %s", e.Text, a.withArticle()))
	case op == OpIf:
		panic(syntax.Errorf(e.Pos, "a conditional cannot choose between %s and %s", a.withArticle(), b.withArticle()))
	}
	panic(syntax.Errorf(e.Pos, "%q cannot be applied to %s and %s", e.Text, a.withArticle(), b.withArticle()))
}

// resultType returns the type of op for operands of the types a and b, which are
// the same for a unary operator and are those of the branches for OpIf.
func resultType(op Op, a, b Type) (t Type, ok bool) {
	numbers, truths := a.Numeric() && b.Numeric(), a == Bool && b == Bool
	switch op {
	case OpNot, OpAnd, OpOr, OpImplies, OpIff:
		return max(a, b), !a.Numeric() && !b.Numeric()
	case OpEq, OpNe:
		return Bool, numbers || truths
	case OpLt, OpLe, OpGt, OpGe:
		return Bool, numbers
	case OpIf:
		return max(a, b), numbers || truths
	case OpFloor, OpCeil, OpRound:
		return Int, numbers
	case OpDiv, OpLog, OpSin, OpAtan:
		return Double, numbers
	case OpMod:
		return Int, a == Int && b == Int
	}
	return max(a, b), numbers
}
