package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken     tokenKind = iota
	nameToken              // an identifier
	keywordToken           // a reserved word
	symbolToken            // an operator or punctuation
	intToken
	doubleToken
	quotedToken // "name"; text is without the quotes
)

type token struct {
	kind   tokenKind
	text   string
	offset int
}

// is reports whether t is the given keyword or symbol.
func (t token) is(text string) bool {
	return t.text == text && (t.kind == keywordToken || t.kind == symbolToken)
}

// String describes t for an error message.
func (t token) String() string {
	switch t.kind {
	case endToken:
		return "the end of the input"
	case keywordToken:
		return fmt.Sprintf("the keyword %q", t.text)
	case quotedToken:
		return fmt.Sprintf("the quoted name %.40q", t.text)
	}
	return fmt.Sprintf("%.40q", t.text)
}

func isKeyword(word string) bool {
	switch word {
	case "A", "C", "E", "F", "G", "I", "P", "R", "S", "U", "W", "X",
		"Pmin", "Pmax", "Rmin", "Rmax", "min", "max", "filter", "func", "true", "false",
		"bool", "clock", "const", "double", "formula", "global", "int", "label", "prob", "rate",
		"ctmc", "dtmc", "mdp", "pta", "nondeterministic", "probabilistic", "stochastic",
		"init", "invariant", "module", "rewards", "system",
		"endinit", "endinvariant", "endmodule", "endrewards", "endsystem":
		return true
	}
	return false
}

type lexer struct {
	source *Source
	offset int // of the first byte not yet read
}

func (l *lexer) next() token {
	l.skipBlanks()
	start, rest := l.offset, l.source.Text[l.offset:]
	kind, length := symbolToken, 0
	switch {
	case rest == "":
		kind = endToken
	case isLetter(rest[0]):
		kind, length = nameToken, wordLength(rest)
		if isKeyword(rest[:length]) {
			kind = keywordToken
		}
	case digitsAt(rest, 0) > 0 || rest[0] == '.' && digitsAt(rest, 1) > 0:
		kind, length = scanNumber(rest)
	case rest[0] == '"':
		return l.quoted()
	default:
		if length = symbolLength(rest); length == 0 {
			r, _ := utf8.DecodeRuneInString(rest)
			panic(Errorf(Pos{l.source, start}, "unexpected character %q", r))
		}
	}
	l.offset += length
	return token{kind, rest[:length], start}
}

func (l *lexer) skipBlanks() {
	text := l.source.Text
	for l.offset < len(text) {
		switch c := text[l.offset]; {
		case c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\f':
			l.offset++
		case c == '/' && strings.HasPrefix(text[l.offset:], "//"):
			for l.offset < len(text) && text[l.offset] != '\n' && text[l.offset] != '\r' {
				l.offset++
			}
		case l.offset == 0 && strings.HasPrefix(text, byteOrderMark):
			l.offset = len(byteOrderMark)
		default:
			return
		}
	}
}

func (l *lexer) quoted() token {
	start := l.offset
	inside, _, closed := strings.Cut(l.source.Text[start+1:], `"`)
	name := strings.Trim(inside, " \t")
	if !closed || name == "" || !isLetter(name[0]) || wordLength(name) < len(name) {
		panic(Errorf(Pos{l.source, start}, "expected a name of letters, digits and underscores between double quotes"))
	}
	l.offset += len(inside) + 2
	return token{quotedToken, name, start}
}

func isLetter(c byte) bool { return c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

func wordLength(text string) int {
	n := 0
	for n < len(text) && (isLetter(text[n]) || isDigit(text[n])) {
		n++
	}
	return n
}

// digitsAt returns the number of consecutive digits from text[start] on.
func digitsAt(text string, start int) int {
	n := 0
	for start+n < len(text) && isDigit(text[start+n]) {
		n++
	}
	return n
}

func scanNumber(text string) (kind tokenKind, length int) {
	kind, length = intToken, digitsAt(text, 0)
	if n := digitsAt(text, length+1); n > 0 && text[length] == '.' {
		kind, length = doubleToken, length+1+n
	}
	if length+1 < len(text) && (text[length] == 'e' || text[length] == 'E') {
		exponent := length + 1
		if text[exponent] == '+' || text[exponent] == '-' {
			exponent++
		}
		if n := digitsAt(text, exponent); n > 0 {
			kind, length = doubleToken, exponent+n
		}
	}
	return kind, length
}

// symbolLength returns the length of the symbol that text starts with, or 0.
// "<-" and "||" are two symbols each, so that x<-1 means what it should.
func symbolLength(text string) int {
	if strings.HasPrefix(text, "<=>") {
		return 3
	}
	switch text[:min(2, len(text))] {
	case "<=", ">=", "!=", "=>", "->", "..":
		return 2
	}
	if strings.IndexByte("!&|:;,()[]{}=<>+-*/^'?", text[0]) >= 0 {
		return 1
	}
	return 0
}
