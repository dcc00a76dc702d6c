package jani

import (
	"fmt"
	"slices"
	"unicode"

	"github.com/refract-mc/refract/internal/syntax"
)

// sharedOperator translates an operator that the PRISM language has too, or returns nil.
func sharedOperator(n node, translate func(node) *syntax.Expr) *syntax.Expr {
	e, op := &syntax.Expr{Form: syntax.Call, Pos: n.pos()}, n.op()
	var members []string
	switch binary, isBinary := binaryOperators[op]; {
	case isBinary:
		if e.Text, members = binary.symbol, []string{"left", "right"}; !unicode.IsLetter(rune(e.Text[0])) {
			e.Form = syntax.Binary
		}
	case op == "¬":
		e.Form, e.Text, members = syntax.Unary, "!", []string{"exp"}
	case op == "floor", op == "ceil":
		e.Text, members = op, []string{"exp"}
	case op == "ite":
		e.Form, members = syntax.Conditional, []string{"if", "then", "else"}
	default:
		return nil
	}
	n.only(slices.Concat(members, []string{"op"})...)
	for _, name := range members {
		member := n.need(name)
		arg := translate(member)
		if chained := member.op() == op && (op == "∧" || op == "∨" || op == "+"); e.Form != syntax.Call && !chained {
			arg = asOperand(arg, member)
		}
		e.Args = append(e.Args, arg)
	}
	return e
}

// asOperand puts parentheses around the translation of n, unless it is evidently one operand.
func asOperand(e *syntax.Expr, n node) *syntax.Expr {
	binary, isBinary := binaryOperators[n.op()]
	if isBinary && !unicode.IsLetter(rune(binary.symbol[0])) || n.op() == "ite" || n.op() == "¬" || e.Form == syntax.Temporal || e.Query != nil {
		return parenthesised(e)
	}
	return e
}

func parenthesised(e *syntax.Expr) *syntax.Expr {
	return &syntax.Expr{Form: syntax.Parentheses, Pos: e.Pos, Args: []*syntax.Expr{e}}
}

// spelt returns a tree that serves only to show an expression in the log.
func spelt(n node) *syntax.Expr {
	if n.isString() {
		return &syntax.Expr{Form: syntax.Identifier, Text: n.text()}
	}
	if !n.isObject() && !n.isArray() {
		return &syntax.Expr{Form: syntax.Identifier, Text: n.raw()}
	}
	if e := sharedOperator(n, spelt); e != nil {
		return e
	}
	call, args := &syntax.Expr{Form: syntax.Call, Text: n.op()}, []node(nil)
	switch {
	case n.isArray():
		args = n.items()
	case n.op() == "aa":
		return &syntax.Expr{Form: syntax.Identifier, Text: fmt.Sprintf("%s[%s]", spelt(n.need("exp")), spelt(n.need("index")))}
	case n.op() == "call":
		call.Text, args = n.need("function").text(), n.need("args").items()
	case n.get("constant").exists():
		return spelt(n.get("constant"))
	default:
		for key, member := range n.members() {
			if key != "op" && key != "comment" {
				args = append(args, member)
			}
		}
	}
	for _, arg := range args {
		call.Args = append(call.Args, spelt(arg))
	}
	return call
}
