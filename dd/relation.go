package dd

// A Relation is a set of steps between states that mentions only the bits it needs.
type Relation struct {
	// Pairs may read any row level, and the column levels of the written bits.
	Pairs DD
	// Writes is the cube of the row levels of the written bits. The other bits keep their values.
	Writes DD
}

// Ref adds a reference to both diagrams, and returns r.
func (r Relation) Ref() Relation { return Relation{r.Pairs.Ref(), r.Writes.Ref()} }

// Deref drops a reference to both diagrams.
func (r Relation) Deref() {
	r.Pairs.Deref()
	r.Writes.Deref()
}

// A Direction says which way to follow a relation.
type Direction uint8

// The directions.
const (
	Forward Direction = iota
	Backward
)

// Image returns the states that one step of r leads to from the set a.
func (a DD) Image(r Relation) DD { return a.step("Image", opImage, r) }

// Preimage returns the states from which one step of r leads into the set a.
func (a DD) Preimage(r Relation) DD { return a.step("Preimage", opPreimage, r) }

func (a DD) step(name string, op opcode, r Relation) DD {
	a.m.checkProduct(name, zeroOne, a, r)
	return a.m.run(func() NodeID { return a.m.image(op, a.node, r.Pairs.node, r.Writes.node) })
}

// quadrants splits a matrix at the bit whose row level is given; r01 takes the bit from 0 to 1.
func (m *Manager) quadrants(r NodeID, row uint32) (r00, r01, r10, r11 NodeID) {
	r0, r1 := m.cofactors(r, row)
	r00, r01 = m.cofactors(r0, row+1)
	r10, r11 = m.cofactors(r1, row+1)
	return r00, r01, r10, r11
}

func (m *Manager) image(op opcode, set, pairs, writes NodeID) NodeID {
	if set == zero || pairs == zero {
		return zero
	}
	if pairs == one {
		return m.exists(set, writes)
	}
	top, s0, s1, r0, r1 := m.split(set, pairs)
	row := top &^ 1
	writes = m.cubeFrom(writes, row)
	w := m.nodes[writes]
	if w.level == TerminalLevel {
		return m.and(set, pairs)
	}
	if e := m.entryFor(op, set, pairs, writes); e.holds(op, set, pairs, writes) {
		return e.result
	}
	if w.level != row {
		return m.remember(op, set, pairs, writes, m.rebuild(set, top, m.image(op, s0, r0, writes), m.image(op, s1, r1, writes)))
	}
	r00, r01, r10, r11 := m.quadrants(pairs, row)
	if op == opPreimage {
		r01, r10 = r10, r01
	}
	low := m.or(m.image(op, s0, r00, w.high), m.image(op, s1, r10, w.high))
	high := m.or(m.image(op, s0, r01, w.high), m.image(op, s1, r11, w.high))
	return m.remember(op, set, pairs, writes, m.branch(row, low, high))
}
