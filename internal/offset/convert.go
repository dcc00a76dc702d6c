package offset

import (
	"math/bits"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/memo"
	"github.com/refract-mc/refract/internal/pages"
)

// Vector returns the values of a diagram over the row levels at each state.
func (x *Index) Vector(f dd.DD) []float64 {
	v := pages.Make[float64](x.Len())
	x.Fill(v, f)
	return v
}

// Fill writes the values of a diagram over the row levels into v.
func (x *Index) Fill(v []float64, f dd.DD) {
	x.fill(v, 0, x.root, f.Root())
}

func (x *Index) fill(v []float64, bit int, id uint32, f dd.NodeID) {
	x.spell(bit, id, f,
		func(at, n uint32, value float64) { kernel.Fill(v[at:at+n], value) },
		func(at, n, from uint32) { copy(v[at:at+n], v[from:]) })
}

// Bits returns a bit set, with bit i%64 of word i/64 set if f is not zero at state i.
func (x *Index) Bits(f dd.DD) []uint64 {
	set := make(bitSet, (x.Len()+63)/64)
	x.spell(0, x.root, f.Root(),
		func(at, n uint32, value float64) {
			for i := uint32(0); i < n && value != 0; i += 64 {
				set.add(at+i, ones(n-i))
			}
		},
		func(at, n, from uint32) {
			for i := uint32(0); i < n; i += 64 {
				set.add(at+i, set.word(from+i)&ones(n-i))
			}
		})
	return set
}

// Each calls visit with the number of each state in a subset, in increasing order.
func (x *Index) Each(subset dd.DD, visit func(i int)) {
	for w, word := range x.Bits(subset) {
		for ; word != 0; word &= word - 1 {
			visit(64*w + bits.TrailingZeros64(word))
		}
	}
}

// spell goes through the states below a node in order, and describes f as ranges of n states
// that have one value, or that repeat an earlier range.
func (x *Index) spell(bit int, id uint32, f dd.NodeID, fill func(at, n uint32, value float64), repeat func(at, n, from uint32)) {
	var seen memo.Table[uint32]
	var walk func(bit int, id uint32, f dd.NodeID, at uint32)
	walk = func(bit int, id uint32, f dd.NodeID, at uint32) {
		for ; id != empty; bit++ {
			n := &x.nodes[id]
			if x.manager.Level(f) == dd.TerminalLevel {
				fill(at, n.count, x.manager.Terminal(f))
				return
			}
			sub := split(x.manager, f, 2*bit)
			if n.child[0] != empty && n.child[1] != empty {
				k := memo.Key{A: id, B: uint32(f)}
				if from, ok := seen.Get(k); ok {
					repeat(at, n.count, from)
					return
				}
				seen.Put(k, at)
			}
			if n.child[1] == empty {
				id, f = n.child[0], sub[0]
				continue
			}
			walk(bit+1, n.child[0], sub[0], at)
			id, f, at = n.child[1], sub[1], at+n.low
		}
	}
	walk(bit, id, f, 0)
}

// Set is the inverse of Bits.
func (x *Index) Set(words []uint64) dd.DD {
	set := bitSet(words)
	var seen memo.Table[dd.NodeID]
	var walk func(b dd.Builder, bit int, id, at uint32, whole bool) dd.NodeID
	walk = func(b dd.Builder, bit int, id, at uint32, whole bool) dd.NodeID {
		n := &x.nodes[id]
		if id == empty || !whole && set.all(at, n.count, 0) {
			return dd.ZeroNode
		}
		if id == full {
			return dd.OneNode
		}
		// A range is known by its node if it is whole, and by its word if it is short.
		whole = whole || set.all(at, n.count, ^uint64(0))
		k, known := memo.Key{A: id}, whole || n.count <= 64
		if !whole && known {
			word := set.word(at) & ones(n.count)
			k.B, k.C = uint32(word), uint32(word>>32)
		}
		if known {
			if result, ok := seen.Get(k); ok {
				return result
			}
		}
		result := b.Node(2*bit, walk(b, bit+1, n.child[0], at, whole), walk(b, bit+1, n.child[1], at+n.low, whole))
		if known {
			seen.Put(k, result)
		}
		return result
	}
	return x.manager.Build(func(b dd.Builder) dd.NodeID { return walk(b, 0, x.root, 0, false) })
}

// Diagram returns the diagram that has value(i) at each state i of a subset, and 0 elsewhere.
func (x *Index) Diagram(subset dd.DD, value func(i int) float64) dd.DD {
	var walk func(b dd.Builder, bit int, id, sub, at uint32) dd.NodeID
	walk = func(b dd.Builder, bit int, id, sub, at uint32) dd.NodeID {
		switch sub {
		case empty:
			return dd.ZeroNode
		case full:
			return b.Constant(value(int(at)))
		}
		n, s := &x.nodes[id], &x.nodes[sub]
		return b.Node(2*bit, walk(b, bit+1, n.child[0], s.child[0], at), walk(b, bit+1, n.child[1], s.child[1], at+n.low))
	}
	sub := x.intersect(x.root, subset)
	return x.manager.Build(func(b dd.Builder) dd.NodeID { return walk(b, 0, x.root, sub, 0) })
}

// bitSet reads and writes 64 bits at any position.
type bitSet []uint64

// ones returns a word whose lowest n bits are set; all of them if n exceeds 64.
func ones(n uint32) uint64 { return 1<<n - 1 }

func (s bitSet) word(at uint32) uint64 {
	word := s[at/64] >> (at % 64)
	if int(at/64)+1 < len(s) {
		word |= s[at/64+1] << (64 - at%64)
	}
	return word
}

func (s bitSet) add(at uint32, word uint64) {
	s[at/64] |= word << (at % 64)
	if rest := word >> (64 - at%64); rest != 0 {
		s[at/64+1] |= rest
	}
}

// all reports whether n bits from a position on equal those of a word of all zeros or all ones.
func (s bitSet) all(at, n uint32, want uint64) bool {
	for i := uint32(0); i < n; i += 64 {
		if (s.word(at+i)^want)&ones(n-i) != 0 {
			return false
		}
	}
	return true
}
