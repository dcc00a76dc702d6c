package lump

import (
	"math/bits"
	"slices"

	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/prime"
)

// partition divides states into blocks with random labels. A split costs only as much as the
// states that it is given. Blocks are numbered by the order of those states, never by their keys.
type partition struct {
	field   *prime.Field
	states  []uint32 // ascending
	blockOf []uint32 // by state
	labels  []uint64 // by block; apart from the rest, since products read nothing else
	blocks  []block
	limit   int

	members rings // by state; valid if linked
	linked  bool

	changes    []change // by the last split
	relabelled int      // the number of states in those blocks

	classes []class
	classOf []uint32 // by position among the states of a split
	slots   []uint32 // a hash table of the classes, with linear probing
}

type block struct {
	size, member uint32
	// During a split: how many of its states have a key, and the largest of their classes.
	keyed, largest uint32
}

// class holds the states of one block that have one key.
type class struct {
	key         uint64
	block, size uint32
}

// change says by how much the label of a block's states has grown.
type change struct {
	block uint32
	by    uint64
}

// newPartition puts some of n states into one block. It may grow to maxBlocks, unless that is zero.
func newPartition(f *prime.Field, n int, states []uint32, maxBlocks int) *partition {
	p := &partition{field: f, states: states, blockOf: pages.Make[uint32](n), limit: maxBlocks}
	if maxBlocks == 0 {
		p.limit = len(states)
	}
	room := min(p.limit, len(states))
	p.blocks, p.labels = make([]block, 0, room), make([]uint64, 0, room)
	if len(states) > 0 {
		p.add(uint32(len(states)), f.Draw())
	}
	return p
}

func (p *partition) add(size uint32, label uint64) uint32 {
	p.blocks, p.labels = append(p.blocks, block{size: size, member: none}), append(p.labels, label)
	return uint32(len(p.blocks) - 1)
}

func (p *partition) isAlone(state uint32) bool { return p.blocks[p.blockOf[state]].size == 1 }

// link lists the members of some blocks, given all their states. Splits then keep the lists.
func (p *partition) link(states []uint32) {
	if p.members == nil {
		p.members = make(rings, len(p.blockOf))
	}
	for _, s := range states {
		p.blocks[p.blockOf[s]].member = none
	}
	for _, s := range states {
		p.enter(s)
	}
	p.linked = true
}

func (p *partition) enter(state uint32) {
	b := &p.blocks[p.blockOf[state]]
	p.members.insert(state, b.member)
	if b.member == none {
		b.member = state
	}
}

// split separates some states by their keys, and from the other states of their blocks.
// The largest part of each block keeps its label. It reports whether the limit holds.
func (p *partition) split(states []uint32, keys []uint64) bool {
	if !p.classify(states, keys) {
		return false
	}
	for i, c := range p.classes {
		b := &p.blocks[c.block]
		if b.keyed == 0 || c.size > p.classes[b.largest].size {
			b.largest = uint32(i)
		}
		b.keyed += c.size
	}
	p.changes, p.relabelled = p.changes[:0], 0
	// The largest classes go last, since they may take the label from which the others have changed.
	for i := range p.classes {
		if c := &p.classes[i]; p.blocks[c.block].largest != uint32(i) {
			c.block, c.size = p.add(c.size, p.labels[c.block]), 0
			p.relabel(c.block)
		}
	}
	for i := range p.classes {
		if c := &p.classes[i]; c.size > 0 {
			c.block = p.settle(c.block, c.size)
		}
	}
	for i, s := range states {
		from, to := p.blockOf[s], p.classes[p.classOf[i]].block
		p.blockOf[s] = to
		if p.linked && from != to {
			p.blocks[from].member = p.members.remove(s)
			p.enter(s)
		}
	}
	return len(p.blocks) <= p.limit
}

// settle divides what is left of a block into its largest class and the states without a key.
// Those keep the block's number, since they cannot be listed in time. It returns the class's block.
func (p *partition) settle(old, largest uint32) uint32 {
	b := &p.blocks[old]
	rest := b.size - b.keyed
	b.keyed = 0
	if rest == 0 {
		b.size = largest
		return old
	}
	b.size = rest
	added := p.add(largest, p.labels[old])
	if rest < largest {
		p.relabel(old)
	} else {
		p.relabel(added)
	}
	return added
}

func (p *partition) relabel(block uint32) {
	label := p.field.Draw()
	p.changes = append(p.changes, change{block, p.field.Sub(label, p.labels[block])})
	p.labels[block] = label
	p.relabelled += int(p.blocks[block].size)
}

// classify numbers the classes in the order of their first states. It stops once they exceed the limit.
func (p *partition) classify(states []uint32, keys []uint64) bool {
	expected := min(len(states), 2*len(p.blocks))
	p.classes, p.classOf = p.classes[:0], resize(p.classOf, len(states))
	p.rehash(expected)
	for i, s := range states {
		slot := p.find(keys[i], p.blockOf[s])
		number := *slot
		if number == none {
			number = uint32(len(p.classes))
			*slot, p.classes = number, append(p.classes, class{key: keys[i], block: p.blockOf[s]})
			if len(p.classes) > p.limit {
				return false
			}
			if 2*len(p.classes) > len(p.slots) {
				p.rehash(2 * len(p.classes))
			}
		}
		p.classOf[i] = number
		p.classes[number].size++
	}
	return true
}

// rehash makes a table that some number of classes would fill by less than half.
func (p *partition) rehash(classes int) {
	p.slots = resize(p.slots, 2<<bits.Len(uint(classes)))
	for i := range p.slots {
		p.slots[i] = none
	}
	for i, c := range p.classes {
		*p.find(c.key, c.block) = uint32(i)
	}
}

// find returns the slot of a class, or the empty one where it belongs.
func (p *partition) find(key uint64, block uint32) *uint32 {
	mask := uint64(len(p.slots) - 1)
	for i, _ := bits.Mul64((key+uint64(block))*golden, mask+1); ; i = (i + 1) & mask {
		if n := p.slots[i]; n == none || p.classes[n].key == key && p.classes[n].block == block {
			return &p.slots[i]
		}
	}
}

// numbered returns the block of each state, numbered in the order of their first states, and those states.
func (p *partition) numbered() (blocks, firsts []uint32) {
	blocks, firsts = pages.Make[uint32](len(p.blockOf)), make([]uint32, 0, len(p.blocks))
	numbers := slices.Repeat([]uint32{none}, len(p.blocks))
	for _, s := range p.states {
		number := &numbers[p.blockOf[s]]
		if *number == none {
			*number, firsts = uint32(len(firsts)), append(firsts, s)
		}
		blocks[s] = *number
	}
	return blocks, firsts
}

// resize returns a slice of n elements with any values, in the given one's memory if they fit.
func resize[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }
