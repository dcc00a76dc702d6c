package dd

// And returns the intersection of two sets.
func (a DD) And(b DD) DD {
	a.m.check("And", zeroOne, a, b)
	return a.m.run(func() NodeID { return a.m.and(a.node, b.node) })
}

// Or returns the union of two sets.
func (a DD) Or(b DD) DD {
	a.m.check("Or", zeroOne, a, b)
	return a.m.run(func() NodeID { return a.m.or(a.node, b.node) })
}

// Diff returns the set a without the set b.
func (a DD) Diff(b DD) DD {
	a.m.check("Diff", zeroOne, a, b)
	return a.m.run(func() NodeID { return a.m.diff(a.node, b.node) })
}

// Xor returns the symmetric difference of two sets.
func (a DD) Xor(b DD) DD {
	a.m.check("Xor", zeroOne, a, b)
	return a.m.run(func() NodeID { return a.m.apply(opNotEquals, a.node, b.node) })
}

// Not returns the complement of a set.
func (a DD) Not() DD {
	a.m.check("Not", zeroOne, a)
	return a.m.run(func() NodeID { return a.m.diff(one, a.node) })
}

// Ite returns then inside the set a, and otherwise outside it.
func (a DD) Ite(then, otherwise DD) DD {
	a.m.check("Ite", anyDiagram, a, then, otherwise)
	a.m.check("Ite", zeroOne, a)
	return a.m.run(func() NodeID { return a.m.ite(a.node, then.node, otherwise.node) })
}

// split returns the first level that a or b tests, and the halves of both there.
func (m *Manager) split(a, b NodeID) (top uint32, a0, a1, b0, b1 NodeID) {
	x, y := &m.nodes[a], &m.nodes[b]
	if x.level < y.level {
		return x.level, x.low, x.high, b, b
	}
	if x.level > y.level {
		return y.level, a, a, y.low, y.high
	}
	return x.level, x.low, x.high, y.low, y.high
}

// The set operations are the hottest, so each has a recursion of its own. Given other terminals
// than 0 and 1 they still end, and take them for true.

func (m *Manager) and(a, b NodeID) NodeID {
	if a > b {
		a, b = b, a
	}
	if a == zero {
		return zero
	}
	if a == one || a == b {
		return b
	}
	if e := m.entryFor(opAnd, a, b, zero); e.holds(opAnd, a, b, zero) {
		return e.result
	}
	top, a0, a1, b0, b1 := m.split(a, b)
	if top == TerminalLevel {
		return one
	}
	return m.remember(opAnd, a, b, zero, m.rebuildEither(a, b, top, m.and(a0, b0), m.and(a1, b1)))
}

func (m *Manager) or(a, b NodeID) NodeID {
	if a > b {
		a, b = b, a
	}
	if a == zero || a == b {
		return b
	}
	if a == one {
		return one
	}
	if e := m.entryFor(opOr, a, b, zero); e.holds(opOr, a, b, zero) {
		return e.result
	}
	top, a0, a1, b0, b1 := m.split(a, b)
	if top == TerminalLevel {
		return one
	}
	return m.remember(opOr, a, b, zero, m.rebuildEither(a, b, top, m.or(a0, b0), m.or(a1, b1)))
}

func (m *Manager) diff(a, b NodeID) NodeID {
	if a == zero || b == one || a == b {
		return zero
	}
	if b == zero {
		return a
	}
	if e := m.entryFor(opDiff, a, b, zero); e.holds(opDiff, a, b, zero) {
		return e.result
	}
	top, a0, a1, b0, b1 := m.split(a, b)
	if top == TerminalLevel {
		return zero
	}
	return m.remember(opDiff, a, b, zero, m.rebuild(a, top, m.diff(a0, b0), m.diff(a1, b1)))
}

func (m *Manager) ite(f, g, h NodeID) NodeID {
	switch {
	case f == zero:
		return h
	case f == one || g == h:
		return g
	case g == one && h == zero:
		return f
	}
	if e := m.entryFor(opIte, f, g, h); e.holds(opIte, f, g, h) {
		return e.result
	}
	x, y, z := &m.nodes[f], &m.nodes[g], &m.nodes[h]
	if x.level == TerminalLevel {
		return g
	}
	top := min(x.level, y.level, z.level)
	f0, f1 := x.cofactors(f, top)
	g0, g1 := y.cofactors(g, top)
	h0, h1 := z.cofactors(h, top)
	return m.remember(opIte, f, g, h, m.branch(top, m.ite(f0, g0, h0), m.ite(f1, g1, h1)))
}
