package explicit

import (
	"math/bits"
	"slices"
	"strconv"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/symbolic"
)

// States numbers some states. Each is packed into a key of a few words,
// with the first variable on top, so that keys sort in PRISM's order.
type States struct {
	Vars []*model.Var

	fields []field // by variable
	width  int     // words in a key
	keys   []uint64
	slots  []uint32 // a hash table of state numbers plus one
}

// field is the place in a key of a variable's distance from its lower bound.
type field struct {
	word  int
	shift uint
	mask  uint64
	low   int64
}

func newStates(vars []*model.Var) *States {
	t := &States{Vars: vars, width: 1}
	free := 64
	for _, v := range vars {
		size := bits.Len64(uint64(v.High - v.Low))
		if size > free {
			t.width, free = t.width+1, 64
		}
		free -= size
		t.fields = append(t.fields, field{t.width - 1, uint(free), 1<<size - 1, v.Low})
	}
	return t
}

// List numbers the reachable states of a system in PRISM's order. There must be fewer than 2^31.
func List(sys *symbolic.System) *States {
	t := newStates(sys.Model.Vars)
	t.walk(sys, func(key []uint64) { t.keys = append(t.keys, key...) })
	if t.width == 1 {
		slices.Sort(t.keys)
	} else {
		t.keys = slices.Concat(slices.SortedFunc(slices.Chunk(t.keys, t.width), slices.Compare)...)
	}
	t.hash()
	return t
}

// InDiagramOrder returns the number of each reachable state of a system, in the order of an offset.Index.
func (t *States) InDiagramOrder(sys *symbolic.System) []uint32 {
	numbers := make([]uint32, 0, t.Len())
	t.walk(sys, func(key []uint64) { numbers = append(numbers, *t.slot(key)-1) })
	return numbers
}

func (t *States) walk(sys *symbolic.System, visit func(key []uint64)) {
	words, masks := make([]int, sys.Bits), make([]uint64, sys.Bits)
	for bit := range sys.Bits {
		v, weight := sys.Digit(bit)
		words[bit], masks[bit] = t.fields[v].word, uint64(weight)<<t.fields[v].shift
	}
	key := make([]uint64, t.width)
	var descend func(n dd.NodeID, bit int)
	descend = func(n dd.NodeID, bit int) {
		if bit == sys.Bits {
			visit(key)
			return
		}
		low, high := sys.Manager.Cofactors(n, 2*bit)
		if low != dd.ZeroNode {
			descend(low, bit+1)
		}
		if high != dd.ZeroNode {
			key[words[bit]] ^= masks[bit]
			descend(high, bit+1)
			key[words[bit]] ^= masks[bit]
		}
	}
	descend(sys.Reach.Root(), 0)
}

// Len returns the number of states.
func (t *States) Len() int { return len(t.keys) / t.width }

func (t *States) key(i int) []uint64 { return t.keys[i*t.width : (i+1)*t.width] }

// hash fills the table, and returns two states that are the same, if there are any.
func (t *States) hash() (first, second int, repeated bool) {
	t.slots = make([]uint32, 2*t.Len()+1)
	for i := range t.Len() {
		slot := t.slot(t.key(i))
		if *slot != 0 {
			return int(*slot - 1), i, true
		}
		*slot = uint32(i + 1)
	}
	return 0, 0, false
}

func (t *States) slot(key []uint64) *uint32 {
	var h uint64
	for _, word := range key {
		high, low := bits.Mul64(h^word^word>>32, 0x9e3779b97f4a7c15)
		h = (high ^ low) * 0xbf58476d1ce4e5b9
	}
	i, _ := bits.Mul64(h, uint64(len(t.slots)))
	for t.slots[i] != 0 && !slices.Equal(t.key(int(t.slots[i]-1)), key) {
		if i++; int(i) == len(t.slots) {
			i = 0
		}
	}
	return &t.slots[i]
}

// pack appends the key of a state.
func (t *States) pack(keys []uint64, state model.State) []uint64 {
	var word uint64
	at := 0
	for v, f := range t.fields {
		if f.word != at {
			keys, word, at = append(keys, word), 0, f.word
		}
		word |= uint64(state[v]-f.low) << f.shift
	}
	return append(keys, word)
}

// number looks a state up. It first tries the few from a guess on, which spares it the table's cache misses.
func (t *States) number(state model.State, guess uint32) (i uint32, found bool) {
	var room [8]uint64
	key := t.pack(room[:0], state)
	for at := int(guess) * t.width; at < min(len(t.keys), (int(guess)+8)*t.width); at += t.width {
		if t.keys[at] == key[0] && slices.Equal(t.keys[at+1:at+t.width], key[1:]) {
			return uint32(at / t.width), true
		}
	}
	i = *t.slot(key)
	return i - 1, i != 0
}

func (t *States) value(i int, f field) int64 {
	return f.low + int64(t.keys[i*t.width+f.word]>>f.shift&f.mask)
}

// At returns state i, in the memory of buffer if that suffices.
func (t *States) At(i int, buffer model.State) model.State {
	state := buffer[:0]
	for _, f := range t.fields {
		state = append(state, t.value(i, f))
	}
	return state
}

// AppendValues appends the values of state i, as in "1,true".
func (t *States) AppendValues(text []byte, i int) []byte {
	for v, f := range t.fields {
		if v > 0 {
			text = append(text, ',')
		}
		if value := t.value(i, f); t.Vars[v].Type == model.Bool {
			text = strconv.AppendBool(text, value != 0)
		} else {
			text = strconv.AppendInt(text, value, 10)
		}
	}
	return text
}

// pick returns the list of some states, which may repeat. It cannot look a state up.
func (t *States) pick(numbers []uint32) *States {
	picked := newStates(t.Vars)
	for _, i := range numbers {
		picked.keys = append(picked.keys, t.key(int(i))...)
	}
	return picked
}
