package dd

import "fmt"

// A requirement is what Options.Sanity demands of an operand.
type requirement uint8

const (
	anyDiagram requirement = iota
	zeroOne
)

// check examines the operands of an operation, the receiver first.
func (m *Manager) check(operation string, need requirement, operands ...DD) {
	for i, a := range operands {
		if a.m != m || m.checked {
			m.checkOperand(operation, need, i, a)
		}
	}
}

func (m *Manager) checkOperand(operation string, need requirement, position int, a DD) {
	switch {
	case a.m == nil:
		m.misuse("%s: operand %d is the zero DD, which is no diagram", operation, position+1)
	case a.m != m:
		m.misuse("%s: operand %d belongs to another manager", operation, position+1)
	case a.id&viewFlag != 0:
		m.misuse("%s: operand %d is a then or else view of %s; Copy makes it a handle",
			operation, position+1, m.tracker.origin(a.id))
	case a.id != 0:
		m.checkHeld(operation, position, a)
	}
	if need == zeroOne && m.options.Sanity && !m.isZeroOne(a.node) {
		a.AssertZeroOne(operation, fmt.Sprint("operand ", position+1))
	}
}

func (m *Manager) checkWithCube(operation string, need requirement, a, cube DD) {
	m.check(operation, anyDiagram, a, cube)
	m.check(operation, need, a)
	m.checkCube(operation, cube)
}

func (m *Manager) checkCube(operation string, cube DD) { m.checkConjunction(operation, cube, false) }

// checkConjunction demands a single path to 1, of true branches only unless negations are allowed.
func (m *Manager) checkConjunction(operation string, cube DD, negations bool) {
	if !m.options.Sanity {
		return
	}
	var path []Literal
	for id := cube.node; id != one; {
		n := m.nodes[id]
		switch {
		case n.level == TerminalLevel:
			m.insane(operation, "the cube", fmt.Sprintf("is not a cube: it is %v", n.value()), path)
		case n.low == zero:
			path, id = append(path, Literal{int(n.level), true}), n.high
		case n.high == zero && negations:
			path, id = append(path, Literal{int(n.level), false}), n.low
		default:
			m.insane(operation, "the cube", "is not a cube: it is not zero", append(path, Literal{int(n.level), false}))
		}
	}
}

func (m *Manager) checkProduct(operation string, need requirement, vector DD, matrix Relation) {
	m.check(operation, anyDiagram, vector, matrix.Pairs, matrix.Writes)
	if m.options.Sanity {
		m.check(operation, need, vector, matrix.Pairs)
		m.checkVector(operation, vector)
		m.checkMatrix(operation, anyDiagram, matrix)
	}
}

func isRow(level int) bool { return level%2 == 0 }

func (m *Manager) checkVector(operation string, vector DD) {
	vector.AssertLevels(operation, "the set or vector", isRow)
}

func (m *Manager) checkMatrix(operation string, need requirement, matrix Relation) {
	m.checkWithCube(operation, need, matrix.Pairs, matrix.Writes)
	if !m.options.Sanity {
		return
	}
	matrix.Writes.AssertLevels(operation, "the cube of written bits", isRow)
	written := map[int]bool{}
	for _, row := range matrix.Writes.Support() {
		written[row+1] = true
	}
	matrix.Pairs.AssertLevels(operation, "the matrix", func(level int) bool { return isRow(level) || written[level] })
}
