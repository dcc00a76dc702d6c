package dd

import (
	"math"
	"math/bits"

	"github.com/refract-mc/refract/internal/pages"
)

// TerminalLevel is the level of constants. It lies below every variable.
const TerminalLevel = 1<<31 - 16

// Levels that no variable has.
const (
	pairLevel = TerminalLevel + 1 // a hash-consed pair of nodes, from which saturation makes its lists
	freeLevel = TerminalLevel + 2 // an unused slot; low is the next one
)

// The two permanent nodes.
const (
	zero NodeID = 0
	one  NodeID = 1
)

const (
	initialNodes = 1 << 10
	mostNodes    = 1 << 30
)

// A node tests a level. A terminal keeps the halves of its value in low and high.
type node struct {
	level     uint32
	low, high NodeID
	refs      uint32 // from handles only; meaningless for zero and one
}

func (n *node) value() float64 { return math.Float64frombits(uint64(n.high)<<32 | uint64(n.low)) }

// cofactors returns the halves of n, whose number is id, at a level that is not below its own.
func (n *node) cofactors(id NodeID, level uint32) (low, high NodeID) {
	if n.level == level {
		return n.low, n.high
	}
	return id, id
}

// nodeTable keeps nodes unique. There are twice as many slots as nodes, both powers of two. A slot
// holds a node's number in its low bits and part of its hash in the rest, so a probe seldom reads
// a node in vain. An empty slot is 0: the node zero is never looked up.
type nodeTable struct {
	nodes     []node
	slots     []uint32
	slotShift uint8
	free      NodeID // head of the free list, or zero
	fresh     int    // nodes from here on are unused, and not on the free list
	used      int
	maxNodes  int
}

func tableBytes(nodes, cacheEntries int) int64 {
	return int64(nodes)*(16+2*4) + int64(cacheEntries)*20
}

func (m *Manager) initTables() {
	m.maxNodes = mostNodes
	for m.maxNodes > initialNodes && !m.affords(m.maxNodes, m.maxNodes/nodesPerEntry) {
		m.maxNodes /= 2
	}
	m.nodes = make([]node, initialNodes)
	m.nodes[zero].level = TerminalLevel
	m.nodes[one] = node{level: TerminalLevel, high: NodeID(math.Float64bits(1) >> 32)}
	m.fresh, m.used = 2, 2
	m.rehash()
	m.resizeCache(initialNodes)
}

func (m *Manager) affords(nodes, cacheEntries int) bool {
	return m.options.MaxBytes <= 0 || tableBytes(nodes, cacheEntries) <= m.options.MaxBytes
}

func hashNode(level uint32, low, high NodeID) uint64 {
	h := (uint64(high)<<32|uint64(low))*0x9E3779B97F4A7C15 + uint64(level)*0xC2B2AE3D27D4EB4F
	return (h ^ h>>32) * 0xD6E8FEB86659FD93
}

// branch returns the diagram that tests level, which must lie above low and high.
func (m *Manager) branch(level uint32, low, high NodeID) NodeID {
	if low == high {
		return low
	}
	return m.intern(level, low, high)
}

// rebuild is branch for halves that are often those of a known node, which spares the lookup.
func (m *Manager) rebuild(like NodeID, level uint32, low, high NodeID) NodeID {
	if low == high {
		return low
	}
	if n := &m.nodes[like]; n.low == low && n.high == high && n.level == level {
		return like
	}
	return m.intern(level, low, high)
}

// rebuildEither is rebuild with two candidates.
func (m *Manager) rebuildEither(a, b NodeID, level uint32, low, high NodeID) NodeID {
	if n := &m.nodes[a]; n.low == low && n.high == high && n.level == level {
		return a
	}
	return m.rebuild(b, level, low, high)
}

func (m *Manager) constant(value float64) NodeID {
	if value == 0 {
		return zero
	}
	if math.IsNaN(value) {
		value = math.NaN()
	}
	b := math.Float64bits(value)
	return m.intern(TerminalLevel, NodeID(b), NodeID(b>>32))
}

// intern finds or adds a node. It may move m.nodes, so no pointer to a node outlives a call.
func (m *Manager) intern(level uint32, low, high NodeID) NodeID {
	h := hashNode(level, low, high)
	slots, nodes := m.slots, m.nodes
	mask, idMask := uint32(len(slots)-1), uint32(len(nodes)-1)
	stamp := uint32(h) &^ idMask
	i := uint32(h >> (m.slotShift & 63))
	for ; slots[i] != 0; i = (i + 1) & mask {
		if id := slots[i] ^ stamp; id <= idMask {
			if n := &nodes[id]; n.low == low && n.high == high && n.level == level {
				return NodeID(id)
			}
		}
	}
	id := m.free
	switch {
	case id != zero:
		m.free = nodes[id].low
	case m.fresh < len(nodes):
		id = NodeID(m.fresh)
		m.fresh++
	default:
		m.grow()
		return m.intern(level, low, high)
	}
	nodes[id] = node{level: level, low: low, high: high}
	slots[i] = stamp | uint32(id)
	m.used++
	return id
}

func (m *Manager) grow() {
	if len(m.nodes) >= m.maxNodes {
		panic(tableFull{})
	}
	size := 2 * len(m.nodes)
	if size < smallTable {
		size = min(2*size, m.maxNodes)
	}
	nodes := pages.Make[node](size)
	copy(nodes, m.nodes)
	pages.Discard(m.nodes)
	m.nodes = nodes
	m.rehash()
	m.fitCache()
}

// rehash rebuilds the slots from the nodes.
func (m *Manager) rehash() {
	if size := 2 * len(m.nodes); len(m.slots) == size {
		clear(m.slots)
	} else {
		pages.Discard(m.slots)
		m.slots, m.slotShift = pages.Make[uint32](size), shiftFor(size)
	}
	slots, mask, idMask := m.slots, uint32(len(m.slots)-1), uint32(len(m.nodes)-1)
	for id := 1; id < m.fresh; id++ {
		n := &m.nodes[id]
		if n.level == freeLevel {
			continue
		}
		h := hashNode(n.level, n.low, n.high)
		i := uint32(h >> (m.slotShift & 63))
		for slots[i] != 0 {
			i = (i + 1) & mask
		}
		slots[i] = uint32(h)&^idMask | uint32(id)
	}
}

// shiftFor returns the shift that turns a hash into an index below size, a power of two.
func shiftFor(size int) uint8 { return uint8(64 - bits.TrailingZeros(uint(size))) }

func (m *Manager) level(n NodeID) uint32 { return m.nodes[n].level }

func (m *Manager) cofactors(n NodeID, level uint32) (low, high NodeID) {
	return m.nodes[n].cofactors(n, level)
}
