package explore

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/pages"
)

// States numbers some states, and keeps them packed. Goroutines may share it while nothing is added.
type States struct {
	*Layout
	keys []uint64

	// slots is a hash table with linear probing, or nil. A slot holds the upper half of a hash above a
	// number plus 1. So a probe seldom reads a key in vain, and the table grows without reading any.
	slots []uint64
	shift uint8 // from a hash to its first slot
}

const lowerHalf = 1<<32 - 1

// NewStates returns the list of some keys. Index prepares it for looking states up.
func NewStates(layout *Layout, keys []uint64) *States { return &States{Layout: layout, keys: keys} }

// Len returns the number of states.
func (t *States) Len() int { return len(t.keys) / t.Width }

// Key returns the key of a state.
func (t *States) Key(s uint32) []uint64 { return t.keys[int(s)*t.Width:][:t.Width] }

// At returns a state, in the memory of buffer if that suffices.
func (t *States) At(s uint32, buffer model.State) model.State { return t.Unpack(buffer[:0], t.Key(s)) }

// AppendValues appends the values of a state, as in "1,true".
func (t *States) AppendValues(text []byte, s uint32) []byte {
	key := t.Key(s)
	for v, f := range t.fields {
		if v > 0 {
			text = append(text, ',')
		}
		if value := f.decode(key); t.Vars[v].Type == model.Bool {
			text = strconv.AppendBool(text, value != 0)
		} else {
			text = strconv.AppendInt(text, value, 10)
		}
	}
	return text
}

// Pick returns the list of some states, which may repeat.
func (t *States) Pick(numbers []uint32) *States {
	keys := pages.Make[uint64](len(numbers) * t.Width)[:0]
	for _, s := range numbers {
		keys = append(keys, t.Key(s)...)
	}
	return NewStates(t.Layout, keys)
}

// Order returns the numbers of the states in PRISM's order.
func (t *States) Order() []uint32 {
	type item struct {
		first uint64
		state uint32
	}
	items := make([]item, t.Len())
	for s := range items {
		items[s] = item{t.keys[s*t.Width], uint32(s)}
	}
	slices.SortFunc(items, func(a, b item) int {
		if order := cmp.Compare(a.first, b.first); order != 0 {
			return order
		}
		return slices.Compare(t.Key(a.state), t.Key(b.state))
	})
	order := make([]uint32, len(items))
	for i := range order {
		order[i] = items[i].state
	}
	return order
}

// Index builds the hash table, unless there is one. It returns two states that are the same, if there are any.
func (t *States) Index() (first, second uint32, repeated bool) {
	if t.slots != nil {
		return 0, 0, false
	}
	t.resize(2 * t.Len())
	for s := range uint32(t.Len()) {
		h := hash(t.Key(s))
		slot := t.slot(t.Key(s), h)
		if *slot != 0 {
			return uint32(*slot) - 1, s, true
		}
		*slot = h&^lowerHalf | uint64(s+1)
	}
	return 0, 0, false
}

// Number looks a state up, once Index has been called.
func (t *States) Number(state model.State) (s uint32, found bool) {
	var room [8]uint64
	key := t.Pack(room[:0], state)
	s = uint32(*t.slot(key, hash(key)))
	return s - 1, s != 0
}

func hash(key []uint64) (h uint64) {
	for _, word := range key {
		high, low := bits.Mul64(h^word^word>>32, 0x9e3779b97f4a7c15)
		h = (high ^ low) * 0xbf58476d1ce4e5b9
	}
	return h
}

// slot returns the slot of a key with the hash h, or the empty one where it belongs.
func (t *States) slot(key []uint64, h uint64) *uint64 {
	mask := uint64(len(t.slots) - 1)
	for i := h >> t.shift; ; i = (i + 1) & mask {
		slot := &t.slots[i]
		if *slot == 0 || (*slot^h)>>32 == 0 && slices.Equal(key, t.Key(uint32(*slot)-1)) {
			return slot
		}
	}
}

// add returns the number of a key with the hash h, which is the next one if the key is new.
func (t *States) add(key []uint64, h uint64) uint32 {
	slot := t.slot(key, h)
	if *slot != 0 {
		return uint32(*slot) - 1
	}
	n := t.Len()
	*slot = h&^lowerHalf | uint64(n+1)
	t.keys = pages.Append(t.keys, key...)
	if 4*n > 3*len(t.slots) {
		t.resize(2 * len(t.slots))
	}
	return uint32(n)
}

// resize moves to a table of at least so many slots.
func (t *States) resize(slots int) {
	old, size := t.slots, bits.Len(uint(max(slots, 16)-1))
	t.slots, t.shift = pages.Make[uint64](1<<size), uint8(64-size)
	mask := uint64(len(t.slots) - 1)
	for _, slot := range old {
		if slot != 0 {
			i := slot >> t.shift
			for t.slots[i] != 0 {
				i = (i + 1) & mask
			}
			t.slots[i] = slot
		}
	}
	pages.Discard(old)
}
