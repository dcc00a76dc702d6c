package jani

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/syntax"
)

// document is a JSON text with an index, which keeps what decoding would lose: places, and the digits of numbers.
type document struct {
	source *syntax.Source
	tokens []token // the values and the keys, in the order in which they start
}

type token struct {
	start, end int32 // in the text
	next       int32 // the first token that is not within this one
}

// node is a JSON value. The zero node is one that is left out.
type node struct {
	doc *document
	at  int32
}

// parseJSON returns the root of a text.
func parseJSON(given *syntax.Source) node {
	doc := &document{source: &syntax.Source{Name: given.Name, Text: given.Text}}
	text := strings.TrimPrefix(given.Text, "\ufeff")
	skipped := len(given.Text) - len(text)
	if data := []byte(text); !json.Valid(data) {
		err, offset := json.Unmarshal(data, new(json.RawMessage)), 0
		if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset = max(int(fault.Offset)-1, 0)
		}
		cause := err.Error()
		if strings.HasSuffix(cause, "exceeded max depth") {
			cause = "it is nested deeper than the limit of 10000 levels"
		}
		panic(syntax.Errorf(syntax.Pos{Source: doc.source, Offset: skipped + offset}, "invalid JSON: %s", cause))
	}
	doc.index(skipped)
	doc.source.Path = doc.path
	return node{doc, 0}
}

// index lists the tokens of the text, which is valid.
func (d *document) index(from int) {
	text := d.source.Text
	most := 1 // every token but the first follows one of these
	for _, mark := range []string{"{", "[", ":", ","} {
		most += strings.Count(text, mark)
	}
	d.tokens = make([]token, 0, most)
	var open []int
	for i := from; i < len(text); i++ {
		start := i
		switch text[i] {
		case ' ', '\t', '\r', '\n', ',', ':':
			continue
		case '}', ']':
			closed := &d.tokens[open[len(open)-1]]
			closed.end, closed.next, open = int32(i+1), int32(len(d.tokens)), open[:len(open)-1]
			continue
		case '{', '[':
			open = append(open, len(d.tokens))
		case '"':
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		default:
			for i+1 < len(text) && strings.IndexByte(",]} \t\r\n", text[i+1]) < 0 {
				i++
			}
		}
		d.tokens = append(d.tokens, token{int32(start), int32(i + 1), int32(len(d.tokens) + 1)})
	}
}

// path returns the JSON path of the innermost value around an offset.
func (d *document) path(offset int) string {
	around := func(n node) bool { return int(n.token().start) <= offset && offset < int(n.token().end) }
	steps := []string{"$"}
	for n := (node{d, 0}); n.exists(); {
		outer := n
		n = node{}
		switch {
		case outer.isObject():
			for key, member := range outer.members() {
				if around(member) {
					n, steps = member, append(steps, "."+strings.Trim(fmt.Sprintf("%.40q", key), `"`))
				}
			}
		case outer.isArray():
			for i, item := range outer.items() {
				if around(item) {
					n, steps = item, append(steps, fmt.Sprintf("[%d]", i))
				}
			}
		}
	}
	const head, tail = 12, 4
	if len(steps) > head+tail {
		steps = slices.Replace(steps, head, len(steps)-tail, "..")
	}
	return strings.Join(steps, "")
}

func (n node) exists() bool { return n.doc != nil }
func (n node) token() token { return n.doc.tokens[n.at] }
func (n node) raw() string  { return n.doc.source.Text[n.token().start:n.token().end] }

func (n node) pos() syntax.Pos { return syntax.Pos{Source: n.doc.source, Offset: int(n.token().start)} }

func (n node) errorf(format string, args ...any) *syntax.Error {
	return syntax.Errorf(n.pos(), format, args...)
}

func (n node) startsWith(c byte) bool { return n.exists() && n.doc.source.Text[n.token().start] == c }
func (n node) isObject() bool         { return n.startsWith('{') }
func (n node) isArray() bool          { return n.startsWith('[') }
func (n node) isString() bool         { return n.startsWith('"') }
func (n node) isNull() bool           { return n.startsWith('n') }
func (n node) isBool() bool           { return n.startsWith('t') || n.startsWith('f') }

// text returns a string, or "" if it is left out.
func (n node) text() string {
	if !n.exists() {
		return ""
	}
	if !n.isString() {
		panic(n.errorf("expected a string"))
	}
	raw := n.raw()
	if strings.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	var text string
	_ = json.Unmarshal([]byte(raw), &text) // it is valid
	return text
}

// truth returns a Boolean, or false if it is left out.
func (n node) truth() bool {
	if n.exists() && !n.isBool() {
		panic(n.errorf("expected true or false"))
	}
	return n.startsWith('t')
}

// items returns the elements of an array, or none if it is left out.
func (n node) items() []node {
	if !n.exists() {
		return nil
	}
	if !n.isArray() {
		panic(n.errorf("expected an array"))
	}
	return slices.Collect(n.children())
}

func (n node) members() iter.Seq2[string, node] {
	return func(yield func(string, node) bool) {
		if !n.isObject() {
			panic(n.errorf("expected an object"))
		}
		for at := n.at + 1; at < n.token().next; at = n.doc.tokens[at+1].next {
			if !yield(node{n.doc, at}.text(), node{n.doc, at + 1}) {
				return
			}
		}
	}
}

// get returns a member of an object, which may be left out.
func (n node) get(name string) node {
	for key, member := range n.members() {
		if key == name {
			return member
		}
	}
	return node{}
}

// need returns a member of an object.
func (n node) need(name string) node {
	member := n.get(name)
	if !member.exists() {
		panic(n.errorf("the member %q is missing", name))
	}
	return member
}

// only refuses an object with other members than these, since one that is passed over might have changed
// the meaning. Comments and the private members of tools, which start with "x-", have none.
func (n node) only(names ...string) node {
	var seen uint64
	for key, member := range n.members() {
		switch i := slices.Index(names, key); {
		case i >= 0 && seen&(1<<i) != 0:
			panic(member.errorf("the member %q is given twice", key))
		case i >= 0:
			seen |= 1 << i
		case key != "comment" && !strings.HasPrefix(key, "x-"):
			panic(member.errorf("the member %q is not supported here%s", key, syntax.DidYouMean(key, names)))
		}
	}
	return n
}

// wrapped returns the expression in a member such as "guard": {"exp": ...}, which may be left out.
func (n node) wrapped(name string) node {
	if member := n.get(name); member.exists() {
		return member.only("exp").need("exp")
	}
	return node{}
}

// op returns the operator of an expression, or "" if it has none.
func (n node) op() string {
	if !n.isObject() {
		return ""
	}
	return n.get("op").text()
}

// children yields the items of an array, or the keys and the members of an object.
func (n node) children() iter.Seq[node] {
	return func(yield func(node) bool) {
		for at := n.at + 1; at < n.token().next && yield(node{n.doc, at}); {
			at = n.doc.tokens[at].next
		}
	}
}
