// Package memo remembers the results of recursions over diagrams.
package memo

// A Key is up to four node numbers, the first of which is not zero.
type Key struct{ A, B, C, D uint32 }

// Table is an open-addressed hash table, several times faster than a map for
// the millions of look-ups that one recursion may need. The zero value is empty.
type Table[V any] struct {
	slots []slot[V]
	used  int
}

type slot[V any] struct {
	key   Key
	value V
}

// find returns the slot that holds k, or the free one where it belongs.
func (t *Table[V]) find(k Key) *slot[V] {
	h := (uint64(k.A)<<32|uint64(k.B))*0x9E3779B97F4A7C15 + (uint64(k.C)<<32|uint64(k.D))*0xC2B2AE3D27D4EB4F
	h = (h ^ h>>32) * 0x9E3779B97F4A7C15
	for i := h >> 32; ; i++ {
		if s := &t.slots[i&uint64(len(t.slots)-1)]; s.key == k || s.key.A == 0 {
			return s
		}
	}
}

// Get returns the value of a key, if there is one.
func (t *Table[V]) Get(k Key) (value V, ok bool) {
	if t.used == 0 {
		return value, false
	}
	s := t.find(k)
	return s.value, s.key.A != 0
}

// Put adds a key that is not in the table.
func (t *Table[V]) Put(k Key, value V) {
	if t.used++; 3*t.used > 2*len(t.slots) {
		old := t.slots
		t.slots = make([]slot[V], max(64, 2*len(old)))
		for _, s := range old {
			if s.key.A != 0 {
				*t.find(s.key) = s
			}
		}
	}
	*t.find(k) = slot[V]{k, value}
}

// Reset empties the table, in time proportional to what it held.
func (t *Table[V]) Reset() {
	if len(t.slots) > 64*t.used {
		t.slots = nil
	}
	clear(t.slots)
	t.used = 0
}

// Len returns the number of keys.
func (t *Table[V]) Len() int { return t.used }
