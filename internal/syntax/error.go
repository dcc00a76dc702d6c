package syntax

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Error is a fault at a place in a source.
type Error struct {
	Pos   Pos
	Cause string
}

// Errorf returns an error at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	cause := fmt.Sprintf(format, args...)
	if pos.Source != nil && pos.Source.Path != nil {
		if path := pos.Source.Path(pos.Offset) + ": "; !strings.HasPrefix(cause, path) {
			cause = path + cause
		}
	}
	return &Error{Pos: pos, Cause: cause}
}

// Error returns "file:line:column: cause".
func (e *Error) Error() string {
	if e.Pos.Source == nil {
		return e.Cause
	}
	return e.Pos.String() + ": " + e.Cause
}

// Excerpt returns two lines, without a final newline: the source line, shortened
// if it is long, and a caret under the place. It is "" for an error with no place.
func (e *Error) Excerpt() string {
	if e.Pos.Source == nil {
		return ""
	}
	const context = 80 // bytes on either side of the caret
	before, after := e.Pos.splitLine()
	if len(before) > context {
		before = "..." + before[len(before)-context:]
	}
	if len(after) > context {
		after = after[:context] + "..."
	}
	before = printable(before)
	return before + printable(after) + "\n" + strings.Repeat(" ", utf8.RuneCountInString(before)) + "^"
}

// printable makes text safe for a terminal, with one column for a tab.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, strings.ToValidUTF8(text, "?"))
}

// Catch is deferred, and stores in err an *Error that was raised by panic. Recursive
// passes over a text or a tree use it to stop at their first error.
func Catch(err *error) {
	switch raised := recover().(type) {
	case nil:
	case *Error:
		*err = raised
	default:
		panic(raised)
	}
}

// Suggest returns the candidate of which name is most likely a misspelling, or "" if none is close.
func Suggest(name string, candidates []string) string {
	const longest = 100 // the distance takes quadratic time
	if len(name) > longest {
		return ""
	}
	best, least := "", min((len(name)+1)/3, 3)+1
	for _, candidate := range candidates {
		if len(candidate) > longest || candidate == name {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if distance == 2 && len(name) > 2 && letters(name) == letters(candidate) {
			distance = 1 // two letters have changed places
		}
		if distance < least || distance == least && candidate < best {
			best, least = candidate, distance
		}
	}
	return best
}

func letters(name string) string { return string(slices.Sorted(slices.Values([]rune(name)))) }

// DidYouMean returns the end of a message that offers Suggest's choice, or "".
func DidYouMean(name string, candidates []string) string {
	if best := Suggest(name, candidates); best != "" {
		return fmt.Sprintf("; did you mean %q?", best)
	}
	return ""
}
