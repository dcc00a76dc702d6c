package syntax

// parser holds the current token and what the grammar allows at this point.
// Its methods raise an *Error by panic, which the entry points Catch.
type parser struct {
	lexer    lexer
	token    token
	previous int // the offset at which the token before this one ends
	nesting  int
	level    level
}

// level says which operators an expression may use.
type level uint8

const (
	plainLevel level = iota // those of a model
	boundLevel              // the same, in a time bound, where an operand may follow directly
	stateLevel              // also labels, filters, P, R, S, A and E
	pathLevel               // also the temporal operators
)

func newParser(source *Source) *parser {
	p := &parser{lexer: lexer{source: source}}
	p.advance()
	return p
}

// advance moves to the next token and returns the one that was current.
func (p *parser) advance() token {
	current := p.token
	p.previous = p.lexer.offset
	p.token = p.lexer.next()
	return current
}

// peek returns the token n places after the current one.
func (p *parser) peek(n int) (t token) {
	ahead := p.lexer
	for range n {
		t = ahead.next()
	}
	return t
}

func (p *parser) pos() Pos { return Pos{p.lexer.source, p.token.offset} }

func (p *parser) accept(text string) bool {
	found := p.token.is(text)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(text string) {
	if p.accept(text) {
		return
	}
	err := p.expected(`"` + text + `"`)
	if text == ";" { // it belongs on the line before, as a rule
		err.Pos.Offset = p.previous
	}
	panic(err)
}

// expected returns the error for a token that does not fit, which may be a misspelt keyword.
func (p *parser) expected(what string, keywords ...string) *Error {
	hint := ""
	if p.token.kind == nameToken {
		hint = DidYouMean(p.token.text, keywords)
	}
	return Errorf(p.pos(), "expected %s, found %s%s", what, p.token, hint)
}

func (p *parser) unsupported(feature string) *Error {
	return Errorf(p.pos(), "%s are not supported", feature)
}

func (p *parser) nameOf(kind tokenKind, what string) Name {
	if p.token.kind != kind {
		panic(p.expected(what))
	}
	pos := p.pos()
	return Name{p.advance().text, pos}
}

func (p *parser) name() Name { return p.nameOf(nameToken, "a name") }

// optionalName returns the current token if it is of the given kind, and an empty name if not.
func (p *parser) optionalName(kind tokenKind) Name {
	if p.token.kind != kind {
		return Name{Pos: p.pos()}
	}
	return p.nameOf(kind, "")
}

func (p *parser) enter() {
	if p.nesting++; p.nesting > MaxNesting {
		panic(Errorf(p.pos(), "the nesting is deeper than the limit of %d levels", MaxNesting))
	}
}

func (p *parser) leave() { p.nesting-- }

// separated parses one or more items with a separator between them.
func separated[T any](p *parser, separator string, item func() T) []T {
	items := []T{item()}
	for p.accept(separator) {
		items = append(items, item())
	}
	return items
}
