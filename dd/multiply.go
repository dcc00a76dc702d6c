package dd

// A Semiring is an addition and a multiplication for matrix products.
type Semiring struct {
	Plus, Times Binary
	operator
}

// Semiring registers a semiring, on the terms of Unary. The terminal 0 must be its zero: neutral
// for plus, which is commutative, and absorbing for times. times gets the matrix entry first.
func (m *Manager) Semiring(plus, times func(a, b float64) float64) Semiring {
	s := Semiring{Plus: m.Binary(plus, Commutative, ZeroIsNeutral), Times: m.Binary(times, ZeroAbsorbs)}
	m.semirings++ // number 0 is ordinary arithmetic
	s.operator = operator{m, m.numbered(opNone, m.semirings)}
	return s
}

// Multiply returns the vector whose value at s is the sum over t of weights(s,t) * a(t).
// weights and writes describe a matrix as Pairs and Writes describe a Relation.
func (a DD) Multiply(weights, writes DD) DD {
	return a.product("Multiply", product{opMultiply, opPlus, opTimes}, weights, writes)
}

// MultiplyTransposed returns the vector whose value at t is the sum over s of a(s) * weights(s,t).
func (a DD) MultiplyTransposed(weights, writes DD) DD {
	return a.product("MultiplyTransposed", product{opMultiplyTransposed, opPlus, opTimes}, weights, writes)
}

// MultiplyIn is Multiply in a custom semiring.
func (a DD) MultiplyIn(s Semiring, weights, writes DD) DD {
	return a.productIn("MultiplyIn", opMultiply, s, weights, writes)
}

// MultiplyTransposedIn is MultiplyTransposed in a custom semiring.
func (a DD) MultiplyTransposedIn(s Semiring, weights, writes DD) DD {
	return a.productIn("MultiplyTransposedIn", opMultiplyTransposed, s, weights, writes)
}

// A product holds the opcodes of a matrix product and of its two operators.
type product struct{ op, plus, times opcode }

func (a DD) productIn(name string, kind opcode, s Semiring, weights, writes DD) DD {
	return a.product(name, product{kind | a.m.opcodeOf(name, s.operator), s.Plus.op, s.Times.op}, weights, writes)
}

func (a DD) product(name string, p product, weights, writes DD) DD {
	a.m.checkProduct(name, anyDiagram, a, Relation{weights, writes})
	return a.m.run(func() NodeID { return a.m.multiply(&p, a.node, weights.node, writes.node) })
}

func (m *Manager) multiply(p *product, vector, matrix, writes NodeID) NodeID {
	if vector == zero || matrix == zero {
		return zero
	}
	w := m.nodes[writes]
	if w.level == TerminalLevel {
		return m.apply(p.times, matrix, vector)
	}
	if e := m.entryFor(p.op, vector, matrix, writes); e.holds(p.op, vector, matrix, writes) {
		return e.result
	}
	var result NodeID
	switch top, x0, x1, r0, r1 := m.split(vector, matrix); {
	case top < w.level:
		result = m.branch(top, m.multiply(p, x0, r0, writes), m.multiply(p, x1, r1, writes))
	case top > w.level+1:
		half := m.multiply(p, vector, matrix, w.high)
		result = m.apply(p.plus, half, half)
	default:
		r00, r01, r10, r11 := m.quadrants(matrix, w.level)
		if p.op.kind() == opMultiplyTransposed {
			r01, r10 = r10, r01
		}
		low := m.apply(p.plus, m.multiply(p, x0, r00, w.high), m.multiply(p, x1, r01, w.high))
		high := m.apply(p.plus, m.multiply(p, x0, r10, w.high), m.multiply(p, x1, r11, w.high))
		result = m.branch(w.level, low, high)
	}
	return m.remember(p.op, vector, matrix, writes, result)
}
