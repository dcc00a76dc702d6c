package dd

// Exists returns the set where some values of the cube's variables lie in the set a.
func (a DD) Exists(cube DD) DD {
	a.m.checkWithCube("Exists", zeroOne, a, cube)
	return a.m.run(func() NodeID { return a.m.exists(a.node, cube.node) })
}

// ForAll returns the set where all values of the cube's variables lie in the set a.
func (a DD) ForAll(cube DD) DD { return a.over("ForAll", zeroOne, opMinOver, opMin, cube) }

// SumOver returns the sum of a over all values of the cube's variables.
func (a DD) SumOver(cube DD) DD { return a.over("SumOver", anyDiagram, opSumOver, opPlus, cube) }

// MinOver returns the minimum of a over all values of the cube's variables.
func (a DD) MinOver(cube DD) DD { return a.over("MinOver", anyDiagram, opMinOver, opMin, cube) }

// MaxOver returns the maximum of a over all values of the cube's variables.
func (a DD) MaxOver(cube DD) DD { return a.over("MaxOver", anyDiagram, opMaxOver, opMax, cube) }

// AndExists returns a.And(b).Exists(cube) without building the intersection.
func (a DD) AndExists(b, cube DD) DD {
	a.m.check("AndExists", anyDiagram, a, b, cube)
	a.m.check("AndExists", zeroOne, a, b)
	a.m.checkCube("AndExists", cube)
	return a.m.run(func() NodeID { return a.m.andExists(a.node, b.node, cube.node) })
}

// Restrict returns a with some variables fixed as in a conjunction of literals, such as a Minterm.
func (a DD) Restrict(literals DD) DD {
	a.m.check("Restrict", anyDiagram, a, literals)
	a.m.checkConjunction("Restrict", literals, true)
	return a.m.run(func() NodeID { return a.m.restrict(a.node, literals.node) })
}

func (a DD) over(name string, need requirement, op, combine opcode, cube DD) DD {
	a.m.checkWithCube(name, need, a, cube)
	return a.m.run(func() NodeID { return a.m.abstract(op, combine, a.node, cube.node) })
}

// cubeFrom drops the variables of a cube that lie above level.
func (m *Manager) cubeFrom(cube NodeID, level uint32) NodeID {
	for m.nodes[cube].level < level {
		cube = m.nodes[cube].high
	}
	return cube
}

func (m *Manager) exists(a, cube NodeID) NodeID {
	n := m.nodes[a]
	if n.level == TerminalLevel {
		return a
	}
	if cube = m.cubeFrom(cube, n.level); cube == one {
		return a
	}
	if e := m.entryFor(opExists, a, cube, zero); e.holds(opExists, a, cube, zero) {
		return e.result
	}
	result := m.exists(n.low, cube)
	if m.level(cube) != n.level {
		result = m.branch(n.level, result, m.exists(n.high, cube))
	} else if result != one {
		result = m.or(result, m.exists(n.high, cube))
	}
	return m.remember(opExists, a, cube, zero, result)
}

func (m *Manager) andExists(a, b, cube NodeID) NodeID {
	if a, b = min(a, b), max(a, b); a == zero {
		return zero
	}
	if a == one || a == b {
		return m.exists(b, cube)
	}
	top, a0, a1, b0, b1 := m.split(a, b)
	if cube = m.cubeFrom(cube, top); m.level(cube) == TerminalLevel {
		return m.and(a, b)
	}
	if e := m.entryFor(opAndExists, a, b, cube); e.holds(opAndExists, a, b, cube) {
		return e.result
	}
	result := m.andExists(a0, b0, cube)
	if m.level(cube) != top {
		result = m.branch(top, result, m.andExists(a1, b1, cube))
	} else if result != one {
		result = m.or(result, m.andExists(a1, b1, cube))
	}
	return m.remember(opAndExists, a, b, cube, result)
}

func (m *Manager) abstract(op, combine opcode, a, cube NodeID) NodeID {
	n := m.nodes[a]
	if op != opSumOver { // only a sum changes over a variable that a ignores
		if n.level == TerminalLevel {
			return a
		}
		cube = m.cubeFrom(cube, n.level)
	}
	c := m.nodes[cube]
	if a == zero || c.level == TerminalLevel {
		return a
	}
	if e := m.entryFor(op, a, cube, zero); e.holds(op, a, cube, zero) {
		return e.result
	}
	var result NodeID
	switch {
	case n.level < c.level:
		result = m.branch(n.level, m.abstract(op, combine, n.low, cube), m.abstract(op, combine, n.high, cube))
	case n.level == c.level:
		result = m.apply(combine, m.abstract(op, combine, n.low, c.high), m.abstract(op, combine, n.high, c.high))
	default:
		half := m.abstract(op, combine, a, c.high)
		result = m.apply(combine, half, half)
	}
	return m.remember(op, a, cube, zero, result)
}

func (m *Manager) restrict(a, literals NodeID) NodeID {
	if m.level(a) == TerminalLevel || m.level(literals) == TerminalLevel {
		return a
	}
	if e := m.entryFor(opRestrict, a, literals, zero); e.holds(opRestrict, a, literals, zero) {
		return e.result
	}
	var result NodeID
	switch top, a0, a1, whenFalse, whenTrue := m.split(a, literals); {
	case whenFalse == zero:
		result = m.restrict(a1, whenTrue)
	case whenTrue == zero:
		result = m.restrict(a0, whenFalse)
	default:
		result = m.branch(top, m.restrict(a0, whenFalse), m.restrict(a1, whenTrue))
	}
	return m.remember(opRestrict, a, literals, zero, result)
}
