package syntax

import (
	"slices"
	"strings"
)

// isUnit reports whether a word may say what a bound counts. None is reserved.
func isUnit(word string) bool { return word == "steps" || word == "time" || word == "rew" }

// bound parses the bounds of a temporal operator, if it has any.
func (p *parser) bound() *Bound {
	switch {
	case p.accept("^"), p.startsBracedBounds():
		p.expect("{")
		b := p.bounds()
		p.expect("}")
		return b
	case p.token.is("{"), p.startsInterval(), p.startsUnit():
		return p.bounds()
	}
	return nil
}

// bounds parses one bound, or several with commas between them.
func (p *parser) bounds() *Bound {
	all := separated(p, ",", func() *Bound {
		b := &Bound{}
		if p.token.kind == nameToken && isUnit(p.token.text) {
			b.Unit = p.advance().text
		}
		if (b.Unit == "" || b.Unit == "rew") && p.token.is("{") {
			b.Unit, b.Rewards = "", p.rewardStructure()
		}
		return p.interval(b)
	})
	all[0].Others = all[1:]
	return all[0]
}

func (p *parser) startsInterval() bool {
	return (p.token.is("[") || p.token.is("=") || p.token.precedence() == relationPrecedence) && !p.startsStrategies()
}

// startsBracedBounds tells {time<=9} and {{"cost"}<=9} from the reward structure of {"cost"}<=9.
func (p *parser) startsBracedBounds() bool {
	ahead := *p
	if !ahead.accept("{") {
		return false
	}
	if ahead.token.kind == nameToken && isUnit(ahead.token.text) {
		ahead.advance()
	}
	return ahead.token.is("{") || ahead.startsInterval()
}

// startsUnit reports whether a bound with a unit starts here. Only an operand after it tells
// F time<=9 "done" from F time<=9, which is about a variable.
func (p *parser) startsUnit() bool {
	if p.token.kind != nameToken || !isUnit(p.token.text) {
		return false
	}
	var ignored error // it is no bound, then
	defer Catch(&ignored)
	ahead := *p
	ahead.bounds()
	if t := ahead.token; t.kind == symbolToken {
		return t.is("(") || t.is("!")
	}
	return !slices.ContainsFunc([]string{"U", "W", "R"}, ahead.token.is)
}

// splitOperator reads a name such as Fsteps as one of some operators and a unit, if a bound starts with that unit.
func (p *parser) splitOperator(operators string) {
	t := p.token
	if t.kind != nameToken || !strings.Contains(operators, t.text[:1]) || !isUnit(t.text[1:]) {
		return
	}
	split := *p
	split.token, split.lexer.offset = token{keywordToken, t.text[:1], t.offset}, t.offset+1
	ahead := split
	if ahead.advance(); ahead.startsUnit() {
		*p = split
	}
}

// cumulativeBound parses the bounds of C, if it has any. A brace may also open an old filter.
func (p *parser) cumulativeBound() *Bound {
	switch {
	case p.token.kind == nameToken && isUnit(p.token.text):
		return p.bounds()
	case p.token.is("{") && !p.startsBracedBounds() && (!p.peek(2).is("}") || p.peek(3).precedence() != relationPrecedence):
		return nil
	}
	return p.bound()
}

func (p *parser) interval(b *Bound) *Bound {
	if p.accept("[") {
		b.Low = p.plain()
		p.expect(",")
		b.High = p.plain()
		p.expect("]")
		return b
	}
	if !p.startsInterval() {
		panic(p.expected("a bound such as <=10"))
	}
	b.Relation = p.advance().text
	limit := p.at(boundLevel)
	if b.Relation[0] != '<' {
		b.Low = limit
	}
	if b.Relation[0] != '>' {
		b.High = limit
	}
	return b
}

// rewardStructure parses {"name"} or {index}.
func (p *parser) rewardStructure() (e *Expr) {
	p.expect("{")
	if p.token.kind == quotedToken {
		e = p.leaf(Quoted)
	} else {
		e = p.plain()
	}
	p.expect("}")
	return e
}
