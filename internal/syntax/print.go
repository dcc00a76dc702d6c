package syntax

import (
	"slices"
	"strings"
)

// String returns the expression as PRISM's log shows it.
func (e *Expr) String() string {
	var p printer
	p.expr(e)
	return p.String()
}

// String returns the property as PRISM's log shows it, with its name if it has one.
func (property *Property) String() string {
	if property.Name == "" {
		return property.Expr.String()
	}
	return `"` + property.Name + `": ` + property.Expr.String()
}

// printer adds no parentheses to expressions: a parsed tree has those that it needs.
type printer struct {
	strings.Builder
	forPRISM bool // the text is for PRISM to read, which takes "<-" for one symbol
}

// print writes strings and expressions.
func (p *printer) print(items ...any) {
	for _, item := range items {
		switch item := item.(type) {
		case string:
			p.WriteString(item)
		case *Expr:
			p.expr(item)
		}
	}
}

// join writes items with a separator between them.
func join[T any](p *printer, items []T, separator string, write func(T)) {
	for i, item := range items {
		if i > 0 {
			p.WriteString(separator)
		}
		write(item)
	}
}

func (p *printer) expr(e *Expr) {
	switch e.Form {
	case IntLiteral, DoubleLiteral, BoolLiteral, Identifier, Embedded:
		p.print(e.Text)
	case Quoted:
		p.print(`"`, e.Text, `"`)
	case Parentheses:
		p.print("(", e.Args[0], ")")
	case Unary:
		if p.forPRISM && e.Text == "-" && strings.HasSuffix(p.String(), "<") {
			p.print(" ")
		}
		p.print(e.Text, e.Args[0])
	case Binary:
		p.print(e.Args[0], e.Text, e.Args[1])
	case Conditional:
		p.print(e.Args[0], "?", e.Args[1], ":", e.Args[2])
	case Call:
		p.print(e.Text, "(")
		join(p, e.Args, ", ", p.expr)
		p.print(")")
	case Filter:
		p.print("filter(", e.Text, ", ")
		join(p, e.Args, ", ", p.expr)
		p.print(")")
	case Sought:
		if e.Text != "" {
			p.print(e.Text, " ")
		}
		p.print(e.Args[0])
	case Temporal, Objective:
		p.temporal(e)
	case Operator:
		p.operator(e)
	}
}

func (p *printer) temporal(e *Expr) {
	if len(e.Args) == 2 {
		p.print(e.Args[0], " ")
	}
	p.print(e.Text)
	if bounds := e.Bound.all(); slices.ContainsFunc(bounds, func(b *Bound) bool { return b.Unit != "" }) {
		p.print("^{")
		join(p, bounds, ",", p.bound)
		p.print("}")
	} else {
		join(p, bounds, ",", p.bound)
	}
	if len(e.Args) > 0 {
		p.print(" ", e.Args[len(e.Args)-1])
	}
}

func (p *printer) bound(b *Bound) {
	p.print(b.Unit)
	p.rewardStructure(b.Rewards)
	switch {
	case b.Relation == "":
		p.print("[", b.Low, ",", b.High, "]")
	case b.High != nil:
		p.print(b.Relation, b.High)
	default:
		p.print(b.Relation, b.Low)
	}
}

func (p *printer) rewardStructure(rewards *Expr) {
	if rewards != nil {
		p.print("{", rewards, "}")
	}
}

func (p *printer) operator(e *Expr) {
	q := e.Query
	if q == nil {
		p.print(e.Text, " [ ", e.Args[0], " ]")
		return
	}
	p.print(q.Strategies, e.Text)
	p.rewardStructure(q.Rewards)
	if q.Threshold != nil {
		p.print(q.Optimum, q.Relation, q.Threshold)
	} else {
		p.print(q.Optimum, "=?")
	}
	p.print(" [ ")
	join(p, e.Args, " || ", p.expr)
	if q.States != nil {
		p.print(" {", q.States, "}")
	}
	if q.Min {
		p.print("{min}")
	}
	if q.Max {
		p.print("{max}")
	}
	p.print(" ]")
}
