package syntax

import "slices"

// ParseExpression parses a source that is one expression of the modelling language.
func ParseExpression(source *Source) (e *Expr, err error) {
	defer Catch(&err)
	p := newParser(source)
	parsed := p.plain()
	if p.token.kind != endToken {
		panic(p.expected("the end of the expression"))
	}
	return parsed, nil
}

// Functions lists the built-in functions.
func Functions() []string {
	return []string{"min", "max", "floor", "ceil", "round", "pow", "mod", "log"}
}

// The precedences of the operators, from the weakest.
const (
	impliesPrecedence = iota + 1
	iffPrecedence
	orPrecedence
	andPrecedence
	notPrecedence
	equalityPrecedence
	relationPrecedence
	sumPrecedence
	productPrecedence
	powerPrecedence
	minusPrecedence
)

// precedence returns that of a binary operator, or 0 if t is none.
func (t token) precedence() int {
	if t.kind != symbolToken {
		return 0
	}
	switch t.text {
	case "=>":
		return impliesPrecedence
	case "<=>":
		return iffPrecedence
	case "|":
		return orPrecedence
	case "&":
		return andPrecedence
	case "=", "!=":
		return equalityPrecedence
	case "<", "<=", ">", ">=":
		return relationPrecedence
	case "+", "-":
		return sumPrecedence
	case "*", "/":
		return productPrecedence
	case "^":
		return powerPrecedence
	}
	return 0
}

// leaf consumes the current token as an expression of the given form, so far without arguments.
func (p *parser) leaf(form Form) *Expr {
	pos := p.pos()
	return &Expr{Form: form, Pos: pos, Text: p.advance().text}
}

// with gives e its arguments.
func (e *Expr) with(args ...*Expr) *Expr {
	e.Args = args
	for _, arg := range args {
		e.depth = max(e.depth, arg.depth+1)
	}
	if e.depth > MaxDepth {
		panic(Errorf(e.Pos, "the expression is deeper than the limit of %d levels", MaxDepth))
	}
	return e
}

func (p *parser) plain() *Expr { return p.at(plainLevel) }

// at parses an expression of the given level.
func (p *parser) at(level level) *Expr {
	outer := p.level
	p.level = level
	e := p.expression()
	p.level = outer
	return e
}

func (p *parser) expression() *Expr {
	if p.level == pathLevel {
		return p.path()
	}
	return p.conditional()
}

func (p *parser) conditional() *Expr {
	condition := p.binary(impliesPrecedence)
	if !p.token.is("?") {
		return condition
	}
	p.enter()
	defer p.leave()
	e := p.leaf(Conditional)
	then := p.conditional()
	p.expect(":")
	return e.with(condition, then, p.conditional())
}

// binary parses operands joined by operators of at least the given precedence.
func (p *parser) binary(weakest int) *Expr {
	p.enter()
	left := p.unary()
	for precedence := p.token.precedence(); precedence >= weakest; precedence = p.token.precedence() {
		if p.doubled("|") || p.doubled("<") { // a condition follows, or the next property
			break
		}
		if precedence != impliesPrecedence && precedence != powerPrecedence { // those group to the right
			precedence++
		}
		left = p.leaf(Binary).with(left, p.binary(precedence))
	}
	p.leave()
	return left
}

func (p *parser) unary() *Expr {
	switch {
	case p.token.is("!"):
		return p.leaf(Unary).with(p.binary(notPrecedence))
	case p.token.is("-"):
		return p.leaf(Unary).with(p.binary(minusPrecedence))
	}
	return p.primary()
}

func (p *parser) primary() *Expr {
	if p.level >= stateLevel {
		if e := p.propertyOperand(); e != nil {
			return e
		}
	}
	switch t := p.token; {
	case t.kind == intToken:
		return p.leaf(IntLiteral)
	case t.kind == doubleToken:
		return p.leaf(DoubleLiteral)
	case t.is("true"), t.is("false"):
		return p.leaf(BoolLiteral)
	case t.is("("):
		e := p.leaf(Parentheses).with(p.expression())
		p.expect(")")
		return e
	case t.is("min"), t.is("max"):
		e := p.leaf(Call)
		p.expect("(")
		return p.arguments(e)
	case t.is("func"):
		p.advance()
		p.expect("(")
		name := p.functionName()
		p.expect(",")
		return p.arguments(&Expr{Form: Call, Text: name.Text, Pos: name.Pos})
	case t.kind == nameToken:
		e := p.leaf(Identifier)
		if !p.startsCall(e.Text) {
			return e
		}
		e.Form = Call
		p.advance()
		return p.arguments(e)
	case t.kind == quotedToken:
		panic(Errorf(p.pos(), "a label cannot be used here; use a formula or a constant"))
	}
	panic(p.expected("an expression"))
}

// startsCall reports whether the current token opens the arguments of the name just read.
// In F<=k (a|b) it does not, nor where it starts the next property.
func (p *parser) startsCall(name string) bool {
	if !p.token.is("(") {
		return false
	}
	return slices.Contains(Functions(), name) || p.level != boundLevel && p.token.offset == p.previous
}

// functionName parses a name where the keywords min and max count as names too.
func (p *parser) functionName() Name {
	if p.token.is("min") || p.token.is("max") {
		return p.nameOf(keywordToken, "")
	}
	return p.name()
}

func (p *parser) arguments(call *Expr) *Expr {
	call.with(separated(p, ",", p.expression)...)
	p.expect(")")
	return call
}
