package explore

import (
	"math/bits"

	"github.com/refract-mc/refract/internal/model"
)

// Layout packs a state into a key of a few words, with the first variable on top,
// so that keys sort in PRISM's order.
type Layout struct {
	Vars  []*model.Var
	Width int // the words in a key

	fields []field // by variable
}

// field is the place in a key of a variable's distance from its lower bound.
type field struct {
	word  int
	shift uint8
	mask  uint64
	low   int64
}

// NewLayout returns the layout of some variables. None straddles two words.
func NewLayout(vars []*model.Var) *Layout {
	l := &Layout{Vars: vars, Width: 1}
	free := 64
	for _, v := range vars {
		size := bits.Len64(uint64(v.High - v.Low))
		if size > free {
			l.Width, free = l.Width+1, 64
		}
		free -= size
		l.fields = append(l.fields, field{l.Width - 1, uint8(free % 64), 1<<size - 1, v.Low})
	}
	return l
}

func (f field) encode(value int64) uint64 { return uint64(value-f.low) << (f.shift % 64) }
func (f field) decode(key []uint64) int64 { return f.low + int64(key[f.word]>>(f.shift%64)&f.mask) }

// Pack appends the key of a state, whose values must be in range.
func (l *Layout) Pack(keys []uint64, state model.State) []uint64 {
	var word uint64
	at := 0
	for v, f := range l.fields {
		if f.word != at {
			keys, word, at = append(keys, word), 0, f.word
		}
		word |= f.encode(state[v])
	}
	return append(keys, word)
}

// Unpack appends the values of a key.
func (l *Layout) Unpack(state model.State, key []uint64) model.State {
	for _, f := range l.fields {
		state = append(state, f.decode(key))
	}
	return state
}

// Value returns one variable's value in a key.
func (l *Layout) Value(key []uint64, variable int) int64 { return l.fields[variable].decode(key) }

// Place returns the word of a key that holds a variable, and the bits of a distance from its lower bound.
func (l *Layout) Place(variable int, distance int64) (word int, bits uint64) {
	f := l.fields[variable]
	return f.word, f.encode(f.low + distance)
}
