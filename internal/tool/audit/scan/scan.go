// Package scan splits interaction models and logs into names and punctuation.
//
// A Scanner keeps its first error and from then on acts as if the text had ended,
// so a parser is written without error checks and asks for Err when it is done.
package scan

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/refract-mc/refract/internal/syntax"
)

// Scanner reads one source, skipping white space and both kinds of C comment.
type Scanner struct {
	source *syntax.Source
	rest   string // begins with a token, or is empty
	end    int    // the offset just after the last token
	err    error
}

// New returns a scanner at the first token of source.
func New(source *syntax.Source) *Scanner {
	s := &Scanner{source: source, rest: strings.TrimPrefix(source.Text, "\uFEFF")}
	s.advance(0)
	return s
}

// Err returns the first error.
func (s *Scanner) Err() error { return s.err }

// Done reports whether the text has ended or an error has occurred.
func (s *Scanner) Done() bool { return s.rest == "" }

// Offset returns where the next token begins.
func (s *Scanner) Offset() int { return len(s.source.Text) - len(s.rest) }

// End returns where the last token ended.
func (s *Scanner) End() int { return s.end }

// Failf records an error at an offset, unless there is one already.
func (s *Scanner) Failf(offset int, format string, args ...any) {
	if s.err == nil {
		s.err = syntax.Errorf(syntax.Pos{Source: s.source, Offset: offset}, format, args...)
	}
	s.rest = ""
}

// Expected records that the next token is not what the grammar needs.
func (s *Scanner) Expected(what string) {
	if s.Done() {
		s.Failf(s.end, "expected %s, found the end of the file", what)
		return
	}
	_, size := utf8.DecodeRuneInString(s.rest)
	s.Failf(s.Offset(), "expected %s, found %s", what, strconv.Quote(s.rest[:max(size, s.wordLength())]))
}

// At reports whether the given punctuation comes next.
func (s *Scanner) At(mark string) bool { return strings.HasPrefix(s.rest, mark) }

// Accept consumes the given punctuation if it comes next.
func (s *Scanner) Accept(mark string) bool {
	if !s.At(mark) {
		return false
	}
	s.advance(len(mark))
	return true
}

// Expect consumes the given punctuation, which must come next.
func (s *Scanner) Expect(mark string) {
	if !s.Accept(mark) {
		s.Expected(strconv.Quote(mark))
	}
}

// AtName reports whether a name comes next.
func (s *Scanner) AtName() bool { return !s.Done() && startsName(s.rest[0]) }

// Name consumes a name; what describes it for the error if there is none.
func (s *Scanner) Name(what string) string {
	if !s.AtName() {
		s.Expected(what)
		return ""
	}
	name := s.rest[:s.wordLength()]
	s.advance(len(name))
	return name
}

// Value consumes the text up to the next semicolon or closing brace that is outside
// square brackets, and returns it without white space and comments.
func (s *Scanner) Value() string {
	var value strings.Builder
	for depth := 0; !s.Done() && !s.At("}") && (depth > 0 || !s.At(";")); s.advance(1) {
		switch s.rest[0] {
		case '[':
			depth++
		case ']':
			depth--
		}
		value.WriteByte(s.rest[0])
	}
	if value.Len() == 0 {
		s.Expected("a value")
	}
	return value.String()
}

func startsName(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }

func (s *Scanner) wordLength() int {
	n := 0
	for n < len(s.rest) && (startsName(s.rest[n]) || '0' <= s.rest[n] && s.rest[n] <= '9') {
		n++
	}
	return n
}

func (s *Scanner) advance(n int) {
	s.rest = s.rest[n:]
	s.end = s.Offset()
	for !s.Done() {
		switch c := s.rest[0]; {
		case c == ' ' || '\t' <= c && c <= '\r':
			s.rest = s.rest[1:]
		case c != '/':
			return
		case s.At("//"):
			s.rest = strings.TrimLeftFunc(s.rest, func(r rune) bool { return r != '\n' && r != '\r' })
		case s.At("/*"):
			_, after, closed := strings.Cut(s.rest[2:], "*/")
			if !closed {
				s.Failf(s.Offset(), "this comment is never closed")
			}
			s.rest = after
		default:
			return
		}
	}
}
