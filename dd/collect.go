package dd

// The table sizes below which growing is cheaper than collecting. Between operations it pays to stay
// within the processor's cache. Saturation waits longer, because it must recompute what it loses.
const (
	firstCollection             = 1 << 14
	firstCollectionInSaturation = 1 << 17
)

type bitset []uint64

func (b bitset) has(n NodeID) bool { return b[n/64]>>(n%64)&1 != 0 }
func (b bitset) add(n NodeID)      { b[n/64] |= 1 << (n % 64) }

// safePoint starts an operation, and may collect. Every node still needed must lie under a handle or a pin.
func (m *Manager) safePoint() {
	m.strainedSince = m.Work()
	if m.used >= m.collectAt {
		m.Collect()
	}
}

// Collect reclaims the nodes that no handle reaches. Operations do so when they need to.
func (m *Manager) Collect() {
	m.peakNodes = max(m.peakNodes, m.used)
	m.collections++
	m.markLive()
	m.sweep()
	live := m.marks
	for i := range m.entries {
		if e := &m.entries[i]; !live.has(e.a) || !live.has(e.b) || !live.has(e.result) || !live.has(e.c) {
			*e = entry{}
		}
	}
	clear(live)
	m.rehash()
	m.scheduleCollection()
	if m.options.Sanity {
		m.checkTables()
	}
}

func (m *Manager) scheduleCollection() {
	if !m.options.CollectAlways {
		m.collectAt, m.collectInSaturationAt = m.nextCollection(firstCollection), m.nextCollection(firstCollectionInSaturation)
	}
}

// nextCollection lets the nodes at least double first, so collecting costs a constant for each node
// made. It aims just short of a table size, to leave the operation under way some room.
func (m *Manager) nextCollection(least int) int {
	size := max(len(m.nodes), least)
	for size < m.maxNodes && size-size/8 < 2*m.used {
		size *= 2
	}
	size = min(size, m.maxNodes)
	return max(size-size/8, m.used+size/8)
}

func (m *Manager) fitMarks() {
	if len(m.marks)*64 < len(m.nodes) {
		m.marks = make(bitset, len(m.nodes)/64)
	}
}

func (m *Manager) markLive() {
	m.fitMarks()
	m.marks.add(zero)
	m.marks.add(one)
	for id := range m.nodes[:m.fresh] {
		if m.nodes[id].refs > 0 {
			m.mark(NodeID(id))
		}
	}
	for _, n := range m.pins {
		m.mark(n)
	}
}

func (m *Manager) mark(id NodeID) {
	for !m.marks.has(id) {
		m.marks.add(id)
		n := &m.nodes[id]
		if n.level == TerminalLevel {
			return
		}
		m.mark(n.low)
		id = n.high
	}
}

// sweep frees the unmarked nodes. The free list ascends, so nodes made together lie together.
func (m *Manager) sweep() {
	for !m.marks.has(NodeID(m.fresh - 1)) {
		m.fresh--
	}
	m.free, m.used = zero, m.fresh
	for id := NodeID(m.fresh - 1); id > one; id-- {
		if !m.marks.has(id) {
			m.nodes[id] = node{level: freeLevel, low: m.free}
			m.free = id
			m.used--
		}
	}
}

// descendants lists the nodes of a diagram, children before parents, in time linear in their number.
func (m *Manager) descendants(root NodeID) []NodeID {
	m.fitMarks()
	list := m.appendUnmarked(nil, root)
	for _, id := range list {
		m.marks[id/64] = 0
	}
	return list
}

func (m *Manager) appendUnmarked(list []NodeID, id NodeID) []NodeID {
	if m.marks.has(id) {
		return list
	}
	m.marks.add(id)
	if n := &m.nodes[id]; n.level != TerminalLevel {
		list = m.appendUnmarked(m.appendUnmarked(list, n.low), n.high)
	}
	return append(list, id)
}
