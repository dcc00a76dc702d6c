package dd

// Plus returns a + b.
func (a DD) Plus(b DD) DD { return a.pointwise("Plus", opPlus, b) }

// Minus returns a - b.
func (a DD) Minus(b DD) DD { return a.pointwise("Minus", opMinus, b) }

// Times returns a * b, which is zero wherever either is, even if the other is infinite or NaN.
func (a DD) Times(b DD) DD { return a.pointwise("Times", opTimes, b) }

// Divide returns a / b, which is zero wherever a is, even if b is zero too.
func (a DD) Divide(b DD) DD { return a.pointwise("Divide", opDivide, b) }

// Min returns the lesser of a and b at each point.
func (a DD) Min(b DD) DD { return a.pointwise("Min", opMin, b) }

// Max returns the greater of a and b at each point.
func (a DD) Max(b DD) DD { return a.pointwise("Max", opMax, b) }

// Less returns the set where a < b.
func (a DD) Less(b DD) DD { return a.pointwise("Less", opLess, b) }

// LessEq returns the set where a <= b.
func (a DD) LessEq(b DD) DD { return a.pointwise("LessEq", opLessEq, b) }

// Equals returns the set where a == b. For sets that is their equivalence.
func (a DD) Equals(b DD) DD { return a.pointwise("Equals", opEquals, b) }

// NotEquals returns the set where a != b.
func (a DD) NotEquals(b DD) DD { return a.pointwise("NotEquals", opNotEquals, b) }

// NonZero returns the set where a is not zero.
func (a DD) NonZero() DD {
	a.m.check("NonZero", anyDiagram, a)
	return a.m.run(func() NodeID { return a.m.transform(opNonZero, a.node) })
}

// Above returns the set where a > bound.
func (a DD) Above(bound float64) DD { return a.threshold("Above", opLess, bound, true) }

// AtLeast returns the set where a >= bound.
func (a DD) AtLeast(bound float64) DD { return a.threshold("AtLeast", opLessEq, bound, true) }

// Below returns the set where a < bound.
func (a DD) Below(bound float64) DD { return a.threshold("Below", opLess, bound, false) }

// AtMost returns the set where a <= bound.
func (a DD) AtMost(bound float64) DD { return a.threshold("AtMost", opLessEq, bound, false) }

// EqualTo returns the set where a == value.
func (a DD) EqualTo(value float64) DD { return a.threshold("EqualTo", opEquals, value, false) }

func (a DD) threshold(name string, op opcode, bound float64, boundFirst bool) DD {
	m := a.m
	m.check(name, anyDiagram, a)
	return m.run(func() NodeID {
		if boundFirst {
			return m.apply(op, m.constant(bound), a.node)
		}
		return m.apply(op, a.node, m.constant(bound))
	})
}

func (a DD) pointwise(name string, op opcode, b DD) DD {
	a.m.check(name, anyDiagram, a, b)
	return a.m.run(func() NodeID { return a.m.apply(op, a.node, b.node) })
}

func (m *Manager) apply(op opcode, a, b NodeID) NodeID {
	switch op.kind() {
	case opPlus:
		if a, b = min(a, b), max(a, b); a == zero {
			return b
		}
	case opTimes:
		if a, b = min(a, b), max(a, b); a == zero {
			return zero
		} else if a == one {
			return b
		}
	case opMinus:
		if b == zero {
			return a
		}
	case opDivide:
		if a == zero || b == one {
			return a
		}
	case opMin, opMax:
		if a, b = min(a, b), max(a, b); a == b {
			return a
		}
	case opBinary:
		laws := m.binaries[op.index()].laws
		if laws&Commutative != 0 {
			a, b = min(a, b), max(a, b)
		}
		if a == zero || b == zero {
			if laws&ZeroAbsorbs != 0 {
				return zero
			}
			if laws&ZeroIsNeutral != 0 {
				return max(a, b)
			}
		}
	default:
	}
	top, a0, a1, b0, b1 := m.split(a, b)
	if top == TerminalLevel {
		return m.constant(m.scalar(op, m.nodes[a].value(), m.nodes[b].value()))
	}
	if e := m.entryFor(op, a, b, zero); e.holds(op, a, b, zero) {
		return e.result
	}
	return m.remember(op, a, b, zero, m.rebuildEither(a, b, top, m.apply(op, a0, b0), m.apply(op, a1, b1)))
}

func (m *Manager) scalar(op opcode, x, y float64) float64 {
	switch op {
	case opPlus:
		return x + y
	case opMinus:
		return x - y
	case opTimes:
		return x * y
	case opDivide:
		return x / y
	case opMin:
		return min(x, y)
	case opMax:
		return max(x, y)
	case opLess:
		return indicator(x < y)
	case opLessEq:
		return indicator(x <= y)
	case opEquals:
		return indicator(x == y)
	case opNotEquals:
		return indicator(x != y)
	default:
		return m.binaries[op.index()].f(x, y)
	}
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// transform applies a unary operator to the terminals.
func (m *Manager) transform(op opcode, a NodeID) NodeID {
	n := m.nodes[a]
	if n.level == TerminalLevel && op == opNonZero {
		return min(a, one)
	}
	if e := m.entryFor(op, a, zero, zero); e.holds(op, a, zero, zero) {
		return e.result
	}
	if n.level == TerminalLevel {
		return m.remember(op, a, zero, zero, m.constant(m.unaries[op.index()](n.value())))
	}
	return m.remember(op, a, zero, zero, m.branch(n.level, m.transform(op, n.low), m.transform(op, n.high)))
}
