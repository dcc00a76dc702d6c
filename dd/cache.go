package dd

import "github.com/refract-mc/refract/internal/pages"

// An opcode tags a cache entry. The low byte is the kind of operation; the rest numbers a custom
// operator, a semiring or a permutation.
type opcode uint32

const (
	opNone opcode = iota // an empty entry
	opAnd
	opOr
	opDiff
	opNonZero
	opIte
	opPlus
	opMinus
	opTimes
	opDivide
	opMin
	opMax
	opLess
	opLessEq
	opEquals
	opNotEquals
	opBinary
	opUnary
	opExists
	opAndExists
	opSumOver
	opMinOver
	opMaxOver
	opRestrict
	opPermute
	opImage
	opPreimage
	opMultiply
	opMultiplyTransposed
	opSaturate
)

func (op opcode) kind() opcode { return op & 0xFF }
func (op opcode) index() int   { return int(op >> 8) }

// numbered returns the opcode of the i-th custom operation of a kind.
func (m *Manager) numbered(kind opcode, i int) opcode {
	if i >= 1<<24 {
		m.misuse("too many custom operators: make each once, and reuse it")
	}
	return kind | opcode(i)<<8
}

// An entry remembers one result. Unused operands are zero, so a collection treats all entries alike.
type entry struct {
	op      opcode
	a, b, c NodeID
	result  NodeID
}

type cache struct {
	entries       []entry
	entryShift    uint8
	strainedSince int64 // the work count at the last resizing, or at the start of the operation
}

const (
	nodesPerEntry = 2       // the cache has at least one entry for this many nodes
	smallTable    = 1 << 14 // tables below this size grow eagerly
	cheapCache    = 1 << 16 // a cache below this size grows at the first sign of strain
)

func (c *cache) entryFor(op opcode, x, y, z NodeID) *entry {
	h := uint64(x)*0x9E3779B97F4A7C15 + uint64(y)*0xC2B2AE3D27D4EB4F + (uint64(op)<<32|uint64(z))*0xD6E8FEB86659FD93
	return &c.entries[h>>(c.entryShift&63)]
}

func (e *entry) holds(op opcode, a, b, c NodeID) bool {
	return e.a == a && e.b == b && e.c == c && e.op == op
}

// remember stores and returns a result, and counts one step of work.
func (m *Manager) remember(op opcode, a, b, c, result NodeID) NodeID {
	*m.entryFor(op, a, b, c) = entry{op, a, b, c, result}
	if m.fuel--; m.fuel < 0 {
		m.refuel()
	}
	return result
}

func (m *Manager) resizeCache(size int) {
	old := m.entries
	m.entries, m.entryShift, m.strainedSince = pages.Make[entry](size), shiftFor(size), m.Work()
	for _, e := range old {
		if e.op != opNone {
			*m.entryFor(e.op, e.a, e.b, e.c) = e
		}
	}
	pages.Discard(old)
}

// fitCache follows the growth of the node table, and gives way to it when memory is short.
func (m *Manager) fitCache() {
	size := max(len(m.entries), len(m.nodes)/nodesPerEntry, min(len(m.nodes), smallTable))
	for size > initialNodes && !m.affords(len(m.nodes), size) {
		size /= 2
	}
	if size != len(m.entries) {
		m.resizeCache(size)
	}
}

// relieveCache doubles a cache that one operation has overwritten several times. Some have far more
// subproblems than nodes, and take exponential time if they forget them. A long run of short
// operations is no reason to grow: it is faster in a cache that the processor's can hold.
func (m *Manager) relieveCache() {
	size := len(m.entries)
	turnover := int64(4)
	if ample := max(len(m.nodes), cheapCache); size >= ample {
		turnover = 32 * int64(size/ample)
	}
	if m.Work()-m.strainedSince > turnover*int64(size) && size < mostNodes && m.affords(len(m.nodes), 2*size) {
		m.resizeCache(2 * size)
	}
}
