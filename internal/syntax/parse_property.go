package syntax

import (
	"slices"
	"strings"
)

// ParseProperties parses a property file. Semicolons between properties may be left out.
func ParseProperties(source *Source) (file *PropertyFile, err error) {
	defer Catch(&err)
	p, f := newParser(source), &PropertyFile{Source: source}
	p.level = stateLevel
	for p.token.kind != endToken {
		switch {
		case p.accept(";"):
		case p.startsConstant():
			f.Constants = append(f.Constants, p.constant())
		case p.accept("label"):
			f.Labels = append(f.Labels, p.label(stateLevel))
		default:
			f.Properties = append(f.Properties, p.property())
		}
	}
	return f, nil
}

func (p *parser) property() *Property {
	property := &Property{Pos: p.pos(), Comments: commentBlock(p.lexer.source.Text[p.previous:p.token.offset])}
	if p.token.kind == quotedToken && p.peek(1).is(":") {
		property.Name = p.advance().text
		p.advance()
	}
	property.Expr = p.expression()
	return property
}

// commentBlock returns the last run of comment lines in the gap between two tokens.
func commentBlock(gap string) []string {
	gap = strings.TrimSpace(strings.TrimPrefix(gap, byteOrderMark))
	var block []string
	for line := range strings.Lines(gap) {
		if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "//"); ok {
			block = append(block, strings.TrimSpace(comment))
		} else {
			block = nil
		}
	}
	return block
}

func (p *parser) startsUnaryPath() bool { return p.token.is("X") || p.token.is("F") || p.token.is("G") }

func (p *parser) path() *Expr {
	left := p.unaryPath()
	p.splitOperator("U")
	if !p.token.is("U") && !p.token.is("W") && !p.token.is("R") {
		return left
	}
	e := p.leaf(Temporal)
	e.Bound = p.bound()
	return e.with(left, p.unaryPath())
}

func (p *parser) unaryPath() *Expr {
	p.splitOperator("F")
	if !p.startsUnaryPath() {
		return p.conditional()
	}
	p.enter()
	defer p.leave()
	e := p.leaf(Temporal)
	e.Bound = p.bound()
	return e.with(p.unaryPath())
}

// propertyOperand parses an operand that only properties have. It returns nil if none starts here.
func (p *parser) propertyOperand() *Expr {
	switch t := p.token; {
	case t.kind == quotedToken:
		return p.leaf(Quoted)
	case t.is("A"), t.is("E"):
		e := p.leaf(Operator)
		p.expect("[")
		e.with(p.at(pathLevel))
		p.expect("]")
		return e
	case t.is("filter"):
		return p.filter()
	case p.startsReservedQuery():
		return p.query()
	case t.kind == nameToken:
		return p.unreservedOperator()
	case p.startsUnaryPath() && p.level == pathLevel:
		panic(Errorf(p.pos(), "a temporal operator needs parentheses here, as in a & (%s b)", t.text))
	case p.startsUnaryPath():
		panic(Errorf(p.pos(), "the temporal operator %s must stand inside P, R, A or E", t.text))
	case p.startsStrategies():
		return p.strategies()
	}
	return nil
}

// doubled reports whether the current token and the next are both some symbol, in a property.
func (p *parser) doubled(symbol string) bool {
	return p.level >= stateLevel && p.token.is(symbol) && p.peek(1).is(symbol)
}

func (p *parser) startsStrategies() bool { return p.doubled("<") || p.doubled("[") }

// strategies parses <<>>, <<*>>, [[]] or [[*]], and the operator that follows.
func (p *parser) strategies() *Expr {
	quantifier, closing := p.advance().text+p.advance().text, ">"
	if quantifier == "[[" {
		closing = "]"
	}
	if p.accept("*") {
		quantifier += "*"
	} else if p.token.kind == nameToken || p.token.kind == intToken {
		panic(p.unsupported("coalitions of players, and games,"))
	}
	p.expect(closing)
	p.expect(closing)
	if p.token.is("(") {
		panic(p.unsupported("multi-objective properties"))
	}
	if !p.startsReservedQuery() {
		panic(p.expected("P, R or S"))
	}
	e := p.query()
	e.Query.Strategies = quantifier + closing + closing
	return e
}

func (p *parser) startsReservedQuery() bool {
	return slices.ContainsFunc([]string{"P", "Pmin", "Pmax", "R", "Rmin", "Rmax", "S"}, p.token.is)
}

// quantile parses quantile(min v, ..., operator).
func (p *parser) quantile() *Expr {
	e := p.leaf(Call)
	p.advance()
	var args []*Expr
	for {
		variable := &Expr{Form: Sought, Pos: p.pos()}
		if p.token.is("min") || p.token.is("max") {
			variable.Text = p.advance().text
		} else if !p.peek(1).is(",") {
			break
		}
		name := p.name()
		args = append(args, variable.with(&Expr{Form: Identifier, Text: name.Text, Pos: name.Pos}))
		p.expect(",")
	}
	e.with(append(args, p.at(stateLevel))...)
	p.expect(")")
	return e
}

// unreservedOperator parses an operator whose name may also be that of a variable or constant.
func (p *parser) unreservedOperator() *Expr {
	switch p.token.text {
	case "T", "Tmin", "Tmax", "Smin", "Smax", "LRA", "LRAmin", "LRAmax":
		if p.startsQuery() {
			return p.query()
		}
	case "Pminmin", "Pminmax", "Pmaxmin", "Pmaxmax", "Rminmin", "Rminmax", "Rmaxmin", "Rmaxmax":
		panic(p.unsupported("queries on interval models"))
	case "quantile":
		if p.peek(1).is("(") && p.peek(1).offset == p.lexer.offset {
			return p.quantile()
		}
	case "HOA":
		if p.peek(1).is(":") && p.peek(2).is("{") {
			panic(p.unsupported("automata in HOA files"))
		}
	case "multi", "multilex": // refused only when it is resolved, so that the file's other properties can be checked
		if p.peek(1).is("(") {
			e := p.leaf(Call)
			p.advance()
			return p.arguments(e)
		}
	}
	return nil
}

// startsQuery reports whether "=?" or a threshold and "[" follow the current token.
func (p *parser) startsQuery() bool {
	var ignored error // the parse that counts will meet the same error
	defer Catch(&ignored)
	ahead := *p
	ahead.advance()
	if ahead.token.is("min") || ahead.token.is("max") {
		ahead.advance()
	}
	if ahead.accept("=") {
		return ahead.token.is("?")
	}
	if ahead.advance().precedence() != relationPrecedence {
		return false
	}
	ahead.plain()
	return ahead.token.is("[")
}

func (p *parser) query() *Expr {
	e, q := p.leaf(Operator), &Query{}
	e.Query = q
	for _, optimum := range []string{"min", "max"} {
		if operator, ok := strings.CutSuffix(e.Text, optimum); ok {
			e.Text, q.Optimum = operator, optimum
		}
	}
	if e.Text == "LRA" {
		e.Text = "S"
	}
	if e.Text == "R" && p.token.is("{") {
		q.Rewards = p.rewardStructure()
		if p.token.is("/") {
			panic(p.unsupported("ratios of rewards"))
		}
	}
	p.question(q)
	p.expect("[")
	switch e.Text {
	case "R":
		e.with(p.objective())
	case "S":
		e.with(p.at(stateLevel))
	default:
		e.with(p.at(pathLevel))
	}
	if p.doubled("|") {
		p.advance()
		p.advance()
		e.with(e.Args[0], p.at(pathLevel))
	}
	p.oldFilter(q)
	p.expect("]")
	return e
}

// question parses "=?" or a threshold, perhaps after min or max.
func (p *parser) question(q *Query) {
	if q.Optimum == "" && (p.token.is("min") || p.token.is("max")) {
		q.Optimum = p.advance().text
	}
	switch {
	case p.token.is("min"), p.token.is("max"),
		p.token.kind == nameToken && slices.Contains([]string{"minmin", "minmax", "maxmin", "maxmax"}, p.token.text):
		panic(p.unsupported("queries on interval models"))
	case p.token.is("=") && p.peek(1).is("?"):
		p.advance()
		p.advance()
	case p.token.precedence() == relationPrecedence:
		q.Relation = p.advance().text
		q.Threshold = p.plain()
	default:
		panic(p.expected(`"=?" or a threshold such as >=0.5`))
	}
}

// objective parses what stands between the brackets of an R operator.
func (p *parser) objective() *Expr {
	switch t := p.token; {
	case t.is("S") || t.kind == nameToken && (t.text == "LRA" || t.text == "MP"):
		if next := p.peek(1); next.is("]") || next.is("{") || next.is("|") && p.peek(2).is("|") {
			e := p.leaf(Objective)
			e.Text = "S"
			return e
		}
	case t.is("C"):
		e := p.leaf(Objective)
		if e.Bound = p.cumulativeBound(); p.token.text == "discount" {
			panic(p.unsupported("discounted rewards"))
		}
		return e
	case t.text == "Cdiscount" && p.peek(1).is("="):
		panic(p.unsupported("discounted rewards"))
	case t.is("I"):
		e := p.leaf(Objective)
		if !p.token.is("=") {
			panic(p.expected(`"="`))
		}
		e.Bound = p.interval(&Bound{})
		return e
	}
	return p.at(pathLevel)
}

func (p *parser) oldFilter(q *Query) {
	if !p.accept("{") {
		return
	}
	q.States = p.at(stateLevel)
	p.expect("}")
	for p.accept("{") {
		switch {
		case p.accept("min"):
			q.Min = true
		case p.accept("max"):
			q.Max = true
		default:
			panic(p.expected("min or max"))
		}
		p.expect("}")
	}
}

func (p *parser) filter() *Expr {
	p.advance()
	p.expect("(")
	if t := p.token; t.kind != nameToken && !slices.ContainsFunc([]string{"min", "max", "+", "&", "|"}, t.is) {
		panic(p.expected("the operator of a filter"))
	}
	e := p.leaf(Filter)
	p.expect(",")
	args := []*Expr{p.at(stateLevel)}
	if p.accept(",") {
		args = append(args, p.at(stateLevel))
	}
	p.expect(")")
	return e.with(args...)
}
