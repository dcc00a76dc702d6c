package syntax

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/refract-mc/refract/internal/textfile"
)

const byteOrderMark = "\ufeff"

// Source is one input text: a file, or the argument of a switch such as -pf.
type Source struct {
	Name string
	Text string

	// Path, if set, names the part of a structured text that starts at an offset. Errors begin with it.
	Path func(offset int) string
}

// ReadFile reads a source of at most MaxFileSize bytes.
func ReadFile(path string) (*Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // nothing was written
	var text strings.Builder
	if _, err := io.Copy(&text, io.LimitReader(textfile.Decode(file), MaxFileSize+1)); err != nil {
		return nil, err
	}
	if text.Len() > MaxFileSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, MaxFileSize>>20)
	}
	return &Source{Name: path, Text: text.String()}, nil
}

// Pos is a place in a Source. The zero Pos means "nowhere".
type Pos struct {
	Source *Source
	Offset int // in bytes
}

// LineColumn returns the line and the column, in characters, both counted from 1.
// It returns zeros for nowhere.
func (p Pos) LineColumn() (line, column int) {
	if p.Source == nil {
		return 0, 0
	}
	text := p.Source.Text[:p.Offset]
	breaks := strings.Count(text, "\n") + strings.Count(text, "\r") - strings.Count(text, "\r\n")
	before, _ := p.splitLine()
	return breaks + 1, utf8.RuneCountInString(before) + 1
}

// String returns "file:line:column".
func (p Pos) String() string {
	if p.Source == nil {
		return "-"
	}
	line, column := p.LineColumn()
	return fmt.Sprintf("%s:%d:%d", p.Source.Name, line, column)
}

// splitLine returns the parts of p's line before p and from p on.
func (p Pos) splitLine() (before, after string) {
	before, after = p.Source.Text[:p.Offset], p.Source.Text[p.Offset:]
	before = before[strings.LastIndexAny(before, "\r\n")+1:]
	if end := strings.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	return strings.TrimPrefix(before, byteOrderMark), after
}

// TokenEnd returns the place just after the token that starts at p, or after the character there if none does.
func (p Pos) TokenEnd() Pos {
	if p.Source == nil {
		return p
	}
	l := lexer{p.Source, p.Offset}
	var err error
	var t token
	func() {
		defer Catch(&err)
		t = l.next()
	}()
	if err != nil || t.offset != p.Offset {
		_, size := utf8.DecodeRuneInString(p.Source.Text[p.Offset:])
		return Pos{p.Source, p.Offset + size}
	}
	return Pos{p.Source, l.offset}
}
