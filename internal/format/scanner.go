package format

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/big"
	"os"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/textfile"
)

const (
	maxLine = 1 << 24
	// maxNumber bounds the length of a number, and the exponent of an exact one.
	maxNumber = 10_000
	// maxRemembered bounds the tables of numbers that have been met. Most models have few distinct ones.
	maxRemembered = 1 << 12
)

// Error is a fault in an explicit file.
type Error struct {
	File         string
	Line, Column int // from 1; zero if the fault has no such place
	Cause        string
}

func (e *Error) Error() string {
	place := e.File
	for _, n := range []int{e.Line, e.Column} {
		if n > 0 {
			place += ":" + strconv.Itoa(n)
		}
	}
	return place + ": " + e.Cause
}

// abort carries an error from deep in a parser to scan.
type abort struct{ error }

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case abort:
		*err = r.error
	default:
		panic(r)
	}
}

// place is a line of a file.
type place struct {
	file string
	line int
}

func (p place) failf(format string, args ...any) {
	panic(abort{&Error{p.file, p.line, 0, fmt.Sprintf(format, args...)}})
}

// scanner reads a file line by line, and a line word by word. Its methods abort on a fault.
type scanner struct {
	place
	ctx     context.Context
	input   *bufio.Reader // the contents of the file
	lines   *bufio.Scanner
	text    []byte
	at      int // in text
	start   int // of the latest word
	numbers *dictionary
}

// scan opens a file, which may be compressed, and runs a parser on it. maxBytes is as in ReadOptions.
func scan(ctx context.Context, path string, maxBytes int64, numbers *dictionary, parse func(*scanner)) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return unreadable(path, err)
	}
	defer file.Close() //nolint:errcheck // nothing was written
	contents, err := unpack(ctx, file, path, maxBytes)
	if err != nil {
		return unreadable(path, err)
	}
	s := &scanner{place: place{file: path}, ctx: ctx, input: bufio.NewReader(contents), numbers: numbers}
	s.setLines(s.input)
	defer catch(&err)
	parse(s)
	return nil
}

func (s *scanner) setLines(text io.Reader) {
	s.lines = bufio.NewScanner(textfile.Decode(text))
	s.lines.Buffer(make([]byte, 1<<16), maxLine)
}

func unreadable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}

// nextLine moves to the next line that is not blank, and reports whether there is one.
func (s *scanner) nextLine() bool {
	for s.lines.Scan() && s.lines.Err() == nil {
		s.text, s.at, s.start = s.lines.Bytes(), 0, 0
		if s.line++; s.line == 1 {
			if bytes.ContainsRune(bytes.TrimSpace(s.text), '\r') {
				s.failf("the lines end in a carriage return alone; save the file with LF or CRLF")
			}
		}
		if s.more() {
			return true
		}
	}
	if errors.Is(s.lines.Err(), bufio.ErrTooLong) {
		place{s.file, s.line + 1}.failf("the line is longer than %d MiB", maxLine>>20)
	}
	s.check(s.lines.Err())
	s.text, s.at, s.start = nil, 0, 0
	return false
}

// wordf aborts with a fault in the latest word.
func (s *scanner) wordf(format string, args ...any) {
	panic(abort{&Error{s.file, s.line, len(bytes.Runes(s.text[:s.start])) + 1, fmt.Sprintf(format, args...)}})
}

func (s *scanner) expected(what string, found []byte) {
	if len(found) == 0 {
		found = s.text[s.at:]
	}
	if len(found) == 0 {
		s.wordf("expected %s, found the end of the line", what)
	}
	s.wordf("expected %s, found %.40q", what, found)
}

// more skips blanks, and reports whether the line goes on.
func (s *scanner) more() bool {
	for s.at < len(s.text) && isBlank(s.text[s.at]) {
		s.at++
	}
	return s.at < len(s.text)
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

var punctuation = [256]bool{' ': true, '\t': true, '\r': true, ':': true, '=': true, ',': true, '(': true, ')': true}

// word returns the text up to the next blank or punctuation, which may be none.
func (s *scanner) word() []byte {
	s.more()
	end := s.at
	for end < len(s.text) && !punctuation[s.text[end]] {
		end++
	}
	s.start, s.at = s.at, end
	return s.text[s.start:end]
}

// accept skips a character if it comes next.
func (s *scanner) accept(c byte) bool {
	found := s.more() && s.text[s.at] == c
	if s.start = s.at; found {
		s.at++
	}
	return found
}

func (s *scanner) expect(c byte) {
	if !s.accept(c) {
		s.expected(strconv.Quote(string(c)), nil)
	}
}

func (s *scanner) endLine() {
	if s.more() {
		s.start = s.at
		s.expected("the end of the line", nil)
	}
}

// count reads a whole number below 2^31.
func (s *scanner) count(what string) uint32 {
	word := s.word()
	var n uint64
	for _, c := range word {
		if c < '0' || c > '9' {
			s.expected(what, word)
		}
		if n = n*10 + uint64(c-'0'); n >= math.MaxInt32 {
			s.wordf("%.40s is too large for %s", word, what)
		}
	}
	if len(word) == 0 {
		s.expected(what, word)
	}
	return uint32(n)
}

// state reads the number of one of so many states.
func (s *scanner) state(states int) uint32 {
	i := s.count("a state")
	if int(i) >= states {
		s.wordf("there is no state %d: the states are 0 to %d", i, states-1)
	}
	return i
}

// dictionary lists the numbers that have been read. The first is 0 and the second 1.
type dictionary struct {
	explicit.Numbers
	known map[string]uint32 // the first numbers met, by their spelling
}

const zero, one = 0, 1

func newDictionary(exact bool) *dictionary {
	d := &dictionary{explicit.NewNumbers(2, exact), map[string]uint32{}}
	d.Set(one, explicit.Exactly(big.NewRat(1, 1)))
	return d
}

func (d *dictionary) exact() bool { return d.Fractions != nil }

// add returns a place for a number.
func (d *dictionary) add(x explicit.Number) uint32 {
	if x.Float == 0 {
		return zero
	}
	if d.Floats = append(d.Floats, x.Float); d.exact() {
		d.Fractions = append(d.Fractions, x.Fraction)
	}
	return uint32(len(d.Floats) - 1)
}

// number reads a decimal or a fraction that is finite and not negative, and returns its place in the dictionary.
func (s *scanner) number(what string) uint32 { return s.numberOf(s.word(), what) }

func (s *scanner) numberOf(word []byte, what string) uint32 {
	d := s.numbers
	place, known := d.known[string(word)]
	if known {
		return place
	}
	if bytes.HasPrefix(word, []byte("[")) {
		s.wordf("intervals are not supported")
	}
	x, ok := s.parse(string(word))
	if !ok {
		s.expected(what+" that is finite and not negative", word)
	}
	place = d.add(x)
	if len(d.known) < maxRemembered {
		d.known[string(word)] = place
	}
	return place
}

func (s *scanner) parse(text string) (x explicit.Number, ok bool) {
	if len(text) > maxNumber || strings.Trim(text, "0123456789.eE+-/") != "" || strings.ContainsAny(text, "xX_bo") {
		return x, false
	}
	top, bottom, fraction := strings.Cut(text, "/")
	if !s.numbers.exact() && !fraction {
		value, err := strconv.ParseFloat(text, 64)
		if value >= model.LeastWeight || err != nil {
			return explicit.Number{Float: value}, err == nil
		}
	}
	r := rational(top)
	if r != nil && fraction {
		divisor := rational(bottom)
		if divisor == nil || divisor.Sign() == 0 {
			return x, false
		}
		r.Quo(r, divisor)
	}
	switch {
	case r == nil || r.Sign() == 0:
		return x, r != nil
	case s.numbers.exact():
		return explicit.Exactly(r), true
	}
	value, _ := r.Float64()
	return explicit.Number{Float: max(value, model.LeastWeight)}, !math.IsInf(value, 0)
}

// rational returns the value of a decimal, or nil if it is none or is negative.
func rational(text string) *big.Rat {
	if _, exponent, found := strings.Cut(strings.ToLower(text), "e"); found {
		if n, err := strconv.Atoi(exponent); err != nil || n > maxNumber || n < -maxNumber {
			return nil
		}
	}
	if r, ok := new(big.Rat).SetString(text); ok && r.Sign() >= 0 && !strings.Contains(text, "/") {
		return r
	}
	return nil
}
