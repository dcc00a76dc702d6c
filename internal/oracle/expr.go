package oracle

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// state has the value of each variable, in the order of their declarations.
type state []int

// expr is an expression over the variables. A leaf has no op: it is a literal, a variable, or the
// name of a constant, a formula or a label, whose definition is then its argument.
type expr struct {
	op       string
	args     []*expr
	text     string
	value    number
	variable *variable
}

var always = &expr{text: "true", value: one}

// toExpr takes an int or the text of a decimal for a literal.
func toExpr(x any) *expr {
	switch x := x.(type) {
	case int:
		return &expr{text: strconv.Itoa(x), value: integer(x)}
	case string:
		return &expr{text: x, value: decimal(x)}
	case *variable:
		return &expr{text: x.name, variable: x}
	}
	return x.(*expr)
}

func toExprs(xs ...any) (exprs []*expr) {
	for _, x := range xs {
		exprs = append(exprs, toExpr(x))
	}
	return exprs
}

func infix(a any, op string, b any) *expr { return call(op, a, b) }

func call(function string, args ...any) *expr { return &expr{op: function, args: toExprs(args...)} }

// binding says how tightly each infix operator binds.
var binding = map[string]int{"|": 1, "&": 2, "=": 3, "!=": 3, "<": 4, "<=": 4, ">": 4, ">=": 4, "+": 5, "-": 5, "*": 6, "/": 6}

func (e *expr) String() string {
	if e.op == "" {
		return e.text
	}
	level, isInfix := binding[e.op]
	args := make([]string, len(e.args))
	for i, arg := range e.args {
		args[i] = arg.String()
		// Operators group to the left.
		if inner, nested := binding[arg.op]; isInfix && (nested && inner < level+i || args[i][0] == '-') {
			args[i] = "(" + args[i] + ")"
		}
	}
	if isInfix {
		return strings.Join(args, e.op)
	}
	return fmt.Sprintf("%s(%s)", e.op, strings.Join(args, ","))
}

// at returns the value in a state.
func (e *expr) at(s state) number {
	switch {
	case e.variable != nil:
		return integer(s[e.variable.index])
	case e.args == nil:
		return e.value
	case e.op == "":
		return e.args[0].at(s)
	}
	var second number
	if len(e.args) > 1 {
		second = e.args[1].at(s)
	}
	return apply(e.op, e.args[0].at(s), second)
}

// renamed returns the expression with some variables replaced. It is for evaluation, not for printing.
func (e *expr) renamed(by map[*variable]*variable) *expr {
	if v, ok := by[e.variable]; ok {
		return toExpr(v)
	}
	twin := *e
	twin.args = slices.Clone(e.args)
	for i, arg := range e.args {
		twin.args[i] = arg.renamed(by)
	}
	return &twin
}

// apply is the meaning of an operator or a function, in the reals.
func apply(op string, a, b number) number {
	switch op {
	case "|":
		return truth(a.holds() || b.holds())
	case "&":
		return truth(a.holds() && b.holds())
	case "=", "!=":
		return truth((a.compare(b) == 0) == (op == "="))
	case "<", ">=":
		return truth((a.compare(b) < 0) == (op == "<"))
	case ">", "<=":
		return truth((a.compare(b) > 0) == (op == ">"))
	case "+":
		return a.plus(b)
	case "-":
		return a.minus(b)
	case "*":
		return a.times(b)
	case "/":
		return a.over(b)
	case "min", "max":
		return better(op == "max", a, b)
	case "mod":
		return a.minus(a.over(b).floor().times(b))
	case "floor":
		return a.floor()
	case "ceil":
		return zero.minus(zero.minus(a).floor())
	case "round":
		return a.plus(decimal("0.5")).floor()
	case "pow":
		return a.power(b)
	case "log":
		return a.log().over(b.log())
	}
	panic("no such operator: " + op)
}
